# Not a burro_command: it must still run when libslurm has been replaced.
add_executable(burro-guard main.cpp)
target_link_libraries(burro-guard PRIVATE burro_core)
install(TARGETS burro-guard DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/burro)
add_dependencies(product burro-guard)
