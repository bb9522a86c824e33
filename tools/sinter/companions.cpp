#include "companions.hpp"

#include "burro/host/users.hpp"
#include "burro/monitoring/cluster_state.hpp"
#include "burro/policy/waiting.hpp"
#include "burro/slurm/queue.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <functional>
#include <thread>
#include <utility>

namespace burro {
namespace {

using namespace std::chrono_literals;

void say(const std::string& message) {
    // srun puts the terminal in raw mode.
    const char* line_end = ::isatty(STDERR_FILENO) != 0 ? "\r\n" : "\n";
    std::fputs(fmt::format("sinter: {}{}", message, line_end).c_str(), stderr);
}

void say_why_it_waits(JobId id) {
    const ClusterState cluster_state;
    const auto job = std::ranges::find(cluster_state.queue, id, &QueuedJob::id);
    if (job != cluster_state.queue.end() && job->state == JobState::pending) {
        const Explanation explanation = cluster_state.explain(*job);
        say(fmt::format("job {} {}. Ctrl-C gives up.", raw(id), explanation.summary));
        std::ranges::for_each(explanation.details, say);
        std::ranges::for_each(explanation.advice, say);
    }
}

/// Runs `round` after each pause that it asks for, until it asks for none.
void start_notifier(Seconds first_pause, const std::function<std::optional<Seconds>()>& round) {
    const pid_t parent = ::getpid();
    if (::fork() != 0) {
        return;
    }
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGINT, SIG_IGN);
    std::signal(SIGTTOU, SIG_IGN);
    for (std::optional pause = first_pause; pause && ::getppid() == parent;) {
        std::this_thread::sleep_for(*pause);
        try {
            pause = round();
        } catch (const std::exception&) {
            pause = 10s; // slurmctld is away; salloc and srun say so themselves
        }
    }
    ::_exit(0);
}

} // namespace

void start_wait_commentary() {
    const Timestamp asked = now();
    const auto session = ::getsid(0);
    std::string said;
    start_notifier(1s, [&]() -> std::optional<Seconds> {
        // salloc does not tell us its job's id, but Slurm records the session that asked.
        const Queue mine = slurm::load_queue_of(current_uid());
        const auto job = std::ranges::find_if(mine, [&](const QueuedJob& each) {
            return each.session == session && !each.is_script && each.submitted >= asked;
        });
        if (job != mine.end() && job->state != JobState::pending) {
            return std::nullopt;
        }
        if (job != mine.end()) {
            if (const auto text = explain_wait(*job); text != std::exchange(said, text)) {
                say_why_it_waits(job->id);
            }
        }
        return 3s;
    });
}

void start_time_warnings(JobId id) {
    std::vector<Seconds> due;
    Seconds limit{};
    start_notifier(2s, [&]() -> std::optional<Seconds> {
        const auto job = slurm::load_job(id);
        if (!job) {
            return std::nullopt;
        }
        if (job->time_limit != std::exchange(limit, job->time_limit)) {
            due = {1min, 10min};
        }
        // A short job would be warned as it starts.
        std::erase_if(due, [&](Seconds mark) { return mark > 1min && job->time_limit <= mark; });
        const Seconds left = job->ends - now();
        if (job->state == JobState::running && !due.empty() && left <= due.back()) {
            say(fmt::format("job {0} ends in {1}. Save your work, or ask for more time: `burroctl extend {0} 1h`.",
                            raw(id), human_duration(std::max(std::chrono::round<Minutes>(left), 1min))));
            std::erase_if(due, [&](Seconds mark) { return left <= mark; });
        }
        // The job may be extended, and time slicing moves its end too.
        return due.empty() ? 30s : std::clamp<Seconds>(left - due.back(), 1s, 30s);
    });
}

} // namespace burro
