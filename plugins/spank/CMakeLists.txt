burro_plugin(spank_burro)
# A thread that is stuck on a dead file server outlives the last hook, so its code must stay loaded.
target_link_options(spank_burro PRIVATE LINKER:-z,nodelete)
