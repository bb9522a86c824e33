add_executable(workload workload.cpp checker.cpp)
target_link_libraries(workload PRIVATE burro)
