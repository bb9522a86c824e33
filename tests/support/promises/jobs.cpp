#include "jobs.hpp"

#include "burro/host/process.hpp"

#include <fmt/core.h>

namespace workload {
namespace {

using namespace burro;

long number(std::string_view text) {
    return parse_number<long>(text).value_or(0);
}

/// The value after `key` in scontrol's line, up to a blank or one of `ends`.
std::string_view value(std::string_view line, std::string_view key, const char* ends = " ") {
    const auto start = line.find(key);
    const auto rest = start == std::string_view::npos ? "" : line.substr(start + key.size());
    return rest.substr(0, rest.find_first_of(ends));
}

/// The table of docs/scheduling.md.
long own_priority(const Job& job, long shown) {
    const long own = job.is_interactive() ? 1'000'000'000 + (job.size.gpus > 0 ? 90'000'000 : 0)
                                          : (job.is_external() ? 100'000 : 10'000'000) * (job.size.gpus > 0 ? 10 : 1);
    return shown < 1'400'000'000 ? shown : own + shown - (shown < 1'900'000'000 ? 1'500'000'000 : 2'000'000'000);
}

Job parse(std::string_view line) {
    const auto state = value(line, "JobState=");
    const auto name = value(line, "JobName=");
    Job job{.id = static_cast<unsigned>(number(value(line, "JobId="))),
            .family = static_cast<unsigned>(number(value(line, "ArrayJobId="))),
            .task = std::string(value(line, "ArrayTaskId=")),
            .user = std::string(value(line, "UserId=", "(")),
            .partition = std::string(value(line, "Partition=")),
            .started = state != "PENDING",
            .suspended = state == "SUSPENDED",
            .held = value(line, "Priority=") == "0",
            .deferred = value(line, "Restarts=") != "0" || value(line, "Reason=") == "BeginTime",
            .limit = parse_duration(value(line, "TimeLimit=")),
            .size = {number(value(name, "c", "m")), number(value(name, "m", "g")), number(value(name, "g"))}};
    job.family = job.family == 0 ? job.id : job.family;
    job.priority = own_priority(job, number(value(line, "Priority=")));
    job.left = job.limit - parse_duration(value(line, "RunTime="));
    if (job.started) {
        const auto tres = value(line, value(line, "AllocTRES=").empty() ? " TRES=" : "AllocTRES=");
        job.allocated = {number(value(tres, "cpu=", ",")),
                         static_cast<long>(parse_size(value(tres, "mem=", ",")).mib()),
                         number(value(tres, "gres/gpu=", ","))};
        for (const unsigned core : parse_cpu_list(value(line, "CPU_IDs="))) {
            job.cores.set(core);
        }
    }
    return job;
}

} // namespace

std::string Size::name() const {
    return fmt::format("c{}m{}g{}", cpus, memory, gpus);
}

Jobs look() {
    Jobs jobs;
    const auto text = output_of({"scontrol", "--oneliner", "--details", "show", "job"});
    for (const auto line : split(text, '\n')) {
        if (contains({"PENDING", "RUNNING", "SUSPENDED"}, value(line, "JobState="))) {
            const Job job = parse(line);
            jobs[job.id] = job;
        }
    }
    return jobs;
}

Size held_by(const Jobs& jobs, const Filter& counts) {
    Size held;
    for (const auto& [id, job] : jobs) {
        held = job.started && counts(job) ? held + job.allocated : held;
    }
    return held;
}

} // namespace workload
