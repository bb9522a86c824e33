#pragma once

#include "burro/policy/overtaking.hpp"

namespace burro {

/// Opens the gates of overtaking.hpp for as long as they help, through each class's MinPrioThresh.
class Gatekeeper {
public:
    void act(const Pool& pool, const Queue& queue);

private:
    /// Unknown at first, so a gate that was left open by a crash is closed.
    std::optional<Gates> m_gates;
};

} // namespace burro
