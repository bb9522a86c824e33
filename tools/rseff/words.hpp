#pragma once

#include "burro/base/text.hpp"

namespace burro::rseff {

/// Splits at blanks, minding quotes and backslashes as a shell does, but expands nothing. Throws UsageError.
Strings shell_words(std::string_view text);

} // namespace burro::rseff
