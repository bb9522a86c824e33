#include "burro/host/command.hpp"
#include "burro/host/command_line.hpp"
#include "burro/ipc/control_requests.hpp"

int main(int argc, char** argv) {
    return burro::guarded_main("slurm_addme", [&] {
        CLI::App app("Gives you a Slurm account on this machine. Running it again is harmless.", "slurm_addme");
        if (const auto status = burro::parse_command_line(app, argc, argv)) {
            return *status;
        }
        fmt::print("{}\n", burro::control::ask(burro::control::enrol));
        return 0;
    });
}
