burro_command(rseff ${CMAKE_INSTALL_BINDIR})
