#include "burro/policy/more_time.hpp"

#include "burro/policy/admission.hpp"
#include "burro/policy/schedule.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace burro {
namespace {

using StartTimes = std::map<JobId, Timestamp>;

bool delays_a_job(const PoolState& pool_state, const StartTimes& starts, JobId id, Minutes more) {
    Queue queue = pool_state.queue;
    QueuedJob& job = *std::ranges::find(queue, id, &QueuedJob::id);
    job.time_limit += more;
    job.ends += more;
    const StartTimes later = forecast({.pool = pool_state.pool,
                                       .queue = queue,
                                       .now = pool_state.now,
                                       .reservations = pool_state.reservations,
                                       .free_licences = pool_state.free_licences,
                                       .owner_limits = pool_state.owner_limits,
                                       .outage = pool_state.outage})
                                 .start_times;
    return std::ranges::any_of(starts, [&](const auto& start) {
        const auto found = later.find(start.first);
        return found == later.end() || found->second > start.second;
    });
}

} // namespace

std::optional<std::string> objection_to_more_time(const PoolState& pool_state, const QueuedJob& job, Minutes more) {
    if (!pool_state.outage.empty()) {
        return "the node is closed, so that its jobs can end. Ask the admin.";
    }
    std::string reason;
    const auto allow_at_most = [&](Seconds most, std::string why) {
        if (most < more) {
            more = std::max(std::chrono::floor<Minutes>(most), Minutes{0});
            reason = std::move(why);
        }
    };
    const Seconds longest = longest_time_for(pool_state.pool, job, pool_state.now);
    allow_at_most(longest - job.time_limit, fmt::format("such a job may run for at most {}", human_duration(longest)));
    for (const auto& reservation : pool_state.reservations) {
        if (reservation.end > job.ends && reservation.name != job.reservation) {
            allow_at_most(reservation.start - job.ends, "the node is reserved then");
        } else if (reservation.name == job.reservation) {
            allow_at_most(reservation.end - job.ends, "its reservation ends before that");
        }
    }
    const StartTimes starts = forecast(pool_state).start_times;
    if (!starts.empty() && delays_a_job(pool_state, starts, job.id, more)) {
        Minutes harmless{0};
        for (Minutes harmful = more; harmful - harmless > Minutes{1};) {
            const Minutes middle = (harmless + harmful) / 2;
            (delays_a_job(pool_state, starts, job.id, middle) ? harmful : harmless) = middle;
        }
        allow_at_most(harmless, "that would delay a job that is waiting");
    }
    if (reason.empty()) {
        return std::nullopt;
    }
    return more > Minutes{0} ? fmt::format("{}. It can have {} more: `burroctl extend {} {}m`.", reason,
                                           human_duration(more), job.label, more.count())
                             : reason + '.';
}

} // namespace burro
