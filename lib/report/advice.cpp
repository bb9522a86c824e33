#include "burro/report/advice.hpp"

#include "burro/efficiency/efficiency.hpp"
#include "burro/efficiency/measured_usage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace burro {
namespace {

using namespace std::chrono_literals;
using JobReports = std::span<const JobReport>;
using Advice = std::optional<std::string>;

constexpr Bytes gibibyte = Bytes::from_mib(1024);

/// What the pool allows and assumes for a job. All is unknown outside the pool.
struct Terms {
    std::optional<Bytes> most_memory;
    std::optional<Bytes> default_memory;
    std::optional<Seconds> most_time;
    std::optional<Seconds> default_time;
    std::optional<Seconds> long_time; ///< With --qos=long, where that gives more.
    bool counts_memory = true;
};

Terms terms_for(const accounting::JobRecord& job, const std::optional<Pool>& pool) {
    const auto user = pool ? pool->class_of_account(job.account) : std::nullopt;
    if (!user) {
        return {};
    }
    const auto per_cpu = pool->default_memory_per_cpu();
    Terms terms{.most_memory = pool->memory_limit(*user),
                .default_memory = Bytes{per_cpu.value_or(Bytes{}).count * job.cpus},
                .most_time = pool->batch_time_limit(*user),
                .default_time = pool->policy.batch.default_time,
                .counts_memory = per_cpu.has_value()};
    if (pool->is_interactive(job.partition)) {
        terms.most_time = pool->policy.interactive.max_time;
        terms.default_time = pool->policy.interactive.default_time;
    } else if (user == UserClass::member && pool->policy.batch.long_time > terms.most_time) {
        terms.long_time = pool->policy.batch.long_time;
    }
    return terms;
}

/// The highest figure of any run; nothing if one lacks it.
template <typename Figure>
auto highest(JobReports runs, Figure figure) {
    decltype(figure(runs.front())) most;
    for (const auto& run : runs) {
        const auto value = figure(run);
        if (!value) {
            return value;
        }
        most = std::max(most, value);
    }
    return most;
}

/// Slurm's clock for the limit starts before the script does.
std::optional<FractionalSeconds> time_taken(const JobReport& run) {
    return std::max<FractionalSeconds>(run.usage.running_time.value_or(0s), run.job.running_time);
}

Advice more_memory(JobReports runs, const Terms& terms) {
    const auto killed = std::ranges::find_if(runs, [](const JobReport& run) {
        return run.job.state == JobState::out_of_memory || total(run.usage, &NodeUsage::oom_kills) > 0U;
    });
    if (killed == runs.end() || killed->usage.by_node().empty()) {
        return std::nullopt;
    }
    // --mem is for each node, so it goes by the one that ran out, and never by a sum.
    const auto& node = *std::ranges::max_element(killed->usage.by_node(), {}, &NodeUsage::oom_kills);
    if (!node.allocated_memory || is_several(node.name)) {
        return std::nullopt;
    }
    const Bytes had = *node.allocated_memory;
    if (node.oom_kills == 0U) {
        return "A process was killed because the whole machine ran out of memory, not for the job's own limit.";
    }
    if (killed->usage.source == UsageSource::cgroup && node.peak_memory_bound &&
        node.peak_memory_bound->count < had.count / 10 * 9) {
        return fmt::format("A step ran out of memory and was killed, though the job's {} were not used up. "
                           "Raise the memory on its srun line.",
                           slurm_size(had));
    }
    const Bytes next = std::min(had + had, terms.most_memory.value_or(had + had));
    return fmt::format("The job ran out of memory at {} and a process was killed. {}", slurm_size(had),
                       next > had ? fmt::format("Ask for more, such as --mem={}.", slurm_size(next))
                                  : "That is the most that you can have here.");
}

Advice more_time(JobReports runs, const Terms& terms) {
    const auto late = std::ranges::find(runs, JobState::timeout, [](const JobReport& run) { return run.job.state; });
    if (late == runs.end() || !late->job.time_limit) {
        return std::nullopt;
    }
    const Seconds had = *late->job.time_limit;
    const bool needs_long = terms.long_time && had >= terms.most_time;
    const Seconds next = std::min(2 * had, (needs_long ? terms.long_time : terms.most_time).value_or(2 * had));
    return fmt::format(
        "The job reached its time limit of {}. {}", human_duration(had),
        next > had ? fmt::format("Ask for more, such as -t {}{}.", slurm_time(next), needs_long ? " --qos=long" : "")
                   : "That is the most that you can have here: save checkpoints, or split the work.");
}

Advice less_memory(JobReports runs, const Terms& terms) {
    const auto bound = highest(runs, [](const JobReport& run) { return memory_bound(run.job, run.usage); });
    const auto had = runs.front().job.memory;
    if (!bound || !had || !terms.counts_memory || had <= terms.default_memory) {
        return std::nullopt;
    }
    const Bytes enough = round_size_up(*bound + Bytes{bound->count / 4} + Bytes::from_mib(64));
    if (enough + enough > *had || *had - enough < gibibyte) {
        return std::nullopt;
    }
    return fmt::format("Most of the memory was never used. --mem={} is enough, and lets other jobs start sooner.",
                       slurm_size(enough));
}

Advice less_time(JobReports runs, const Terms& terms) {
    const auto taken = *highest(runs, time_taken);
    const auto limit = runs.front().job.time_limit;
    if (!limit || limit == terms.default_time || taken < 10min || *limit < 10 * taken || *limit < 4h) {
        return std::nullopt;
    }
    return fmt::format("Little of the time limit was needed. With -t {} the job may start sooner.",
                       slurm_time(std::chrono::ceil<std::chrono::hours>(2 * taken)));
}

Advice fewer_cpus(JobReports runs, const Terms& /*terms*/) {
    const auto busy = highest(runs, [](const JobReport& run) { return busy_cpus(run.job, run.usage); });
    // Slurm may round a request up to whole cores, which is not the user's doing.
    const auto& job = runs.front().job;
    const unsigned asked = job.requested_cpus > 0 ? std::min(job.requested_cpus, job.cpus) : job.cpus;
    if (busy && asked >= 2 && *busy >= 0.7 && *busy <= 1.1) {
        return fmt::format("The job kept only 1 of its {} CPUs busy, as a serial program does. Ask for {}-n 1 -c 1, "
                           "or turn on the program's parallel mode.",
                           job.cpus, spans_nodes(job) ? "-N 1 " : "");
    }
    if (busy && asked >= 4 && *busy < asked / 4.0) {
        const double enough = std::max(1.0, std::ceil(*busy * 1.5));
        // The record does not tell tasks from threads, and either option alone would leave the other as it was.
        return fmt::format("The job kept {:.1f} of its {} CPUs busy on average. Try {}.", *busy, job.cpus,
                           spans_nodes(job) ? fmt::format("{} in all, on fewer nodes", enough)
                           : enough == 1    ? "-n 1 -c 1"
                                            : fmt::format("-n 1 -c {0}, or for separate tasks -n {0} -c 1", enough));
    }
    return std::nullopt;
}

Advice fewer_gpus(JobReports runs, const Terms& /*terms*/) {
    const auto used = highest(runs, [](const JobReport& run) -> std::optional<unsigned> {
        unsigned idle = 0;
        for (const auto& node : run.usage.nodes) {
            for (const auto& gpu : node.gpus) {
                // A program that computes a little on much data still needs its GPU.
                const bool holds_data = efficiency(gpu).gpu_memory.fraction() > 0.1;
                idle += !gpu.is_slurms() && gpu.utilisation.value_or(1) < 0.005 && !holds_data ? 1U : 0U;
            }
        }
        return run.usage.source == UsageSource::slurm ? std::nullopt
                                                      : std::optional(run.job.gpus - std::min(idle, run.job.gpus));
    });
    const unsigned had = runs.front().job.gpus;
    if (!used || *used >= had) {
        return std::nullopt;
    }
    if (*used == 0) {
        return fmt::format("The {} idle. Check that the program is built to use one, or leave out --gres=gpu.",
                           had == 1 ? "GPU was" : "GPUs were");
    }
    return fmt::format("Only {} of the {} GPUs did any work; the rest were idle. Ask for {}{}.", *used, had,
                       spans_nodes(runs.front().job) ? "--gpus=" : "--gres=gpu:", *used);
}

} // namespace

