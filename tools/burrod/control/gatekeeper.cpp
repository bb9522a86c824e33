#include "gatekeeper.hpp"

#include "burro/policy/priority.hpp"
#include "burro/slurm/qos.hpp"

namespace burro {

void Gatekeeper::act(const Pool& pool, const Queue& queue) {
    const Gates wanted = choose_gates(pool, queue, now());
    if (m_gates == wanted) {
        return;
    }
    m_gates.reset(); // in case the change fails half-way
    const auto threshold = [](bool open) { return open ? std::optional(priority::unreachable) : std::nullopt; };
    slurm::set_priority_thresholds({{pool.batch_qos(UserClass::external), threshold(wanted.external)},
                                    {pool.batch_qos(UserClass::member), threshold(wanted.members)}});
    m_gates = wanted;
}

} // namespace burro
