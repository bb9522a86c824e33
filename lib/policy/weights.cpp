#include "burro/policy/weights.hpp"

#include <algorithm>
#include <cmath>

namespace burro {

double busy_cpus(const CpuActivity& activity, unsigned cpus) {
    const FractionalSeconds not_waiting = std::max(activity.span - activity.waited, activity.span / 200);
    if (not_waiting <= FractionalSeconds{0}) {
        return 1;
    }
    const double busy = std::max(activity.used / not_waiting, activity.wanted / activity.span);
    return std::clamp<double>(busy, 1, std::max(cpus, 1U));
}

unsigned cpu_weight(const Pool& pool, UserClass user, double busy_cpus) {
    constexpr double heaviest = 10000;
    constexpr double lightest = 2; // 1 is a red card
    const double share = pool.policy.weighted.member_share;
    const double per_cpu = heaviest / pool.machine.cpus * (user == UserClass::member ? 1 : (1 - share) / share);
    return static_cast<unsigned>(std::clamp(std::round(per_cpu * busy_cpus), lightest, heaviest));
}

FractionalSeconds time_lost(const CpuActivity& activity, unsigned cpus, unsigned shared) {
    const FractionalSeconds denied = std::min(activity.wanted, activity.span * cpus) - activity.used;
    const FractionalSeconds waited = std::max(activity.waited, denied / busy_cpus(activity, cpus));
    return shared == 0 ? FractionalSeconds{0} : std::min(activity.span, waited * cpus / shared);
}

Minutes extension_due(const Pool& pool, const QueuedJob& job, FractionalSeconds lost, Minutes granted,
                      const std::vector<Reservation>& reservations) {
    const auto asked_for = std::chrono::floor<Minutes>(job.time_limit) - granted;
    Minutes due = std::min(std::chrono::ceil<Minutes>(std::chrono::floor<Seconds>(lost)),
                           asked_for * (pool.policy.weighted.max_stretch - 1)) -
                  granted;
    for (const auto& reservation : reservations) {
        const bool is_own = reservation.name == job.reservation;
        if (reservation.end > job.ends || is_own) {
            due = std::min(due, std::chrono::floor<Minutes>((is_own ? reservation.end : reservation.start) - job.ends));
        }
    }
    return std::max(due, Minutes{0});
}

} // namespace burro
