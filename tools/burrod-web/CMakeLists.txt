# A program of its own, so that the other daemons load neither HTTP nor TLS.
find_package(PkgConfig REQUIRED)
pkg_check_modules(WEB REQUIRED IMPORTED_TARGET cpp-httplib prometheus-cpp-core)
burro_command(burrod-web ${CMAKE_INSTALL_LIBEXECDIR}/burro)
target_link_libraries(burrod-web_lib PRIVATE PkgConfig::WEB)
# It needs the kernel's tcp.h, which clashes with the C library's.
set_source_files_properties(clients.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
install(DIRECTORY page/ DESTINATION ${CMAKE_INSTALL_DATADIR}/burro/page)
