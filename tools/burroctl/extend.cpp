#include "burro/base/error.hpp"
#include "burro/host/users.hpp"
#include "burro/ipc/control_requests.hpp"
#include "burro/slurm/queue.hpp"
#include "commands.hpp"

namespace burro {

int run_extend(const Strings& words) {
    Minutes more{};
    try {
        more = std::chrono::ceil<Minutes>(parse_duration(words.back()));
    } catch (const Error&) { // NOLINT(bugprone-empty-catch)
    }
    if (more <= Minutes{0} || more > std::chrono::years{1}) {
        throw UsageError("'{}' is not a time to add. Write it as in `burroctl extend 2h` or `burroctl extend 123 30m`",
                         printable(words.back()));
    }
    const QueuedJob job = slurm::running_job_of(
        current_uid(), words.size() > 1 ? std::string_view(words.front()) : or_empty(std::getenv("SLURM_JOB_ID")),
        "burroctl extend {} " + words.back());
    fmt::print("{}\n", control::ask(control::extend, {job.id, static_cast<unsigned>(more.count())}));
    return 0;
}

} // namespace burro
