# A plugin is built where its Slurm runs, so the oldest tools are those of RHEL 9 and Ubuntu 22.04.
cmake_minimum_required(VERSION 3.20...4.4)
file(STRINGS VERSION burro_version)
project(slurm-burro VERSION ${burro_version} LANGUAGES CXX)

option(BURRO_WERROR "Treat compiler warnings as errors" OFF)
# Not for lib/, of which a plugin must link only the files that it needs.
option(BURRO_UNITY "Compile the sources of commands and unit tests in batches, in half the time" ON)
option(BUILD_TESTING "Build the tests" ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(lib)
burro_add_subdirectories(plugins)
burro_add_subdirectories(tools)
add_subdirectory(etc)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
