#pragma once

#include "burro/base/ids.hpp"

#include <string>

namespace burro {

/// The encoded History of the job's last run, if PrivateData lets the caller see the job.
std::string answer_history(Uid caller, const std::string& job);

} // namespace burro
