// Usage, as root in the sandbox: random_workload SEED STEPS
// Submits, updates and cancels at random, and prints how often each promise was broken.

#include "burro/base/error.hpp"
#include "burro/host/command.hpp"
#include "burro/host/process.hpp"
#include "burro/ipc/published.hpp"
#include "checker.hpp"

#include <random>
#include <thread>
#include <utility>

namespace {

using namespace burro;
using namespace workload;
using namespace std::chrono_literals;

class Workload {
public:
    explicit Workload(unsigned seed) : m_random(seed), m_checker(applied_pool().uses_weights()) {
        run_process({"sacctmgr", "-i", "modify", "user", "member2", "set",
                     fmt::format("GrpTRES=cpu={},gres/gpu={}", limit_of_member2.cpus, limit_of_member2.gpus)});
        run_process({"sacctmgr", "-i", "modify", "user", "guest2", "set", fmt::format("MaxJobs={}", jobs_of_guest2)});
    }

    void step() {
        std::vector<Job> started;
        std::vector<Job> waiting;
        for (const auto& [id, job] : m_checker.jobs()) {
            (job.started ? started : waiting).push_back(job);
        }
        // A short queue keeps the node full and still moving.
        const auto& chosen = waiting.empty() || (!started.empty() && below(3) > 0) ? started : waiting;
        if (below(14) >= 2 * waiting.size() + started.size() / 2) {
            submit();
        } else if (const Job& job = chosen[below(chosen.size())]; below(4) == 0 && job.task.empty()) {
            update(job);
        } else {
            cancel(job);
        }
        settle();
    }

    [[nodiscard]] const Checker& checker() const { return m_checker; }

private:
    unsigned below(std::size_t limit) { return static_cast<unsigned>(m_random() % limit); }
    template <typename Choice = std::string>
    Choice one_of(const std::vector<Choice>& choices) {
        return choices[below(choices.size())];
    }

    void attempt(const std::string& kind, const std::string& user, const Strings& command) {
        if (user.starts_with("member")) {
            m_checker.note_change_of_members();
        }
        Strings words{"setpriv", "--reuid", user, "--regid", user, "--init-groups"};
        words.insert(words.end(), command.begin(), command.end());
        ++m_checker.events[run_process(words).status == 0 ? kind : "refusals"];
    }

    /// One of the ways in which sbatch and salloc can be asked for that many CPUs and GPUs.
    std::string spelling_of(long cpus, long gpus) {
        Strings for_cpus{fmt::format("-n{}", cpus), fmt::format("-c{}", cpus), fmt::format("--mincpus={}", cpus),
                         fmt::format("--ntasks-per-node={}", cpus), fmt::format("-N1 -n{} --threads-per-core=1", cpus)};
        if (cpus % 2 == 0) {
            for_cpus.push_back(fmt::format("-n2 -c{}", cpus / 2));
        }
        if (gpus == 0) {
            return one_of(for_cpus);
        }
        Strings ways;
        for (const char* option : {"--gres=gpu:", "--gpus=", "--gpus-per-node="}) {
            ways.push_back(fmt::format("{} {}{}", one_of(for_cpus), option, gpus));
        }
        if (const long each = cpus / gpus; cpus % gpus == 0) {
            ways.insert(ways.end(), {fmt::format("--gpus={} --cpus-per-gpu={}", gpus, each),
                                     fmt::format("--gpus={} --ntasks-per-gpu={}", gpus, each),
                                     fmt::format("-n{} -c{} --gpus-per-task=1", gpus, each)});
        }
        return one_of(ways);
    }

