#include "extensions.hpp"

#include "burro/host/file.hpp"
#include "burro/policy/schedule.hpp"
#include "burro/slurm/controller.hpp"
#include "burro/slurm/queue.hpp"

#include <fmt/core.h>

#include <sstream>

namespace burro {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// A line for each job: its id, its start in Unix seconds and the minutes granted.
constexpr const char* record_file = "/var/lib/burro/weights/extensions.v1";

} // namespace

Extensions::Extensions() {
    std::istringstream lines(read_file(record_file).value_or(""));
    for (long id = 0, started = 0, granted = 0; lines >> id >> started >> granted;) {
        m_accounts[static_cast<JobId>(id)] = {Timestamp{Seconds{started}}, Minutes{granted}, Minutes{granted}};
    }
}

void Extensions::save() const {
    std::string text;
    for (const auto& [id, account] : m_accounts) {
        text += fmt::format("{} {} {}\n", raw(id), account.started.time_since_epoch().count(), account.granted.count());
    }
    write_atomically(record_file, text, 0600);
}

bool Extensions::member_needs_memory(const Pool& pool) {
    if (Clock::now() >= m_next_look) {
        m_next_look = Clock::now() + 10s;
        const Queue queue = slurm::load_queue({.pools = {pool}});
        m_member_needs_memory = member_waits_for_memory({pool, queue, now()});
    }
    return m_member_needs_memory;
}

void Extensions::add_loss(const Pool& pool, const QueuedJob& job, FractionalSeconds lost) {
    Account& account = m_accounts[job.id];
    if (account.started != job.started) {
        account = {job.started};
    }
    account.lost += lost;
    if (account.lost < account.granted + 1s || Clock::now() < account.next_request) {
        return;
    }
    account.next_request = Clock::now() + 10s;
    // Its owner or an admin may have changed the limit since.
    const auto current = slurm::load_job(job.id);
    if (!current || !current->holds_resources()) {
        return;
    }
    const Minutes due =
        extension_due(pool, *current, account.lost, account.granted, slurm::load_reservations(pool.machine));
    if (due > 0min && !(is_external(pool, *current) && member_needs_memory(pool))) {
        slurm::set_time_limit(job.id, std::chrono::floor<Minutes>(current->time_limit) + due);
        account.granted += due;
        save();
    }
}

void Extensions::close_ended(const std::function<bool(JobId)>& is_followed) {
    const auto closed = std::erase_if(m_accounts, [&](auto& entry) {
        const auto& [id, account] = entry;
        if (is_followed(id)) {
            return false;
        }
        const auto job = account.granted > 0min ? slurm::load_job(id) : std::nullopt;
        if (job && job->state == QueuedJob::State::pending && job->time_limit > account.granted) {
            slurm::set_time_limit(id, std::chrono::floor<Minutes>(job->time_limit) - account.granted);
        }
        return !job || job->state == QueuedJob::State::pending; // one that is completing may yet be requeued
    });
    if (closed > 0) {
        save();
    }
}

} // namespace burro
