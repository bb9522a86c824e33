#pragma once

#include "burro/policy/cluster.hpp"
#include "burro/policy/interactive_use.hpp"
#include "burro/slurm/nodes.hpp"

#include <nlohmann/json_fwd.hpp>

// What Slurm knows of one node, with nothing hidden, as `burrod node` tells `burrod web`.
namespace burro {

struct QueueViewJob {
    JobId id{};
    std::string label;
    std::string name;
    Uid owner{};
    std::string user;
    std::string partition;
    bool is_external = false;
    JobState state{};
    Resources size;
    Timestamp since; ///< It started, or else was submitted.
    Timestamp ends;
    Card card = Card::none;
    std::string wait; ///< Why it does not run, in words that tell nothing of other jobs.
    unsigned spare_threads = 0;
    Timestamp clock_start;             ///< When it would have started, had it never been paused.
    unsigned tasks = 0;                ///< Of an array, those that wait.
    std::vector<unsigned> gpu_indexes; ///< As in QueuedJob.
};

struct QueueView {
    slurm::Node node;
    slurm::Privacy privacy;
    bool tracks_memory = true;
    std::optional<Timestamp> reboot;
    std::vector<QueueViewJob> running;
    std::vector<QueueViewJob> waiting; ///< The first of each user, in their order.
    std::map<Uid, std::size_t> waiting_counts;
    std::optional<Resources> free;
    std::vector<QueueViewJob> cancelled; ///< Lately, by a reclaim.

    [[nodiscard]] std::size_t waiting_count() const;
};

/// By node, and under "" for a host that is none. Cards and the reboot are left for the node to add.
std::map<std::string, QueueView> load_queue_views(const Cluster& cluster);

void to_json(nlohmann::json& json, const QueueView& value);
void from_json(const nlohmann::json& json, QueueView& value);

} // namespace burro
