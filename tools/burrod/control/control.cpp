#include "control.hpp"

#include "burro/host/paths.hpp"
#include "burro/host/socket.hpp"

namespace burro {

void run_control() {
    serve(paths::control_socket, [](Uid, const std::string&) -> std::string { throw Error("unknown request"); });
}

} // namespace burro
