burro_command(burrod ${CMAKE_INSTALL_SBINDIR})
