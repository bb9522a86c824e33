#include "claims.hpp"

#include "burro/host/file.hpp"
#include "burro/host/log.hpp"
#include "burro/ipc/paths.hpp"

#include <algorithm>
#include <set>

namespace burro {
namespace {

std::string name_of(const QueuedJob& job) {
    return job.is_waiting_array() ? fmt::format("{}_{}", raw(job.array.id), job.array.next_task) : job.label;
}

} // namespace

Claims::Claims() {
    for (const auto& line : split_list(read_file(paths::claims()).value_or(""), '\n')) {
        const Strings words = split_list(line, ' ');
        for (std::size_t i = 2; i < words.size(); ++i) {
            Claim& claim = m_claims[words[0]];
            claim.made = Timestamp{Seconds{parse_number<long>(words[1]).value_or(0)}};
            claim.victims.push_back(JobId{parse_number<std::uint32_t>(words[i]).value_or(0)});
        }
    }
}

/// A line for each claim: the claimant, the time in Unix seconds, and the victims.
void Claims::save() const {
    std::string text;
    for (const auto& [name, claim] : m_claims) {
        text += fmt::format("{} {}", name, claim.made.time_since_epoch().count());
        for (const JobId victim : claim.victims) {
            text += fmt::format(" {}", raw(victim));
        }
        text += '\n';
    }
    // A full disk must not keep a member from a GPU.
    try_or_log("the record of reclaims", [&] { write_atomically(paths::claims(), text, 0600); });
}

bool Claims::allows(const QueuedJob& claimant, const Jobs& victims) const {
    const auto found = m_claims.find(name_of(claimant));
    return found == m_claims.end() || std::ranges::all_of(victims, [&](const QueuedJob* job) {
               return job->started <= found->second.made && std::ranges::count(found->second.victims, job->id) > 0;
           });
}

void Claims::record(const QueuedJob& claimant, const Jobs& victims, Timestamp now) {
    if (const auto [entry, is_new] = m_claims.try_emplace(name_of(claimant), Claim{now}); is_new) {
        std::ranges::transform(victims, std::back_inserter(entry->second.victims), &QueuedJob::id);
        save();
    }
}

void Claims::update(const Pool& pool, const Queue& queue) {
    std::set<std::string> waiting;
    Timestamp last_taken;
    for (const auto& job : queue) {
        if (job.state == JobState::pending) {
            waiting.insert(name_of(job));
        } else if (job.holds_resources() && !is_external(pool, job) && pool.may_reclaim(total(job.gpus))) {
            last_taken = std::max(last_taken, job.started);
        }
    }
    if (std::erase_if(m_claims, [&](const auto& entry) {
            return !waiting.contains(entry.first) || last_taken > entry.second.made;
        }) > 0) {
        save();
    }
}

} // namespace burro
