#include "burro/ipc/control_client.hpp"

#include "burro/host/users.hpp"
#include "burro/ipc/port.hpp"
#include "burro/ipc/published.hpp"

namespace burro::control {
namespace {

std::string ask_through_port(const Cluster& cluster, std::string_view request, std::chrono::seconds timeout) {
    const auto slurm_user = find_user(cluster.slurm_user);
    if (!slurm_user) {
        throw Unreachable("this host does not know SlurmUser, {}", cluster.slurm_user);
    }
    const auto port = static_cast<std::uint16_t>(cluster.control_port().value_or(0));
    return burro::ask(RemoteServer{cluster.controller, port, slurm_user->uid, cluster.munge_socket}, request, timeout);
}

} // namespace

std::string ask(std::string_view request, std::chrono::seconds timeout) {
    const auto cluster = published_cluster();
    return !cluster || cluster->here.is_controller ? burro::ask(paths::control_socket, request, timeout)
                                                   : ask_through_port(*cluster, request, timeout);
}

std::string ask_primary(std::string_view request, std::chrono::seconds timeout) {
    const auto cluster = applied_cluster();
    return is_primary(cluster) ? burro::ask(paths::control_socket, request, timeout)
                               : ask_through_port(cluster, request, timeout);
}

bool is_primary(const Cluster& cluster) {
    return cluster.here.is_controller && !cluster.here.is_backup;
}

} // namespace burro::control
