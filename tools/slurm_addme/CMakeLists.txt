burro_command(slurm_addme ${CMAKE_INSTALL_BINDIR})
