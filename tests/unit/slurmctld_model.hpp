#pragma once

#include "burro/slurm/controller.hpp"
#include "pools.hpp"

#include <fmt/format.h>

#include <utility>

namespace burro::test {

/// Answers from a queue and a clock that the test sets, and notes what it is told to do.
struct SlurmctldModel : slurm::Slurmctld {
    QueueBuilder jobs;
    Timestamp now = noon;
    std::map<JobId, slurm::Warning> warnings;
    unsigned unallocated_gpus = 0;
    Strings done;

    [[nodiscard]] Cluster cluster() const { return {.pools = {jobs.pool}}; }
    Strings take_done() { return std::exchange(done, {}); }
    QueuedJob& record_of(JobId id) { return *std::ranges::find(jobs.queue, id, &QueuedJob::id); }

    [[nodiscard]] Queue queue(const Cluster& /*cluster*/) const override { return jobs.queue; }
    [[nodiscard]] std::optional<QueuedJob> job(JobId id) const override {
        const auto found = std::ranges::find(jobs.queue, id, &QueuedJob::id);
        return found == jobs.queue.end() ? std::nullopt : std::optional(*found);
    }
    [[nodiscard]] std::vector<Reservation> reservations(const Machine& /*machine*/) const override { return {}; }
    [[nodiscard]] PoolState state_of(const Pool& pool, const Queue& queue) const override { return {pool, queue, now}; }

    [[nodiscard]] unsigned free_gpus(const std::string& /*node*/) const override { return unallocated_gpus; }

    void cancel(const QueuedJob& ended, const std::string& /*node*/, const std::string& /*message*/) override {
        note("cancel", ended.id);
    }
    void tell(JobId id, const std::string& /*node*/, const std::string& /*message*/) override { note("tell", id); }
    void send(const slurm::Warning& /*warning*/, JobId id) override { note("signal", id); }
    bool evict(const QueuedJob& victim, const std::string& /*node*/, const std::string& /*message*/) override {
        note("evict", victim.id);
        std::erase_if(jobs.queue, [&](const QueuedJob& each) { return each.id == victim.id; });
        return true;
    }
    std::optional<slurm::Warning> warning_of(const QueuedJob& victim, std::string /*comment*/) override {
        return warnings.contains(victim.id) ? std::optional(warnings.at(victim.id)) : std::nullopt;
    }
    bool requeue_if_ended(JobId id) override {
        note("requeue", id);
        return true;
    }
    void set_rank(const Pool& pool, const QueuedJob& changed, Rank rank, std::optional<unsigned> /*task*/) override {
        note(rank == Rank::backfilled ? "lift" : "rank", changed.id);
        record_of(changed.id).priority.site_factor = pool.priorities.value_of(rank);
    }
    void set_time_limit(JobId id, Minutes limit) override { record_of(id).time_limit = limit; }

private:
    void note(const char* action, JobId id) { done.push_back(fmt::format("{} {}", action, raw(id))); }
};

} // namespace burro::test
