#include "check.hpp"

#include "../apply/machine_plan.hpp"
#include "../commands.hpp"
#include "../json.hpp"
#include "burro/base/error.hpp"
#include "burro/host/users.hpp"
#include "burro/ipc/paths.hpp"
#include "burro/ipc/published.hpp"
#include "burro/ipc/task_health.hpp"

#include <algorithm>
#include <future>

namespace burro {
namespace {

using Level = Problem::Level;

struct Test {
    const char* name;
    const char* promise;
    std::function<Problems(const Pool&)> run;
    bool needs_machine = false;
};

struct Result {
    const Test* test;
    bool is_skipped = false;
    Problems problems;
};

Problems check_tasks(const Pool& /*rules*/) {
    Problems problems;
    for (const auto& [daemon, task, last_success, due] : published_task_health()) {
        if (now() > due) {
            problems.push_back(
                {fmt::format("The task '{}' of {} has not succeeded {}.", task, daemon,
                             last_success ? "for " + human_duration(now() - *last_success) : "since it started"),
                 fmt::format("`journalctl -u {}` says why.", daemon)});
        }
    }
    return problems;
}

/// What `apply` would still do is what has drifted.
std::vector<Test> tests_for(const std::shared_future<Plan>& plan) {
    const auto drift = [](const char* what, const Strings& items) {
        return items.empty() ? Problems{}
                             : Problems{{fmt::format("{}: {}.", what, some_of(items)),
                                         "Run `burroctl plan` to see the difference, then `burroctl apply`."}};
    };
    const auto files = [=](const Pool&) {
        Strings changed;
        std::ranges::transform(plan.get().files, std::back_inserter(changed), &FileChange::path);
        if (std::filesystem::exists(paths::unfinished_apply())) {
            changed.emplace_back("an apply that did not finish");
        }
        if (changed.empty() && plan.get().reload != slurm_config::Reload::none) {
            changed.emplace_back("the running slurmctld, which has other GPUs or memory than slurm.conf");
        }
        return drift("Not as the policy says", changed);
    };
    const auto accounts = [=](const Pool&) {
        Strings changes = plan.get().enrolments;
        for (const auto& call : plan.get().sacctmgr_calls()) {
            changes.push_back(join(call, " "));
        }
        return drift("Still to do", changes);
    };
    const auto daemons = [=](const Pool&) { return drift("Not running", plan.get().start_services); };
    const auto access = [=](const Pool&) {
        Strings folders;
        std::ranges::transform(plan.get().access, std::back_inserter(folders), &FileChange::path);
        return drift("Access is not as the policy says", folders);
    };
    const auto gaps = [=](const Pool&) {
        Problems problems;
        for (const auto& [what, mend] : plan.get().gaps) {
            problems.push_back({what, mend, Level::warning});
        }
        return problems;
    };
    return {
        {"slurm", "the controller answers and the node takes jobs", check_slurm},
        {"plugins", "built for this Slurm, and loaded", check_plugins},
        {"configuration", "the files are as the policy says", files},
        {"partitions", "the running controller has them as the policy says", check_partitions},
        {"submissions", "Slurm would accept a job in each of the pools' partitions", check_submissions},
        {"port", "other hosts can reach the controller's burrod", check_port},
        {"accounts", "QOS, accounts and users are as the policy says", accounts},
        {"daemons", "slurm-burro's daemons run", daemons},
        {"tasks", "reclaim and the daemons' other periodic tasks succeed", check_tasks},
        {"completeness", "apply left nothing out that it could set", gaps},
        {"summaries", "finished jobs get their summaries", check_summaries, true},
        {"logins", "their CPU and memory limits are in force", check_logins, true},
        {"gpus", "logins cannot open Slurm's GPUs", check_gpus, true},
        {"escapes", "users' processes are in a login's slice or in a job", check_escapes, true},
        {"containers", "no user has container rights that get round the limits", check_containers, true},
        {"reboots", "no job runs into a scheduled reboot", check_reboots, true},
        {"access", "the project's folders are closed to others", access},
        {"quotas", "the kernel enforces them", check_quotas, true},
        {"cards", "they are given, and red ones are in force", check_cards, true},
    };
}

Problems outcome_of(const Test& test, const Pool& pool) {
    try {
        return test.run(pool);
    } catch (const std::exception& error) {
        return {
            {fmt::format("It could not be tested: {}", error.what()), "Mend that, and check again.", Level::unknown}};
    }
}

std::optional<Level> worst_of(const Problems& problems) {
    return problems.empty() ? std::nullopt : std::optional(std::ranges::max(problems, {}, &Problem::level).level);
}

const char* word_for(std::optional<Level> level) {
    return !level ? "ok" : level == Level::warning ? "warning" : level == Level::failure ? "failure" : "unknown";
}

const char* word_for(const Result& result) {
    return result.is_skipped ? "skipped" : word_for(worst_of(result.problems));
}

std::string as_json(const std::vector<Result>& results, const char* status) {
    Document document{{"status", status}, {"checks", Document::array()}};
    for (const auto& result : results) {
        auto problems = Document::array();
        for (const auto& [what, mend, level] : result.problems) {
            problems.push_back({{"status", word_for(level)}, {"what", what}, {"mend", mend}});
        }
        document["checks"].push_back(
            {{"name", result.test->name}, {"status", word_for(result)}, {"problems", problems}});
    }
    return printed(document);
}

/// Monitoring shows the first line.
std::string as_text(const std::vector<Result>& results, const char* status, const std::string& why_skipped) {
    std::string text;
    Strings troubled;
    bool has_skipped = false;
    for (const auto& result : results) {
        const bool is_fine = result.problems.empty() && !result.is_skipped;
        text += fmt::format("{:<8} {}{}\n", word_for(result), result.test->name,
                            is_fine ? fmt::format(": {}", result.test->promise) : "");
        for (const auto& problem : result.problems) {
            text +=
                fmt::format("         {}\n         To mend: {}\n", printable(problem.what), printable(problem.mend));
        }
        if (!result.problems.empty()) {
            troubled.emplace_back(result.test->name);
        }
        has_skipped = has_skipped || result.is_skipped;
    }
    return fmt::format("burro {}{}\n{}{}", status, troubled.empty() ? "" : ": " + join(troubled, ", "), text,
                       has_skipped ? why_skipped + '\n' : "");
}

int check(const CheckOptions& options) {
    if (current_uid() != Uid::root) {
        throw Error("only root can see all that `burroctl check` tests");
    }
    const Pool pool = applied_pool();
    const auto tests = tests_for(std::async(std::launch::deferred, plan_apply, options.policy));
    Strings names;
    std::ranges::transform(tests, std::back_inserter(names), &Test::name);
    for (const auto& name : options.only) {
        if (!contains(names, name)) {
            throw Error("there is no check '{}'; did you mean '{}'?", printable(name), nearest_spelling(name, names));
        }
    }
    const std::string why_skipped = why_machine_is_left_out(pool);
    std::vector<Result> results;
    std::optional<Level> worst;
    for (const auto& test : tests) {
        if (options.only.empty() || contains(options.only, test.name)) {
            const bool is_skipped = test.needs_machine &&
                                    (!why_skipped.empty() || (!pool.policy.is_pool && or_empty(test.name) != "quotas"));
            results.push_back({&test, is_skipped, is_skipped ? Problems{} : outcome_of(test, pool)});
            worst = std::max(worst, worst_of(results.back().problems));
        }
    }
    fmt::print("{}", options.json ? as_json(results, word_for(worst)) : as_text(results, word_for(worst), why_skipped));
    return !worst ? 0 : worst == Level::warning ? 1 : worst == Level::failure ? 2 : 3;
}

} // namespace

int run_check(const CheckOptions& options) {
    try {
        return check(options);
    } catch (const std::exception& error) {
        // To monitoring, 1 would be a mere warning.
        throw ErrorWithStatus<3>("{}", error.what());
    }
}

} // namespace burro
