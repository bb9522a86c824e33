// Usage, as root in the sandbox: random_sizes SEED JOBS
// Submits random mixes of sbatch's size options, and holds our idea of each job's size against what Slurm allocates.

#include "burro/base/error.hpp"
#include "burro/host/command.hpp"
#include "burro/host/process.hpp"
#include "burro/link/published.hpp"
#include "burro/policy/inquiry.hpp"
#include "burro/policy/waiting.hpp"
#include "burro/slurm/queue.hpp"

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

ProcessResult sbatch(const Strings& options, const std::string& mode) {
    Strings command{"sbatch", "--parsable", "--output=/dev/null", "--wrap=exec sleep 99", mode};
    command.insert(command.end(), options.begin(), options.end());
    return run_process(command, {.environment = environment_with(inquiry_mark)});
}

struct Trial {
    Strings options;
    JobId id{};
    QueuedJob at_submission;
    QueuedJob in_queue;
};

/// False if Slurm allocated something else.
bool judge(const Trial& trial, const QueuedJob& running) {
    const auto size = [](const QueuedJob& job) { return in_words(resources_of(job)); };
    const bool is_right = size(trial.at_submission) == size(running) && size(trial.in_queue) == size(running) &&
                          trial.in_queue.others == running.others;
    if (!is_right) {
        fmt::print("{}: Slurm gave {}; the plugin foresaw {}, and the queue {}\n", join(trial.options, " "),
                   size(running), size(trial.at_submission), size(trial.in_queue));
    }
    return is_right;
}

int run(unsigned seed, std::size_t count) {
    const Cluster cluster = applied_cluster();
    std::mt19937 random(seed);
    std::map<JobId, Trial> trials;
    while (trials.size() < count) {
        const Strings options = random_options(random);
        const auto result = sbatch(options, "--begin=now+1hour");
        if (result.status == 0) {
            const JobId id{parse_number<std::uint32_t>(trim(result.out)).value()};
            const auto answer = result.err.substr(result.err.find("burro: "));
            trials[id] = {options, id, job_in_answer(answer.substr(0, answer.find('\n'))).value()};
        }
    }
    Strings ids;
    for (const auto& job : slurm::load_queue(cluster)) {
        trials.at(job.id).in_queue = job;
        ids.push_back(job.label);
    }
    output_of({"scontrol", "update", "JobId=" + join(ids, ","), "StartTime=now"});

    std::size_t wrong = 0;
    for (auto deadline = now() + 30s; !trials.empty() && now() < deadline; std::this_thread::sleep_for(50ms)) {
        for (const auto& job : slurm::load_queue(cluster)) {
            if (job.holds_resources() && trials.contains(job.id)) {
                wrong += judge(trials.extract(job.id).mapped(), job) ? 0U : 1U;
                output_of({"scancel", job.label});
                deadline = now() + 30s;
            }
        }
    }
    for (const auto& [id, trial] : trials) {
        fmt::print("{}: it never started\n", join(trial.options, " "));
    }
    fmt::print("{} of {} were foreseen\n", count - wrong - trials.size(), count);
    return wrong + trials.size() == 0 ? 0 : 1;
}

} // namespace

int main(int argc, char** argv) {
    return guarded_main("random_sizes", [&] {
        if (argc != 3) {
            throw UsageError("give SEED and JOBS");
        }
        return run(parse_number<unsigned>(argv[1]).value(), parse_number<unsigned>(argv[2]).value());
    });
}
