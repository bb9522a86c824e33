burro_command(burro-machine ${CMAKE_INSTALL_LIBEXECDIR}/burro)
