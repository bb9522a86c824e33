#include "gatekeeper.hpp"

#include "burro/host/file.hpp"
#include "burro/policy/priority.hpp"
#include "burro/slurm/limits.hpp"
#include "burro/slurm/queue.hpp"

namespace burro {
namespace {

/// A waiting job whose priority is below its QOS's threshold holds up no other.
setup::AccountingChange gate(const Pool& pool, UserClass user, bool is_open) {
    const setup::Setting threshold{"MinPrioThresh", is_open ? std::to_string(priority::unreachable) : ""};
    return {{setup::Entity::Kind::qos, pool.batch_qos(user), {threshold}}, setup::Settings{}};
}

} // namespace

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
    slurm::change_entities(
        {gate(pool, UserClass::external, wanted.external), gate(pool, UserClass::member, wanted.members)});
    if (!wanted.members) {
        std::filesystem::remove(open_gate_marker(pool));
    }
    m_gates = wanted;
}

} // namespace burro