Bytes round_size_up(Bytes size) {
    const auto step = (size > Bytes::from_mib(4096) ? gibibyte : Bytes::from_mib(100)).count;
    return {(size.count + step - 1) / step * step};
}

std::optional<Bytes> memory_bound(const accounting::JobRecord& job, const Usage& usage) {
    // Slurm's own figures miss spikes, and a limit set from them could kill the next run.
    const bool whole =
        usage.source == UsageSource::cgroup && usage.nodes.size() == 1 && usage.nodes.front().cpus == job.cpus;
    return whole ? usage.nodes.front().peak_memory_bound : std::nullopt;
}

std::optional<double> busy_cpus(const accounting::JobRecord& job, const Usage& usage) {
    const auto share = efficiency(usage).cpu.fraction();
    const auto waited = total(usage, &NodeUsage::core_wait).value_or(0s);
    // A job that others kept from its cores did not show what it can use.
    const bool held_back = waited > usage.running_time.value_or(0s) / 4;
    const bool lacks_node = std::ranges::any_of(usage.nodes, [](const auto& node) { return !node.cpu_time; });
    return share && !held_back && !lacks_node ? std::optional(*share * job.cpus) : std::nullopt;
}

Strings advise(JobReports runs, const std::optional<Pool>& pool) {
    const auto& first = runs.front().job;
    const auto terms = terms_for(first, pool);
    const auto taken = *highest(runs, time_taken);
    const bool interactive = pool && pool->is_interactive(first.partition);
    // Only a job that ran to its end has shown all that it needs.
    const bool completed = std::ranges::all_of(runs, [](const JobReport& run) {
        return run.job.state == JobState::completed && total(run.usage, &NodeUsage::oom_kills).value_or(0) == 0;
    });
    const bool telling = taken >= (completed ? 10s : 10min);
    // Slurm loses the CPU time of a killed job's children.
    const bool trusts_cpu = completed || runs.front().usage.source != UsageSource::slurm;

    Strings advice;
    const auto consider = [&](bool applies, Advice (*rule)(JobReports, const Terms&)) {
        if (auto text = applies ? rule(runs, terms) : std::nullopt) {
            advice.push_back(std::move(*text));
        }
    };
    consider(true, more_memory);
    consider(true, more_time);
    consider(telling, fewer_gpus);
    consider(telling && trusts_cpu && !interactive, fewer_cpus);
    consider(telling && completed, less_memory);
    consider(telling && completed && !interactive, less_time);
    return advice;
}

} // namespace burro
