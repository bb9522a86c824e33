# The folders here mirror lib/ and tools/. The tests need neither root nor Slurm's daemons.
find_package(Catch2 REQUIRED)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit_tests ${sources})
target_include_directories(unit_tests PRIVATE . ${PROJECT_SOURCE_DIR})
target_compile_definitions(unit_tests PRIVATE BURRO_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Optimising Catch2's macros would double the build time and find nothing.
target_compile_options(unit_tests PRIVATE -O0 -U_FORTIFY_SOURCE)
target_precompile_headers(unit_tests PRIVATE ${BURRO_COMMON_HEADERS} catch.hpp)
target_link_libraries(unit_tests PRIVATE burrod_lib burroctl_lib rseff_lib sinter_lib Catch2::Catch2WithMain)
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ${BURRO_UNITY})
add_test(NAME unit COMMAND unit_tests)
