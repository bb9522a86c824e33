burro_command(sinter ${CMAKE_INSTALL_BINDIR})
install(DIRECTORY shells/ DESTINATION ${CMAKE_INSTALL_DATADIR}/burro/sinter)
