add_executable(random_workload workload.cpp checker.cpp jobs.cpp rules.cpp)
target_link_libraries(random_workload PRIVATE burro)
add_executable(random_sizes sizes.cpp)
target_link_libraries(random_sizes PRIVATE burro)
