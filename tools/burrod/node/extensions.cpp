#include "extensions.hpp"

#include "burro/host/file.hpp"
#include "burro/ipc/paths.hpp"
#include "burro/policy/schedule.hpp"

#include <fmt/core.h>

#include <sstream>

namespace burro {

using namespace std::chrono_literals;

Extensions::Extensions(slurm::Slurmctld& slurmctld) : m_slurmctld(slurmctld) {
    std::istringstream lines(read_file(paths::extensions()).value_or(""));
    for (long id = 0, started = 0, granted = 0; lines >> id >> started >> granted;) {
        m_grants[static_cast<JobId>(id)] = {Timestamp{Seconds{started}}, Minutes{granted}, Minutes{granted}};
    }
}

/// A line for each job: its id, its start in Unix seconds and the minutes granted.
void Extensions::save() const {
    std::string text;
    for (const auto& [id, grant] : m_grants) {
        text += fmt::format("{} {} {}\n", raw(id), grant.started.time_since_epoch().count(), grant.granted.count());
    }
    write_atomically(paths::extensions(), text, 0600);
}

bool Extensions::member_needs_memory(const Pool& pool, Timestamp now) {
    if (now >= m_next_look) {
        m_next_look = now + 10s;
        const Queue queue = m_slurmctld.queue({.pools = {pool}});
        m_member_needs_memory = member_waits_for_memory({pool, queue, now});
    }
    return m_member_needs_memory;
}

void Extensions::add_loss(const Pool& pool, const QueuedJob& job, FractionalSeconds lost, Timestamp now) {
    Grant& grant = m_grants[job.id];
    if (grant.started != job.started) {
        grant = {job.started};
    }
    grant.lost += lost;
    if (grant.lost < grant.granted + 1s || now < grant.next_request) {
        return;
    }
    grant.next_request = now + 10s;
    // Its owner or an admin may have changed the limit since.
    const auto current = m_slurmctld.job(job.id);
    if (!current || !current->holds_resources()) {
        return;
    }
    const Minutes due =
        extension_due(pool, *current, grant.lost, grant.granted, m_slurmctld.reservations(pool.machine));
    if (due > 0min && !(is_external(pool, *current) && member_needs_memory(pool, now))) {
        m_slurmctld.set_time_limit(job.id, std::chrono::floor<Minutes>(current->time_limit) + due);
        grant.granted += due;
        save();
    }
}

void Extensions::close_ended(const std::function<bool(JobId)>& is_followed) {
    const auto closed = std::erase_if(m_grants, [&](auto& entry) {
        const auto& [id, grant] = entry;
        if (is_followed(id)) {
            return false;
        }
        const auto job = grant.granted > 0min ? m_slurmctld.job(id) : std::nullopt;
        if (job && job->state == JobState::pending && job->time_limit > grant.granted) {
            m_slurmctld.set_time_limit(id, std::chrono::floor<Minutes>(job->time_limit) - grant.granted);
        }
        return !job || job->state == JobState::pending; // one that is completing may yet be requeued
    });
    if (closed > 0) {
        save();
    }
}

} // namespace burro
