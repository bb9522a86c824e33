# A program of its own, so that promseff and burrod load neither HTTP nor TLS.
find_package(PkgConfig REQUIRED)
pkg_check_modules(HTTP REQUIRED IMPORTED_TARGET cpp-httplib)
burro_command(burro-prometheus ${CMAKE_INSTALL_LIBEXECDIR}/burro)
target_link_libraries(burro-prometheus PRIVATE PkgConfig::HTTP)
