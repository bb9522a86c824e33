#pragma once

#include "burro/host/file.hpp"

namespace burro {

/// The one line of a token file. Throws Error if there is none, or if every user may read it.
std::string read_secret(const Path& file);

} // namespace burro
