#pragma once

#include "burro/base/units.hpp"

#include <bitset>
#include <functional>
#include <map>

// The sandbox's queue, as scontrol shows it. A job's class comes from its owner's name, and its size from its own.
namespace workload {

constexpr long node_cpus = 8;
constexpr long node_memory = 24000;
constexpr long node_gpus = 2;

struct Size {
    long cpus = 0;
    long memory = 0;
    long gpus = 0;

    Size operator+(const Size& other) const { return {cpus + other.cpus, memory + other.memory, gpus + other.gpus}; }
    bool operator==(const Size&) const = default;
    /// As a job's name: "c2m1000g0".
    [[nodiscard]] std::string name() const;
};

struct Job {
    unsigned id = 0;
    unsigned family = 0; ///< Its array's id, or its own.
    std::string task;    ///< Empty outside an array.
    std::string user;
    std::string partition;
    bool started = false;
    bool suspended = false;
    bool held = false;
    bool deferred = false;
    long priority = 0; ///< Without a rank that is lent to it.
    burro::Seconds limit{};
    burro::Seconds left{}; ///< Of its limit.
    Size size;
    Size allocated;
    std::bitset<node_cpus> cores;

    [[nodiscard]] bool is_external() const { return user.starts_with("guest"); }
    [[nodiscard]] bool is_interactive() const { return partition.starts_with("interactive"); }
    [[nodiscard]] bool is_member_batch() const { return !is_external() && !is_interactive(); }
};

using Jobs = std::map<unsigned, Job>;
using Filter = std::function<bool(const Job&)>;

/// The jobs that are waiting or have started.
Jobs look();

/// What the started jobs hold, of those that count.
Size held_by(const Jobs& jobs, const Filter& counts = [](const Job&) { return true; });

} // namespace workload
