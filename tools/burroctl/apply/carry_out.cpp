#include "plan.hpp"

#include "burro/host/access_list.hpp"
#include "burro/host/log.hpp"
#include "burro/host/process.hpp"
#include "burro/host_limits/logins.hpp"
#include "burro/ipc/control_requests.hpp"
#include "burro/slurm/limits.hpp"
#include "burro/slurm/nodes.hpp"
#include "burro/slurm/session.hpp"
#include "machine_plan.hpp"

#include <unistd.h>

#include <thread>

namespace burro {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

using Nodes = std::vector<slurm::Node>;

/// slurmctld drains a node whose slurmd, not yet restarted, reports fewer GPUs than the new slurm.conf has.
bool lacks_gpus(const slurm::Node& node) {
    return node.reason.starts_with("gres/gpu count reported lower");
}

Nodes present_nodes(const Plan& plan) {
    return !plan.is_controller || is_active("slurmctld") ? slurm::load_nodes() : Nodes{};
}

/// Waits until this host's new slurmd has registered. Throws Error for a node that has turned invalid.
void check_nodes(const Plan& plan, const Nodes& before, std::optional<Timestamp> slurmd_restarted) {
    Nodes nodes;
    const auto own = [&] { return std::ranges::find(nodes, plan.node, &slurm::Node::name); };
    for (const auto deadline = now() + 20s; now() < deadline; std::this_thread::sleep_for(50ms)) {
        stop_if_interrupted();
        nodes = slurm::load_nodes();
        if (!slurmd_restarted || own() == nodes.end() ||
            (own()->slurmd_started >= *slurmd_restarted && !own()->is_invalid)) {
            break;
        }
        if (!is_active("slurmd")) {
            await("slurmd", [] { return false; });
        }
        // The old slurmd may have registered in the same second as the new one started.
        if (own()->slurmd_started >= *slurmd_restarted && now() > *slurmd_restarted + 3s) {
            break;
        }
    }
    for (const auto& node : nodes) {
        const auto old = std::ranges::find(before, node.name, &slurm::Node::name);
        const bool awaits_its_apply = node.name != plan.node && lacks_gpus(node);
        if (node.is_invalid && !awaits_its_apply && (old == before.end() || !old->is_invalid)) {
            throw Error("slurmctld takes the node {} to be invalid: {}", node.name, printable(node.reason));
        }
    }
    // A node that has been invalid stays drained.
    const auto old = std::ranges::find(before, plan.node, &slurm::Node::name);
    if (own() != nodes.end() && !own()->reason.empty() &&
        (lacks_gpus(*own()) || (old != before.end() && old->outage.empty()))) {
        run_process({slurm::program("scontrol"), "update", "NodeName=" + plan.node, "State=RESUME"});
    }
}

void reload_slurm(const Plan& plan, slurm_config::Reload reload, const Nodes& before, bool with_slurmd) {
    if (reload == slurm_config::Reload::none) {
        return;
    }
    if (plan.is_controller) {
        if (reload == slurm_config::Reload::restart) {
            restart("slurmctld");
        } else {
            output_of({slurm::program("scontrol"), "reconfigure"});
        }
        await("slurmctld", [] { return succeeds({slurm::program("scontrol"), "ping"}); });
    }
    std::optional<Timestamp> slurmd_restarted;
    if (with_slurmd && reload == slurm_config::Reload::restart) {
        slurmd_restarted = now();
        restart("slurmd");
        await("slurmd", [] { return succeeds({slurm::program("scontrol"), "show", "slurmd"}); });
    }
    check_nodes(plan, before, slurmd_restarted);
    if (plan.is_configless && reload == slurm_config::Reload::restart) {
        output_of({slurm::program("scontrol"), "reconfigure"}); // A restart sends the nodes no files.
        await("slurmctld", [] { return succeeds({slurm::program("scontrol"), "ping"}); });
    }
}

void change_files(std::vector<FileChange> files) {
    write_files(files);
    std::erase_if(files, [](const FileChange& file) {
        return file.path.parent_path().parent_path() != host_limits::unit_folder;
    });
    for (const auto& file : files) {
        ::rmdir(file.path.parent_path().c_str()); // only an empty one goes
    }
    if (!files.empty()) {
        systemctl({"daemon-reload"});
    }
}

void set_access(const std::vector<FileChange>& folders, std::string FileChange::* list) {
    for (const auto& folder : folders) {
        write_access_list(folder.path, folder.*list);
    }
}

void set_services(const char* verb, const Strings& services) {
    if (services.empty()) {
        return;
    }
    // All at once, since each call makes systemd read every unit again.
    Strings arguments{verb, "--now"};
    arguments.insert(arguments.end(), services.begin(), services.end());
    systemctl(arguments);
    if (or_empty(verb) == "disable" && contains(services, machine_service)) {
        release_machine();
    }
}

bool burrod_answers() {
    try {
        control::ask(control::who_am_i, {}, 5s);
        return true;
    } catch (const Unreachable&) {
        return false;
    }
}

void advance(const Plan& plan, const Nodes& nodes, bool with_slurmd) {
    set_services("disable", plan.stop_services);
    slurm::change_entities(plan.accounting);
    change_files(plan.files);
    set_access(plan.access, &FileChange::after);
    for (const auto& service : plan.restart_services) {
        systemctl({"restart", service});
    }
    set_services("enable", plan.start_services);
    // Users get their accounts before Slurm starts to ask for them.
    if (plan.needs_burrod) {
        await("burrod-control", burrod_answers);
        control::ask(control::reconcile, {}, 600s);
    }
    stop_if_interrupted();
    reload_slurm(plan, plan.reload, nodes, with_slurmd);
    stop_if_interrupted();
}

void roll_back(const Plan& plan, const Nodes& nodes, bool with_slurmd) {
    set_services("disable", plan.start_services);
    set_access(plan.access, &FileChange::before);
    change_files(reversed(plan.files));
    reload_slurm(plan, plan.reload == slurm_config::Reload::none ? plan.reload : slurm_config::Reload::restart, nodes,
                 with_slurmd);
    for (const auto& change : slurm_config::undone(plan.accounting)) {
        try {
            slurm::change_entities({change});
        } catch (const Error&) { // NOLINT(bugprone-empty-catch): slurmdbd refuses to undo a change that was never made
        }
    }
    set_services("enable", plan.stop_services);
}

} // namespace

