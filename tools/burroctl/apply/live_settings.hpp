#pragma once

#include "burro/setup/conf_file.hpp"

namespace burro {

/// What `scontrol show config` prints, without the keys that are unset. Throws Error.
setup::Settings live_settings();

} // namespace burro
