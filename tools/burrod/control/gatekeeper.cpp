#include "gatekeeper.hpp"

#include "burro/host/file.hpp"
#include "burro/policy/priority.hpp"
#include "burro/slurm/controller.hpp"
#include "burro/slurm/qos.hpp"

namespace burro {

void Gatekeeper::act(const Pool& pool, const Queue& queue) {
    Gates wanted = choose_gates(pool, queue, now());
    if (m_gates == wanted) {
        return;
    }
    m_gates.reset(); // in case the change fails half-way
    if (wanted.members) {
        write_atomically(open_gate_marker(pool), "");
        wanted = choose_gates(pool, slurm::load_queue(), now()); // with every job that came before the marker
    }
    const auto threshold = [](bool open) { return open ? std::optional(priority::unreachable) : std::nullopt; };
    slurm::set_priority_thresholds({{pool.batch_qos(UserClass::external), threshold(wanted.external)},
                                    {pool.batch_qos(UserClass::member), threshold(wanted.members)}});
    if (!wanted.members) {
        std::filesystem::remove(open_gate_marker(pool));
    }
    m_gates = wanted;
}

} // namespace burro
