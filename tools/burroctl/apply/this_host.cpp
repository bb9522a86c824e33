#include "this_host.hpp"

#include "burro/base/error.hpp"
#include "burro/base/hosts.hpp"
#include "burro/build_info.hpp"
#include "burro/host/users.hpp"
#include "burro/ipc/paths.hpp"
#include "burro/slurm/queue.hpp"
#include "burro/slurm/session.hpp"
#include "plan.hpp"

#include <dlfcn.h>
#include <slurm/slurm_version.h>

#include <algorithm>

namespace burro {
namespace {

namespace fs = std::filesystem;

/// With MpiDefault=pmix and a plugin that cannot load its library, every srun would fail. The plugin opens
/// the library by name, and which name depends on how it was built.
bool slurm_can_load_pmix() {
    const auto plugin = read_file(Path(build_info::plugin_dir) / "mpi_pmix.so");
    const auto found = plugin ? plugin->find("libpmix.so") : std::string::npos;
    if (found == std::string::npos) {
        return false;
    }
    const char* library = plugin->c_str() + plugin->rfind('\0', found) + 1;
    return ::dlopen(library, RTLD_LAZY | RTLD_LOCAL) != nullptr;
}

const Queue& present_jobs() {
    static const Queue queue = is_active("slurmctld") ? slurm::load_queue() : Queue{};
    return queue;
}

bool partition_has_jobs(const std::string& name) {
    return std::ranges::any_of(present_jobs(),
                               [&](const QueuedJob& job) { return contains(split_list(job.partition), name); });
}

bool node_has_jobs(const std::string& name) {
    return std::ranges::any_of(present_jobs(), [&](const QueuedJob& job) {
        return job.state != JobState::pending && contains(expand_hosts(job.nodes), name);
    });
}

} // namespace

slurm_config::Host inspect_host() {
    const Path mail_program = Path(build_info::libexec_dir) / "burro-mail";
    return {
        .name = short_host_name(),
        .slurm = {SLURM_VERSION_MAJOR(SLURM_VERSION_NUMBER), SLURM_VERSION_MINOR(SLURM_VERSION_NUMBER),
                  SLURM_VERSION_MICRO(SLURM_VERSION_NUMBER)},
        .has_cgroups = (fs::exists("/sys/fs/cgroup/cgroup.controllers") &&
                        fs::exists(Path(build_info::plugin_dir) / "cgroup_v2.so")) ||
                       fs::exists("/sys/fs/cgroup/memory"),
        .has_pmix = slurm_can_load_pmix(),
        .has_sendmail = fs::exists("/usr/sbin/sendmail"),
        .runs_slurmd = is_active("slurmd"),
        .runs_slurmctld = is_active("slurmctld"),
        .spank_plugin = Path(build_info::plugin_dir) / "spank_burro.so",
        .spank_config = paths::spank_config(),
        .mail_program = fs::exists(mail_program) ? mail_program : "",
        .uid_of =
            [](const std::string& name) {
                const auto user = find_user(name);
                return user ? std::optional(user->uid) : std::nullopt;
            },
        .partition_has_jobs = partition_has_jobs,
        .node_has_jobs = node_has_jobs,
    };
}

std::optional<std::string> read_from_disk(const Path& path) {
    const auto text = read_file(path);
    // A template may include it before the first `apply` has written it.
    return text || path.filename() != "burro.conf" ? text : "";
}

Path required_slurm_conf() {
    const Path path = fs::absolute(slurm::config_path());
    if (!fs::exists(path)) {
        throw Error("there is no {}. SLURM_CONF names another path; a configless host needs slurmd or sackd running; "
                    "and for a machine with no Slurm yet, `burroctl init` writes one",
                    path.string());
    }
    return path;
}

} // namespace burro
