#pragma once

#include "burro/base/text.hpp"
#include "burro/base/units.hpp"

// All that we ask of systemd and of logind. A failure throws.
namespace burro {

/// Returns when systemd has finished the job.
void systemctl(Strings arguments);
bool is_active(const std::string& unit);
/// Its last lines in the journal.
std::string journal_of(const std::string& unit);
bool is_shutting_down();

/// A reboot, a halt or a power-off.
struct ScheduledShutdown {
    Timestamp time;
    std::string terminal; ///< From which it was scheduled, without "/dev/"; or empty.
};

std::optional<ScheduledShutdown> scheduled_shutdown();
void schedule_reboot(Timestamp time);
void cancel_shutdown();

} // namespace burro
