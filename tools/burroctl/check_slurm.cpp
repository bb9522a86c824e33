#include "burro/build_info.hpp"
#include "burro/host/paths.hpp"
#include "burro/host/process.hpp"
#include "burro/setup/slurm_settings.hpp"
#include "burro/slurm/accounting.hpp"
#include "burro/slurm/controller.hpp"
#include "check.hpp"
#include "this_host.hpp"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <mutex>

namespace burro {
namespace {

using namespace std::chrono_literals;
using Level = Problem::Level;

template <typename Record>
Record record_at(const std::string& file, std::size_t offset) {
    Record record{};
    std::memcpy(&record, file.substr(offset, sizeof record).append(sizeof record, '\0').data(), sizeof record);
    return record;
}

/// The Slurm release that a plugin was built for, as in "22.05.8". It cannot be loaded outside its daemon.
std::string release_of_plugin(const std::string& file) {
    const auto header = record_at<Elf64_Ehdr>(file, 0);
    const auto section = [&](std::size_t index) {
        return record_at<Elf64_Shdr>(file, header.e_shoff + index * sizeof(Elf64_Shdr));
    };
    for (std::size_t index = 0; file.starts_with(ELFMAG) && index < header.e_shnum; ++index) {
        const auto table = section(index);
        for (std::size_t at = 0; table.sh_type == SHT_DYNSYM && at < table.sh_size; at += sizeof(Elf64_Sym)) {
            const auto symbol = record_at<Elf64_Sym>(file, table.sh_offset + at);
            if (view(&file.at(section(table.sh_link).sh_offset + symbol.st_name)) == "plugin_version") {
                const auto home = section(symbol.st_shndx);
                const auto number = record_at<std::uint32_t>(file, home.sh_offset + symbol.st_value - home.sh_addr);
                return fmt::format("{}.{:02}.{}", number >> 16U, (number >> 8U) & 0xffU, number & 0xffU);
            }
        }
    }
    return "";
}

/// From `scontrol show config`, whose lines read "Key   = value".
std::string live_setting(const std::string& config, std::string_view key) {
    for (const auto line : split(config, '\n')) {
        if (trim(line.substr(0, line.find('='))) == key) {
            return std::string(trim(line.substr(line.find('=') + 1)));
        }
    }
    return "";
}

} // namespace

Problems check_slurm(const Pool& pool) {
    if (run_process({"scontrol", "ping"}).status != 0) {
        return {{"slurmctld does not answer.", "Run `systemctl restart slurmctld`; its log says why it stopped."}};
    }
    if (!slurm::takes_jobs(pool.machine.name)) {
        return {{fmt::format("The node {} is down or drained.", pool.machine.name),
                 fmt::format("`sinfo -R` says why; then run `scontrol update NodeName={} State=RESUME`.",
                             pool.machine.name),
                 Level::warning}};
    }
    return {};
}

Problems check_plugins(const Pool& pool) {
    // The installed release counts, because the daemons become that at their next restart.
    const std::string release = split_list(output_of({"scontrol", "--version"}), ' ').back();
    Problems problems;
    for (const auto& [name, digits] : {std::pair{"job_submit_burro.so", std::string::npos}, {"spank_burro.so", 5}}) {
        const Path path = Path(build_info::plugin_dir) / name;
        const std::string built_for = release_of_plugin(read_file(path).value_or(""));
        if (built_for.substr(0, digits) != split(release, '-').front().substr(0, digits)) {
            problems.push_back({built_for.empty() ? fmt::format("{} is missing or damaged.", path.string())
                                                  : fmt::format("{} was built for Slurm {}, and this is Slurm {}.",
                                                                name, built_for, release),
                                "Build and install slurm-burro against this Slurm, before its daemons next restart."});
        }
    }
    if (!problems.empty()) {
        return problems;
    }
    const std::string config = output_of({"scontrol", "show", "config"});
    const auto answer = run_process({"sbatch", "--test-only", "--partition=" + pool.policy.batch.partition,
                                     fmt::format("--ntasks={}", pool.machine.cpus + 1), "--wrap=true"});
    if (answer.err.find("burro: ") == std::string::npos) {
        problems.push_back({fmt::format("slurmctld does not ask the plugin about submissions (JobSubmitPlugins={}).",
                                        live_setting(config, "JobSubmitPlugins")),
                            "Run `burroctl apply`, and then `systemctl restart slurmctld`."});
    }
    return problems;
}

Problems check_partitions(const Pool& pool) {
    Strings wrong;
    for (const auto& wanted : setup::partitions(pool, inspect_host())) {
        const std::string& name = wanted.front().value;
        const Strings live = split_list(run_process({"scontrol", "--oneliner", "show", "partition", name}).out, ' ');
        for (const auto& setting : wanted) {
            const bool matters = contains(
                {"State", "MaxTime", "MaxCPUsPerNode", "AllowAccounts", "AllowQos", "OverSubscribe"}, setting.key);
            if (matters && !contains(live, setup::to_line({setting}))) {
                wrong.push_back(fmt::format("{} lacks {}", name, setup::to_line({setting})));
            }
        }
    }
    if (!wrong.empty()) {
        output_of({"scontrol", "ping"});
        return {{some_of(wrong) + '.', "Run `burroctl apply`, and then `scontrol reconfigure`."}};
    }
    return {};
}

Problems check_summaries(const Pool& pool) {
    // Only the last job to end counts, so that an old fault does not show for ever. It may take a minute.
    const auto applied = std::chrono::floor<Seconds>(
        std::chrono::file_clock::to_sys(std::filesystem::last_write_time(paths::pool_snapshot)));
    const Timestamp since = std::max(applied, now() - 24h);
    std::mutex mutex;
    std::optional<accounting::JobRecord> last;
    accounting::read_jobs({.since = since, .nodes = pool.machine.name}, [&](accounting::JobRecord& job) {
        const std::lock_guard lock(mutex);
        const bool counts = job.state == "COMPLETED" && job.start >= since && job.end < now() - 1min &&
                            (job.admin_comment.empty() || job.admin_comment.starts_with("JS1"));
        if (counts && (!last || job.end > last->end)) {
            last = job;
        }
        return accounting::Next::done;
    });
    if (last && last->admin_comment.empty()) {
        return {{fmt::format("Job {} has ended, and has no summary in Slurm's accounting.", last->display_id),
                 "See `journalctl -u burrod-node`, and that plugstack.conf loads spank_burro.so."}};
    }
    return {};
}

} // namespace burro
