file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
configure_file(build_info.hpp.in ${PROJECT_BINARY_DIR}/include/burro/build_info.hpp @ONLY)

add_library(burro_core STATIC ${sources})
# Under CMAKE_UNITY_BUILD, each subject is one batch.
set_target_properties(burro_core PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  file(RELATIVE_PATH path ${CMAKE_CURRENT_SOURCE_DIR} ${source})
  string(REGEX MATCH "^[^/]+" subject ${path})
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${subject})
endforeach()
target_include_directories(burro_core PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include)
target_include_directories(burro_core SYSTEM PUBLIC ${SLURM_INCLUDE_DIR})
target_precompile_headers(burro_core PRIVATE ${BURRO_COMMON_HEADERS})
target_link_libraries(burro_core
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE ${YAML_CPP_LIBRARIES} ZLIB::ZLIB ${ACL_LIBRARY} ${CGROUP_LIBRARY} ${MUNGE_LIBRARY} ${SYSTEMD_LIBRARY} ${CMAKE_DL_LIBS})

add_library(burro INTERFACE)
target_link_libraries(burro INTERFACE burro_core ${SLURM_LIBRARY})
