// sinter passes through three stages, each replacing itself with the next program:
//   sinter -> salloc -> sinter --stage-granted -> srun -> sinter --stage-inside -> the shell or command
// So signals, the terminal and the exit status are salloc's and srun's own. With --keep, tmux and
// sinter --stage-kept come before salloc.

#include "burro/base/error.hpp"
#include "burro/build_info.hpp"
#include "burro/host/command.hpp"
#include "burro/host/log.hpp"
#include "burro/host/process.hpp"
#include "burro/slurm/session.hpp"
#include "burro/slurm/session_environment.hpp"
#include "companions.hpp"
#include "job.hpp"
#include "kept_session.hpp"
#include "shell.hpp"

#include <filesystem>
#include <unistd.h>

namespace {

using namespace burro;

constexpr const char* stage_kept = "--stage-kept";
constexpr const char* stage_granted = "--stage-granted";
constexpr const char* stage_inside = "--stage-inside";
constexpr const char* stage_joined = "--stage-joined";

constexpr const char* usage = R"(Opens a shell inside a Slurm job. `exit` frees it.

Usage: sinter [--keep] [-c CPUS] [-t TIME] [any salloc option] [-- COMMAND...]
       sinter --attach [JOB]
       sinter --join [JOB] [-- COMMAND...]

  -c CPUS          CPUs for one program and its threads (default 1)
  -n TASKS         or so many tasks, as for MPI
  -t TIME          for how long, as in 4h or 04:00:00 (default 2 hours, or as the site sets)
  --mem=SIZE       memory, as in 16G
  --gres=gpu:N     GPUs
  --keep           go on when this terminal closes or its connection is lost
  --attach [JOB]   return to such a session
  --join [JOB]     open a second terminal in one of your running jobs
  -- COMMAND...    run one command in place of a shell
  -h, --help       show this
  -V, --version    show the version
)";

bool on_terminal() {
    return ::isatty(STDIN_FILENO) != 0 && ::isatty(STDOUT_FILENO) != 0;
}

Strings with_stage(Strings launcher, const char* stage, const Strings& command) {
    launcher.insert(launcher.end(), {std::filesystem::read_symlink("/proc/self/exe"), stage});
    launcher.insert(launcher.end(), command.begin(), command.end());
    return launcher;
}

[[noreturn]] void start_step(JobId job, Strings srun, const char* stage, const Strings& command) {
    // SLURM_EXPORT_ENV or SRUN_EXPORT_ENV would otherwise leave the shell without the caller's environment.
    srun.insert(srun.end(), {"--quiet", "--mpi=none", "--export=ALL"});
    if (on_terminal()) {
        srun.emplace_back("--pty");
    }
    if (on_terminal() && command.empty()) {
        say_what_was_granted(job, name_kept_session(job));
        ::setenv(pauses_variable, may_be_paused(job) ? "1" : "", 1);
    } else {
        name_kept_session(job);
    }
    start_time_warnings(job);
    exec_process(with_stage(std::move(srun), stage, command));
}

std::optional<JobId> enclosing_job() {
    const auto id = parse_number<std::uint32_t>(or_empty(std::getenv("SLURM_JOB_ID")));
    return id ? std::optional(JobId{*id}) : std::nullopt;
}

int start(const SinterArguments& arguments) {
    if (arguments.help || arguments.version) {
        fmt::print("{}", arguments.help ? usage : fmt::format("sinter {}\n", build_info::version));
        return 0;
    }
    if ((arguments.keep || arguments.attach) && !on_terminal()) {
        throw UsageError("--keep and --attach need a terminal. For work without one, use sbatch");
    }
    if (arguments.attach) {
        attach_to_session(arguments.job);
    }
    if (const auto outer = enclosing_job()) {
        if (!arguments.join && arguments.command.empty()) {
            log("sinter: you are in job {} already. This starts a second one, and `exit` returns to the first.",
                raw(*outer));
        }
        slurm::forget_job();
    }
    if (arguments.join) {
        const JobId job = job_to_join(arguments.job);
        start_step(job,
                   {slurm::program("srun"), fmt::format("--jobid={}", raw(job)), "--overlap", "--whole", "--nodes=1",
                    "--ntasks=1"},
                   stage_joined, arguments.command);
    }
    const Strings salloc = with_stage(salloc_command(arguments), stage_granted, arguments.command);
    if (arguments.keep) {
        start_kept_session(with_stage({}, stage_kept, salloc));
    }
    start_wait_commentary();
    exec_process(salloc);
}

int run(const Strings& words) {
    const std::string stage = words.empty() ? "" : words.front();
    const Strings rest(words.begin() + (words.empty() ? 0 : 1), words.end());
    if (stage == stage_kept) {
        start_wait_commentary();
        return run_in_kept_session(rest);
    }
    if (stage == stage_granted) {
        // An interactive step sees all of the job's resources and holds none, so they stay free for srun.
        start_step(enclosing_job().value_or(JobId{}), {slurm::program("srun"), "--interactive", "--preserve-env"},
                   stage_inside, rest);
    }
    if (stage == stage_joined) {
        slurm::take_environment_of_job();
    }
    if (stage == stage_inside || stage == stage_joined) {
        become_session(rest);
    }
    return start(parse_sinter_arguments(words));
}

} // namespace

int main(int argc, char** argv) {
    return guarded_main("sinter", [&] { return run({argv + 1, argv + argc}); });
}
