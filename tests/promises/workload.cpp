// Usage, as root in the sandbox: random_workload SEED STEPS
// Submits, updates and cancels at random, and prints how often each promise was broken.

#include "burro/base/error.hpp"
#include "burro/host/command.hpp"
#include "burro/host/process.hpp"
#include "burro/link/published.hpp"
#include "burro/policy/overtaking.hpp"
#include "checker.hpp"

#include <filesystem>
#include <random>
#include <thread>
#include <utility>

namespace {

using namespace burro;
using namespace workload;
using namespace std::chrono_literals;

class Workload {
public:
    explicit Workload(unsigned seed) : m_random(seed), m_checker(applied_pool().uses_weights()) {}

    void step() {
        std::vector<Job> started;
        std::vector<Job> waiting;
        for (const auto& [id, job] : m_checker.jobs()) {
            (job.started ? started : waiting).push_back(job);
        }
        // A short queue keeps the node full and still moving.
        const auto& chosen = waiting.empty() || (!started.empty() && below(3) > 0) ? started : waiting;
        if (below(12) >= 2 * waiting.size() + started.size() / 2) {
            submit();
        } else if (const Job& job = chosen[below(chosen.size())]; below(4) == 0) {
            update(job);
        } else {
            m_checker.expect_end(job.id);
            attempt("cancellations", job.user, {"scancel", std::to_string(job.id)});
        }
        settle();
    }

    [[nodiscard]] const Checker& checker() const { return m_checker; }

private:
    unsigned below(std::size_t limit) { return static_cast<unsigned>(m_random() % limit); }
    std::string one_of(const Strings& choices) { return choices[below(choices.size())]; }

    void attempt(const std::string& kind, const std::string& user, const Strings& command) {
        // Only new external jobs are guarded against while a gate is open; docs/scheduling.md states that limit.
        const bool guarded = kind == "submissions" && user.starts_with("guest");
        for (int tries = 100; !guarded && tries > 0 && std::filesystem::exists(open_gate_marker(applied_pool()));
             --tries) {
            std::this_thread::sleep_for(100ms);
            m_checker.observe(look());
        }
        Strings words{"setpriv", "--reuid", user, "--regid", user, "--init-groups"};
        words.insert(words.end(), command.begin(), command.end());
        ++m_checker.events[run_process(words).status == 0 ? kind : "refusals"];
    }

    void submit() {
        const std::string user = one_of({"member1", "member2", "guest1", "guest2", "guest2"});
        attempt("submissions", user,
                {"sbatch", "--output=/dev/null", "--wrap=exec sleep 9999",
                 "--ntasks=" + one_of({"1", "1", "1", "1", "2", "2", "2", "3", "4", "4", "8"}),
                 "--mem=" + one_of({"500", "500", "500", "500", "1000", "1000", "1000", "2000", "4000", "13000"}),
                 "--gres=gpu:" + one_of({"0", "0", "0", "0", "1", "1", "2"}),
                 "--time=" + one_of({"60", "60", "60", "400", "400", "400", "400", "2-0", "3-0"}),
                 "--partition=" + std::string(below(user.starts_with("guest") ? 15 : 4) == 0 ? "interactive" : "batch"),
                 one_of({"--requeue", "--requeue", "--requeue", "--nice=500", "--no-requeue"})});
    }

    void update(const Job& job) {
        const std::string id = std::to_string(job.id);
        if (below(3) == 0) {
            attempt("updates", job.user, {"scontrol", job.priority == 0 ? "release" : "hold", id});
            return;
        }
        attempt(
            "updates", job.user,
            {"scontrol", "update", "job", id,
             one_of({"TimeLimit=50", "TimeLimit=9-0", "MinMemoryNode=800", "MinMemoryNode=15000", "Gres=gpu:1",
                     "Partition=interactive", "QOS=burro-member", "Account=burro-members", "Nice=10", "Requeue=0"})});
    }

    /// Waits until nothing that should start is waiting. P5 sets how long that may take.
    void settle() {
        auto deadline = std::chrono::steady_clock::now();
        for (unsigned awaited = 0;; std::this_thread::sleep_for(150ms)) {
            m_checker.observe(look());
            const auto [job, promise] = m_checker.overdue();
            if (promise.empty() || m_stuck.contains(job)) {
                break;
            }
            if (std::exchange(awaited, job) != job) {
                deadline = std::chrono::steady_clock::now() + 17s;
            } else if (std::chrono::steady_clock::now() > deadline) {
                m_checker.record(promise, job);
                m_stuck.insert(job);
            }
        }
        m_checker.account_for_kills();
    }

    std::mt19937 m_random;
    Checker m_checker;
    std::set<unsigned> m_stuck;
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
