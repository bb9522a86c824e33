#pragma once

#include "burro/efficiency/memory_peak.hpp"
#include "burro/host/file.hpp"

#include <vector>

namespace burro {

using Microseconds = std::chrono::microseconds;

struct CpuTime {
    Microseconds user{};
    Microseconds system{};

    friend CpuTime operator+(CpuTime a, CpuTime b) { return {a.user + b.user, a.system + b.system}; }
    /// Stops at zero.
    friend CpuTime operator-(CpuTime a, CpuTime b) {
        return {std::max(a.user, b.user) - b.user, std::max(a.system, b.system) - b.system};
    }
};

/// A group of cgroup v2, held open, so that a later one of the same name is never taken for it.
/// A counter that the kernel lacks, or whose cgroup is gone, reads as nothing.
class Cgroup {
public:
    /// Throws if there is no such folder.
    explicit Cgroup(const Path& folder);
    static std::optional<Cgroup> open(const Path& folder);

    [[nodiscard]] const Path& folder() const { return m_path; }

    // Through libcgroup, in cgroup.cpp.

    /// Below the root, as in "user.slice".
    static std::optional<Cgroup> named(const std::string& name);
    [[nodiscard]] std::vector<Cgroup> children() const;
    /// These two include those of the groups within it.
    [[nodiscard]] std::vector<pid_t> processes() const;
    [[nodiscard]] std::vector<pid_t> threads() const;
    [[nodiscard]] std::string text(const std::string& file) const;
    /// The number after `key`, or the first word.
    [[nodiscard]] std::optional<std::uint64_t> number(const std::string& file, std::string_view key = "") const;
    void write(const std::string& file, std::uint64_t value) const;

    // A job's counters, in cgroup_counters.cpp. They are read from the held descriptor: libcgroup finds a group by name
    // each time, which costs the sampler too much and could give a requeued job's next run, and slurmstepd need not
    // load it.

    /// Unique until the machine boots again.
    [[nodiscard]] std::uint64_t id() const;

    [[nodiscard]] std::optional<CpuTime> cpu_time() const;
    /// The time in which it had work for its cores, but other cgroups held them.
    [[nodiscard]] std::optional<Microseconds> core_wait() const;
    [[nodiscard]] std::optional<unsigned> cpu_count() const;

    [[nodiscard]] std::optional<MemoryReading> memory() const;
    /// All its memory, cache included. This costs a small part of what memory() does.
    [[nodiscard]] std::optional<Bytes> charged_memory();
    /// Its processes that were killed because it, a cgroup above it or the whole machine ran out of memory.
    [[nodiscard]] std::optional<unsigned> oom_kills() const;
    /// Whether it, or a cgroup within it, has run out.
    [[nodiscard]] bool has_run_out() const;

    [[nodiscard]] bool is_frozen() const;
    [[nodiscard]] bool has_processes() const;

private:
    [[nodiscard]] std::string read(const char* file) const;

    Path m_path;
    Fd m_folder;
    Fd m_charged;
};

/// Where a slurmstepd stands in Slurm's tree of cgroups.
struct StepPlace {
    Path job;
    std::string step; ///< Such as "step_batch". Its "slurm" holds the slurmstepd and its "user" the tasks.
};

/// From the text of /proc/PID/cgroup. Nothing unless Slurm tracks the job with cgroup v2.
std::optional<StepPlace> step_place(std::string_view membership);

} // namespace burro
