add_executable(flood flood.cpp)
target_link_libraries(flood PRIVATE burro)
