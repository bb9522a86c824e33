#include "burro/host_limits/expiry.hpp"
#include "machine_plan.hpp"

#include <fmt/core.h>

namespace burro {

void plan_expiry(const Pool* pool, slurm_config::FileTexts& texts, Plan& plan) {
    const Path tmpfiles = "/etc/tmpfiles.d/burro.conf";
    const std::string applied = read_file(tmpfiles).value_or("");
    std::string lines;
    for (const auto& [folder, age] : pool == nullptr ? Policy::Disks{}.expire : pool->policy.disks.expire) {
        if (!std::filesystem::is_directory(folder)) {
            plan.gaps.push_back({fmt::format("There is no folder {}, so nothing expires there.", folder),
                                 "Mount it, or correct disks.expire in the policy."});
        }
        const std::string line = host_limits::tmpfiles_line(folder, age);
        lines += line;
        // A walk can take long, so only a new rule gets one.
        if (applied.find(line) == std::string::npos) {
            std::uint64_t count = 0;
            Bytes size;
            host_limits::for_each_expired(folder, now() - age, [&](const host_limits::OldFile& file) {
                ++count;
                size += file.size;
            });
            plan.notes.push_back(fmt::format("Files in {} that lie unused for {} will be removed for good, once a day. "
                                             "That is now {} of {}; `burroctl expired` lists them.",
                                             folder, human_duration(age), pluralise(count, "file"), slurm_size(size)));
        }
    }
    texts[tmpfiles] =
        lines.empty() ? "" : "# `burroctl apply` writes this file from the policy's disks.expire.\n" + lines;
}

} // namespace burro
