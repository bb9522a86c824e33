#pragma once

#include "burro/base/text.hpp"
#include "burro/base/units.hpp"

#include <map>
#include <optional>
#include <string>

namespace burro {

enum class Profile { public_machine, project, open_project, reports };
enum class Sharing { timeslice, weighted };

/// Whose MailProg Slurm calls. `automatic` is ours unless slurm.conf names one.
enum class MailProgram { automatic, burro, site };

/// GPUs by model. The model "" is "not named" on a node, and "any" in a request.
using GpuCounts = std::map<std::string, unsigned, std::less<>>;

/// An ordinary partition: one class of users, and no sharing of CPUs.
struct PartitionRules {
    enum class Takes { any, batch, interactive };

    std::string name;
    std::string nodes; ///< As slurm.conf lists them.
    Takes takes = Takes::any;
    Strings groups; ///< Empty for everyone.
    std::optional<Seconds> default_time;
    std::optional<Seconds> max_time;
    std::optional<Bytes> default_memory_per_cpu;
    std::optional<unsigned> max_nodes;
    std::optional<unsigned> max_gpus;
    std::optional<unsigned> max_jobs_per_user;
    bool gpu_required = false;
    bool whole_nodes = false;

    /// Whether it has a limit that only a QOS can hold.
    [[nodiscard]] bool needs_qos() const { return gpu_required || max_gpus || max_jobs_per_user; }
};

/// What some nodes have beyond what slurm.conf says.
struct NodeRules {
    std::string nodes;
    Strings features;
    GpuCounts gpus;
};

/// The most that one user may have in a pool. All but the time are for their running jobs together.
struct PersonalLimits {
    std::optional<unsigned> cpus;
    std::optional<unsigned> gpus;
    std::optional<unsigned> jobs;
    std::optional<Seconds> max_time;
    bool blocked = false;
    std::optional<Timestamp> until; ///< When an exception ends.
};

/// burro.yaml, checked, with its defaults. An empty optional is worked out from the hardware or left to Slurm.
struct Policy {
    unsigned version = 1;
    Profile profile = Profile::public_machine;
    bool is_pool = false; ///< Whether these keys describe a pool, or only what a cluster's parts have in common.
    std::string pool = "burro";
    Sharing sharing = Sharing::weighted;
    std::optional<Seconds> timeslice;
    std::string help; ///< Where users get help: any one line of text.
    Strings admins;   ///< Users, and groups as "@name".

    std::string default_partition;

    struct Node {
        std::string name;
        std::optional<Bytes> memory;
        std::optional<unsigned> gpus;
    } node;

    struct Project {
        Strings groups;
        Strings heads;
    } project;

    struct Limits {
        PersonalLimits member;
        PersonalLimits external;
    } limits;
    std::map<std::string, PersonalLimits> users; ///< Exceptions, by name.

    struct Batch {
        std::string partition = "batch";
        Seconds default_time = std::chrono::days{2};
        Seconds max_time = std::chrono::days{2};
        Seconds long_time = std::chrono::days{7};
    } batch;

    struct Interactive {
        std::string partition = "interactive";
        Seconds default_time = std::chrono::hours{2};
        Seconds max_time = std::chrono::hours{8};
        unsigned layers = 2; ///< How many interactive jobs may share a CPU.
    } interactive;

    struct Memory {
        bool enforce = true;
        std::optional<Bytes> default_per_cpu;
        double external_share = 0.5;
        std::optional<Bytes> external_total; ///< The share as a size; it wins when given.
        std::optional<Bytes> max_per_process;
        bool reclaim = false; ///< Whether external jobs are also ended for their memory.
    } memory;

    struct Weighted {
        double member_share = 0.9; ///< Of a core that a member's job and an external one both want.
        unsigned max_stretch = 10; ///< A job's time limit grows to at most this multiple of what it asked for.
    } weighted;

    struct Gpu {
        Seconds reclaim_grace{0};
        Seconds max_lead = std::chrono::hours{12}; ///< How long GPU jobs may keep going ahead of a waiting CPU job.
        std::optional<Seconds> idle_after;
        Seconds idle_grace = Minutes{15};
        bool idle_cancels = true; ///< Otherwise an idle job is only reported.
    } gpu;

    struct Report {
        bool append = true;
    } report;

    struct Mail {
        MailProgram program = MailProgram::automatic;
        Strings domains; ///< In lower case.
        std::string from;
    } mail;

    struct QueueSize {
        std::optional<unsigned> max_array;
        std::optional<unsigned> max_jobs;
    } queue;

    struct Control {
        std::optional<unsigned> port;
    } control;

    /// Each address is HOST:PORT.
    struct Web {
        bool enable = false;
        std::string listen = "127.0.0.1:9310";
    } web;

    struct Metrics {
        bool enable = false;
        std::string listen = "127.0.0.1:9306";
        std::string token_file;
    } metrics;

    struct Prometheus {
        std::string url;
        std::string token_file;
    } prometheus;

    // From here on, an empty limit or duration turns its rule off.

    struct Logins {
        std::optional<double> cpu = 0.75; ///< In cores.
        bool limit_memory = true;
        std::optional<Bytes> memory;      ///< Of all logins together. By default, most of what Slurm does not have.
        std::optional<Strings> open_gpus; ///< Device files, or "all". By default, those that drive a display.
        bool cron = false;
        std::optional<Seconds> hint_after = Seconds{30};
    } logins;

    struct Reboots {
        std::optional<Seconds> window = Minutes{30};
    } reboots;

    /// Folders are shell patterns.
    struct Disks {
        Strings project{"/project*"};
        Strings scratch{"/scratch*"};
        std::optional<double> external_share; ///< By default it depends on the disk's size.
        std::optional<Bytes> external_total;  ///< The share as a size; it wins when given.
        std::map<std::string, Bytes> quotas;
        std::map<std::string, Seconds> expire; ///< By folder, how long a file may lie unused.
    } disks;

    struct Cards {
        double cpu = 0.75; ///< From this many cores on, use is heavy.
        std::optional<Seconds> yellow_after = Minutes{10};
        std::optional<Seconds> red_after; ///< Counted from the yellow card.
        Seconds calm_after = Minutes{2};
        std::optional<Seconds> gpu_reminder = std::chrono::hours{1};
    } cards;

    // A cluster's parts. `apply` turns them into a Cluster, and they are not in its snapshot.

    std::vector<Policy> pools; ///< Each is whole: it has the keys above where it gives none of its own.
    std::vector<PartitionRules> partitions;
    std::vector<NodeRules> nodes;
};

/// The word that burro.yaml uses.
std::string_view name_of(Profile profile);

} // namespace burro
