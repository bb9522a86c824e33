#pragma once

#include "burro/host/file.hpp"

namespace burro {

struct ExpiredOptions {
    Path policy;
    std::string within; ///< A duration to look ahead by.
    bool json = false;
};

/// Lists the files that the policy's disks.expire would remove. It removes none.
int run_expired(const ExpiredOptions& options);

} // namespace burro
