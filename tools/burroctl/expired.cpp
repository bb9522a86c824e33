// Old files are removed by systemd-tmpfiles. Before systemd 256 it has no dry run, so ours is here.

#include "apply/plan.hpp"
#include "apply/this_host.hpp"
#include "burro/base/error.hpp"
#include "burro/host_limits/expiry.hpp"
#include "burro/slurm_config/slurm_files.hpp"
#include "commands.hpp"
#include "json.hpp"

namespace burro {

namespace {

/// From the file and not from the snapshot, so that a rule can be tried before it is applied.
std::map<std::string, Seconds> folders_of_this_host(const Path& policy_file) {
    return slurm_config::design_files(read_policy(policy_file), inspect_host(), required_slurm_conf(), read_from_disk)
        .cluster.rules_of_this_host()
        .policy.disks.expire;
}

} // namespace

int run_expired(const ExpiredOptions& options) {
    const auto folders = folders_of_this_host(options.policy);
    if (folders.empty()) {
        throw Error("{} names no folder under disks.expire, so no file expires", options.policy.string());
    }
    const Seconds ahead = options.within.empty() ? Seconds{} : parse_duration(options.within);
    auto files = Document::array();
    for (const auto& [folder, age] : folders) {
        host_limits::for_each_expired(folder, now() + ahead - age, [&](const host_limits::OldFile& file) {
            if (options.json) {
                files.push_back({{"path", file.path},
                                 {"bytes", file.size.count},
                                 {"last_used", file.last_used.time_since_epoch().count()}});
            } else {
                fmt::print("{}\n", printable(file.path.native()));
            }
        });
    }
    if (options.json) {
        fmt::print("{}", printed(files));
    }
    return 0;
}

} // namespace burro
