#include "burro/ipc/control_requests.hpp"

#include "burro/host/users.hpp"
#include "burro/ipc/port.hpp"
#include "burro/ipc/published.hpp"

namespace burro::control {

bool is_primary(const Cluster& cluster) {
    return cluster.here.is_controller && !cluster.here.is_backup;
}

std::string exchange(Controller controller, std::string_view request, Seconds timeout) {
    const auto cluster = published_cluster();
    if (!cluster || (controller == Controller::primary && is_primary(*cluster)) ||
        (controller == Controller::nearest && cluster->here.is_controller)) {
        return burro::exchange(paths::control_socket(), request, timeout);
    }
    const auto slurm_user = find_user(cluster->slurm_user);
    if (!slurm_user) {
        throw Unreachable("this host does not know SlurmUser, {}", cluster->slurm_user);
    }
    const auto port = static_cast<std::uint16_t>(cluster->control_port().value_or(0));
    return burro::exchange(RemoteServer{cluster->controller, port, slurm_user->uid, signer_of(*cluster)}, request,
                           timeout);
}

} // namespace burro::control
