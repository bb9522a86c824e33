# How every library, command and plugin is compiled, linked and installed.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 24 CACHE STRING "How many sources are compiled together; 0 for all of a target")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# For a Slurm outside the system's folders.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-missing-field-initializers
  -fstack-protector-strong -fvisibility-inlines-hidden -fno-semantic-interposition -ffunction-sections
  $<$<BOOL:${BURRO_WERROR}>:-Werror>)
# GCC 12 reports overlap and bounds faults inside std::string that are not there (GCC bug 105329).
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict -Wno-stringop-overflow -Wno-array-bounds)
endif()
# Each binary depends only on the libraries that it really calls.
add_link_options(LINKER:--as-needed LINKER:--gc-sections LINKER:-z,relro LINKER:-z,now)

# Reading these anew for each file would take half of the build's time. JSON is left out, because GCC would
# instantiate its templates again in every file.
set(BURRO_COMMON_HEADERS <algorithm> <chrono> <condition_variable> <filesystem> <functional> <future> <map> <optional>
  <ranges> <set> <sstream> <thread> <variant> <fmt/format.h>)

# All that is installed, without the tests.
add_custom_target(product)

# Adds each folder of DIR that has a CMakeLists.txt.
function(burro_add_subdirectories dir)
  file(GLOB lists CONFIGURE_DEPENDS ${dir}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# Builds a command from the current folder's main.cpp. The other sources are NAME_lib, which the unit tests link too.
function(burro_command name destination)
  add_executable(${name} main.cpp)
  target_link_libraries(${name} PRIVATE burro CLI11::CLI11)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
  if(sources)
    add_library(${name}_lib STATIC ${sources})
    target_link_libraries(${name}_lib PUBLIC burro)
    target_precompile_headers(${name}_lib REUSE_FROM burro_core)
    set_target_properties(${name}_lib PROPERTIES UNITY_BUILD ${BURRO_UNITY})
    target_link_libraries(${name} PRIVATE ${name}_lib)
  endif()
  # See lib/slurm/internals/slurmdbd.cpp.
  target_link_options(${name} PRIVATE LINKER:--export-dynamic-symbol=slurmdbd_msg_type_2_str)
  install(TARGETS ${name} DESTINATION ${destination})
  add_dependencies(product ${name})
endfunction()

# Builds a Slurm plugin from the current folder's sources. It exports only what exports.map lists.
function(burro_plugin name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name} MODULE ${sources})
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(${name} PROPERTIES PREFIX "" LINK_DEPENDS ${exports})
  # Slurm's functions come from the process that loads the plugin, so libslurm is left out.
  target_link_libraries(${name} PRIVATE burro_core)
  # Not every such process has them all, so they are bound at first use, whatever a packager's flags say.
  target_link_options(${name} PRIVATE LINKER:--version-script=${exports} LINKER:-z,lazy)
  install(TARGETS ${name} DESTINATION ${SLURM_PLUGIN_DIR})
  add_dependencies(product ${name})
endfunction()
