burro_command(promseff ${CMAKE_INSTALL_BINDIR})
