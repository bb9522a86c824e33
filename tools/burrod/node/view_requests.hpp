#pragma once

#include "sampler.hpp"

// What view/node_requests.hpp asks. Each gives nothing for a request that is not its kind.
namespace burro {

std::optional<std::string> answer_readings(Sampler& sampler, Uid caller, const std::string& request);

/// Only for callers on this host: elsewhere, `burrod web`'s uid can be somebody else's.
std::optional<std::string> answer_web(Sampler& sampler, const Spool& spool, Uid caller, const std::string& request);

} // namespace burro
