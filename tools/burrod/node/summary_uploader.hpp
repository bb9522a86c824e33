#pragma once

#include "spool.hpp"

namespace burro {

/// Moves each measurement from the spool into its run's AdminComment, once slurmdbd knows that the run has ended.
[[noreturn]] void upload_for_ever(Spool& spool);

} // namespace burro
