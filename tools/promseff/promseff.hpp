#pragma once

#include "burro/report/lookup.hpp"

namespace burro {

struct PromseffOptions {
    std::vector<JobName> jobs; ///< Empty for the caller's running jobs.
    bool json = false;
    bool history = false;
    bool watch = false;
};

/// Returns the exit status.
int run_promseff(const PromseffOptions& options);

} // namespace burro
