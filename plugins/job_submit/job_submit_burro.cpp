// The job_submit entry points. They run under slurmctld's locks, and from Slurm 23.02 on several threads at once.

#include "burro/host_limits/reboot.hpp"
#include "burro/ipc/event_counter.hpp"
#include "burro/ipc/paths.hpp"
#include "burro/ipc/published.hpp"
#include "burro/ipc/watched_snapshot.hpp"
#include "burro/policy/inquiry.hpp"
#include "burro/policy/routing.hpp"
#include "burro/slurm/controller.hpp"
#include "burro/slurm/job_copy.hpp"
#include "burro/slurm/job_description.hpp"
#include "folder_watch.hpp"
#include "recent_submissions.hpp"

#include <fmt/core.h>
#include <slurm/slurm_errno.h>

#include <algorithm>
#include <mutex>
#include <span>

extern "C" {
#include <slurm/spank.h> // for slurm_info and slurm_error
extern const char plugin_name[] = "slurm-burro policy";
extern const char plugin_type[] = "job_submit/burro";
extern const std::uint32_t plugin_version = SLURM_VERSION_NUMBER;
}

namespace {

using namespace burro;

/// All that the daemons and burroctl have published for us.
struct Published {
    std::shared_ptr<const Cluster> cluster;
    std::shared_ptr<const Rosters> rosters;
    std::map<const Pool*, Reboot> reboots;
};

/// A failure is logged once.
template <typename Value>
std::shared_ptr<const Value> read(WatchedSnapshot<Value>& snapshot) {
    const std::string before = snapshot.failure();
    auto value = snapshot.current();
    if (!snapshot.failure().empty() && snapshot.failure() != before) {
        slurm_error("job_submit/burro: %s", snapshot.failure().c_str());
    }
    return value;
}

Published published() {
    static WatchedSnapshot<Cluster> cluster(paths::cluster_snapshot(), published_cluster);
    static WatchedSnapshot<Rosters> rosters(paths::roster_snapshot(), published_rosters);
    static FolderWatch folders({paths::state_dir().parent_path(), paths::state_dir(), paths::control_dir(),
                                paths::run_dir(""), paths::reboot_notice().parent_path()});
    static Published latest;
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    if (folders.has_changed() || cluster.is_retry_due() || rosters.is_retry_due()) {
        latest = {read(cluster), read(rosters)};
        for (const Pool& pool : latest.cluster ? std::span(latest.cluster->pools) : std::span<const Pool>()) {
            if (const auto reboot =
                    host_limits::published_reboot(host_limits::reboot_notice_of(*latest.cluster, pool))) {
                latest.reboots.emplace(&pool, *reboot);
            }
        }
    }
    return latest;
}

/// Adds to what earlier plugins have to say.
void tell(char** message, const std::string& text) {
    if (message != nullptr) {
        slurm::assign(*message, ((*message == nullptr ? "" : std::string(*message) + '\n') + "burro: " + text).c_str());
    }
}

std::optional<UserClass> class_of(const Rosters* rosters, const std::string& name, Uid user) {
    if (rosters == nullptr || !rosters->contains(name)) {
        return std::nullopt;
    }
    const Roster& roster = rosters->at(name);
    const auto entry = roster.find(user);
    return entry == roster.end() ? std::nullopt : std::optional(entry->second);
}

bool has_account(const Rosters* rosters, Uid user) {
    return rosters != nullptr &&
           std::ranges::any_of(*rosters, [&](const auto& entry) { return entry.second.contains(user); });
}

void tell_of_reboot(const Reboot& reboot, const job_desc_msg_t& job, char** message) {
    // Slurm shortens a job to its --time-min to make it fit, and one that asks for a later start expects to wait.
    const Minutes shortest{std::min(job.time_limit, job.time_min)};
    if (job.reservation == nullptr && reboot.holds_up(shortest, std::max(now(), Timestamp{Seconds{job.begin_time}}))) {
        tell(message, host_limits::explain_reboot(reboot, now()));
    }
}

/// The refusals that depend on more than the request.
std::optional<Refusal> refusal_for_now(const Published& state, const Pool* pool, const job_desc_msg_t& job,
                                       bool only_asks) {
    static RecentSubmissions recent;
    const Cluster& cluster = *state.cluster;
    const Rosters* rosters = state.rosters.get();
    const Uid user{job.user_id};
    if (pool == nullptr) {
        const std::string common = cluster.common_account();
        const bool is_only_in_pools = job.account == nullptr && rosters != nullptr && rosters->contains(common) &&
                                      has_account(rosters, user) && !class_of(rosters, common, user);
        return is_only_in_pools
                   ? std::optional(Refusal{fmt::format("your account is only for the pools. Use -p {}, or ask the "
                                                       "admin for an account on the rest of the cluster.",
                                                       cluster.pools.front().policy.batch.partition)})
                   : std::nullopt;
    }
    if (!only_asks && class_of(rosters, pool->policy.pool, user) == UserClass::external &&
        !recent.admit(cluster, *pool, slurm::task_count(job))) {
        return Refusal{fmt::format("external users together may submit {} in {}, so that members can always submit. "
                                   "Submit fewer at once, or try again in a few minutes.",
                                   pluralise(cluster.external_job_limit(), "job"),
                                   human_duration(cluster.min_job_age + Minutes{1}))};
    }
    return std::nullopt;
}

int submit(const Published& state, job_desc_msg_t& job, char** message) {
    const Cluster& cluster = *state.cluster;
    const Uid user{job.user_id};
    const UserClassLookup user_class_in = [&](const Pool& pool) {
        return class_of(state.rosters.get(), pool.policy.pool, user);
    };
    JobRequest request = slurm::request_of(job);
    const std::string partition = route(cluster, user_class_in, request);
    request.partition = partition;
    Decision decision = judge_submission(cluster, user_class_in, request);
    const Pool* pool = cluster.pool_of_partition(partition);
    // Slurm refuses such a job itself, unless the roster is behind the database.
    if (pool != nullptr && !user_class_in(*pool)) {
        tell(message, "you have no Slurm account here yet. " + how_to_enrol(pool->policy));
    } else if (pool == nullptr && cluster.needs_accounts() &&
               (std::holds_alternative<Placement>(decision) || cluster.site_admits_anyone) &&
               !has_account(state.rosters.get(), user)) {
        tell(message, "if you have no Slurm account here yet, run `slurm_addme` once to get one.");
    }
    const bool only_asks = is_inquiry({job.environment, job.env_size});
    if (auto refusal =
            std::holds_alternative<Refusal>(decision) ? std::nullopt : refusal_for_now(state, pool, job, only_asks)) {
        decision = std::move(*refusal);
    }
    if (const auto* refusal = std::get_if<Refusal>(&decision)) {
        tell(message, refusal->message);
        if (!only_asks) {
            slurm_info("job_submit/burro: refused a job of uid %u: %s", raw(user), refusal->message.c_str());
            count_one(EventCounter::refused_submission);
        }
        return ESLURM_ACCOUNTING_POLICY;
    }
    if (const auto* placement = std::get_if<Placement>(&decision)) {
        slurm::apply_to_submission(*placement, job);
        if (!placement->hint.empty()) {
            tell(message, placement->hint);
        }
    }
    if (const auto* admission = std::get_if<Admission>(&decision)) {
        if (only_asks) {
            tell(message, answer_inquiry(*pool, *admission, request));
        }
        slurm::apply_to_submission(*pool, *admission, job);
        if (const auto reboot = state.reboots.find(pool); reboot != state.reboots.end()) {
            tell_of_reboot(reboot->second, job, message);
        }
    }
    return SLURM_SUCCESS;
}

void answer_about_warning(job_desc_msg_t& change, job_record* job) {
    const slurm::JobCopy current = slurm::copy_of(job);
    const auto answer = fmt::format("{} {} {} {}", slurm::warning_question, current->warn_signal, current->warn_flags,
                                    current->warn_time);
    slurm::assign(change.comment, answer.c_str());
}

/// Under a fixed priority, Slurm would put a released job first.
void keep_released_job_back(const Cluster& cluster, job_desc_msg_t& change, job_record* job) {
    if (change.priority == INFINITE && !cluster.pools.empty() && cluster.pools.front().priorities.is_fixed &&
        cluster.pool_of_partition(or_empty(slurm::copy_of(job)->partition)) != nullptr) {
        change.nice = NICE_OFFSET + PriorityScale::nice_of_released;
    }
}

int modify(const Cluster& cluster, job_desc_msg_t& change, job_record* job, Uid requester, char** message) {
    if (or_empty(change.comment) == slurm::warning_question) {
        answer_about_warning(change, job);
    }
    const JobRequest changes = slurm::request_of(change);
    // Slurm lets only admins change other people's jobs, and admins may break the rules.
    const bool is_admin = requester == Uid::root || requester != Uid{change.user_id};
    const slurm::JobCopy current =
        is_admin || !concerns_policy(changes) ? slurm::JobCopy(nullptr, nullptr) : slurm::copy_of(job);
    const Decision decision = current ? judge_update(cluster, slurm::request_of(*current), changes) : NotOurs{};
    if (const auto* refusal = std::get_if<Refusal>(&decision)) {
        slurm_info("job_submit/burro: refused an update by uid %u: %s", raw(requester), refusal->message.c_str());
        count_one(EventCounter::refused_update);
        tell(message, refusal->message);
        return ESLURM_ACCOUNTING_POLICY;
    }
    if (const auto* admission = std::get_if<Admission>(&decision)) {
        slurm::apply_to_update(*admission, change);
    }
    keep_released_job_back(cluster, change, job);
    return SLURM_SUCCESS;
}

/// With no policy to go by, Slurm's own limits still hold. A request that breaks the plugin is refused.
template <typename Hook>
int with_policy(const Hook& hook) noexcept {
    try {
        const Published state = published();
        return state.cluster ? hook(state) : SLURM_SUCCESS;
    } catch (const std::exception& error) {
        slurm_error("job_submit/burro: %s", error.what());
        return SLURM_ERROR;
    }
}

} // namespace

extern "C" int job_submit(job_desc_msg_t* job, std::uint32_t /*requester*/, char** message) {
    return with_policy([&](const Published& state) { return submit(state, *job, message); });
}

extern "C" int job_modify(job_desc_msg_t* change, job_record* job, std::uint32_t requester,
                          [[maybe_unused]] char** message) {
#if SLURM_VERSION_NUMBER < SLURM_VERSION_NUM(23, 2, 0)
    message = nullptr; // not passed yet
#endif
    return with_policy(
        [&](const Published& state) { return modify(*state.cluster, *change, job, Uid{requester}, message); });
}
