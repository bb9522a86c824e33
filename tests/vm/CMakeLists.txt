add_executable(workload workload/workload.cpp)
# Tests know how much memory it uses, which a sanitizer would change.
target_compile_options(workload PRIVATE -fno-sanitize=all)
target_link_options(workload PRIVATE -fno-sanitize=all)
add_library(nvml_stand_in MODULE nvml/nvml.cpp)
set_target_properties(nvml_stand_in PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1)
add_executable(announce announce/announce.cpp)
target_link_libraries(announce PRIVATE burro_core)
