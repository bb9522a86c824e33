#pragma once

#include "burro/host/file.hpp"
#include "burro/policy/policy.hpp"

// A configless host gets only Slurm's own files and what they include, so there the policy travels in burro.conf.
namespace burro {

/// From the file or, if there is none, from burro.conf beside it. Throws Error.
std::string read_policy_text(const Path& policy_file);
Policy read_policy(const Path& policy_file);
std::string as_comments(const std::string& policy_text);

} // namespace burro
