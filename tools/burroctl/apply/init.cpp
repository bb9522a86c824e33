#include "../commands.hpp"
#include "bootstrap.hpp"
#include "burro/base/error.hpp"
#include "burro/host/users.hpp"
#include "burro/host_limits/processes.hpp"
#include "burro/policy/machine_rules.hpp"
#include "burro/policy/policy_file.hpp"
#include "burro/slurm/session.hpp"
#include "burro/slurm_config/slurm_files.hpp"
#include "this_host.hpp"

#include <algorithm>

namespace burro {
namespace {

/// The driver makes its device files only at their first use.
unsigned count_gpu_devices() {
    unsigned count = 0;
    while (std::filesystem::exists(fmt::format("/dev/nvidia{}", count))) {
        ++count;
    }
    std::error_code no_driver;
    const std::filesystem::directory_iterator known("/proc/driver/nvidia/gpus", no_driver);
    return std::max(count, static_cast<unsigned>(std::distance(known, {})));
}

std::string quoted_list(const Strings& names) {
    Strings items;
    for (const auto& name : names) {
        const bool plain =
            std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; });
        std::string escaped;
        for (const char c : name) {
            escaped.append(c == '\'' ? 2 : 1, c);
        }
        items.push_back(plain ? name : '\'' + escaped + '\'');
    }
    return '[' + join(items, ", ") + ']';
}

std::string project_section(const InitOptions& options, Profile profile) {
    if (profile == Profile::public_machine) {
        return "";
    }
    std::string text = "project:\n";
    if (profile == Profile::open_project || !options.groups.empty()) {
        text += fmt::format("  groups: {}  # their users are members\n",
                            quoted_list(options.groups.empty() ? Strings{"project"} : options.groups));
    }
    if (profile == Profile::project || !options.heads.empty()) {
        text += fmt::format("  heads: {}  # who may run `burroctl member`\n", quoted_list(options.heads));
    }
    return text + (profile == Profile::open_project ? "sharing: weighted  # or timeslice\n" : "");
}

/// What the hardware has and slurm.conf does not say. Updates `machine` to match.
std::string node_section(Machine& machine, bool is_this_host) {
    std::string text;
    const Bytes physical = host_limits::physical_memory();
    const bool leaves_too_little = host_limits::has_systemd() && !memory_for_logins({{}, machine}, physical);
    if (is_this_host && (machine.memory.mib() <= 1 || leaves_too_little)) {
        machine.memory = memory_for_jobs(physical);
        text += fmt::format("  memory: {}  # for jobs; the rest is for logins and the system\n",
                            slurm_size(machine.memory));
    }
    if (const unsigned gpus = count_gpu_devices(); is_this_host && machine.gpus.empty() && gpus > 0) {
        machine.gpus[""] = gpus;
        text += fmt::format("  gpus: {}  # /dev/nvidia0 onwards\n", gpus);
    }
    return text.empty() ? "" : "node:\n" + text;
}

/// Whoever is setting the machine up must not lose the means to repair it.
std::string admins_line() {
    const auto admin = find_user(std::string(or_empty(std::getenv("SUDO_USER"))));
    return fmt::format("admins: {}  # like root, they have no limits outside Slurm\n",
                       quoted_list(admin && admin->uid != Uid::root ? Strings{admin->name} : Strings{}));
}

std::string defaults_section(const Pool& pool) {
    std::string text = "\n# The defaults for this machine. Remove the # to change one.\n"
                       "#help: hpc@example.org\n"
                       "#batch:\n#  max_time: 2d\n#  long_time: 7d\n"
                       "#interactive:\n#  max_time: 8h\n#memory:\n";
    const auto per_cpu = pool.default_memory_per_cpu();
    text += per_cpu ? fmt::format("#  default_per_cpu: {}\n", slurm_size(*per_cpu)) : "#  enforce: false\n";
    return text + (pool.has_external_users() ? "#  external_share: 50%\n" : "");
}

std::string pool_policy(const InitOptions& options, Profile profile, const slurm_config::ConfFile& conf,
                        const slurm_config::Host& host) {
    Machine machine = slurm_config::find_node(conf, host, "").machine;
    const std::string keys =
        fmt::format("profile: {}  # reports, public, project or open-project\n", name_of(profile)) +
        project_section(options, profile) + admins_line() +
        node_section(machine, machine.name == host.name || machine.name == "localhost");
    const bool is_one_of_several = slurm_config::NodeTable(conf).all().size() > 1;
    return fmt::format("# The policy of {}: {}, {} of memory, {}.\n{}# `burroctl plan` shows what it would change. "
                       "policy.md has every key.\n",
                       machine.name, pluralise(machine.cpus, "CPU"), slurm_size(machine.memory),
                       pluralise(total(machine.gpus), "GPU"),
                       is_one_of_several
                           ? "# It is for this node alone. To choose another, give its `name` under 'node:'.\n"
                           : "") +
           keys + defaults_section({parse_policy(keys, options.policy), machine});
}

} // namespace

int run_init(const InitOptions& options) {
    const Profile profile = parse_profile(options.profile);
    for (const auto& group : options.groups) {
        if (!find_group(group)) {
            throw Error("there is no Unix group '{}'", printable(group));
        }
    }
    const slurm_config::Host host = inspect_host();
    const Path slurm_conf = slurm::config_path();
    const std::string first_conf = std::filesystem::exists(slurm_conf) ? "" : first_slurm_conf(host);
    const slurm_config::ConfFile conf(slurm_conf, slurm_config::site_reader([&](const Path& path) {
                                          return first_conf.empty() ? read_file(path) : first_conf;
                                      }));
    const std::string text = profile == Profile::reports
                                 ? "# Reports on jobs, with no change to who runs what. policy.md has every "
                                   "key.\nprofile: reports\n#help: hpc@example.org\n"
                                 : pool_policy(options, profile, conf, host);
    if (options.print) {
        fmt::print("{}", text);
        return 0;
    }
    if (std::filesystem::exists(options.policy)) {
        throw Error("{} exists, and is left as it is. `burroctl init --print` shows a new one",
                    options.policy.string());
    }
    write_atomically(options.policy, text);
    fmt::print("{}\n", text);
    if (!first_conf.empty()) {
        write_atomically(slurm_conf, first_conf);
        fmt::print("Slurm had no configuration, so there is now a {} for this machine.\n", slurm_conf.string());
    }
    fmt::print("Wrote {}. Edit it, then run `burroctl plan` and `burroctl apply`.\n", options.policy.string());
    return 0;
}

} // namespace burro
