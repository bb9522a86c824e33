add_executable(bench_rules scale.d/rules.cpp)
target_link_libraries(bench_rules PRIVATE burro)
