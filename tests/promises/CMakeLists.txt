add_executable(random_workload workload.cpp checker.cpp)
target_link_libraries(random_workload PRIVATE burro)
