add_executable(crowd crowd.cpp)
target_link_libraries(crowd PRIVATE burro)
