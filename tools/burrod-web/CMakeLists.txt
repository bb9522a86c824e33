# A program of its own, so that the other daemons load neither HTTP nor TLS.
find_package(PkgConfig REQUIRED)
pkg_check_modules(WEB REQUIRED IMPORTED_TARGET cpp-httplib prometheus-cpp-core)
burro_command(burrod-web ${CMAKE_INSTALL_LIBEXECDIR}/burro)
target_link_libraries(burrod-web_lib PRIVATE PkgConfig::WEB)
install(DIRECTORY page/ DESTINATION ${CMAKE_INSTALL_DATADIR}/burro/page)
