// The part of reboot.hpp that needs no libslurm, and so can be linked into the plugin.

#include "burro/host_limits/processes.hpp"
#include "burro/host_limits/reboot.hpp"
#include "burro/ipc/paths.hpp"

#include <fmt/core.h>

#include <array>
#include <ctime>

namespace burro::host_limits {
namespace {

Timestamp time_after(const std::string& text, std::string_view key, std::uint64_t per_second = 1) {
    return Timestamp{Seconds{figure(text, key).value_or(0) / per_second}};
}

} // namespace

std::optional<ScheduledShutdown> scheduled_shutdown() {
    const std::string text = read_file("/run/systemd/shutdown/scheduled").value_or("");
    ScheduledShutdown shutdown{time_after(text, "USEC", 1'000'000)};
    for (const auto line : split(text, '\n')) {
        if (line.starts_with("MODE=dry-")) {
            return std::nullopt;
        }
        if (line.starts_with("TTY=")) {
            shutdown.terminal = line.substr(4);
        }
    }
    return shutdown.time == Timestamp{} ? std::nullopt : std::optional(shutdown);
}

std::string reboot_notice_of(const Cluster& cluster, const Pool& pool) {
    return pool.machine.name == cluster.here.node ? own_reboot_notice
                                                  : fmt::format("{}/reboot.{}", paths::control_dir, pool.policy.pool);
}

std::optional<Reboot> published_reboot(const std::string& notice_file) {
    const std::string text = read_kernel_file(notice_file);
    if (figure(text, "format") != 1U) {
        return std::nullopt;
    }
    return Reboot{time_after(text, "time"), time_after(text, "start"), time_after(text, "end")};
}

void publish_reboot(const std::optional<Reboot>& reboot, const std::string& notice_file) {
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
