#include "weights.hpp"

#include "burro/host_limits/cards.hpp"
#include "burro/policy/sorted_queue.hpp"

#include <algorithm>
#include <utility>

namespace burro {

using namespace std::chrono_literals;

void Weights::follow_jobs(const std::map<JobId, std::string>& cgroups) {
    std::erase_if(m_jobs, [&](const auto& entry) { return !cgroups.contains(entry.first); });
    for (const auto& [id, folder] : cgroups) {
        auto cgroup = m_jobs.contains(id) ? std::nullopt : Cgroup::open(folder);
        if (!cgroup) {
            continue;
        }
        if (auto job = m_slurmctld.job(id); job && job->holds_resources()) {
            m_jobs.emplace(id, SharingJob{std::move(*cgroup), std::move(*job)});
        }
    }
}

void Weights::measure(const Pool& pool, SharingJob& job, unsigned shared_cpus) {
    if (shared_cpus == 0 || !kind_of(pool, job.slurm)) {
        job.counters.reset();
        return;
    }
    const auto when = std::chrono::steady_clock::now();
    // Often on a small machine; on a full large one, as often as a small part of a core allows.
    const FractionalSeconds span = job.counters ? when - job.counters->when : FractionalSeconds{};
    if (job.counters &&
        span < std::max<FractionalSeconds>(1s, (20ms + 4ms * job.demand.thread_count()) * m_jobs.size())) {
        return;
    }
    const auto cpu = job.cgroup.cpu_time();
    if (!cpu) {
        return;
    }
    const auto waited = job.cgroup.core_wait();
    const Counters counters{when, cpu->user + cpu->system, waited.value_or(0us)};
    // On one CPU the pressure says it all, if the kernel measures it.
    const FractionalSeconds wanted =
        job.slurm.cpus > 1 || !waited ? job.demand.take(job.cgroup.threads(), span) : FractionalSeconds{};
    if (const auto before = std::exchange(job.counters, counters)) {
        const CpuActivity activity{span, counters.used - before->used, counters.waited - before->waited, wanted};
        job.busy_cpus = busy_cpus(activity, job.slurm.cpus);
        m_extensions.add_loss(pool, job.slurm, time_lost(activity, job.slurm.cpus, shared_cpus), now());
    }
}

unsigned Weights::shared_weight(const Pool& pool, JobId id) const {
    const auto found = m_jobs.find(id);
    if (found == m_jobs.end() || !kind_of(pool, found->second.slurm)) {
        return default_weight;
    }
    // A member's job is taken to be busy on all of its CPUs, so a burst of work never finds it too light.
    const SharingJob& job = found->second;
    return is_external(pool, job.slurm) ? cpu_weight(pool, UserClass::external, job.busy_cpus)
                                        : cpu_weight(pool, UserClass::member, job.slurm.cpus);
}

void Weights::set_weights(const Pool& pool, const std::map<JobId, std::string>& job_cgroups) {
    std::erase_if(m_weights, [&](const auto& entry) { return !job_cgroups.contains(entry.first); });
    const auto cards = pool.policy.is_pool && !job_cgroups.empty() ? stored_cards() : std::vector<CardRecord>{};
    for (const auto& [id, folder] : job_cgroups) {
        const auto card = std::ranges::find(cards, id, &CardRecord::job);
        const unsigned weight = card != cards.end() && card->card == Card::red ? red_weight : shared_weight(pool, id);
        const auto [written, is_new] = m_weights.try_emplace(id, default_weight);
        const auto cgroup = is_new || written->second != weight ? Cgroup::open(folder) : std::nullopt;
        // A job that we have no weight for keeps what the site gave it, unless a card was lifted during our restart.
        if (cgroup && (written->second != weight || cgroup->number("cpu.weight") == red_weight)) {
            cgroup->write("cpu.weight", written->second = weight);
        }
    }
}

void Weights::update(const Pool& pool, const std::map<JobId, std::string>& job_cgroups) {
    if (pool.uses_weights()) {
        follow_jobs(job_cgroups);
    } else {
        m_jobs.clear();
    }
    set_weights(pool, job_cgroups);

    std::map<unsigned, unsigned> jobs_on_core;
    for (const auto& [id, job] : m_jobs) {
        for (const unsigned core : job.slurm.cores) {
            ++jobs_on_core[core];
        }
    }
    for (auto& [id, job] : m_jobs) {
        const auto shared =
            std::ranges::count_if(job.slurm.cores, [&](unsigned core) { return jobs_on_core[core] > 1; });
        measure(pool, job, static_cast<unsigned>(shared) * pool.machine.threads_per_core);
    }
    m_extensions.close_ended([&](JobId id) { return m_jobs.contains(id); });
}

} // namespace burro
