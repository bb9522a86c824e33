#include "burro/policy/waiting.hpp"
#include "burro/policy/reclaim.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace burro {
namespace {
using Wait = QueuedJob::Wait;

/// What a member took from the job, or null.
const char* reclaimed_from(const QueuedJob& job) {
    return job.comment == gpu_reclaim_comment ? "GPU" : job.comment == memory_reclaim_comment ? "memory" : nullptr;
}

std::string explain_reason(const std::string& reason) {
    static const std::map<std::string_view, std::string_view> known{
        {"DependencyNeverSatisfied", "will never start, because a job that it depends on did not end as it required"},
        {"Licenses", "is waiting for a licence"},
        {"PartitionDown", "is waiting because an admin has stopped its partition"},
        {"PartitionInactive", "is waiting because an admin has stopped its partition"},
        {"PartitionTimeLimit", "cannot start, because it asks for more time than its partition allows"},
        {"InvalidAccount", "cannot start, because its account no longer exists"},
    };
    if (const auto found = known.find(reason); found != known.end()) {
        return std::string(found->second);
    }
    const bool is_personal = reason.find("PerUser") != std::string::npos || reason.starts_with("Assoc");
    return fmt::format("is waiting on a limit {} (Slurm calls it {})", is_personal ? "for each user" : "of this site",
                       printable(reason));
}

/// Reads Slurm's "afterok:44_*(failed),afterany:45(unfulfilled)".
void explain_dependencies(const QueuedJob& job, const PoolState* pool_state, Explanation& out) {
    static const std::map<std::string_view, std::string_view> conditions{{"after", "start"},
                                                                         {"afterany", "end"},
                                                                         {"afterok", "succeed"},
                                                                         {"afternotok", "fail"},
                                                                         {"aftercorr", "succeed"}};
    constexpr std::size_t most_named = 5;
    std::string list = job.dependency;
    std::ranges::replace(list, '?', ',');
    std::string hopeless;
    const auto items = split_list(list);
    for (const auto& item : items | std::views::take(most_named)) {
        const auto parts = split(item, ':');
        if (parts.size() < 2 || !conditions.contains(parts[0])) {
            out.details.push_back(item.starts_with("singleton")
                                      ? "It waits for its owner's earlier jobs of the same name to end."
                                      : fmt::format("It depends on {}.", printable(item)));
            continue;
        }
        std::string other(parts[1].substr(0, parts[1].find_first_of("(+")));
        const bool is_array = other.ends_with("_*");
        other.resize(other.size() - (is_array ? 2 : 0));
        const bool has_failed = item.ends_with("(failed)");
        const bool is_stuck = pool_state != nullptr && std::ranges::any_of(pool_state->queue, [&](const auto& each) {
                                  return each.label == other && each.reason == "DependencyNeverSatisfied";
                              });
        out.details.push_back(fmt::format("It needs {} {} to {}{}.", is_array ? "every task of job" : "job", other,
                                          conditions.at(parts[0]),
                                          has_failed ? ", and that did not happen"
                                          : is_stuck ? ", and that job will never start"
                                                     : ""));
        hopeless = has_failed || is_stuck ? other : hopeless;
    }
    if (!hopeless.empty()) {
        out.advice.push_back(fmt::format("`burroctl why {}` tells what went wrong. Mend that, cancel this job with "
                                         "`scancel {}`, and submit it again.",
                                         hopeless, job.label));
    }
    out.advice.push_back(fmt::format("To start it regardless: `scontrol update job {} Dependency=`.", job.label));
}

void explain_pending(const QueuedJob& job, const PoolState* pool_state, const UserNames& names, Explanation& out) {
    if (job.restarts > 0) {
        const char* taken = reclaimed_from(job);
        out.details.push_back(
            taken == nullptr
                ? std::string("It has run before, and was requeued.") +
                      // A comment of the job's own is left in place of ours.
                      (!job.comment.empty() && pool_state != nullptr && is_external(pool_state->pool, job)
                           ? " An external job is when a member needs its GPU; its error output says if that was why."
                           : "")
                : fmt::format("It was stopped and requeued because a member of the project needed its {}, "
                              "which external jobs only borrow. It will start again from the beginning.",
                              taken));
    }
    if (job.wait == Wait::held) {
        out.advice.push_back(job.held_by_owner ? fmt::format("Let it go with `scontrol release {}`.", job.label)
                                               : "An admin or Slurm itself holds it, so ask an admin.");
    } else if (job.wait == Wait::dependency || job.reason == "DependencyNeverSatisfied") {
        explain_dependencies(job, pool_state, out);
    } else if (job.wait == Wait::begin_time) {
        out.details.push_back(
            fmt::format("It may start in {}.", roughly(job.eligible - (pool_state ? pool_state->now : now()))));
        out.advice.push_back(fmt::format("To skip that wait: `scontrol update job {} StartTime=now`.", job.label));
    }
    if (pool_state == nullptr || !depends_on_other_jobs(job)) {
        return;
    }
    if (job.is_ready() || job.wait == Wait::node || job.is_at_owner_limit()) {
        explain_obstacles(job, *pool_state, names, out);
    } else {
        add_start(job, *pool_state, forecast(*pool_state, {&job}), out);
    }
}

/// The batch jobs of the other class that hold some of its cores.
Jobs sharers_of(const QueuedJob& job, const PoolState& pool_state) {
    Jobs sharers = sort_queue(pool_state.pool, pool_state.queue).running;
    std::erase_if(sharers, [&](const QueuedJob* other) {
        return other->id == job.id || !pool_state.pool.is_batch(job.partition) ||
               !pool_state.pool.is_batch(other->partition) ||
               std::ranges::find_first_of(other->cores, job.cores) == other->cores.end();
    });
    return sharers;
}

void explain_sharing(const QueuedJob& job, const PoolState& pool_state, const UserNames& names, Explanation& out) {
    out.in_the_way = sharers_of(job, pool_state);
    if (!out.in_the_way.empty()) {
        const auto& first = *out.in_the_way.front();
        const auto more = out.in_the_way.size() - 1;
        out.details.push_back(fmt::format("It shares cores with job {} of {}{}.", first.label, names(first.owner),
                                          more > 0 ? fmt::format(" and {} more", more) : ""));
    }
    if (pool_state.pool.uses_gang() && (job.state == JobState::suspended || !out.in_the_way.empty())) {
        out.details.emplace_back(
            "Jobs on the same cores take turns. A paused job keeps its memory and GPUs, goes on by "
            "itself, and loses none of its time limit.");
    } else if (pool_state.pool.uses_weights() && !out.in_the_way.empty()) {
        out.details.push_back(fmt::format("Where both want a core, the member's job gets {:.0f}% of it.",
                                          pool_state.pool.policy.weighted.member_share * 100));
    }
    if (is_external(pool_state.pool, job) && pool_state.pool.may_reclaim(total(job.gpus))) {
        out.details.push_back(fmt::format("It only borrows its {}, and is stopped if a member's job needs it.",
                                          job.gpus.empty() ? "memory" : "GPU"));
    }
}

} // namespace

