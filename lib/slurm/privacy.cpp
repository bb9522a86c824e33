#include "burro/slurm/privacy.hpp"

#include "burro/host/users.hpp"
#include "burro/slurm/admin_comment.hpp"
#include "burro/slurm/live_jobs.hpp"

#include <algorithm>

namespace burro::slurm {

bool sees_all_jobs(Uid caller) {
    if (caller == Uid::root) {
        return true;
    }
    try {
        const auto settings = current_settings();
        if (!settings.private_jobs || caller == settings.slurm_user) {
            return true;
        }
        const auto user = find_user(caller);
        return user && accounting::is_operator(user->name);
    } catch (const std::exception&) {
        return false;
    }
}

void hide_private(std::vector<Measurement>& measurements, Uid caller) {
    const auto is_anothers = [&](const Measurement& measurement) { return measurement.owner != caller; };
    if (std::ranges::any_of(measurements, is_anothers) && !sees_all_jobs(caller)) {
        std::erase_if(measurements, is_anothers);
    }
}

} // namespace burro::slurm
