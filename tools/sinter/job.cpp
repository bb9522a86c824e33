#include "job.hpp"

#include "burro/base/error.hpp"
#include "burro/host/log.hpp"
#include "burro/host/users.hpp"
#include "burro/host_limits/reboot.hpp"
#include "burro/ipc/caller_classes.hpp"
#include "burro/ipc/control_requests.hpp"
#include "burro/ipc/published.hpp"
#include "burro/policy/admission.hpp"
#include "burro/policy/waiting.hpp"
#include "burro/slurm/accounting.hpp"
#include "burro/slurm/nodes.hpp"
#include "burro/slurm/queue.hpp"
#include "burro/slurm/session.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

namespace burro {
namespace {

/// False where there is nobody to ask.
bool agrees_to(const std::string& question) {
    if (::isatty(STDIN_FILENO) == 0) {
        return false;
    }
    fmt::print(stderr, "{} [Y/n] ", question);
    std::array<char, 64> answer{};
    return ::read(STDIN_FILENO, answer.data(), answer.size() - 1) > 0 &&
           contains({"", "y", "yes"}, lower(trim(answer.data())));
}

void offer_to_end_before_reboot(const std::optional<Reboot>& reboot, Seconds usual_time, SinterArguments& arguments) {
    if (!reboot) {
        return;
    }
    const Minutes limit = arguments.time.empty() ? std::chrono::ceil<Minutes>(usual_time)
                          : contains({"0", "infinite", "unlimited"}, lower(arguments.time))
                              ? JobRequest::unlimited
                              : accounting::parse_time_limit(arguments.time);
    if (!reboot->holds_up(limit, now())) {
        return;
    }
    log("sinter: {}", host_limits::explain_reboot(*reboot, now()));
    if (reboot->longest_job(now()) > Minutes{0} && agrees_to("Start now, with that shorter time?")) {
        // The answer may have taken a while.
        arguments.salloc_options.push_back("--time=" + slurm_time(std::max(reboot->longest_job(now()), Minutes{1})));
    }
}

void offer_enrolment(const Cluster& cluster) {
    if ((cluster.policy.profile == Profile::project && cluster.partitions.empty()) ||
        !agrees_to("You have no Slurm account on this machine yet. Create one now?")) {
        throw Error("you have no Slurm account here yet. {}",
                    how_to_enrol(cluster.partitions.empty() ? cluster.pools.front().policy : Policy{}));
    }
    log("{}", control::ask(control::enrol));
}

/// The pool that a session with no -p belongs in: this host's, or the user's own. Null for an ordinary partition.
const Pool* pool_for_session(const Cluster& cluster, const CallerClasses& user_class_in) {
    const Pool* own = cluster.pool_on(cluster.here.node);
    if (own != nullptr && user_class_in(*own) != UserClass::external) {
        return own;
    }
    const Pool* home = home_pool(cluster, user_class_in);
    return home != nullptr || !cluster.partitions.empty() || cluster.pools.empty() ? home
           : own != nullptr                                                        ? own
                                                                                   : &cluster.pools.front();
}

} // namespace

Strings salloc_command(SinterArguments arguments) {
    const Cluster cluster = published_cluster().value_or(Cluster{.policy = {.profile = Profile::reports}});
    CallerClasses user_class_in;
    if (cluster.needs_accounts() && user_class_in.is_known() && !user_class_in.has_account()) {
        offer_enrolment(cluster);
        user_class_in = {};
    }
    const Pool* pool = arguments.partition.empty() ? pool_for_session(cluster, user_class_in)
                                                   : cluster.pool_of_partition(arguments.partition);
    Seconds usual_time = (pool != nullptr ? pool->policy : cluster.policy).interactive.default_time;
    const bool is_external = pool != nullptr && user_class_in(*pool) == UserClass::external;
    const std::string partition = !arguments.partition.empty() ? arguments.partition
                                  : is_external                ? pool->policy.batch.partition
                                  : pool != nullptr            ? pool->policy.interactive.partition
                                                               : "";
    if (is_external && pool->is_batch(partition) && arguments.command.empty()) {
        log("sinter: you are an external user here, so this job is {} while members need its cores, and ended if they "
            "need its GPU.",
            pool->uses_gang() ? "paused in turns" : "slowed");
    }
    if (pool != nullptr && pool->machine.name == cluster.here.node) {
        // On the node itself the display is within reach as it is, and Slurm may have no forwarding set up.
        std::erase_if(arguments.salloc_options, [](const std::string& option) { return option.starts_with("--x11"); });
        offer_to_end_before_reboot(host_limits::published_reboot(), usual_time, arguments);
    } else if (pool != nullptr) {
        offer_to_end_before_reboot(host_limits::reserved_reboot(*pool), usual_time, arguments);
    }
    if (const Partition* ordinary =
            cluster.partition_named(route(cluster, user_class_in, {.partition = partition, .has_no_script = true}))) {
        usual_time = std::min(usual_time, ordinary->rules.max_time.value_or(usual_time));
    } else if (pool == nullptr && arguments.time.empty()) {
        usual_time = std::min(usual_time, slurm::max_time_of(partition).value_or(usual_time));
    }
    // salloc lets a later option win, so the user's come last. With no partition, the plugin chooses one that suits.
    Strings salloc{slurm::program("salloc"), "--quiet", "--job-name=sinter", "--time=" + slurm_time(usual_time)};
    if (!partition.empty()) {
        salloc.push_back("--partition=" + partition);
    }
    salloc.insert(salloc.end(), arguments.salloc_options.begin(), arguments.salloc_options.end());
    return salloc;
}

void say_what_was_granted(JobId id, bool is_kept) {
    const auto job = slurm::load_job(id);
    if (!job) {
        return;
    }
    const bool has_limit = job->time_limit < std::chrono::years{1};
    log("sinter: job {} has {} on {}{}.", job->label, in_words(resources_of(*job)), job->nodes,
        has_limit ? fmt::format(" for {}, until {}", roughly(job->ends - now()), host_limits::local_time(job->ends))
                  : "");
    if (is_kept) {
        log("sinter: it goes on if this terminal closes. To come back, run `sinter --attach` on this host.");
    }
}

bool may_be_paused(JobId id) {
    const auto cluster = published_cluster();
    if (!cluster || std::ranges::none_of(cluster->pools, &Pool::uses_gang)) {
        return false;
    }
    const auto job = slurm::load_job(id);
    const Pool* pool = job ? cluster->pool_of_partition(job->partition) : nullptr;
    return pool != nullptr && pool->uses_gang() && pool->is_batch(job->partition);
}

JobId job_to_join(const std::string& wanted) {
    const QueuedJob job = slurm::running_job_of(current_uid(), wanted, "sinter --join {}");
    if (job.state == JobState::suspended) {
        log("sinter: job {} is paused while another has its turn on the cores; waiting for it.", job.label);
    }
    return job.id;
}

} // namespace burro
