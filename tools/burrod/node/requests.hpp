#pragma once

#include "sampler.hpp"

namespace burro {

/// Answers what measure/node_client.hpp asks: "usage ID...", "text JOB" or "json JOB".
std::string answer_request(Sampler& sampler, const Spool& spool, Uid caller, const std::string& request);

} // namespace burro
