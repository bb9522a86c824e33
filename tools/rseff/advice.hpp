// `rseff --advice`: #SBATCH lines for each job name.
#pragma once

#include "burro/report/needs.hpp"
#include "options.hpp"

#include <map>

namespace burro::rseff {

/// By user and job name.
using NeedsByName = std::map<std::pair<std::string, std::string>, Needs>;

std::string advice_text(const NeedsByName& needs, const Options& options);

} // namespace burro::rseff
