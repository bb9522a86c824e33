#include "burro/policy/overtaking.hpp"

#include "burro/policy/room.hpp"

#include <algorithm>
#include <set>

namespace burro {
namespace {

double cpus_of(const QueuedJob* job) {
    return job->cpus;
}
double gpus_of(const QueuedJob* job) {
    return total(job->gpus);
}
double memory_of(const QueuedJob* job) {
    return static_cast<double>(job->memory.mib());
}
using Amount = double (*)(const QueuedJob*);

/// No set of `jobs` whose `size` adds up to at most `capacity` holds more `amount` than this.
/// A waiting array stands for as many tasks as fit.
double most_at_once(Jobs jobs, Amount amount, Amount size, double capacity) {
    std::ranges::sort(jobs, std::greater{},
                      [&](const QueuedJob* job) { return size(job) > 0 ? amount(job) / size(job) : 1e300; });
    double most = 0;
    for (const auto* job : jobs) {
        const double fitting = size(job) > 0 ? capacity / size(job) : 1e9;
        const double copies = job->is_waiting_array ? fitting : std::min(fitting, 1.0);
        most += copies * amount(job);
        capacity -= copies * size(job);
    }
    return most;
}

/// Plays through one round of Slurm's scheduler.
class Round {
public:
    Round(const Pool& pool, const Lines& lines, Timestamp now)
        : m_pool(pool), m_lines(lines), m_now(now), m_free(pool.machine), m_free_after_reclaim(pool.machine) {
        std::set<unsigned> busy_cores;
        for (const auto* job : lines.running) {
            book(*job);
            busy_cores.insert(job->cores.begin(), job->cores.end());
        }
        // Under time slicing Slurm counts batch jobs' CPUs; under weighted sharing it looks for idle cores.
        m_cpus_closed_to_external = pool.uses_gang() ? m_batch_cpus : static_cast<unsigned>(busy_cores.size());
    }

    /// Whether a job would start, and without harm.
    bool is_useful(Gates gates) {
        const bool reaches_external = play(m_lines.members, gates.members);
        if (reaches_external) {
            play(m_lines.external, gates.external);
        }
        return m_any_started && !m_harmful && leaves_members_enough();
    }

private:
    void book(const QueuedJob& job) {
        m_free.take(job);
        m_batch_cpus += m_pool.is_batch(job.partition) ? job.cpus : 0;
        m_cpus_closed_to_external += job.cpus;
        if (is_external(m_pool, job)) {
            m_external_memory += job.memory;
        } else {
            m_free_after_reclaim.take(job);
        }
        if (is_member_batch(m_pool, job)) {
            m_member_cpus += job.cpus;
            m_members.push_back(&job);
        } else {
            m_memory_of_others += job.memory;
        }
    }

    [[nodiscard]] bool has_cpus(const QueuedJob& job) const {
        return job.cpus + (is_external(m_pool, job) ? m_cpus_closed_to_external : m_member_cpus) <= m_pool.machine.cpus;
    }

    [[nodiscard]] bool has_memory(const QueuedJob& job) const {
        const bool over_cap =
            is_external(m_pool, job) && m_external_memory + job.memory > m_pool.memory_limit(UserClass::external);
        return !m_pool.policy.memory.enforce || (!over_cap && static_cast<long>(job.memory.mib()) <= m_free.memory_mib);
    }

    [[nodiscard]] bool fits(const QueuedJob& job) const {
        return has_cpus(job) && has_memory(job) && m_free.has_gpus_for(job);
    }

    /// Notes who may still start once Slurm has gone past `job`.
    void skip(const QueuedJob& job) {
        if (is_external(m_pool, job)) {
            // Patience ends, so that smaller jobs cannot keep a large one out for ever.
            const bool patient = m_now < job.eligible + m_pool.policy.batch.max_time;
            m_external_may_pass = m_external_may_pass && patient && (!has_memory(job) || !m_free.has_gpus_for(job));
        } else {
            const bool lacks_gpus = !m_free_after_reclaim.has_gpus_for(job);
            m_members_may_pass = m_members_may_pass && lacks_gpus;
            // On a shared core, time slicing would cost the member half; weights cost next to nothing.
            m_external_may_pass = m_external_may_pass && (lacks_gpus || (m_pool.uses_weights() && !has_cpus(job)));
            m_members.push_back(&job);
            m_member_skipped = true;
        }
        m_any_skipped = true;
    }

    /// Returns whether Slurm gets to the end of the line.
    bool play(const Jobs& line, bool gate_is_open) {
        for (const auto* job : line) {
            bool waits = true;
            for (; waits && job->cpus > 0 && fits(*job); waits = job->is_waiting_array) {
                const bool external = is_external(m_pool, *job);
                const bool may_pass = job->gpus.empty() && (external ? m_external_may_pass : m_members_may_pass);
                m_harmful = m_harmful || (m_any_skipped && !may_pass);
                m_member_overtook = m_member_overtook || (m_any_skipped && !external);
                m_any_started = true;
                book(*job);
            }
            if (waits && !gate_is_open) {
                return false;
            }
            if (waits) {
                skip(*job);
            }
        }
        return true;
    }

    /// Whatever mix of the members' jobs comes to run together must still fit.
    [[nodiscard]] bool leaves_members_enough() const {
        if (!m_member_skipped) {
            return true;
        }
        const Machine& machine = m_pool.machine;
        const double memory = std::min(most_at_once(m_members, memory_of, cpus_of, machine.cpus),
                                       most_at_once(m_members, memory_of, gpus_of, total(machine.gpus)));
        return (!m_pool.policy.memory.enforce ||
                memory <= static_cast<double>((machine.memory - m_memory_of_others).mib())) &&
               (!m_member_overtook || most_at_once(m_members, cpus_of, gpus_of, total(machine.gpus)) <= machine.cpus);
    }

    const Pool& m_pool;
    const Lines& m_lines;
    Timestamp m_now;

    Room m_free;
    Room m_free_after_reclaim;
    unsigned m_batch_cpus = 0;
    unsigned m_member_cpus = 0;
    unsigned m_cpus_closed_to_external = 0;
    Bytes m_external_memory;
    Bytes m_memory_of_others;
    Jobs m_members; ///< Batch jobs that run, would start, or were passed.

    bool m_any_started = false;
    bool m_any_skipped = false;
    bool m_member_skipped = false;
    bool m_member_overtook = false;
    bool m_members_may_pass = true;
    bool m_external_may_pass = true;
    bool m_harmful = false;
};

} // namespace

Gates choose_gates(const Pool& pool, const Queue& queue, Timestamp now) {
    const auto is_about_to_be_ready = [&](const QueuedJob& job) {
        return job.state == QueuedJob::State::pending && job.wait == QueuedJob::Wait::begin_time &&
               job.eligible <= now + gate_deferral && job.eligible >= now && is_external(pool, job);
    };
    if (std::ranges::any_of(queue, is_about_to_be_ready)) {
        return {};
    }
    const Lines lines = line_up(pool, queue);
    for (const Gates gates : {Gates{}, Gates{.external = true}, Gates{.members = true}, Gates{true, true}}) {
        if (Round(pool, lines, now).is_useful(gates)) {
            return gates;
        }
    }
    return {};
}

} // namespace burro
