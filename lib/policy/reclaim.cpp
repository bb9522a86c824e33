#include "burro/policy/reclaim.hpp"

#include <algorithm>
#include <numeric>
#include <span>

namespace burro {
namespace {

struct Candidate {
    const QueuedJob* job;
    Amounts frees;
};
using Candidates = std::span<const Candidate>;

/// Looks for jobs whose end makes up for all that is lacking.
class VictimSearch {
public:
    /// The first set of at most `size` jobs, in the candidates' order, that is enough.
    std::optional<Jobs> find(const Amounts& lacking, Candidates jobs, std::size_t size) {
        m_chosen.clear();
        return extend(lacking, jobs, size) ? std::optional(m_chosen) : std::nullopt;
    }

private:
    static bool is_within_reach(const Amounts& lacking, Candidates jobs, std::size_t size) {
        for (std::size_t limit = 0; limit < lacking.size(); ++limit) {
            if (lacking[limit] <= 0) {
                continue;
            }
            Amounts freed(jobs.size());
            std::ranges::transform(jobs, freed.begin(), [&](const Candidate& each) { return each.frees[limit]; });
            const auto end = freed.begin() + static_cast<std::ptrdiff_t>(std::min(size, freed.size()));
            std::ranges::nth_element(freed, end, std::greater{});
            if (std::accumulate(freed.begin(), end, std::int64_t{}) < lacking[limit]) {
                return false;
            }
        }
        return true;
    }

    bool extend(const Amounts& lacking, Candidates jobs, std::size_t size) {
        for (; m_work_left > 0 && is_within_reach(lacking, jobs, size); jobs = jobs.subspan(1)) {
            m_work_left -= std::ssize(jobs) + 1;
            if (std::ranges::max(lacking) <= 0) {
                return true;
            }
            Amounts after(lacking.size());
            std::ranges::transform(lacking, jobs.front().frees, after.begin(), std::minus{});
            m_chosen.push_back(jobs.front().job);
            if (extend(after, jobs.subspan(1), size - 1)) {
                return true;
            }
            m_chosen.pop_back();
        }
        return false;
    }

    Jobs m_chosen;
    /// Enough for every subset of 16 jobs. It only bounds contrived mixes on larger nodes.
    std::ptrdiff_t m_work_left = 3'000'000;
};

} // namespace

Jobs choose_victims(const Pool& pool, const NodeCapacity& capacity, Jobs external, const Footprint& claimant,
                    unsigned reserved_cpus) {
    Amounts lacking(capacity.limits().size());
    Amounts reclaimed(lacking.size());
    for (std::size_t i = 0; i < lacking.size(); ++i) {
        const Limit& limit = capacity.limits()[i];
        lacking[i] = capacity.shortfall(claimant, i, reserved_cpus);
        if (lacking[i] > 0 && limit.is_cpus()) {
            return {};
        }
        if (limit.kind == Limit::Kind::gpus || (limit.kind == Limit::Kind::memory && pool.policy.memory.reclaim)) {
            reclaimed[i] = lacking[i];
        }
    }
    if (std::ranges::max(reclaimed) <= 0) {
        return {};
    }
    std::erase_if(external, [&](const QueuedJob* job) { return !pool.may_reclaim(total(job->gpus)); });
    std::ranges::sort(external, std::greater{},
                      [](const QueuedJob* job) { return std::tuple(job->requeueable, job->started, job->id); });
    std::vector<Candidate> candidates;
    candidates.reserve(external.size());
    for (const auto* job : external) {
        candidates.push_back({job, capacity.footprint_of(*job).takes});
    }
    // What the policy does not reclaim never adds a victim, though a victim's share of it counts as coming free.
    VictimSearch search;
    for (std::size_t count = 1; count <= candidates.size(); ++count) {
        if (search.find(reclaimed, candidates, count)) {
            return VictimSearch().find(lacking, candidates, count).value_or(Jobs{});
        }
    }
    return {};
}

} // namespace burro
