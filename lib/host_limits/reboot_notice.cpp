// The part of reboot.hpp that needs no libslurm, and so can be linked into the plugin.

#include "burro/host/kernel_files.hpp"
#include "burro/host_limits/reboot.hpp"
#include "burro/ipc/paths.hpp"

#include <fmt/core.h>

#include <array>
#include <ctime>

namespace burro::host_limits {
namespace {

Timestamp time_after(const std::string& text, std::string_view key) {
    return Timestamp{Seconds{number_in(text, key).value_or(0)}};
}

} // namespace

Path reboot_notice_of(const Cluster& cluster, const Pool& pool) {
    return pool.machine.name == cluster.here.node ? paths::reboot_notice()
                                                  : paths::control_dir() / ("reboot." + pool.policy.pool);
}

std::optional<Reboot> published_reboot(const Path& notice_file) {
    const std::string text = read_kernel_file(notice_file);
    if (number_in(text, "format") != 1U) {
        return std::nullopt;
    }
    return Reboot{time_after(text, "time"), time_after(text, "start"), time_after(text, "end")};
}

void publish_reboot(const std::optional<Reboot>& reboot, const Path& notice_file) {
    if (!reboot) {
        std::filesystem::remove(notice_file);
        return;
    }
    const auto number = [](Timestamp time) { return time.time_since_epoch().count(); };
    const std::string text = fmt::format("format 1\ntime {}\nstart {}\nend {}\n", number(reboot->time),
                                         number(reboot->start), number(reboot->end));
    if (read_file(notice_file) != text) {
        write_atomically(notice_file, text);
    }
}

std::string local_time(Timestamp time) {
    const std::time_t seconds = time.time_since_epoch().count();
    std::tm parts{};
    std::array<char, 64> text{};
    return {text.data(), std::strftime(text.data(), text.size(), "%a %F %R", ::localtime_r(&seconds, &parts))};
}

std::string explain_reboot(const Reboot& reboot, Timestamp at) {
    const Minutes longest = reboot.longest_job(at);
    return fmt::format(
        "the machine reboots on {}, and this job could not end in time, so it waits until after that. {}",
        local_time(reboot.time),
        longest == Minutes{0} ? "No job starts until then."
                              : fmt::format("With -t {} or less it could start now.", slurm_time(longest)));
}

} // namespace burro::host_limits
