#include "burro/base/job_state.hpp"

#include <algorithm>
#include <array>

namespace burro {
namespace {

constexpr std::array names{"PENDING",   "RUNNING",       "SUSPENDED",     "COMPLETING",   "COMPLETED",
                           "CANCELLED", "FAILED",        "TIMEOUT",       "NODE_FAIL",    "PREEMPTED",
                           "BOOT_FAIL", "DEADLINE",      "OUT_OF_MEMORY", "REQUEUED",     "RESIZING",
                           "REVOKED",   "REQUEUE_FED",   "REQUEUE_HOLD",  "SPECIAL_EXIT", "CONFIGURING",
                           "STOPPED",   "RESV_DEL_HOLD", "SIGNALING",     "STAGE_OUT",    "EXPEDITING",
                           "?"};
static_assert(names.size() == static_cast<std::size_t>(JobState::unknown) + 1);

} // namespace

std::string_view name_of(JobState state) {
    return names.at(static_cast<std::size_t>(state));
}

JobState job_state_named(std::string_view name) {
    return static_cast<JobState>(std::find(names.begin(), names.end() - 1, name) - names.begin());
}

} // namespace burro