std::string in_words(const Resources& resources) {
    Strings parts;
    if (resources.cpus > 0 || resources == Resources{}) {
        parts.push_back(pluralise(resources.cpus, "CPU"));
    }
    if (resources.gpus > 0) {
        parts.push_back(pluralise(resources.gpus, "GPU"));
    }
    if (resources.memory > Bytes{}) {
        parts.push_back(slurm_size(resources.memory) + " of memory");
    }
    const std::string last = std::move(parts.back());
    parts.pop_back();
    return parts.empty() ? last : join(parts, ", ") + " and " + last;
}

std::string as_options(const Headroom& room, const Pool& pool) {
    return fmt::format(
        "-n {}{}{} -t {}", room.free.cpus, pool.policy.memory.enforce ? " --mem=" + slurm_size(room.free.memory) : "",
        room.free.gpus > 0 ? fmt::format(" --gres=gpu:{}", room.free.gpus) : "", slurm_time(room.time_limit));
}

std::string roughly(Seconds span) {
    using namespace std::chrono;
    return span >= days{1} ? human_duration(round<hours>(span))
           : span >= 1min  ? human_duration(round<minutes>(span))
                           : human_duration(std::max(span, 1s));
}

std::string start_in_words(Timestamp start, Timestamp now) {
    // A start that only waits for Slurm to look again, or for a victim to end, is a second ahead.
    return start <= now + Seconds{2} ? "now" : "in " + roughly(start - now);
}

