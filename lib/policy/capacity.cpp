#include "burro/policy/capacity.hpp"

#include <algorithm>
#include <set>

namespace burro {
namespace {

using Kind = Limit::Kind;

// The limits that every node has. Its layers follow them, and then all that has a name.
constexpr std::size_t member_cpus = 0;
constexpr std::size_t unused_cpus = 1;
constexpr std::size_t memory = 2;
constexpr std::size_t external_memory = 3;
constexpr std::size_t all_gpus = 4;
constexpr std::size_t first_layer = 5;

std::int64_t mib_of(Bytes size) {
    return static_cast<std::int64_t>(size.mib());
}

template <typename Map>
std::int64_t count_in(const Map& counts, const std::string& name) {
    const auto found = counts.find(name);
    return found == counts.end() ? 0 : static_cast<std::int64_t>(found->second);
}

/// Under the gang scheduler each layer is a partition. Elsewhere Slurm stacks jobs by their cores, lowest core first.
std::map<JobId, std::size_t> layers_of(const Pool& pool, Jobs jobs) {
    std::erase_if(jobs, [&](const QueuedJob* job) { return kind_of(pool, *job) != JobKind::interactive; });
    std::ranges::sort(jobs, {}, [](const QueuedJob* job) {
        return std::tuple(job->cores.empty() ? 0 : job->cores.front(), ~job->cpus, job->id);
    });
    const Strings partitions = pool.interactive_partitions();
    std::vector<std::set<unsigned>> taken(pool.policy.interactive.layers);
    std::map<JobId, std::size_t> layers;
    for (const auto* job : jobs) {
        const auto has_room = [&](const std::set<unsigned>& layer) {
            return std::ranges::none_of(job->cores, [&](unsigned core) { return layer.contains(core); });
        };
        const auto found = partitions.size() > 1
                               ? std::ranges::find(partitions, job->first_partition()) - partitions.begin()
                               : std::ranges::find_if(taken, has_room) - taken.begin();
        const std::size_t layer = std::min(static_cast<std::size_t>(found), taken.size() - 1);
        taken[layer].insert(job->cores.begin(), job->cores.end());
        layers[job->id] = first_layer + layer;
    }
    return layers;
}

} // namespace

Resources& Resources::operator+=(const Resources& other) {
    return *this = {cpus + other.cpus, memory + other.memory, gpus + other.gpus};
}

Resources Resources::operator-(const Resources& other) const {
    return {cpus - std::min(cpus, other.cpus), memory - other.memory, gpus - std::min(gpus, other.gpus)};
}

Resources resources_of(const QueuedJob& job) {
    return {job.cpus, job.memory, total(job.gpus)};
}

unsigned PoolState::reserved_cpus(const QueuedJob& job, Timestamp start) const {
    unsigned cpus = 0;
    for (const auto& reservation : reservations) {
        cpus += reservation.meets(job, start) ? reservation.cpus : 0;
    }
    return cpus;
}

NodeCapacity::NodeCapacity(const PoolState& pool_state, const Jobs& running) {
    const Pool& pool = pool_state.pool;
    const Machine& machine = pool.machine;
    const auto node = std::make_shared<Node>(Node{pool, {}, layers_of(pool, running)});
    const auto add = [&](Kind kind, std::int64_t amount, const std::string& name = "") {
        node->limits.push_back({kind, name});
        m_free.push_back(amount);
    };
    add(Kind::member_cpus, machine.cpus);
    add(Kind::unused_cpus, machine.cpus);
    add(Kind::memory, mib_of(machine.memory));
    add(Kind::external_memory, mib_of(pool.memory_limit(UserClass::external)));
    add(Kind::gpus, total(machine.gpus));
    for (unsigned layer = 0; layer < pool.policy.interactive.layers; ++layer) {
        add(Kind::layer_cpus, machine.cpus);
    }
    for (const auto& [model, count] : machine.gpus) {
        if (!model.empty()) {
            add(Kind::gpus, count, model);
        }
    }
    for (const auto& [name, count] : machine.other_gres) {
        add(Kind::other, static_cast<std::int64_t>(count), name);
    }
    for (const auto& [name, count] : pool_state.free_licences) {
        add(Kind::other, static_cast<std::int64_t>(count), name);
        for (const auto* job : running) {
            m_free.back() += count_in(job->others, name);
        }
    }
    m_node = node;

    Resources seen;
    for (const auto* job : running) {
        Footprint footprint = footprint_of(*job);
        take(footprint);
        seen += resources_of(*job);
    }
    if (pool_state.held_in_private) {
        // Whose they are is unknown, so they count against every kind of job.
        const Resources hidden = *pool_state.held_in_private - seen;
        for (std::size_t i = 0; i < m_free.size(); ++i) {
            m_free[i] -= limits()[i].is_cpus() ? hidden.cpus : 0;
        }
        m_free[memory] -= pool.policy.memory.enforce ? mib_of(hidden.memory) : 0;
        m_free[all_gpus] -= hidden.gpus;
    }
}

Footprint NodeCapacity::footprint_of(const QueuedJob& job) const {
    const Pool& pool = m_node->pool;
    const auto kind = kind_of(pool, job);
    Footprint footprint{Amounts(m_free.size())};
    Amounts& needs = footprint.needs;
    needs[memory] = pool.policy.memory.enforce ? mib_of(job.memory) : 0;
    needs[external_memory] = kind == JobKind::external_batch ? needs[memory] : 0;
    needs[all_gpus] = total(job.gpus);
    for (std::size_t i = first_layer; i < needs.size(); ++i) {
        const auto& [limit, name] = limits()[i];
        needs[i] = limit == Kind::gpus    ? count_in(job.gpus, name)
                   : limit == Kind::other ? count_in(job.others, name)
                                          : 0;
    }
    if (kind == JobKind::interactive) {
        footprint.layer_cpus = job.cpus;
        if (const auto known = m_node->layers.find(job.id); known != m_node->layers.end()) {
            footprint.layer = known->second;
        }
    } else if (kind) {
        needs[kind == JobKind::external_batch ? unused_cpus : member_cpus] = job.cpus;
    }

    Amounts& takes = footprint.takes = needs;
    if (!kind) {
        // Slurm does not mix jobs that share cores with jobs that do not.
        for (std::size_t i = 0; i < takes.size(); ++i) {
            takes[i] = limits()[i].is_cpus() ? pool.machine.cpus : takes[i];
        }
    } else if (kind != JobKind::interactive || !pool.uses_gang()) {
        takes[unused_cpus] = job.cpus;
    }
    // An external job is in the members' partition if it started under time slicing, or without the plugin.
    if (!pool.uses_gang() && job.partition == pool.policy.batch.partition && job.holds_resources()) {
        takes[member_cpus] = job.cpus;
    }
    return footprint;
}

std::size_t NodeCapacity::emptiest_layer() const {
    const auto first = m_free.begin() + first_layer;
    return static_cast<std::size_t>(std::max_element(first, first + m_node->pool.policy.interactive.layers) -
                                    m_free.begin());
}

std::int64_t NodeCapacity::shortfall(const Footprint& job, std::size_t limit, unsigned reserved_cpus) const {
    const std::int64_t needed = job.layer_cpus > 0 && limit == emptiest_layer() ? job.layer_cpus : job.needs[limit];
    return needed == 0 ? 0 : needed + (limits()[limit].is_cpus() ? reserved_cpus : 0) - m_free[limit];
}

bool NodeCapacity::fits(const Footprint& job, unsigned reserved_cpus) const {
    for (std::size_t limit = 0; limit < m_free.size(); ++limit) {
        if (shortfall(job, limit, reserved_cpus) > 0) {
            return false;
        }
    }
    return true;
}

Resources NodeCapacity::room_for(JobKind kind) const {
    const auto left = [&](std::size_t limit) {
        return static_cast<std::uint64_t>(std::max<std::int64_t>(m_free[limit], 0));
    };
    const bool is_guest = kind == JobKind::external_batch;
    const std::size_t cpus = is_guest ? unused_cpus : kind == JobKind::interactive ? emptiest_layer() : member_cpus;
    const bool is_capped = is_guest && m_node->pool.policy.memory.enforce;
    return {static_cast<unsigned>(left(cpus)),
            Bytes::from_mib(std::min(left(memory), left(is_capped ? external_memory : memory))),
            static_cast<unsigned>(left(all_gpus))};
}

std::size_t NodeCapacity::layer_for(const Footprint& job) const {
    const auto first = m_free.begin() + first_layer;
    const auto fitting = std::find_if(first, first + m_node->pool.policy.interactive.layers - 1,
                                      [&](std::int64_t cpus) { return cpus >= job.layer_cpus; });
    return static_cast<std::size_t>(fitting - first);
}

void NodeCapacity::take(Footprint& job) {
    std::ranges::transform(m_free, job.takes, m_free.begin(), std::minus{});
    if (job.layer_cpus > 0) {
        job.layer = job.layer.value_or(first_layer + layer_for(job));
        m_free[*job.layer] -= job.layer_cpus;
    }
}

void NodeCapacity::release(const Footprint& job) {
    std::ranges::transform(m_free, job.takes, m_free.begin(), std::plus{});
    if (job.layer) {
        m_free[*job.layer] += job.layer_cpus;
    }
}

} // namespace burro
