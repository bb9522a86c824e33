// sinter passes through three stages, each replacing itself with the next program:
//   sinter -> salloc -> sinter --stage-granted -> srun -> sinter --stage-inside -> the shell or command
// So signals, the terminal and the exit status are salloc's and srun's own.

#include "burro/base/error.hpp"
#include "burro/build_info.hpp"
#include "burro/host/command.hpp"
#include "burro/host/process.hpp"
#include "burro/slurm/session.hpp"
#include "burro/slurm/session_environment.hpp"
#include "companions.hpp"
#include "job.hpp"
#include "shell.hpp"

#include <filesystem>
#include <unistd.h>

namespace {

using namespace burro;

constexpr const char* stage_granted = "--stage-granted";
constexpr const char* stage_inside = "--stage-inside";

constexpr const char* usage = R"(Opens a shell inside a Slurm job. `exit` frees it.

Usage: sinter [-n CORES] [-t HH:MM:SS] [any salloc option] [-- COMMAND...]
       sinter --join [JOB] [-- COMMAND...]

  -n CORES         how many CPUs (default 1)
  -t HH:MM:SS      for how long (default 2 hours, or as the site sets)
  --mem=SIZE       memory, as in 16G
  --gres=gpu:N     GPUs
  -p batch         for external users; such a job may be slowed or reclaimed
  --join [JOB]     open a second terminal in one of your running jobs
  -- COMMAND...    run one command in place of a shell
  -h, --help       show this
  -V, --version    show the version
)";

bool on_terminal() {
    return ::isatty(STDIN_FILENO) != 0 && ::isatty(STDOUT_FILENO) != 0;
}

[[noreturn]] void exec_stage(Strings launcher, const char* stage, const Strings& command) {
    launcher.insert(launcher.end(), {std::filesystem::read_symlink("/proc/self/exe"), stage});
    launcher.insert(launcher.end(), command.begin(), command.end());
    exec_process(launcher);
}

[[noreturn]] void start_step(JobId job, Strings srun, const Strings& command) {
    srun.insert(srun.end(), {"--quiet", "--mpi=none"});
    if (on_terminal()) {
        srun.emplace_back("--pty");
    }
    start_time_warnings(job);
    exec_stage(std::move(srun), stage_inside, command);
}

int run(const Strings& words) {
    if (!words.empty() && words.front() == stage_inside) {
        become_session({words.begin() + 1, words.end()});
    }
    if (!words.empty() && words.front() == stage_granted) {
        // An interactive step sees all of the job's resources and holds none, so they stay free for srun.
        const JobId job{parse_number<std::uint32_t>(or_empty(std::getenv("SLURM_JOB_ID"))).value_or(0)};
        start_step(job, {slurm::program("srun"), "--interactive", "--preserve-env"}, {words.begin() + 1, words.end()});
    }
    const auto arguments = parse_sinter_arguments(words);
    if (arguments.help || arguments.version) {
        fmt::print("{}", arguments.help ? usage : fmt::format("sinter {}\n", build_info::version));
        return 0;
    }
    slurm::leave_sinter_session();
    if (arguments.join) {
        const JobId job = job_to_join(arguments.job_to_join);
        start_step(job,
                   {slurm::program("srun"), fmt::format("--jobid={}", raw(job)), "--overlap", "--whole", "--nodes=1",
                    "--ntasks=1"},
                   arguments.command);
    }
    Strings salloc = salloc_command(arguments);
    start_wait_commentary();
    exec_stage(std::move(salloc), stage_granted, arguments.command);
}

} // namespace

int main(int argc, char** argv) {
    return guarded_main("sinter", [&] { return run({argv + 1, argv + argc}); });
}