    void submit() {
        const std::string user = one_of({"member1", "member1", "member2", "guest1", "guest2", "guest2"});
        Size size{one_of<long>({1, 1, 1, 1, 2, 2, 2, 3, 4, 4, 6, 8}),
                  one_of<long>({500, 500, 500, 1000, 1000, 2000, 4000, 13000}), one_of<long>({0, 0, 0, 0, 1, 1, 2})};
        std::string options = spelling_of(size.cpus, size.gpus);
        if (const unsigned way = below(6); way == 0) {
            size.memory = 1000 * size.cpus;
        } else if (way == 1) {
            size.memory = 300 * size.cpus;
            options += " --mem-per-cpu=300";
        } else {
            options += way == 2 && size.gpus > 0 ? fmt::format(" --mem-per-gpu={}", size.memory / size.gpus)
                                                 : fmt::format(" --mem={}", size.memory);
        }
        const bool is_interactive = below(user.starts_with("guest") ? 15 : 4) == 0;
        const bool is_session = below(is_interactive ? 2 : 10) == 0;
        options +=
            fmt::format(" -J{} -t{} -p{} ", size.name(), one_of({"60", "60", "200", "400", "400", "400", "2-0", "3-0"}),
                        is_interactive ? "interactive" : "batch");
        Strings command =
            split_list(is_session ? "setsid -f sinter " + options + "-- sleep 9999"
                                  : "sbatch -o/dev/null " + options +
                                        one_of({"--requeue", "--requeue", "--nice=500", "--no-requeue", "--array=1-3"}),
                       ' ');
        if (!is_session) {
            command.emplace_back("--wrap=exec sleep 9999");
        }
        attempt(is_session ? "sessions" : "submissions", user, command);
    }

    void cancel(const Job& job) {
        // A task that starts meanwhile is cancelled too.
        const bool is_rest_of_array = !job.task.empty() && !job.started;
        for (const auto& [id, each] : m_checker.jobs()) {
            if (id == job.id || (is_rest_of_array && each.family == job.family)) {
                m_checker.expect_end(id);
            }
        }
        attempt("cancellations", job.user,
                {"scancel", job.task.empty() || is_rest_of_array ? std::to_string(job.family)
                                                                 : fmt::format("{}_{}", job.family, job.task)});
    }

    void update(const Job& job) {
        const std::string id = std::to_string(job.id);
        if (below(3) == 0) {
            attempt("updates", job.user, {"scontrol", job.held ? "release" : "hold", id});
            return;
        }
        attempt("updates", job.user,
                {"scontrol", "update", "job", id,
                 one_of({"TimeLimit=50", "TimeLimit=9-0", "MinMemoryNode=25000", "Gres=gpu:3", "Partition=interactive",
                         "QOS=burro-member", "Account=burro-members", "Nice=10", "Requeue=0"})});
    }

    /// Waits until nothing that should start is waiting. P5 sets how long that may take.
    void settle() {
        auto deadline = std::chrono::steady_clock::now();
        for (unsigned awaited = 0;; std::this_thread::sleep_for(150ms)) {
            m_checker.observe(look());
            const auto [job, promise] = m_checker.overdue();
            if (job == 0) {
                return;
            }
            if (std::exchange(awaited, job) != job) {
                deadline = std::chrono::steady_clock::now() + 17s;
            } else if (std::chrono::steady_clock::now() > deadline) {
                fmt::print("# Slurm's reason: {}", output_of({"squeue", "-h", "-o%r", fmt::format("-j{}", job)}));
                m_checker.give_up_on(job, promise);
            }
        }
    }

    std::mt19937 m_random;
    Checker m_checker;
};

} // namespace

int main(int argc, char** argv) {
    return guarded_main("workload", [&] {
        if (argc != 3) {
            throw UsageError("give SEED and STEPS");
        }
        Workload run(parse_number<unsigned>(argv[1]).value());
        for (auto left = parse_number<unsigned>(argv[2]).value(); left > 0; --left) {
            run.step();
        }
        for (const auto& [event, count] : run.checker().events) {
            fmt::print("seen {}: {}\n", event, count);
        }
        for (const auto& [promise, jobs] : run.checker().broken) {
            fmt::print("broken {}: {}\n", promise, jobs.size());
        }
        return 0;
    });
}
