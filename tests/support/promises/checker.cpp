#include "checker.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace workload {
namespace {

using namespace std::chrono_literals;
using burro::now;

constexpr auto reaction_time = 5s;

bool any_started(const Jobs& jobs, const Filter& counts) {
    return held_by(jobs, counts).cpus > 0;
}

bool uses_second_row(const Jobs& jobs) {
    std::bitset<node_cpus> taken;
    for (const auto& [id, job] : jobs) {
        taken |= job.is_interactive() ? 0 : job.cores;
    }
    return static_cast<long>(taken.count()) < held_by(jobs, [](const Job& job) { return !job.is_interactive(); }).cpus;
}

} // namespace

void Checker::record(std::string promise, unsigned job, const char* pattern) {
    if (pattern != nullptr && !m_is_weighted) {
        promise += fmt::format(" (known: {})", pattern);
    }
    if (!broken[promise].insert(job).second) {
        return;
    }
    fmt::print("# {} broken by job {}\n", promise, job);
    for (const auto& [id, each] : m_jobs) {
        fmt::print("#   {} {} {} {} {} cores={} priority={} minutes={}\n", id, each.user, each.partition,
                   each.started                 ? "started"
                   : each.held || each.deferred ? "held"
                                                : "waiting",
                   each.size.name(), each.cores.to_string(), each.priority, each.left / 1min);
    }
}

void Checker::check_totals(const Jobs& jobs) {
    const unsigned last = jobs.empty() ? 0 : jobs.rbegin()->first;
    if (held_by(jobs, &Job::is_member_batch).cpus > node_cpus) {
        record("P4", last);
    }
    if (held_by(jobs, &Job::is_external).memory > node_memory / 2 || held_by(jobs).gpus > node_gpus) {
        record("P8", last);
    }
    for (const auto& [id, job] : jobs) {
        if (job.suspended && (job.is_interactive() || m_is_weighted)) {
            record("P7", id);
        }
        const auto limit = job.is_interactive() ? 8h : (job.is_external() ? 2 : 7) * 24h;
        if (job.limit > limit || (job.is_interactive() && (job.is_external() || !job.task.empty()))) {
            record("P8", id);
        }
        if (job.started && !Rules(jobs, m_is_weighted).is_within_limits(job)) {
            record("P10", id);
        }
    }
}

void Checker::check_start(const Job& job, const Jobs& jobs) {
    ++events[job.is_external() ? "external starts" : job.is_interactive() ? "interactive starts" : "member starts"];
    events["array tasks"] += job.task.empty() ? 0U : 1U;
    m_unused_victim = !job.is_external() && job.size.gpus > 0 ? 0 : m_unused_victim;
    if (job.allocated != job.size) {
        record("the workload's own idea of a size", job.id);
    }
    bool has_passed = false;
    for (const auto& [id, other] : jobs) {
        const auto before = m_jobs.find(id);
        if (!other.is_member_batch() || before == m_jobs.end() || job.is_interactive()) {
            continue;
        }
        has_passed |= !other.started && !other.held && other.priority > job.priority;
        if (!before->second.started || (other.cores & job.cores).none()) {
            continue;
        }
        if (job.is_external()) {
            record("P3", job.id,
                   any_started(jobs, &Job::is_interactive) ? "interactive jobs hold the idle cores" : nullptr);
        } else {
            const bool has_external = any_started(jobs, &Job::is_external) || any_started(m_jobs, &Job::is_external);
            record("P4", job.id, has_external ? "two members on one core, beside an external job" : nullptr);
        }
    }
    events["passes"] += has_passed ? 1U : 0U;
    Jobs without = jobs;
    without.erase(job.id);
    if (now() > m_last_harmless[job.family] + reaction_time && m_stuck.empty() &&
        Rules(without, m_is_weighted).delays_first_member(job) &&
        Rules(m_jobs, m_is_weighted).delays_first_member(job)) {
        record(job.is_external() ? "P1" : "P9", job.id);
    }
}

void Checker::check_kill(const Job& job) {
    ++events["reclaims"];
    if (!job.is_external() || job.size.gpus == 0 || now() > std::max(m_last_claimant, m_last_change) + reaction_time) {
        record("P6", job.id);
    }
    m_unused_victim = job.id;
}

void Checker::note_change_of_members() {
    m_last_change = now();
}

void Checker::observe(const Jobs& jobs) {
    check_totals(jobs);
    for (const auto& [id, job] : m_jobs) {
        if (job.started && (!jobs.contains(id) || !jobs.at(id).started) && !m_ended_by_us.contains(id)) {
            check_kill(job);
        }
    }
    const Rules rules(jobs, m_is_weighted);
    for (const auto& [id, job] : jobs) {
        if (job.started && (!m_jobs.contains(id) || !m_jobs[id].started)) {
            check_start(job, jobs);
        } else if (!job.started && !rules.delays_first_member(job)) {
            m_last_harmless[job.family] = now();
        }
    }
    m_last_claimant = rules.has_claimant() ? now() : m_last_claimant;
    std::erase_if(m_stuck, [&](unsigned id) { return !jobs.contains(id) || jobs.at(id).started; });
    m_jobs = jobs;
}

std::pair<unsigned, std::string> Checker::overdue() const {
    auto due = Rules(m_jobs, m_is_weighted).due();
    // A victim's GPU must go to a member, unless that member's job has gone meanwhile.
    const bool is_wanted = std::ranges::any_of(m_jobs, [](const auto& entry) {
        return !entry.second.started && !entry.second.held && !entry.second.is_external() && entry.second.size.gpus > 0;
    });
    if (due.first == 0 && m_unused_victim != 0 && is_wanted && m_last_change < m_last_claimant) {
        due = {m_unused_victim, "P6"};
    }
    return m_stuck.empty() ? due : std::pair<unsigned, std::string>{};
}

void Checker::give_up_on(unsigned job, const std::string& promise) {
    const bool is_members_batch = m_jobs.contains(job) && m_jobs.at(job).is_member_batch();
    record(promise, job, is_members_batch && uses_second_row(m_jobs) ? "a member's job fits neither row" : nullptr);
    m_stuck.insert(job);
    m_unused_victim = 0;
}

} // namespace workload
