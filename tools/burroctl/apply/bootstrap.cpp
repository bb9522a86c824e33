#include "bootstrap.hpp"

#include "burro/base/error.hpp"
#include "burro/host/process.hpp"
#include "burro/host/users.hpp"
#include "burro/host_limits/processes.hpp"
#include "burro/ipc/paths.hpp"
#include "burro/policy/machine_rules.hpp"
#include "burro/slurm/session.hpp"
#include "services.hpp"

#include <algorithm>

namespace burro {
namespace {

namespace fs = std::filesystem;

Path unfinished_bootstrap() {
    return paths::state_dir() / "unfinished-groundwork";
}

/// This host's CPUs as slurmd counts them, and the memory that logins can spare.
std::string node_line(const std::string& name) {
    const std::string detected = output_of({slurm::program("slurmd"), "-C"});
    const slurm_config::ConfFile parsed("slurmd -C",
                                        [&](const Path&) { return detected.substr(0, detected.find('\n')); });
    slurm_config::Settings node{{"NodeName", name}};
    std::ranges::copy_if(
        parsed.lines().at(0)->settings, std::back_inserter(node), [](const slurm_config::Setting& setting) {
            return contains({"CPUs", "Boards", "SocketsPerBoard", "CoresPerSocket", "ThreadsPerCore"}, setting.key);
        });
    node.push_back({"RealMemory", std::to_string(memory_for_jobs(host_limits::physical_memory()).mib())});
    return slurm_config::to_line(node);
}

void start(const std::string& service, const Strings& probe) {
    systemctl({"enable", service});
    // Slurm's daemons may be running with no accounting. MariaDB and munge may be serving others.
    systemctl({service.starts_with("slurm") ? "restart" : "start", service});
    await(service, [&] { return succeeds(probe); });
}

} // namespace

std::string first_slurm_conf(const slurm_config::Host& host) {
    if (host.runs_slurmd) {
        throw Error("this node gets its configuration from a controller; run `burroctl init` there");
    }
    if (!fs::exists("/etc/debian_version")) {
        throw Error("there is no slurm.conf, and one can be written only for Debian's and Ubuntu's packages of Slurm; "
                    "set Slurm up first");
    }
    // The cluster's name becomes part of the names of tables.
    std::string cluster = lower(host.name).substr(0, 40);
    std::ranges::replace(cluster, '-', '_');
    return fmt::format("# `burroctl init` wrote this file, for one machine. It is yours to edit.\n"
                       "ClusterName={1}\n"
                       "SlurmctldHost={0}\n"
                       "SlurmUser=slurm\n"
                       "StateSaveLocation=/var/lib/slurm/slurmctld\n"
                       "SlurmdSpoolDir=/var/lib/slurm/slurmd\n"
                       "ReturnToService=2\n"
                       "ProctrackType=proctrack/{2}\n"
                       "SelectType=select/cons_tres\n"
                       "AccountingStorageType=accounting_storage/slurmdbd\n"
                       "{3}\n"
                       "PartitionName=batch Nodes={0} Default=YES\n",
                       host.name, cluster, host.has_cgroups ? "cgroup" : "linuxproc", node_line(host.name));
}

std::optional<AccountingBootstrap> plan_bootstrap(const Path& slurm_conf, const slurm_config::Settings& site,
                                                  bool is_node) {
    const std::string database_host = lower(slurm_config::value_of(site, "AccountingStorageHost"));
    const Path slurmdbd_conf = Path(slurm_conf).replace_filename("slurmdbd.conf");
    const bool is_here = contains({"", "localhost", lower(short_host_name())}, split(database_host, '.').front());
    if (!is_here || (!fs::exists(unfinished_bootstrap()) && (fs::exists(slurmdbd_conf) || is_active("slurmdbd")))) {
        return std::nullopt;
    }
    const std::string user = slurm_config::value_of(site, "SlurmUser");
    return AccountingBootstrap{slurmdbd_conf, slurm_config::value_of(site, "StateSaveLocation"),
                               user.empty() ? "root" : user, lower(slurm_config::value_of(site, "ClusterName")),
                               is_node};
}

Strings AccountingBootstrap::in_words() const {
    return {
        "enable and start munge and mariadb",
        fmt::format("create the database slurm_acct_db, which only the Unix user {} can reach", slurm_user),
        fmt::format("create {}", slurmdbd_conf.string()),
        fmt::format("enable and start slurmdbd{} slurmctld{}", is_node ? "," : " and", is_node ? " and slurmd" : "")};
}

void AccountingBootstrap::run() const {
    write_atomically(unfinished_bootstrap(), "");
    start("munge", {"munge", "--no-input"});
    start("mariadb", {"mariadb", "--execute=SELECT 1"});
    // MariaDB knows the caller from its socket, so there is no password to keep.
    output_of({"mariadb"},
              {.input = fmt::format("CREATE DATABASE IF NOT EXISTS slurm_acct_db;\n"
                                    "CREATE USER IF NOT EXISTS `{0}`@localhost IDENTIFIED VIA unix_socket;\n"
                                    "GRANT ALL ON slurm_acct_db.* TO `{0}`@localhost;\n",
                                    slurm_user)});
    if (!fs::exists(slurmdbd_conf)) {
        write_atomically(slurmdbd_conf,
                         fmt::format("# `burroctl apply` wrote this file, once. It is yours to edit.\n"
                                     "DbdHost=localhost\nSlurmUser={0}\nStorageType=accounting_storage/mysql\n"
                                     "StorageUser={0}\n",
                                     slurm_user),
                         0600);
    }
    output_of({"chown", "--", slurm_user, slurmdbd_conf});
    start("slurmdbd", {slurm::program("sacctmgr"), "show", "cluster"});
    // From 24.11, a controller with no database makes up an id, and dies when the database gives it another.
    if (read_file(state_folder / "clustername").value_or("").starts_with(cluster + '|')) {
        fs::remove(state_folder / "clustername");
    }
    start("slurmctld", {slurm::program("scontrol"), "ping"});
    // The controller enters its cluster in the database itself.
    await("slurmctld",
          [&] { return !output_of({slurm::program("sacctmgr"), "--noheader", "show", "cluster", cluster}).empty(); });
    if (is_node) {
        start("slurmd", {slurm::program("scontrol"), "show", "slurmd"});
    }
    fs::remove(unfinished_bootstrap());
}

} // namespace burro
