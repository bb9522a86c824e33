// The job_submit entry points. They run under slurmctld's locks, and from Slurm 23.02 on several threads at once.

#include "burro/host/paths.hpp"
#include "burro/host/published.hpp"
#include "burro/machine/reboot.hpp"
#include "burro/policy/overtaking.hpp"
#include "burro/slurm/job_copy.hpp"
#include "burro/slurm/job_description.hpp"
#include "folder_watch.hpp"
#include "watched_snapshot.hpp"

#include <slurm/slurm_errno.h>
#include <unistd.h>

#include <mutex>

extern "C" {
extern const char plugin_name[] = "slurm-burro policy";
extern const char plugin_type[] = "job_submit/burro";
extern const std::uint32_t plugin_version = SLURM_VERSION_NUMBER;

void slurm_info(const char* format, ...);
}

namespace {

using namespace burro;

/// All that the daemons and burroctl have published for us.
struct Published {
    std::shared_ptr<const Pool> pool;
    std::shared_ptr<const Roster> roster;
    std::optional<Reboot> reboot;
    bool gate_is_open = false;
};

Published published() {
    static WatchedSnapshot<Pool> pool(paths::pool_snapshot, published_pool);
    static WatchedSnapshot<Roster> roster(paths::roster_snapshot, published_roster);
    static FolderWatch folders({"/var/lib", paths::state_dir, paths::control_dir, "/run", "/run/burro-machine"});
    static Published latest;
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    if (folders.has_changed()) {
        latest = {pool.current(), roster.current(), machine::published_reboot(), ::access(open_gate_marker, F_OK) == 0};
    }
    return latest;
}

/// Adds to what earlier plugins have to say.
void tell(char** message, const std::string& text) {
    if (message != nullptr) {
        slurm::assign(*message, ((*message == nullptr ? "" : std::string(*message) + '\n') + "burro: " + text).c_str());
    }
}

std::optional<UserClass> class_of(const Roster* roster, Uid user) {
    if (roster == nullptr) {
        return std::nullopt;
    }
    const auto entry = roster->find(user);
    return entry == roster->end() ? std::nullopt : std::optional(entry->second);
}

void tell_of_reboot(const std::optional<Reboot>& reboot, const job_desc_msg_t& job, char** message) {
    // Slurm shortens a job to its --time-min to make it fit, and one that asks for a later start expects to wait.
    const Minutes shortest{std::min(job.time_limit, job.time_min)};
    if (reboot && job.reservation == nullptr &&
        reboot->holds_up(shortest, std::max(now(), Timestamp{Seconds{job.begin_time}}))) {
        tell(message, machine::explain_reboot(*reboot, now()));
    }
}

int submit(const Published& state, job_desc_msg_t& job, char** message) {
    const Pool& pool = *state.pool;
    const auto user = class_of(state.roster.get(), Uid{job.user_id});
    const Verdict verdict = judge_submission(pool, user, slurm::request_of(job));
    if (!user && !std::holds_alternative<NotOurs>(verdict)) {
        // Slurm refuses the job itself unless the roster is behind the database.
        tell(message, "you have no Slurm account here yet. " + how_to_enrol(pool.policy));
    }
    if (const auto* refusal = std::get_if<Refusal>(&verdict)) {
        tell(message, refusal->message);
        return ESLURM_ACCOUNTING_POLICY;
    }
    if (const auto* admission = std::get_if<Admission>(&verdict)) {
        slurm::apply_to_submission(*admission, job);
        tell_of_reboot(state.reboot, job, message);
        if (user != UserClass::member && state.gate_is_open) {
            job.begin_time = std::max(job.begin_time, (now() + gate_deferral).time_since_epoch().count());
        }
    }
    return SLURM_SUCCESS;
}

int modify(const Pool& pool, job_desc_msg_t& change, job_record* job, Uid requester, char** message) {
    const JobRequest changes = slurm::request_of(change);
    // Slurm lets only admins change other people's jobs, and admins may break the rules.
    if (requester == Uid::root || requester != Uid{change.user_id} || !concerns_policy(changes)) {
        return SLURM_SUCCESS;
    }
    const slurm::JobCopy current = slurm::copy_of(job);
    const Verdict verdict = judge_update(pool, slurm::request_of(*current), changes);
    if (const auto* refusal = std::get_if<Refusal>(&verdict)) {
        slurm_info("job_submit/burro: refused an update by uid %u: %s", raw(requester), refusal->message.c_str());
        tell(message, refusal->message);
        return ESLURM_ACCOUNTING_POLICY;
    }
    if (const auto* admission = std::get_if<Admission>(&verdict)) {
        slurm::apply_to_update(*admission, change);
    }
    return SLURM_SUCCESS;
}

/// With no policy to go by, Slurm's own limits still hold. A request that breaks the plugin is refused.
template <typename Hook>
int with_pool(const Hook& hook) noexcept {
    try {
        const Published state = published();
        return state.pool ? hook(state) : SLURM_SUCCESS;
    } catch (const std::exception& error) {
        slurm_error("job_submit/burro: %s", error.what());
        return SLURM_ERROR;
    }
}

} // namespace

extern "C" int job_submit(job_desc_msg_t* job, std::uint32_t /*requester*/, char** message) {
    return with_pool([&](const Published& state) { return submit(state, *job, message); });
}

extern "C" int job_modify(job_desc_msg_t* change, job_record* job, std::uint32_t requester,
                          [[maybe_unused]] char** message) {
#if SLURM_VERSION_NUMBER < SLURM_VERSION_NUM(23, 2, 0)
    message = nullptr; // not passed yet
#endif
    return with_pool(
        [&](const Published& state) { return modify(*state.pool, *change, job, Uid{requester}, message); });
}