void carry_out(const Plan& plan, const std::function<void(const std::string&)>& tell) {
    const bool with_slurmd = is_active("slurmd");
    const Nodes nodes = plan.reload == slurm_config::Reload::none ? Nodes{} : present_nodes(plan);
    if (const Path backup = back_up(plan.files, now()); fs::exists(backup)) {
        tell("The files as they were are in " + backup.string());
    }
    if (plan.reload != slurm_config::Reload::none) {
        tell(plan.reload == slurm_config::Reload::restart ? "Writing the changes, and restarting Slurm's daemons..."
                                                          : "Writing the changes, and having Slurm read them...");
    }
    defer_signals();
    if (plan.reload != slurm_config::Reload::none) {
        write_atomically(paths::unfinished_apply(), "");
    }
    try {
        advance(plan, nodes, with_slurmd);
    } catch (const std::exception& error) {
        log("burroctl: {}", error.what());
        ignore_signals(); // a second Ctrl-C must not stop the way back
        roll_back(plan, nodes, with_slurmd);
        fs::remove(paths::unfinished_apply());
        throw Error("the change was rolled back, and Slurm runs as before");
    }
    fs::remove(paths::unfinished_apply());
    // Until now burrod has only added associations, so that the way back lost none.
    if (plan.needs_burrod && plan.reload != slurm_config::Reload::none) {
        control::ask(control::reconcile, {}, 600s);
    }
    slurm::change_entities(plan.gpu_limits);
    for (Strings command : plan.removals) {
        command.insert(command.begin(), {slurm::program("sacctmgr"), "--immediate"});
        output_of(command);
    }
}

} // namespace burro
