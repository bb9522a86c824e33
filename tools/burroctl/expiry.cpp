// Old files are removed by systemd-tmpfiles. Before systemd 256 it has no dry run, so ours is here.

#include "expiry.hpp"

#include "burro/base/error.hpp"
#include "burro/machine/expiry.hpp"
#include "burro/setup/slurm_files.hpp"
#include "machine_plan.hpp"
#include "this_host.hpp"

#include <nlohmann/json.hpp>

namespace burro {

void plan_expiry(const Pool* pool, setup::FileTexts& texts, Plan& plan) {
    const Path tmpfiles = "/etc/tmpfiles.d/burro.conf";
    const std::string applied = read_file(tmpfiles).value_or("");
    std::string lines;
    for (const auto& [folder, age] : pool == nullptr ? Policy::Disks{}.expire : pool->policy.disks.expire) {
        if (!std::filesystem::is_directory(folder)) {
            plan.gaps.push_back({fmt::format("There is no folder {}, so nothing expires there.", folder),
                                 "Mount it, or correct disks.expire in the policy."});
        }
        const std::string line = machine::tmpfiles_line(folder, age);
        lines += line;
        // A walk can take long, so only a new rule gets one.
        if (applied.find(line) == std::string::npos) {
            std::uint64_t count = 0;
            Bytes size;
            machine::for_each_expired(folder, now() - age, [&](const machine::OldFile& file) {
                ++count;
                size += file.size;
            });
            plan.notes.push_back(fmt::format("Files in {} that lie unused for {} will be removed for good, once a day. "
                                             "That is now {} of {}; `burroctl expired` lists them.",
                                             folder, spoken(age), counted(count, "file"), slurm_size(size)));
        }
    }
    texts[tmpfiles] =
        lines.empty() ? "" : "# `burroctl apply` writes this file from the policy's disks.expire.\n" + lines;
}

namespace {

/// From the file and not from the snapshot, so that a rule can be tried before it is applied.
std::map<std::string, Seconds> folders_of_this_host(const Path& policy_file) {
    return setup::design_files(read_policy(policy_file), inspect_host(), required_slurm_conf(), read_from_disk)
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
    auto files = nlohmann::ordered_json::array();
    for (const auto& [folder, age] : folders) {
        machine::for_each_expired(folder, now() + ahead - age, [&](const machine::OldFile& file) {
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
        fmt::print("{}\n", files.dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
    }
    return 0;
}

} // namespace burro
