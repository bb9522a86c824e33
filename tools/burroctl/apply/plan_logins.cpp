#include "burro/base/error.hpp"
#include "burro/base/hosts.hpp"
#include "burro/host_limits/logins.hpp"
#include "machine_plan.hpp"
#include "this_host.hpp"

#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>

namespace burro {
namespace {

namespace fs = std::filesystem;
using namespace host_limits;
using slurm_config::banner;

constexpr std::string_view nvidia_prefix = "/dev/nvidia";
const Path stop_order_file = unit_folder / "burro-machine.service.d/slurm-node.conf";
const Strings timed_job_services{"/etc/pam.d/cron", "/etc/pam.d/crond", "/etc/pam.d/atd"};

Strings gpu_files(const Pool& pool, const slurm_config::ConfFile& gres_conf) {
    Strings files;
    for (const auto* line : gres_conf.lines()) {
        const auto value = [&](const char* key) { return slurm_config::value_of(line->settings, key); };
        if (equals_ignoring_case(value("Name"), "gpu") &&
            (value("NodeName").empty() || contains(expand_hosts(value("NodeName")), pool.machine.name))) {
            std::ranges::move(expand_hosts(value("File") + value("MultipleFiles")), std::back_inserter(files));
        }
    }
    // With AutoDetect, Slurm has all the cards.
    const bool is_detected = files.empty();
    for (unsigned number = 0; is_detected && number < total(pool.machine.gpus); ++number) {
        files.push_back(fmt::format("{}{}", nvidia_prefix, number));
    }
    return files;
}

std::optional<Device> device_at(const std::string& file) {
    if (struct stat status{}; ::stat(file.c_str(), &status) == 0 && S_ISCHR(status.st_mode)) {
        return Device{major(status.st_rdev), minor(status.st_rdev)};
    }
    // NVIDIA's driver makes its files at their first use, with fixed numbers.
    const auto number =
        parse_number<unsigned>(file.starts_with(nvidia_prefix) ? file.substr(nvidia_prefix.size()) : "");
    return number ? std::optional(Device{195, *number}) : std::nullopt;
}

/// The device files of the cards that have a monitor plugged in.
Strings display_gpus() {
    Strings files;
    std::error_code none;
    for (const auto& connector : fs::directory_iterator("/sys/class/drm", none)) {
        if (trim(read_kernel_file(connector.path() / "status")) != "connected") {
            continue;
        }
        const Path card = fs::canonical(connector.path()).parent_path().parent_path().parent_path();
        for (const auto& node : fs::directory_iterator(card / "drm", none)) {
            files.push_back("/dev/dri" / node.path().filename());
        }
        const auto information = read_kernel_file("/proc/driver/nvidia/gpus" / card.filename() / "information");
        if (const auto number = number_in(information, "Minor")) {
            files.push_back(fmt::format("{}{}", nvidia_prefix, *number));
        }
    }
    return files;
}

std::string device_settings(const std::map<Path, Device>& gpus) {
    std::set<Device> denied;
    Strings names;
    for (const auto& [file, device] : gpus) {
        denied.insert(device);
        names.push_back(file);
    }
    std::string text =
        fmt::format("# Every device but {}: systemd has no list of denials.\nDevicePolicy=closed\n", join(names, ", "));
    for (const auto& device : all_devices_but(denied)) {
        text += fmt::format("DeviceAllow={} rwm\n", device);
    }
    return text;
}

/// The policy's limit, unless it would cut into what the logins hold now.
std::optional<Bytes> safe_memory_limit(const Pool& pool, const Exempt& exempt, Plan& plan) {
    const auto limit = memory_for_logins(pool, physical_memory());
    if (!limit && pool.policy.logins.limit_memory) {
        plan.gaps.emplace_back("Slurm has nearly all the memory, so logins get no limit and can take it from jobs.",
                               fmt::format("Put `memory: {}` under 'node:' in the policy.",
                                           slurm_size(memory_for_jobs(physical_memory()))));
    }
    const auto present = applied_login_memory();
    Bytes held;
    for (const auto& [user, slice] : login_slices()) {
        held += exempt.contains(user) ? Bytes{} : memory_held(slice);
    }
    if (!limit || held <= *limit || (present && *present <= *limit)) {
        return limit;
    }
    plan.gaps.push_back({fmt::format("Logins hold {} of memory now, so their limit of {} is not set yet.",
                                     slurm_size(held), slurm_size(*limit)),
                         "Apply again once they hold less; `systemd-cgtop user.slice` shows who has it."});
    return present;
}

std::string slice_settings(const Pool& pool, const Exempt& exempt, const slurm_config::FileTexts& texts, Plan& plan) {
    std::string text;
    if (const auto cores = pool.policy.logins.cpu) {
        text += fmt::format("CPUQuota={:.0f}%\n", *cores * 100);
    }
    if (const auto limit = safe_memory_limit(pool, exempt, plan)) {
        text += fmt::format("MemoryMax={}\n", limit->count);
    }
    const slurm_config::ConfFile gres_conf(required_slurm_conf().replace_filename("gres.conf"), [&](const Path& path) {
        return texts.contains(path) ? texts.at(path) : read_file(path);
    });
    const auto gpus = gpus_closed_to_logins(pool, gres_conf, plan);
    return gpus.empty() ? text : text + device_settings(gpus);
}

} // namespace

std::map<Path, Device> gpus_closed_to_logins(const Pool& pool, const slurm_config::ConfFile& gres_conf, Plan& plan) {
    const auto& chosen = pool.policy.logins.open_gpus;
    const Strings open = chosen.value_or(display_gpus());
    std::map<Path, Device> closed;
    for (const auto& file : contains(open, "all") ? Strings{} : gpu_files(pool, gres_conf)) {
        const auto device = device_at(file);
        if (!device) {
            plan.gaps.push_back({fmt::format("The GPU {} is not there, so it is not closed to logins.", file),
                                 "Load its driver, and apply again."});
        } else if (!contains(open, file)) {
            closed[file] = *device;
        } else if (!chosen) {
            plan.notes.push_back(fmt::format("The GPU {} drives a display, so logins can still open it. "
                                             "`open_gpus: []` under 'logins:' closes it.",
                                             file));
        }
    }
    return closed;
}

slurm_config::FileTexts files_without_login_limits() {
    slurm_config::FileTexts texts{{login_limits_file, ""}, {stop_order_file, ""}};
    for (const auto& [uid, folder] : numbered_folders(unit_folder, "user-", ".slice.d")) {
        texts[exemption_file(Uid{uid})] = "";
    }
    for (const auto& service : timed_job_services) {
        texts[service] = slurm_config::without_our_edits(read_file(service).value_or(""));
    }
    return texts;
}

void plan_logins(const Pool* pool, slurm_config::FileTexts& texts, Plan& plan) {
    texts.merge(files_without_login_limits());
    if (pool == nullptr) {
        return;
    }
    for (const auto& service : timed_job_services) {
        if (auto& text = texts[service]; pool->policy.logins.cron && !text.empty()) {
            text = slurm_config::with_line(text, "-session optional pam_systemd.so");
        }
    }
    texts[stop_order_file] = fmt::format("{}[Unit]\nAfter={}_slurmstepd.scope\n", banner, pool->machine.name);
    const Exempt exempt(pool->policy);
    if (const auto settings = slice_settings(*pool, exempt, texts, plan); !settings.empty()) {
        texts[login_limits_file] = fmt::format("{}[Slice]\n{}", banner, settings);
        for (const Uid user : exempt.all()) {
            texts[exemption_file(user)] =
                fmt::format("{}# It hides {}, so this user has no limits.\n", banner, login_limits_file.string());
        }
    }
}

} // namespace burro
