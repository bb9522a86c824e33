#include "burro/measure/run.hpp"

#include "burro/base/error.hpp"
#include "burro/host/users.hpp"

#include <algorithm>

namespace burro {
namespace {

template <typename Value>
std::optional<Value> unless_zero(Value value) {
    return value == Value{} ? std::nullopt : std::optional(value);
}

GpuUsage usage_of(const GpuReading& sum) {
    return {.minor = std::to_string(sum.minor),
            .utilisation = sum.span.count() > 0 ? std::optional(sum.busy / sum.span) : std::nullopt,
            .peak_memory = sum.total > Bytes{} ? std::optional(sum.used) : std::nullopt,
            .total_memory = unless_zero(sum.total)};
}

/// With only its last reading, a run's peak can be told from its cache only if there is little cache.
bool knows_peak(const Run& run) {
    return run.sampled || run.memory.last().cache <= std::max(Bytes::from_mib(16), Bytes{run.memory.peak().count / 20});
}

} // namespace

ShortText::ShortText(std::string_view text) {
    if (text.size() >= m_characters.size()) {
        throw Error("'{}' is longer than the limit of {} characters", text, m_characters.size() - 1);
    }
    text.copy(m_characters.data(), text.size());
}

void Run::read_memory(const Cgroup& job_cgroup) {
    if (const auto reading = job_cgroup.memory()) {
        memory.add(*reading);
    }
}

void Run::read_all(const Cgroup& job_cgroup, Instant when) {
    read_memory(job_cgroup);
    if (const auto fresh = job_cgroup.cpu_time()) {
        cpu_time = fresh;
        last_read = when;
    }
    if (const auto waited = job_cgroup.core_wait()) {
        core_wait = waited;
    }
    if (const auto kills = job_cgroup.oom_kills()) {
        oom_kills = *kills > 0 && job_cgroup.has_run_out() ? *kills : 0;
    }
}

void Run::set_frozen(bool is_frozen, Instant when) {
    if (frozen_since) {
        frozen += when - *frozen_since;
    }
    frozen_since = is_frozen && !end ? std::optional(when) : std::nullopt;
}

void Run::add(const GpuReading& reading) {
    for (auto& sum : gpus) {
        if (sum && sum->minor == reading.minor && !frozen_since && !end) {
            sum->span += reading.span;
            sum->busy += reading.busy;
            sum->used = std::max(sum->used, reading.used);
            sum->total = std::max(sum->total, reading.total);
        }
    }
}

void Run::finish(Instant when) {
    end = end.value_or(std::max({when, start, frozen_since.value_or(start)}));
    set_frozen(false, *end);
}

std::string Run::display_id() const {
    return array == JobId{} ? std::to_string(raw(job)) : fmt::format("{}_{}", raw(array), array_task);
}

Usage Run::usage(Instant when) const {
    NodeUsage node{.name = short_host_name(),
                   .cpus = cpus,
                   .allocated_memory = unless_zero(allocated_memory),
                   .core_wait = core_wait,
                   .oom_kills = oom_kills};
    // wait(2) tells nothing of a step until it has ended.
    const bool lacks_steps = spans_nodes && !has_cgroup() && open_steps > 0;
    if (knows_peak(*this) && !lacks_steps) {
        node.peak_memory = unless_zero(memory.peak());
    }
    node.peak_memory_bound = memory.bound();
    if (cpu_time && !lacks_steps) {
        const auto own = has_cgroup() && uncounted_steps == 0 ? ended_tasks : *cpu_time - overhead;
        node.user_time = own.user;
        node.system_time = own.system;
        node.cpu_time = own.user + own.system;
    }
    for (const auto& gpu : gpus) {
        if (gpu) {
            node.gpus.push_back(usage_of(*gpu));
        }
    }
    Usage result{.source = has_cgroup() ? UsageSource::cgroup : UsageSource::slurm,
                 .running_time = end.value_or(when) - start,
                 .nodes = {std::move(node)}};
    if (watched) {
        result.suspended_time = frozen + (when - frozen_since.value_or(when));
        *result.running_time -= std::min(*result.suspended_time, *result.running_time);
    }
    return result;
}

} // namespace burro