void add_start(const QueuedJob& job, const PoolState& pool_state, const Schedule& schedule, Explanation& out) {
    const auto start = schedule.start_times.find(job.id);
    if (start == schedule.start_times.end() || pool_state.held_in_private) {
        return;
    }
    out.start = start->second;
    const std::string when = start_in_words(start->second, pool_state.now);
    out.details.push_back(when == "now" ? "It should start in a moment."
                                        : fmt::format("If every job uses all of its time limit, it starts {}.", when));
}

std::string explain_wait(const QueuedJob& job) {
    switch (job.wait) {
    case Wait::resources:
        return fmt::format("is waiting for {} to be free", in_words(resources_of(job)));
    case Wait::untried:
        return "is waiting for the scheduler's next round";
    case Wait::turn:
        return "is waiting behind jobs of a higher priority";
    case Wait::cpu_cap:
        return fmt::format("is waiting for {} to be free", pluralise(job.cpus, "CPU"));
    case Wait::memory_cap:
        return "is waiting because external jobs together hold all the memory that they may";
    case Wait::held:
        return job.held_by_owner ? "is on hold at its owner's request" : "is on hold";
    case Wait::dependency:
        return "is waiting for the jobs that it depends on";
    case Wait::begin_time:
        return job.restarts > 0 && reclaimed_from(job) != nullptr
                   ? fmt::format("is waiting to start again, after a member took back its {}", reclaimed_from(job))
               : job.restarts > 0 ? "is waiting to start again"
                                  : "is waiting for its begin time";
    case Wait::node:
        return "is waiting because the node is down, or reserved before the job would end";
    case Wait::array_limit:
        return fmt::format("is waiting because its array may run at most {} at once",
                           pluralise(job.array.most_running, "task"));
    case Wait::owner_limit:
    case Wait::owner_gpu_limit:
    case Wait::other:
        break;
    }
    return explain_reason(job.reason);
}

WaitExplainer::WaitExplainer(const PoolState* pool_state) {
    if (pool_state != nullptr && !pool_state->held_in_private) {
        m_free.emplace(*pool_state, sort_queue(pool_state->pool, pool_state->queue).running);
    }
}

std::string WaitExplainer::operator()(const QueuedJob& job) const {
    Resources lacking;
    if (m_free && job.wait == Wait::resources) {
        const Footprint footprint = m_free->footprint_of(job);
        for (std::size_t i = 0; i < m_free->limits().size(); ++i) {
            const Limit& limit = m_free->limits()[i];
            if (m_free->shortfall(footprint, i) <= 0 || limit.kind == Limit::Kind::other) {
                continue;
            }
            if (limit.is_cpus()) {
                lacking.cpus = job.cpus;
            } else if (limit.kind == Limit::Kind::gpus) {
                lacking.gpus = total(job.gpus);
            } else {
                lacking.memory = job.memory;
            }
        }
    }
    return lacking == Resources{} ? explain_wait(job) : fmt::format("is waiting for {} to be free", in_words(lacking));
}

bool depends_on_other_jobs(const QueuedJob& job) {
    return job.holds_resources() ||
           (job.state == JobState::pending && job.wait != Wait::held && job.wait != Wait::other);
}

Explanation explain_job(const QueuedJob& job, const PoolState* pool_state, const UserNames& names) {
    Explanation out;
    if (job.state == JobState::pending) {
        out.summary = WaitExplainer(pool_state)(job);
        explain_pending(job, pool_state, names, out);
    } else if (job.state == JobState::cancelled) {
        out.summary =
            fmt::format("was cancelled because a member of the project needed its {}, which external jobs only borrow",
                        or_empty(reclaimed_from(job)));
    } else if (job.state == JobState::completing) {
        out.summary = "has been stopped, and Slurm is clearing up after it";
    } else if (job.state == JobState::suspended && job.priority.total == 0 && !job.held_by_owner) {
        out.summary = "was paused by an admin";
        out.advice.push_back(fmt::format("Only an admin can resume it, with `scontrol resume {}`.", raw(job.id)));
    } else {
        out.summary = job.state == JobState::suspended
                          ? "is paused while another job has its turn on the cores"
                          : fmt::format("is running on {} with {}", job.nodes, in_words(resources_of(job)));
        if (pool_state != nullptr) {
            explain_sharing(job, *pool_state, names, out);
        }
    }
    return out;
}

} // namespace burro
