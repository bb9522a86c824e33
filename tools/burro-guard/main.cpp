// Runs before slurmctld and slurmd start, and when our package comes or goes. A listed job_submit plugin that
// slurmctld cannot load is fatal to it, so this keeps ours out of the configuration for as long as that is so.

#include "burro/base/error.hpp"
#include "burro/host/command.hpp"
#include "burro/host/log.hpp"
#include "burro/host/users.hpp"
#include "burro/ipc/paths.hpp"
#include "burro/slurm/plugin_file.hpp"
#include "burro/slurm/session.hpp"
#include "burro/slurm_config/edits.hpp"
#include "burro/slurm_config/plugin_guard.hpp"

namespace burro {
namespace {

constexpr const char* usage = "Usage: burro-guard [--removing]\n"
                              "Keeps slurm-burro's plugins out of Slurm's configuration while Slurm cannot load them.";

struct GuardedPlugin {
    slurm::Plugin plugin;
    decltype(&slurm_config::guard_controller) guard;
    const char* name;
    const char* loss;
};

constexpr GuardedPlugin controller_part{
    slurm::Plugin::job_submit, slurm_config::guard_controller, "job_submit plugin and MailProg",
    "The limits of QOS and accounts hold, but sinter fails, and jobs may need --account"};
constexpr GuardedPlugin node_part{slurm::Plugin::spank, slurm_config::guard_spank, "SPANK plugin",
                                  "Jobs get no report"};

std::optional<std::string> read_text(const Path& path) {
    return read_file(path);
}

void guard(const GuardedPlugin& part, const Path& file, const std::string& obstacle) {
    const auto wanted = part.guard(file, read_text, obstacle.empty());
    for (const auto& [path, text] : wanted) {
        if (read_file(path).value_or("") != text) {
            write_atomically(std::filesystem::canonical(path), text);
            log("burro-guard: {} slurm-burro's {} in {}", obstacle.empty() ? "put back" : "TOOK OUT", part.name,
                path.string());
        }
    }
    // This is said at every start, for as long as it is so.
    if (!obstacle.empty() && wanted != part.guard(file, read_text, true)) {
        log("burro-guard: WARNING: Slurm runs without the {}, because {}. {}. "
            "Installing a slurm-burro that was built for this Slurm puts it back.",
            part.name, obstacle, part.loss);
    }
}

/// slurmctld kills the jobs of a partition that it no longer finds at its start.
void restore_edits() {
    const auto record = read_file(paths::edits_record());
    for (const auto& [path, text] :
         record ? slurm_config::restored_files(*record, read_text) : slurm_config::FileTexts{}) {
        std::filesystem::create_directories(path.parent_path());
        write_atomically(std::filesystem::weakly_canonical(path), text);
        log("burro-guard: PUT BACK slurm-burro's lines in {}, which had lost them. If a template writes it, give that "
            "the output of `burroctl lines`; to be rid of them, run `burroctl revert`.",
            path.string());
    }
}

void guard_all(bool removing) {
    const Path slurm_conf = std::filesystem::absolute(slurm::config_path());
    if (!std::filesystem::exists(paths::cluster_snapshot()) &&
        !std::filesystem::exists(Path(slurm_conf).replace_filename("burro.conf"))) {
        return;
    }
    if (!removing) {
        restore_edits();
    }
    const auto globals = slurm_config::ConfFile(slurm_conf, read_text).globals();
    const auto obstacle = [&](const GuardedPlugin& part) {
        return removing ? "slurm-burro is being removed"
                        : slurm::why_unloadable(part.plugin, slurm_config::value_of(globals, "PluginDir"));
    };
    if (slurm_config::is_controller(globals, short_host_name())) {
        guard(controller_part, slurm_conf, obstacle(controller_part));
    }
    guard(node_part, paths::spank_config(), obstacle(node_part));
}

int run(const Strings& arguments) {
    if (arguments.empty() || arguments == Strings{"--removing"}) {
        guard_all(!arguments.empty());
    } else {
        answer_help_or_refuse("burro-guard", arguments, usage);
    }
    return 0;
}

} // namespace
} // namespace burro

int main(int argc, char** argv) {
    return burro::guarded_main("burro-guard", [&] { return burro::run({argv + 1, argv + argc}); });
}
