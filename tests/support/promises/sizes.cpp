// Usage, as root in the sandbox: random_sizes SEED JOBS exactly|at-most
// Submits random mixes of sbatch's size options, and holds our idea of each job's size against what Slurm allocates.

#include "burro/base/error.hpp"
#include "burro/host/command.hpp"
#include "burro/host/process.hpp"
#include "burro/ipc/published.hpp"
#include "burro/policy/inquiry.hpp"
#include "burro/policy/waiting.hpp"
#include "burro/slurm/queue.hpp"

#include <algorithm>
#include <random>
#include <thread>

namespace {

using namespace burro;
using namespace std::chrono_literals;

Strings random_options(std::mt19937& random) {
    const std::vector<Strings> groups{
        {"-n1", "-n2", "-n3", "-n5", "--ntasks-per-node=2", "--ntasks-per-node=3", "-N1"},
        {"-c2", "-c3", "--mincpus=3", "--mincpus=6"},
        {"--gres=gpu", "--gres=gpu:2", "--gpus=1", "--gpus=2", "--gpus-per-node=1", "--gpus-per-task=1",
         "--gres=gpu:1,fpga:2", "--gres=fpga"},
        {"--cpus-per-gpu=1", "--cpus-per-gpu=3", "--cpus-per-gpu=4", "--ntasks-per-gpu=1", "--ntasks-per-gpu=2"},
        {"--mem=900", "--mem=3G", "--mem-per-cpu=300", "--mem-per-cpu=2000", "--mem-per-gpu=800"},
        {"--threads-per-core=1", "--threads-per-core=2", "--hint=nomultithread", "--ntasks-per-core=1", "--overcommit",
         "--ntasks-per-socket=4"}};
    Strings options;
    for (const auto& group : groups) {
        if (random() % 2 == 0) {
            options.push_back(group[random() % group.size()]);
        }
    }
    return options;
}

ProcessResult sbatch(const Strings& options) {
    Strings command{"sbatch", "--parsable", "--output=/dev/null", "--wrap=exec sleep 99"};
    command.insert(command.end(), options.begin(), options.end());
    return run_process(command, {.environment = environment_with(inquiry_mark)});
}

struct Trial {
    Strings options;
    JobId id{};
    QueuedJob at_submission;
    QueuedJob in_queue;
};

/// A job with --mincpus needs that many to be free, but may get fewer. What one task a core adds to the CPUs that other
/// options imply depends on Slurm's release.
bool may_get_less(const Strings& options) {
    const auto has = [&](const char* option) { return join(options, " ").find(option) != std::string::npos; };
    return has("--mincpus") || (has("--ntasks-per-core") && has("-per-gpu"));
}

/// False if Slurm allocated something else. Where it may give less, that is right too.
bool judge(const Trial& trial, const QueuedJob& running, bool is_exact) {
    const auto size = [](const QueuedJob& job) { return in_words(resources_of(job)); };
    const auto foresees = [&](const QueuedJob& job) {
        return is_exact && !may_get_less(trial.options) ? resources_of(job) == resources_of(running)
                                                        : resources_of(running) - resources_of(job) == Resources{};
    };
    // With DefMemPerGPU, Slurm 24.11 shows only the sum for the CPUs that a pending job has named.
    const bool is_hidden =
        !is_exact && !running.gpus.empty() && join(trial.options, " ").find("--mem-per-cpu") != std::string::npos;
    const bool is_right = foresees(trial.at_submission) && (is_hidden || foresees(trial.in_queue)) &&
                          trial.in_queue.others == running.others;
    if (!is_right) {
        fmt::print("{}: Slurm gave {}; the plugin foresaw {}, and the queue {}\n", join(trial.options, " "),
                   size(running), size(trial.at_submission), size(trial.in_queue));
    }
    return is_right;
}

int run(unsigned seed, std::size_t count, bool is_exact) {
    const Cluster cluster = applied_cluster();
    std::mt19937 random(seed);
    std::map<JobId, Trial> trials;
    // An update of the jobs themselves would resize some of them.
    output_of({"scontrol", "update", "PartitionName=batch", "State=DOWN"});
    while (trials.size() < count) {
        const Strings options = random_options(random);
        const auto result = sbatch(options);
        if (result.status == 0) {
            const JobId id{parse_number<std::uint32_t>(trim(result.out)).value()};
            const auto answer = result.err.substr(result.err.find("burro: "));
            trials[id] = {options, id, job_in_answer(answer.substr(0, answer.find('\n'))).value()};
        }
    }
    for (const auto& job : slurm::load_queue(cluster)) {
        trials.at(job.id).in_queue = job;
    }
    output_of({"scontrol", "update", "PartitionName=batch", "State=UP"});

    std::size_t wrong = 0;
    std::size_t unplaced = 0;
    for (auto deadline = now() + 30s; !trials.empty() && now() < deadline; std::this_thread::sleep_for(50ms)) {
        const Queue queue = slurm::load_queue(cluster);
        const bool is_stuck = now() > deadline - 22s && std::ranges::none_of(queue, &QueuedJob::holds_resources);
        for (const auto& job : queue) {
            if (job.holds_resources() && trials.contains(job.id)) {
                wrong += judge(trials.extract(job.id).mapped(), job, is_exact) ? 0U : 1U;
                output_of({"scancel", job.label});
                deadline = now() + 30s;
            } else if (job.wait == QueuedJob::Wait::held || (is_stuck && job.wait == QueuedJob::Wait::resources)) {
                // Slurm cannot place it even on the idle node.
                if (const auto trial = trials.extract(job.id)) {
                    fmt::print("{}: Slurm cannot place it: {}\n", join(trial.mapped().options, " "), job.reason);
                    ++unplaced;
                }
                output_of({"scancel", job.label});
                deadline = now() + 30s;
            }
        }
    }
    for (const auto& [id, trial] : trials) {
        fmt::print("{}: it never started: {}\n", join(trial.options, " "), slurm::load_job(id).value().reason);
    }
    fmt::print("{} of {} were foreseen\n", count - unplaced - wrong - trials.size(), count - unplaced);
    return wrong + trials.size() == 0 && unplaced < count / 5 ? 0 : 1;
}

} // namespace

int main(int argc, char** argv) {
    return guarded_main("random_sizes", [&] {
        if (argc != 4 || !contains({"exactly", "at-most"}, argv[3])) {
            throw UsageError("give SEED, JOBS and exactly or at-most");
        }
        return run(parse_number<unsigned>(argv[1]).value(), parse_number<unsigned>(argv[2]).value(),
                   argv[3] == std::string("exactly"));
    });
}
