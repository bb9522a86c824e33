#pragma once

#include "burro/base/ids.hpp"
#include "burro/efficiency/usage.hpp"

#include <nlohmann/json_fwd.hpp>

// What a node's jobs and GPUs are doing now, as `burrod node` tells `burroctl status` and `burrod web`.
namespace burro {

using WallTime = std::chrono::sys_time<std::chrono::milliseconds>;

inline WallTime wall_time() {
    return std::chrono::floor<WallTime::duration>(std::chrono::system_clock::now());
}

struct JobReading {
    struct Memory {
        Bytes used; ///< With shared memory, without file cache.
        Bytes shared;
        Bytes cache;
        std::optional<Bytes> charged; ///< All of it.
    };

    JobId job{};
    Uid owner{};
    Timestamp began;
    FractionalSeconds running_time{};
    NodeUsage usage; ///< So far.
    Memory memory;   ///< Now.
};

struct GpuStatus {
    unsigned minor = 0;
    unsigned ordinal = 0; ///< As nvidia-smi numbers it.
    std::string uuid;
    std::string model;
    std::optional<double> load; ///< From 0 to 1, over the last seconds.
    std::optional<Bytes> used;
    std::optional<Bytes> total;
    std::optional<unsigned> celsius;
    std::optional<unsigned> milliwatts;
    std::optional<JobId> holder;
};

struct Readings {
    WallTime time;
    std::vector<JobReading> jobs;
    std::vector<GpuStatus> gpus;
    std::size_t waiting_summaries = 0;
};

void to_json(nlohmann::json& json, const GpuStatus& value);
void from_json(const nlohmann::json& json, GpuStatus& value);
void to_json(nlohmann::json& json, const Readings& value);
void from_json(const nlohmann::json& json, Readings& value);

} // namespace burro
