#include "../apply/machine_plan.hpp"
#include "../apply/this_host.hpp"
#include "burro/base/error.hpp"
#include "burro/host/process.hpp"
#include "burro/host/users.hpp"
#include "burro/host_limits/logins.hpp"
#include "check.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cmath>

namespace burro {
namespace {

using namespace host_limits;
using Level = Problem::Level;

/// No one has this uid, so its slice gets what the next user to log in would get.
constexpr Uid next_login{2147483646};

std::string name_of(Uid uid) {
    return uid == next_login ? "a new login" : user_name(uid);
}

std::string slice_name(Uid user) {
    return fmt::format("user-{}.slice", raw(user));
}

std::string mend_slice(Uid user) {
    return fmt::format("Run `burroctl apply` and `systemctl daemon-reload`; `systemctl cat {}` shows what overrides "
                       "our settings.",
                       slice_name(user));
}

std::vector<Uid> limited_users(const Pool& pool) {
    const Exempt exempt(pool.policy);
    std::vector<Uid> users{next_login};
    for (const auto& [user, slice] : login_slices()) {
        if (!exempt.contains(user) && user != next_login) {
            users.push_back(user);
        }
    }
    return users;
}

/// What a program prints when it runs in the user's slice.
std::string output_in_slice(Uid user, const Strings& command) {
    Strings run{"systemd-run", "--quiet", "--collect", "--scope", "--slice=" + slice_name(user), "--"};
    run.insert(run.end(), command.begin(), command.end());
    const auto result = run_process(run);
    if (user == next_login) {
        systemctl({"stop", slice_name(user)});
    }
    if (!result.err.empty() && result.err.find(command.front() + ':') == std::string::npos) {
        throw Error("systemd-run failed: {}", trim(result.err));
    }
    return result.out;
}

/// The slice's cpu.max and memory.max.
Strings limits_of(Uid user) {
    if (user == next_login) {
        // That slice exists only while something runs in it.
        const Path slice = Cgroup::named("").value().folder() / "user.slice" / slice_name(user);
        return split_list(output_in_slice(user, {"cat", slice / "cpu.max", slice / "memory.max"}), '\n');
    }
    const auto slice = Cgroup::named("user.slice/" + slice_name(user));
    return slice ? split_list(slice->text("cpu.max") + slice->text("memory.max"), '\n') : Strings{};
}

bool reaches_pam_systemd(const Path& service, int depth = 0) {
    for (std::string line : split_list(read_file("/etc/pam.d" / service).value_or(""), '\n')) {
        std::ranges::replace(line, '\t', ' ');
        const Strings words = split_list(line.substr(0, line.find('#')), ' ');
        const bool includes =
            contains(words, "@include") ||
            (line.find("session") <= 1 && (contains(words, "include") || contains(words, "substack")));
        if (contains(words, "pam_systemd.so") ||
            (includes && depth < 8 && reaches_pam_systemd(words.back(), depth + 1))) {
            return true;
        }
    }
    return false;
}

void check_ways_in(Problems& problems) {
    for (const char* service : {"sshd", "xrdp-sesman", "tigervnc", "nx"}) {
        if (std::filesystem::exists(Path("/etc/pam.d") / service) && !reaches_pam_systemd(service)) {
            problems.push_back(
                {fmt::format("Logins through {} get no slice, and so no limits.", service),
                 fmt::format("Install libpam-systemd, and have /etc/pam.d/{} load pam_systemd.so.", service)});
        }
    }
    if (std::filesystem::exists("/usr/sbin/sshd") &&
        contains(split_list(run_process({"/usr/sbin/sshd", "-T"}).out, '\n'), "usepam no")) {
        problems.push_back({"sshd does not use PAM, so its logins get no limits.", "Set `UsePAM yes` in sshd_config."});
    }
}

} // namespace

Problems check_logins(const Pool& pool) {
    const auto cores = pool.policy.logins.cpu;
    const auto memory = applied_login_memory();
    Problems problems;
    for (const Uid user : limited_users(pool)) {
        const Strings limits = limits_of(user);
        if (limits.empty() && user != next_login) {
            continue; // logged out meanwhile
        }
        const auto cpu = limits.size() == 2 ? split(limits.front(), ' ') : std::vector<std::string_view>{"max"};
        const auto quota = number_in(cpu.front());
        if (cores && (!quota || std::abs(static_cast<double>(*quota) / static_cast<double>(*number_in(cpu.back())) -
                                         *cores) > 0.011)) {
            problems.push_back({fmt::format("The CPU cap is not in force for {}.", name_of(user)), mend_slice(user)});
        }
        if (memory && (limits.empty() || !number_in(limits.back()))) {
            problems.push_back(
                {fmt::format("The memory limit is not in force for {}.", name_of(user)), mend_slice(user)});
        }
    }
    check_ways_in(problems);
    return problems;
}

Problems check_gpus(const Pool& pool) {
    Plan unused;
    const slurm_config::ConfFile gres_conf(required_slurm_conf().replace_filename("gres.conf"), read_from_disk);
    // access() asks the cgroup without waking the card.
    Strings probe{"find", "-L"};
    for (const auto& [file, device] : gpus_closed_to_logins(pool, gres_conf, unused)) {
        probe.push_back(file);
    }
    if (probe.size() == 2) {
        return {};
    }
    probe.insert(probe.end(), {"-maxdepth", "0", "(", "-readable", "-o", "-writable", ")", "-print"});
    Problems problems;
    for (const Uid user : limited_users(pool)) {
        if (const Strings open = split_list(output_in_slice(user, probe), '\n'); !open.empty()) {
            problems.push_back({fmt::format("{} can be opened outside a job by {}.", join(open, ", "), name_of(user)),
                                mend_slice(user)});
        }
    }
    return problems;
}

Problems check_escapes(const Pool& pool) {
    const Exempt exempt(pool.policy);
    std::map<std::pair<Uid, std::string>, Strings> escaped;
    for (const auto& [pid, folder] : numbered_folders("/proc", "")) {
        const Uid user{static_cast<std::uint32_t>(number_in(read_kernel_file(folder / "status"), "Uid").value_or(0))};
        if (exempt.contains(user)) {
            continue;
        }
        std::string cgroup;
        for (const auto& line : split_list(read_kernel_file(folder / "cgroup"), '\n')) {
            cgroup = line.starts_with("0::") ? line.substr(3) : cgroup;
        }
        // An admin's `su` to a user is the admin's doing, and a service's dynamic user is nobody's login.
        const bool is_inside =
            cgroup.starts_with("/user.slice/user-") || cgroup.find("slurmstepd.scope/") != std::string::npos;
        const bool is_dynamic = raw(user) >= 61184 && raw(user) <= 65519;
        if (const auto process = process_of(pid); !is_inside && !is_dynamic && !process.is_dead) {
            escaped[{user, cgroup}].push_back(fmt::format("{} ({})", process.name, pid));
        }
    }
    Problems problems;
    for (const auto& [place, processes] : escaped) {
        const auto& [user, cgroup] = place;
        const bool is_timed = cgroup.find("/cron") != std::string::npos || cgroup.ends_with("/atd.service");
        problems.push_back(
            {fmt::format("{} runs outside any limit, in {}: {}.", name_of(user), cgroup, some_of(processes)),
             is_timed ? "Put `cron: true` under 'logins:' in the policy, and apply it."
                      : fmt::format("Have that service load pam_systemd.so, or give it Slice={}.", slice_name(user)),
             Level::warning});
    }
    return problems;
}

Problems check_containers(const Pool& pool) {
    std::set<std::string> groups{"docker", "lxd", "incus-admin", "libvirt"};
    Problems problems;
    if (struct stat socket{}; ::stat("/run/docker.sock", &socket) == 0) {
        if (const auto group = find_group(Gid{socket.st_gid})) {
            groups.insert(group->name);
        }
        if ((socket.st_mode & S_IWOTH) != 0) {
            problems.push_back({"Everyone may start Docker containers, which run outside all limits.",
                                "Run `chmod o= /run/docker.sock`, and find what opened it.", Level::warning});
        }
    }
    const Exempt exempt(pool.policy);
    for (const auto& name : groups) {
        Strings users;
        const auto group = find_group(name);
        for (const Uid user : group ? users_in(*group) : std::set<Uid>{}) {
            if (!exempt.contains(user)) {
                users.push_back(name_of(user));
            }
        }
        if (!users.empty()) {
            problems.push_back({fmt::format("The group {} lets these users run containers outside all limits: {}.",
                                            name, some_of(users)),
                                fmt::format("Run `gpasswd -d USER {}` and offer rootless Podman or Apptainer, or name "
                                            "them in the policy's admins.",
                                            name),
                                Level::warning});
        }
    }
    return problems;
}

} // namespace burro
