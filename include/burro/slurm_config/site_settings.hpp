#pragma once

#include "burro/slurm_config/conf_file.hpp"

#include <compare>

namespace burro::slurm_config {

struct SlurmRelease {
    unsigned year = 0;
    unsigned month = 0;
    unsigned patch = 0;

    auto operator<=>(const SlurmRelease&) const = default;
    /// slurmctld can crash after a paused job has been cancelled (SchedMD's ticket 21767).
    [[nodiscard]] bool crashes_under_gang() const;
};

/// What slurm.conf's global settings come to, with Slurm's defaults for those that are left out.
class EffectiveSettings {
public:
    /// `settings` may also be those that `scontrol show config` prints.
    EffectiveSettings(Settings settings, SlurmRelease release);

    /// In lower case and without the kind of plugin, as in "backfill". Empty for none.
    [[nodiscard]] std::string word(std::string_view key) const;
    [[nodiscard]] Strings words(std::string_view key) const;
    [[nodiscard]] bool lists(std::string_view key, std::string_view item) const { return contains(words(key), item); }
    [[nodiscard]] std::optional<std::uint64_t> number(std::string_view key) const;
    /// Of an item such as "bf_window=1440" in SchedulerParameters.
    [[nodiscard]] std::optional<std::uint64_t> scheduler_parameter(std::string_view name) const;

    [[nodiscard]] bool counts_memory() const;
    /// "CR_CPU", "CR_Core" or "CR_Socket".
    [[nodiscard]] std::string allocation_unit() const;
    /// For "associations", "limits" or "qos".
    [[nodiscard]] bool enforces(std::string_view what) const;
    [[nodiscard]] bool has_gang_scheduler() const { return lists("PreemptMode", "gang"); }
    /// "qos" or "partition_prio", or "" if no job is preempted.
    [[nodiscard]] std::string preemption() const;
    /// The PriorityWeight settings that count and are not 0.
    [[nodiscard]] Settings priority_weights() const;
    /// The most that those can add to one of a pool's jobs and not to another.
    [[nodiscard]] std::uint64_t priority_spread() const;
    [[nodiscard]] std::uint64_t backfill_window() const;

private:
    Settings m_settings;
};

} // namespace burro::slurm_config
