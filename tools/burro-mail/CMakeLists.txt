burro_command(burro-mail ${CMAKE_INSTALL_LIBEXECDIR}/burro)
