#pragma once

#include "membership.hpp"

namespace burro {

/// Answers one of the requests in control_client.hpp. A refusal is thrown as Error.
std::string answer_request(Membership& membership, Uid caller, const std::string& request);

} // namespace burro
