#pragma once

#include "burro/base/text.hpp"

namespace burro {

/// Not empty where the job may be paused. A shell takes a pause for Ctrl-Z, and would start the next command while the
/// last is unfinished, so our start-up files then turn job control off.
inline constexpr const char* pauses_variable = "SINTER_PAUSES";

/// Inside the job: becomes `command`, or else the user's shell with "(sinter) " before its prompt.
[[noreturn]] void become_session(Strings command);

} // namespace burro
