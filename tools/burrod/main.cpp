#include "burro/host/command.hpp"
#include "burro/host/command_line.hpp"
#include "burro/host/process.hpp"
#include "control/control.hpp"
#include "node/node.hpp"

int main(int argc, char** argv) {
    return burro::guarded_main("burrod", [&] {
        CLI::App app("The daemons of slurm-burro. `burroctl apply` starts them through systemd.", "burrod");
        app.require_subcommand(1);
        app.add_subcommand("control", "Enrolment, backfilling and GPU reclaim; one a cluster, as SlurmUser")
            ->callback(burro::run_control);
        app.add_subcommand("node", "Measures jobs and stores their summaries; one a node, as root")
            ->callback(burro::run_node);
        app.add_subcommand("web", "Serves the web page and Prometheus metrics; optional, and not as root")
            ->callback([] { burro::exec_process({std::string(burro::build_info::libexec_dir) + "/burrod-web"}); });
        std::vector<unsigned> gpus;
        app.add_subcommand("gpu-reader")
            ->group("")
            ->callback([&] { burro::run_gpu_reader(gpus); })
            ->add_option("GPU", gpus);
        return burro::parse_command_line(app, argc, argv).value_or(0);
    });
}
