burro_command(burroctl ${CMAKE_INSTALL_BINDIR})
