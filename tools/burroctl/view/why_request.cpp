// `burroctl why -- SBATCH-OPTIONS`: see policy/inquiry.hpp.

#include "../commands.hpp"
#include "answer.hpp"
#include "burro/base/error.hpp"
#include "burro/host/process.hpp"
#include "burro/monitoring/cluster_state.hpp"
#include "burro/policy/inquiry.hpp"
#include "burro/slurm/session.hpp"

#include <algorithm>
#include <future>

namespace burro {
namespace {

struct DryRun {
    bool accepted = false;
    std::optional<QueuedJob> job; ///< As a pool would admit it.
    Strings remarks;              ///< The plugin's, and Slurm's own.
};

DryRun dry_run(const Strings& options) {
    Strings command{slurm::program("sbatch"), "--test-only"};
    command.insert(command.end(), options.begin(), options.end());
    // sbatch reads this script if the options name none.
    const auto result = run_process(command, {.input = "#!/bin/sh\n", .environment = environment_with(inquiry_mark)});
    DryRun run{.accepted = result.status == 0};
    for (const auto& whole : split_list(result.err, '\n')) {
        std::string_view line = whole;
        for (const std::string_view prefix : {"sbatch: ", "error: ", "allocation failure: ", "burro: "}) {
            line.remove_prefix(line.starts_with(prefix) ? prefix.size() : 0);
        }
        // Slurm adds this to each of the plugin's refusals, which say it better.
        const bool is_echo = !run.remarks.empty() && line.starts_with("Job violates accounting/QOS policy");
        if (auto job = job_in_answer(line)) {
            run.job = std::move(job);
        } else if (!line.empty() && !is_echo) {
            run.remarks.emplace_back(line);
        }
    }
    return run;
}

std::string as_sentence(std::string text) {
    text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(text.front())));
    return text.ends_with('.') ? text : text + '.';
}

Answer refusal(const DryRun& run) {
    Answer answer{.state = "REFUSED", .explanation = {"would be refused"}};
    std::ranges::transform(run.remarks, std::back_inserter(answer.explanation.details), as_sentence);
    return answer;
}

/// A dry run fails where it cannot foresee a start, as on a closed node or behind a borrowed GPU. A real job waits.
bool is_only_for_now(const DryRun& run, const QueuedJob* job, const std::optional<PoolState>& pool_state) {
    const auto lacks_node = [](const std::string& line) {
        return line.starts_with("Requested node configuration is not") || line.starts_with("Required node not");
    };
    Explanation obstacles;
    if (pool_state && std::ranges::any_of(run.remarks, lacks_node)) {
        explain_obstacles(*job, *pool_state, shown_name, obstacles);
    }
    return !obstacles.details.empty();
}

Answer foresee(const QueuedJob& job, const Pool& pool, const std::optional<PoolState>& pool_state) {
    Explanation out;
    out.details.push_back(fmt::format("It would get {} for at most {}, in the partition {}.",
                                      in_words(resources_of(job)), human_duration(job.time_limit),
                                      pool.shown_partition(job.first_partition())));
    const bool waits = pool_state && explain_obstacles(job, *pool_state, shown_name, out);
    if (is_external(pool, job)) {
        out.details.push_back(fmt::format("As an external job, it is {} while members need its cores{}.",
                                          pool.uses_gang() ? "paused in turns" : "slowed",
                                          job.gpus.empty() ? "" : ", and stopped if they need its GPU"));
    }
    const bool is_certain = pool_state && !pool_state->held_in_private;
    out.summary = waits        ? (is_certain ? "would be accepted, and would wait" : "would be accepted, and may wait")
                  : is_certain ? "would be accepted, and would start now"
                               : "would be accepted";
    return {.state = !is_certain ? "ACCEPTED" : waits ? "WOULD_WAIT" : "WOULD_START", .explanation = std::move(out)};
}

} // namespace

int run_why_request(const Strings& sbatch_options, bool json) {
    auto trying = std::async(std::launch::async, dry_run, sbatch_options);
    ClusterState cluster_state;
    const DryRun run = trying.get();
    const Pool* pool = run.job ? cluster_state.cluster.pool_of_partition(run.job->partition) : nullptr;
    // It takes its place at the end of its rank.
    QueuedJob* job = pool != nullptr ? &cluster_state.queue.emplace_back(*run.job) : nullptr;
    if (job != nullptr) {
        const std::uint32_t rank = pool->priorities.value_of(own_rank(*pool, *job));
        job->priority = {.total = rank, .site_factor = rank};
    }
    const auto pool_state = pool != nullptr ? cluster_state.state_of_pool(*pool) : std::nullopt;
    if (!run.accepted && !is_only_for_now(run, job, pool_state)) {
        print_answer(refusal(run), json);
        return 1;
    }
    print_answer(pool != nullptr ? foresee(*job, *pool, pool_state)
                                 : Answer{.state = "ACCEPTED", .explanation = {"would be accepted", run.remarks}},
                 json);
    return 0;
}

} // namespace burro
