#include "weights.hpp"

#include "burro/host/kernel_files.hpp"
#include "burro/host_limits/cards.hpp"
#include "burro/policy/sorted_queue.hpp"
#include "burro/slurm/queue.hpp"

#include <algorithm>
#include <utility>

namespace burro {
namespace {

using namespace std::chrono_literals;

} // namespace

void Weights::follow_jobs() {
    const auto cgroups = m_job_cgroups();
    std::erase_if(m_jobs, [&](const auto& entry) { return !cgroups.contains(entry.first); });
    for (const auto& [id, folder] : cgroups) {
        if (m_jobs.contains(id) || !std::filesystem::exists(folder)) {
            continue;
        }
        if (auto job = slurm::load_job(id); job && job->holds_resources()) {
            m_jobs.emplace(id, Job{folder, Cgroup(folder), std::move(*job)});
        }
    }
}

void Weights::measure(const Pool& pool, Job& job, unsigned shared_cpus) {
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
    const Counters now{when, cpu->user + cpu->system, job.cgroup.core_wait().value_or(0us)};
    // On one CPU, the pressure says it all.
    const FractionalSeconds wanted = job.slurm.cpus > 1 ? job.demand.take(job.folder, span) : FractionalSeconds{};
    if (const auto before = std::exchange(job.counters, now)) {
        const CpuActivity activity{span, now.used - before->used, now.waited - before->waited, wanted};
        job.busy_cpus = busy_cpus(activity, job.slurm.cpus);
        m_extensions.add_loss(pool, job.slurm, time_lost(activity, job.slurm.cpus, shared_cpus));
    }
}

void Weights::set_weight(const Pool& pool, Job& job) {
    // A member's job is taken to be busy on all of its CPUs, so a burst of work never finds it too light.
    const unsigned weight = !pool.uses_weights() || !kind_of(pool, job.slurm) ? host_limits::default_weight
                            : is_external(pool, job.slurm) ? cpu_weight(pool, UserClass::external, job.busy_cpus)
                                                           : cpu_weight(pool, UserClass::member, job.slurm.cpus);
    const Path control = job.folder / "cpu.weight";
    if (weight != job.weight && figure(read_kernel_file(control)) != host_limits::red_weight) {
        write_kernel_file(control, std::to_string(weight));
        job.weight = weight;
    }
}

void Weights::tend(const Pool& pool) {
    if (pool.uses_weights()) {
        follow_jobs();
    }
    std::map<unsigned, unsigned> jobs_on_core;
    for (const auto& [id, job] : m_jobs) {
        for (const unsigned core : job.slurm.cores) {
            ++jobs_on_core[core];
        }
    }
    for (auto& [id, job] : m_jobs) {
        set_weight(pool, job);
    }
    if (!pool.uses_weights()) {
        m_jobs.clear();
    }
    for (auto& [id, job] : m_jobs) {
        const auto shared =
            std::ranges::count_if(job.slurm.cores, [&](unsigned core) { return jobs_on_core[core] > 1; });
        measure(pool, job, static_cast<unsigned>(shared) * pool.machine.threads_per_core);
    }
    m_extensions.close_ended([&](JobId id) { return m_jobs.contains(id); });
}

} // namespace burro
