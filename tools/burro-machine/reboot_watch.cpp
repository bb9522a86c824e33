#include "reboot_watch.hpp"

#include "burro/host/log.hpp"
#include "burro/host/users.hpp"
#include "burro/host_limits/logins.hpp"
#include "burro/report/sendmail.hpp"
#include "burro/slurm/controller.hpp"
#include "burro/slurm/queue.hpp"

#include <algorithm>
#include <thread>

namespace burro::host_limits {
namespace {

using namespace std::chrono_literals;

void mail_to(const Pool& pool, Uid user, const std::string& subject, const std::string& body) {
    try_or_log(fmt::format("mail to uid {}", raw(user)), [&] {
        if (const auto found = find_user(user)) {
            send_mail({pool.policy.mail.from, {found->name}, subject, body});
        }
    });
}

void save_job(const Pool& pool, const QueuedJob& job, Strings& outcomes) {
    const auto message = fmt::format("the machine is going down. {}",
                                     job.requeueable ? "The job is requeued, and will start again from the beginning."
                                                     : "The job ends now.");
    if (job.comment.empty()) {
        try_or_log("job " + job.label, [&] { slurm::Slurmctld().set_comment(job.id, "burro: stopped by a reboot"); });
    }
    const bool requeued = slurm::Slurmctld().evict(job, pool.machine.name, message);
    outcomes.push_back(fmt::format("Job {} {}.", job.label,
                                   requeued ? "was requeued, and will start again from the beginning"
                                            : "cannot be requeued, and was cancelled"));
    log("{}", outcomes.back());
}

} // namespace

void RebootWatch::operator()(const Pool& pool) {
    const auto shutdown = scheduled_shutdown();
    const auto time = shutdown ? std::optional(shutdown->time) : std::nullopt;
    // logind forgets a shutdown as it begins, and no job may start in the seconds that are left.
    const bool is_under_way = !time && m_time && ((now() >= *m_time && now() < *m_time + 1min) || is_shutting_down());
    if (is_under_way || (time == m_time && now() < m_next_look)) {
        return;
    }
    if (time != m_time) {
        m_reported.clear();
        m_next_warning = now();
    }
    const auto reboot = reserve_for_reboot(pool, time);
    publish_reboot(reboot);
    m_time = time;
    m_next_look = now() + 20s;
    if (reboot && now() >= m_next_warning) {
        warn_admins(pool, *shutdown);
    }
}

void RebootWatch::warn_admins(const Pool& pool, const ScheduledShutdown& shutdown) {
    bool has_news = false;
    std::string text = fmt::format("The reboot on {} would stop running jobs:", local_time(shutdown.time));
    for (const auto& [job, line] : jobs_at_risk(pool, shutdown.time)) {
        has_news = m_reported.insert(job).second || has_news;
        text += "\n  " + line;
    }
    if (!has_news) {
        return;
    }
    m_next_warning = now() + 5min;
    text += "\n`burroctl reboot --when-idle` moves it to after their end.";
    const Strings lines = split_list(text, '\n');
    std::ranges::for_each(lines, log_line);
    if (!shutdown.terminal.empty()) {
        std::ignore = Terminal{"/dev/" + shutdown.terminal}.show(join(lines, "\r\n"));
    }
    std::set<Uid> admins{Uid::root};
    try_or_log("admins", [&] { admins.merge(std::set(Exempt(pool.policy).admins())); });
    for (const Uid admin : admins) {
        mail_to(pool, admin, fmt::format("The reboot of {} would stop running jobs", pool.machine.name), text + '\n');
    }
}

void save_running_jobs(const Pool& pool) {
    if (!pool.policy.reboots.window) {
        return;
    }
    // A reboot with no notice has no reservation yet, and waiting jobs would take the cores that come free.
    if (const auto reboot = published_reboot(); !reboot || reboot->start > now()) {
        try_or_log("reservation", [&] { reserve_for_reboot(pool, now()); });
    }
    std::map<Uid, Strings> outcomes;
    for (const auto& job : jobs_on_node(pool)) {
        try_or_log(fmt::format("job {}", raw(job.id)), [&] { save_job(pool, job, outcomes[job.owner]); });
    }
    for (const auto& [owner, lines] : outcomes) {
        mail_to(pool, owner, fmt::format("A reboot of {} stopped your jobs", pool.machine.name),
                join(lines, "\n") + '\n');
    }
    // Slurm stops after this returns. Until then the jobs have its KillWait to save their work.
    const auto is_here = [&](const QueuedJob& job) {
        return job.state != JobState::pending && contains(expand_hosts(job.nodes), pool.machine.name);
    };
    for (const auto deadline = now() + 90s; now() < deadline && std::ranges::any_of(slurm::load_queue(), is_here);) {
        std::this_thread::sleep_for(200ms);
    }
}

} // namespace burro::host_limits
