#include "checker.hpp"

#include "burro/base/text.hpp"
#include "burro/base/units.hpp"
#include "burro/host/process.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

namespace workload {
namespace {

using burro::split;

unsigned number(std::string_view text) {
    return burro::parse_number<unsigned>(text).value_or(0);
}

/// The value after `key` in scontrol's line, up to a blank or one of `ends`.
std::string_view value(std::string_view line, std::string_view key, const char* ends = " ") {
    const auto start = line.find(key);
    const auto rest = start == std::string_view::npos ? "" : line.substr(start + key.size());
    return rest.substr(0, rest.find_first_of(ends));
}

Job parse(std::string_view line) {
    const auto state = value(line, "JobState=");
    Job job{.id = number(value(line, "JobId=")),
            .user = std::string(value(line, "UserId=", "(")),
            .interactive = value(line, "Partition=").starts_with("interactive"),
            .started = state == "RUNNING" || state == "SUSPENDED",
            .suspended = state == "SUSPENDED",
            .priority = number(value(line, "Priority=")),
            .minutes = static_cast<unsigned>(burro::parse_duration(value(line, "TimeLimit=")).count() / 60),
            .partition = std::string(value(line, "Partition="))};
    job.ready = state == "PENDING" && job.priority > 0 && value(line, "Restarts=") == "0";
    auto tres = value(line, job.started ? "AllocTRES=" : "ReqTRES=");
    tres = tres.empty() ? value(line, " TRES=") : tres;
    job.cpus = number(value(tres, "cpu=", ","));
    job.memory = static_cast<long>(burro::parse_size(value(tres, "mem=", ",")).mib());
    job.gpus = number(value(tres, "gres/gpu=", ","));
    for (const unsigned core : burro::parse_cpu_list(job.started ? value(line, "CPU_IDs=") : "")) {
        job.cores.set(core);
    }
    return job;
}

struct Held {
    unsigned cpus = 0;
    long memory = 0;
    unsigned gpus = 0;
};

Held held_by(const Jobs& jobs, const std::function<bool(const Job&)>& counts) {
    Held held;
    for (const auto& [id, job] : jobs) {
        if (job.started && counts(job)) {
            held = {held.cpus + job.cpus, held.memory + job.memory, held.gpus + job.gpus};
        }
    }
    return held;
}

const Job* first_in_line(const Jobs& jobs, const std::function<bool(const Job&)>& counts) {
    const Job* first = nullptr;
    for (const auto& [id, job] : jobs) {
        first = job.ready && counts(job) && (first == nullptr || job.priority > first->priority) ? &job : first;
    }
    return first;
}

bool anyone(const Job& /*job*/) {
    return true;
}

} // namespace

Jobs look() {
    Jobs jobs;
    const auto text = burro::output_of({"scontrol", "--oneliner", "--details", "show", "job"});
    for (const auto line : split(text, '\n')) {
        if (burro::contains({"PENDING", "RUNNING", "SUSPENDED"}, value(line, "JobState="))) {
            const Job job = parse(line);
            jobs[job.id] = job;
        }
    }
    return jobs;
}

void Checker::record(const std::string& promise, unsigned job) {
    if (!broken[promise].insert(job).second) {
        return;
    }
    fmt::print("# {} broken by job {}\n", promise, job);
    for (const auto& [id, each] : m_jobs) {
        fmt::print("#   {} {} {} {} cpus={} mem={} gpus={} cores={} priority={}\n", id, each.user, each.partition,
                   each.started ? "started"
                   : each.ready ? "ready"
                                : "held",
                   each.cpus, each.memory, each.gpus, each.cores.to_string(), each.priority);
    }
}

void Checker::check_totals(const Jobs& jobs) {
    const unsigned last = jobs.empty() ? 0 : jobs.rbegin()->first;
    if (held_by(jobs, &Job::is_member_batch).cpus > node_cpus) {
        record("P4", last);
    }
    if (held_by(jobs, &Job::is_external).memory > node_memory / 2 || held_by(jobs, anyone).gpus > node_gpus) {
        record("P8", last);
    }
    for (const auto& [id, job] : jobs) {
        if (job.suspended && (job.interactive || m_weighted)) {
            record("P7", id);
        }
        const unsigned limit = job.interactive ? 8 * 60 : (job.is_external() ? 2 : 7) * 1440;
        if (job.minutes > limit || job.cpus > node_cpus || (job.interactive && job.is_external())) {
            record("P8", id);
        }
    }
}

void Checker::check_start(const Job& job, const Jobs& jobs) {
    ++events[job.is_external() ? "external starts" : job.interactive ? "interactive starts" : "member starts"];
    m_gpus_given_to_members += job.is_external() ? 0 : job.gpus;
    for (const auto& [id, other] : jobs) {
        const auto before = m_jobs.find(id);
        if (!other.is_member_batch() || before == m_jobs.end() || job.interactive) {
            continue;
        }
        if (before->second.started && (other.cores & job.cores).any()) {
            record(job.is_external() ? "P3" : "P4 (two members on one core)", job.id);
        }
        if (job.is_external() && before->second.ready && other.ready) {
            // It may overtake only if it holds nothing that the member's job will need.
            const long kept = held_by(jobs, [](const Job& each) { return each.is_external(); }).memory;
            ++events["overtakings"];
            if (job.gpus > 0 || kept + other.memory > node_memory) {
                record("P1", job.id);
            }
        }
    }
}

void Checker::observe(const Jobs& jobs) {
    check_totals(jobs);
    for (const auto& [id, job] : jobs) {
        if (job.started && (!m_jobs.contains(id) || !m_jobs[id].started)) {
            check_start(job, jobs);
        }
    }
    for (const auto& [id, job] : m_jobs) {
        if (job.started && (!jobs.contains(id) || !jobs.at(id).started) && !m_ended_by_us.contains(id)) {
            m_killed.push_back(job);
            ++events["reclaims"];
        }
    }
    m_jobs = jobs;
}

std::pair<unsigned, std::string> Checker::overdue() const {
    const Held all = held_by(m_jobs, anyone);
    const Held members = held_by(m_jobs, [](const Job& job) { return !job.is_external(); });
    const auto promise_for = [&](const Job& job, const char* usual) -> std::string {
        if (job.memory + all.memory > node_memory || job.gpus + members.gpus > node_gpus) {
            return "";
        }
        return job.gpus + all.gpus > node_gpus ? "P5" : usual;
    };
    for (const auto& [id, job] : m_jobs) {
        for (const auto& partition : burro::split_list(job.ready && job.interactive ? job.partition : "")) {
            const Held layer = held_by(m_jobs, [&](const Job& each) { return each.partition == partition; });
            if (layer.cpus + job.cpus <= node_cpus && !promise_for(job, "P7").empty()) {
                return {id, promise_for(job, "P7")};
            }
        }
    }
    if (const Job* head = first_in_line(m_jobs, &Job::is_member_batch)) {
        const bool has_cores = held_by(m_jobs, &Job::is_member_batch).cpus + head->cpus <= node_cpus;
        return {head->id, has_cores ? promise_for(*head, "P2") : ""};
    }
    const Job* head = first_in_line(m_jobs, &Job::is_external);
    const bool fits = head != nullptr && all.cpus + head->cpus <= node_cpus && all.gpus + head->gpus <= node_gpus &&
                      all.memory + head->memory <= node_memory &&
                      all.memory - members.memory + head->memory <= node_memory / 2;
    return {fits ? head->id : 0, fits ? "P7" : ""};
}

void Checker::account_for_kills() {
    // Each victim frees at least one GPU that a member's job then takes.
    for (const auto& victim : m_killed) {
        if (!victim.is_external() || victim.gpus == 0 || m_killed.size() > m_gpus_given_to_members) {
            record("P6", victim.id);
        }
    }
    m_killed.clear();
    m_gpus_given_to_members = 0;
}

} // namespace workload
