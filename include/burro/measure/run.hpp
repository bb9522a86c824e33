#pragma once

#include "burro/base/ids.hpp"
#include "burro/efficiency/usage.hpp"
#include "burro/measure/cgroup.hpp"

#include <array>

namespace burro {

using Instant = std::chrono::steady_clock::time_point;

inline Instant instant() {
    return std::chrono::steady_clock::now();
}

/// Text that can be stored as plain bytes.
class ShortText {
public:
    ShortText() = default;
    /// Throws Error if it does not fit.
    explicit ShortText(std::string_view text);
    [[nodiscard]] std::string text() const { return m_characters.data(); }

private:
    std::array<char, 256> m_characters{};
};

/// What a GPU did in a short time.
struct GpuReading {
    unsigned minor = 0;
    FractionalSeconds span{}; ///< Zero if the card does not tell how busy it is.
    FractionalSeconds busy{};
    Bytes used;
    Bytes total; ///< Zero if the card does not tell.
};

/// What is known so far about one run of a job on this node. Its slurmstepds and `burrod node` share it through a
/// RunFile, as plain bytes. A job can outlive an upgrade, so new members go at the end and read as zero.
struct Run {
    JobId job{};
    Uid owner{};
    JobId array{}; ///< 0 outside an array.
    std::uint32_t array_task = 0;
    Timestamp began;
    Bytes allocated_memory;
    std::optional<unsigned> cpus;

    ShortText cgroup;    ///< Empty where Slurm makes none; then the figures are those of wait(2).
    ShortText lead_step; ///< Its life is the run's: the batch step, or else the extern step, if any.
    unsigned open_steps = 0;
    Instant start;
    Instant last_read; ///< Of all the counters.
    std::optional<Instant> end;

    bool sampled = false; ///< burrod has seen it.
    bool watched = false; ///< burrod has seen all of it, and so every suspension.
    std::optional<Instant> frozen_since;
    Instant::duration frozen{};

    std::optional<CpuTime> cpu_time;
    CpuTime overhead; ///< The slurmstepds' part of cpu_time, as far as they have told it.
    /// The tasks of the steps that have ended. Once that is all of them, it needs no such correction.
    CpuTime ended_tasks;
    unsigned uncounted_steps = 0;
    std::optional<Microseconds> core_wait;
    std::optional<unsigned> oom_kills; ///< For going over the job's own limits.
    MemoryPeak memory;
    std::array<std::optional<GpuReading>, 32> gpus; ///< Times are sums and memory is the peak.
    bool spans_nodes = false;

    void read_memory(const Cgroup& job_cgroup);
    void read_all(const Cgroup& job_cgroup, Instant when);
    void set_frozen(bool is_frozen, Instant when);
    /// Ignores a card that is not the run's, and what happens while it is suspended or over.
    void add(const GpuReading& reading);
    void finish(Instant when);

    [[nodiscard]] bool has_cgroup() const { return !cgroup.text().empty(); }
    /// "123" or "120_3".
    [[nodiscard]] std::string display_id() const;
    /// Where the suspended time is unknown, the running time still includes it: see with_allocation().
    [[nodiscard]] Usage usage(Instant when) const;
};

} // namespace burro
