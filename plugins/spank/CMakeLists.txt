burro_plugin(spank_burro)
