#include "burro/policy/reclaim.hpp"

#include "burro/policy/room.hpp"

#include <algorithm>
#include <span>

namespace burro {
namespace {

/// Looks for jobs whose end leaves nothing in a Room below zero.
class VictimSearch {
public:
    VictimSearch(Jobs candidates, bool memory_counts)
        : m_candidates(std::move(candidates)), m_memory_counts(memory_counts) {}

    /// The first set of `size` jobs, in the candidates' order, that is enough.
    std::optional<Jobs> find(const Room& room, std::size_t size) {
        m_chosen.clear();
        return extend(room, m_candidates, size) ? std::optional(m_chosen) : std::nullopt;
    }

private:
    /// The most of one resource that `size` of the jobs could free.
    template <typename Amount>
    static long best(std::span<const QueuedJob* const> jobs, std::size_t size, const Amount& amount) {
        std::vector<long> amounts(jobs.size());
        std::ranges::transform(jobs, amounts.begin(), [&](const QueuedJob* job) { return amount(*job); });
        std::ranges::sort(amounts, std::greater{});
        long sum = 0;
        for (std::size_t i = 0; i < std::min(size, amounts.size()); ++i) {
            sum += amounts[i];
        }
        return sum;
    }

    [[nodiscard]] bool within_reach(const Room& room, std::span<const QueuedJob* const> jobs, std::size_t size) const {
        for (const auto& entry : room.gpus) {
            const auto held = [&](const QueuedJob& job) {
                const auto found = job.gpus.find(entry.first);
                return long{entry.first.empty() ? total(job.gpus) : found == job.gpus.end() ? 0 : found->second};
            };
            if (entry.second < 0 && entry.second + best(jobs, size, held) < 0) {
                return false;
            }
        }
        const auto memory = [](const QueuedJob& job) { return static_cast<long>(job.memory.mib()); };
        return !m_memory_counts || room.memory_mib + best(jobs, size, memory) >= 0;
    }

    bool extend(const Room& room, std::span<const QueuedJob* const> jobs, std::size_t size) {
        for (; m_steps_left > 0 && within_reach(room, jobs, size); jobs = jobs.subspan(1)) {
            --m_steps_left;
            if (size == 0 || jobs.empty()) {
                return true;
            }
            Room after = room;
            after.release(*jobs.front());
            m_chosen.push_back(jobs.front());
            if (extend(after, jobs.subspan(1), size - 1)) {
                return true;
            }
            m_chosen.pop_back();
        }
        return false;
    }

    Jobs m_candidates;
    bool m_memory_counts;
    Jobs m_chosen;
    /// Enough for every subset of 16 GPU jobs. It only bounds contrived mixes on larger nodes.
    int m_steps_left = 200'000;
};

/// The CPUs that members hold in the emptiest partition that `claimant` could join.
unsigned cpus_in_the_way(const Pool& pool, const Jobs& running, const QueuedJob& claimant) {
    unsigned fewest = pool.machine.cpus;
    for (const auto partition : split(claimant.partition, ',')) {
        unsigned held = 0;
        for (const auto* job : running) {
            const bool counts = job->first_partition() == partition && !is_external(pool, *job);
            held += counts ? job->cpus : 0;
        }
        fewest = std::min(fewest, held);
    }
    return fewest;
}

unsigned cpus_reserved(const std::vector<Reservation>& reservations, const QueuedJob& job, Timestamp now) {
    unsigned cpus = 0;
    for (const auto& reservation : reservations) {
        cpus += reservation.meets(job, now) ? reservation.cpus : 0;
    }
    return cpus;
}

} // namespace

std::optional<Reclaim> choose_reclaim(const Pool& pool, const Queue& queue,
                                      const std::vector<Reservation>& reservations, Timestamp now) {
    auto [running, claimants, members, external] = line_up(pool, queue);
    // Slurm tries every interactive job, and then the members' batch jobs until one does not fit.
    if (!members.empty()) {
        claimants.push_back(members.front());
    }
    Room free(pool.machine);
    Jobs candidates;
    for (const auto* job : running) {
        free.take(*job);
        if (!job->gpus.empty() && is_external(pool, *job)) {
            candidates.push_back(job);
        }
    }
    std::ranges::sort(candidates, std::greater{},
                      [](const QueuedJob* job) { return std::tuple(job->requeueable, job->started, job->id); });

    for (const auto* claimant : claimants) {
        const unsigned busy = cpus_in_the_way(pool, running, *claimant) + cpus_reserved(reservations, *claimant, now);
        if (busy + claimant->cpus > pool.machine.cpus) {
            continue;
        }
        Room room = free;
        room.take(*claimant);
        // Memory never adds a victim: the count is what the GPUs alone need.
        VictimSearch for_gpus(candidates, false);
        std::size_t count = 0;
        while (count <= candidates.size() && !for_gpus.find(room, count)) {
            ++count;
        }
        const auto victims = VictimSearch(candidates, pool.policy.memory.enforce).find(room, count);
        if (victims && victims->empty()) {
            free = room; // it is about to start
            running.push_back(claimant);
        } else if (victims && claimant->wait == QueuedJob::Wait::resources) {
            Reclaim reclaim{claimant->id};
            std::ranges::transform(*victims, std::back_inserter(reclaim.victims), &QueuedJob::id);
            return reclaim;
        }
    }
    return std::nullopt;
}

} // namespace burro
