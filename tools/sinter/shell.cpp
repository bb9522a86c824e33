#include "shell.hpp"

#include "burro/build_info.hpp"
#include "burro/host/file.hpp"
#include "burro/host/log.hpp"
#include "burro/host/process.hpp"
#include "burro/host/users.hpp"
#include "burro/slurm/session_environment.hpp"

#include <unistd.h>

#include <cstdlib>

namespace burro {
namespace {

std::string variable(const char* name) {
    return std::string(or_empty(std::getenv(name)));
}

void set_variable(const std::string& name, const std::string& value) {
    ::setenv(name.c_str(), value.c_str(), 1);
}

/// Our start-up file finds the user's value in SINTER_<name>.
void divert(const char* name, const Path& folder) {
    set_variable(std::string("SINTER_") + name, variable(name));
    set_variable(name, folder);
}

Strings marked_shell() {
    std::string shell = variable("SHELL");
    if (shell.empty()) {
        shell = find_user(current_uid()).value_or(User{.shell = "/bin/sh"}).shell;
    }
    if (::isatty(STDIN_FILENO) == 0) {
        return {shell};
    }
    const Path files = Path(build_info::data_dir) / "sinter";
    const Path name = Path(shell).filename();
    const bool may_pause = !variable(pauses_variable).empty();
    // The user's start-up file may switch to another environment, so ours switches back.
    set_variable("SINTER_CONDA", variable("CONDA_PREFIX"));
    set_variable("SINTER_VENV", variable("VIRTUAL_ENV"));
    set_variable("SINTER_FILES", files);
    // These notice a stopped child even without job control.
    const bool is_unsafe = may_pause && (name == "zsh" || name == "fish" || name == "tcsh" || name == "csh");
    if (is_unsafe) {
        log("sinter: {} could take a pause for Ctrl-Z and run your next command early, so this session uses bash.",
            name.native());
    }
    if (is_unsafe || name == "bash") {
        return {is_unsafe ? "bash" : shell, "--rcfile", files / "bashrc.bash"};
    }
    if (name == "fish") {
        return {shell, "--init-command", "source $SINTER_FILES/config.fish"};
    }
    if (name == "zsh") {
        divert("ZDOTDIR", files / "zsh");
        return {shell};
    }
    if (name == "tcsh") {
        divert("HOME", files / "tcsh");
        return {shell};
    }
    set_variable("PS1", "(sinter) " + (variable("PS1").empty() ? "$ " : variable("PS1")));
    return may_pause ? Strings{shell, "+m"} : Strings{shell};
}

} // namespace

void become_session(Strings command) {
    set_variable(slurm::sinter_variable, variable("SLURM_JOB_ID"));
    slurm::forget_shell_step();
    // By salloc's name for a job, libraries such as PyTorch Lightning tell a person's shell from a launched task.
    if (variable("SLURM_JOB_NAME") == "sinter") {
        set_variable("SLURM_JOB_NAME", "interactive");
    }
    // The srun of Slurm 22.05 does not take -c over from the job.
    if (const auto cpus = variable("SLURM_CPUS_PER_TASK"); !cpus.empty()) {
        set_variable("SRUN_CPUS_PER_TASK", cpus);
    }
    if (command.empty()) {
        command = marked_shell();
    }
    exec_process(command);
}

} // namespace burro
