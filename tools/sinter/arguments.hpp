#pragma once

#include "burro/base/text.hpp"

namespace burro {

struct SinterArguments {
    bool help = false;
    bool version = false;
    bool join = false;
    bool attach = false;
    bool keep = false;
    std::string job; ///< To join or attach to.
    Strings salloc_options;
    std::string partition; ///< If one of those options names it.
    std::string time;      ///< Likewise.
    Strings command;       ///< Empty for a shell.
};

/// Options that are not ours go to salloc as they are. Throws UsageError.
SinterArguments parse_sinter_arguments(const Strings& words);

} // namespace burro
