#pragma once

#include "burro/policy/gres.hpp"

namespace burro {

/// What a user asked Slurm for. In an update, only the changes are set. The text belongs to the caller.
struct JobRequest {
    using Text = std::optional<std::string_view>;
    using Count = std::optional<unsigned>;

    Text partition; ///< May be a list.
    Text account;
    Text qos;
    Text node_list;
    Text features; ///< --constraint

    std::optional<Minutes> time_limit; ///< `unlimited` for -t 0.
    std::optional<Minutes> time_min;
    static constexpr Minutes unlimited{0xffffffff};

    Count nodes;
    Count sockets;
    Count cpus;
    Count cpus_on_node;
    Count tasks;
    Count tasks_on_node;
    Count tasks_per_gpu;
    Count cpus_per_task;
    Count cpus_per_gpu;
    Count threads_per_core;
    Count tasks_per_core;
    bool sets_cpus_per_task = false; ///< Slurm fills in 1 where the user gave none.
    bool overcommit = false;

    struct Memory {
        enum class Per { node, cpu, gpu } per = Per::node;
        Bytes size; ///< 0 means all of the node's.
    };
    std::optional<Memory> memory;

    Text gres_per_node;
    Text gres_per_job;
    Text gres_per_socket;
    Text gres_per_task;

    std::optional<int> nice;
    bool exclusive = false;
    bool reserves_cores = false; ///< --core-spec or --thread-spec
    bool heterogeneous = false;
    bool is_array = false;
    std::optional<Uid> owner;
    Timestamp submitted;        ///< Now, for the owner's exceptions.
    bool has_no_script = false; ///< salloc, or srun outside a job.
};

/// What Slurm will allocate for a request on the pool's node.
struct Demand {
    std::uint64_t cpus = 0;
    std::optional<Bytes> memory; ///< Nothing where it is neither asked for nor tracked.
    GpuList gres;
};

/// On all of its nodes together.
GpuList gpus_of(const JobRequest& request);
Demand demand_of(const JobRequest& request, const Pool& pool);

/// `current` as it would be after `change`.
JobRequest merged(JobRequest current, const JobRequest& change);

} // namespace burro
