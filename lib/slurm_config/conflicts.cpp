#include "burro/slurm_config/conflicts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace burro::slurm_config {
namespace {

/// Why, or with what effect, by the start of the key. The first match counts.
constexpr std::pair<std::string_view, std::string_view> reasons[] = {
    {"selecttype", "jobs share a node, and memory is counted as the policy says"},
    {"defmemper", "the policy sets the default memory"},
    {"schedulerparameters", "backfill must plan further ahead than the longest job runs"},
    {"preempt", "time slicing needs it"},
    {"priority", "fair share and age order the jobs of each class"},
    {"proctracktype", "jobs are held and measured by their cgroups"},
    {"taskplugin", "jobs are held to their cores, memory and GPUs"},
    {"jobacctgather", "the reports need jobs to be measured"},
    {"accountingstorageenforce", "accounts and QOS hold the limits"},
    {"enforcepartlimits", "a job that can never run is refused at submission"},
    {"mpidefault", "a bare srun then starts Open MPI programs"},
};

std::string_view reason_for(const std::string& key) {
    const auto* found = std::ranges::find_if(reasons, [&](const auto& entry) { return key.starts_with(entry.first); });
    return found == std::end(reasons) ? "the policy says so" : found->second;
}

/// A list that only grows loses nothing.
bool loses_an_item(const std::string& old_value, const std::string& new_value) {
    const Strings kept = split_list(lower(new_value));
    return std::ranges::any_of(split_list(lower(old_value)), [&](const auto& item) { return !contains(kept, item); });
}

/// The restrictions in PartitionName=DEFAULT that a partition which `before` lacks leaves in force.
Settings inherited_restrictions(const ConfFile& before, const ConfFile& after) {
    const Strings restrictions{"AllocNodes", "AllowGroups", "DisableRootJobs", "MaxMemPerCPU", "MaxMemPerNode",
                               "MinNodes",   "QOS",         "ReqResv",         "RootOnly"};
    Settings defaults;
    Settings inherited;
    for (const auto* line : after.lines()) {
        if (!line->starts_with("PartitionName")) {
            continue;
        }
        if (equals_ignoring_case(line->settings.front().value, "DEFAULT")) {
            defaults.insert(defaults.end(), line->settings.begin(), line->settings.end());
        } else if (std::ranges::count(before.lines(), line->settings, &ConfLine::settings) == 0) {
            for (const auto& key : restrictions) {
                if (!value_of(defaults, key).empty() && value_of(line->settings, key).empty() &&
                    value_of(inherited, key).empty()) {
                    inherited.push_back({key, value_of(defaults, key)});
                }
            }
        }
    }
    return inherited;
}

} // namespace

Strings conflicts(const ConfFile& site, const ConfFile& before, const ConfFile& after) {
    const Settings sites = site.globals();
    const Settings old_globals = before.globals();
    const Settings new_globals = after.globals();
    Strings found;
    std::set<std::string> seen;
    for (const auto& setting : sites) {
        const std::string old_value = value_of(sites, setting.key);
        const std::string new_value = value_of(new_globals, setting.key);
        if (seen.insert(lower(setting.key)).second && old_value == value_of(old_globals, setting.key) &&
            old_value != "0" && loses_an_item(old_value, new_value)) {
            found.push_back(fmt::format("Your {}={} {}: {}.", setting.key, old_value,
                                        new_value.empty() ? "is dropped" : "becomes " + new_value,
                                        reason_for(lower(setting.key))));
        }
    }
    if (const auto inherited = inherited_restrictions(before, after); !inherited.empty()) {
        found.push_back(fmt::format("The policy's partitions also get {} from your PartitionName=DEFAULT. "
                                    "If they should not, move that to your own partitions' lines.",
                                    to_line(inherited)));
    }
    return found;
}

} // namespace burro::slurm_config
