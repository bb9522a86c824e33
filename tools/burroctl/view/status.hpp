#pragma once

#include "burro/efficiency/efficiency.hpp"
#include "burro/monitoring/cluster_state.hpp"
#include "burro/monitoring/readings.hpp"

// What `burroctl status` shows.
namespace burro::status {

struct Holder {
    Uid uid{};
    std::string name;
    std::size_t jobs = 0;
    Resources held;
    Efficiency use;
};

/// The largest job of one kind that has room.
struct Offer {
    JobKind kind{};
    Headroom room;
    std::size_t jobs_ahead = 0;

    [[nodiscard]] bool has_room() const { return room.free.cpus > 0 && room.free.memory > Bytes{}; }
};

/// A pool, or all nodes that are in none.
struct Section {
    const Pool* pool = nullptr;
    std::vector<const slurm::Node*> nodes; ///< Empty if they are private.
    Resources size;
    Resources held;
    Resources free; ///< On the nodes that take jobs.
    std::optional<Reboot> reboot;

    Jobs running;
    Jobs waiting;                      ///< Those that could start come first, in their order.
    std::map<JobId, Timestamp> starts; ///< Of those, if every job runs to its limit.
    std::map<JobId, std::string> waits;
    std::map<JobId, Efficiency> use;
    std::vector<Holder> holders; ///< The largest first.
    std::vector<GpuStatus> gpus;

    std::vector<Offer> offers;
    std::string why_no_offers;
    std::optional<UserClass> own_class;
    PersonalLimits own_limits;

    [[nodiscard]] bool tracks_memory() const { return pool == nullptr || pool->policy.memory.enforce; }
};

/// The places in `waiting` that the text shows: the first few, and the caller's first.
std::vector<std::size_t> places_shown(const Section& section);

std::string text_of(const ClusterState& cluster_state, const std::vector<Section>& sections);
std::string json_of(const ClusterState& cluster_state, const std::vector<Section>& sections);

} // namespace burro::status
