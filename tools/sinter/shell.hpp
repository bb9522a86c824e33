#pragma once

#include "burro/base/text.hpp"

namespace burro {

/// Inside the job: becomes `command`, or else the user's shell with "(sinter) " before its prompt.
[[noreturn]] void become_session(Strings command);

} // namespace burro
