#pragma once

#include "burro/policy/policy_file.hpp"
#include "burro/policy/queue.hpp"

// Plain values like the sandbox's, for tests of the pure rules.
namespace burro::test {

inline Pool open_pool(const std::string& more = "") {
    Pool pool{parse_policy("profile: open-project\nproject: {groups: [project]}\n" + more, "test.yaml"),
              {"burro", 8, Bytes::from_mib(24000), {{"", 2}}}};
    pool.has_gang_scheduler = pool.uses_gang();
    return pool;
}

inline constexpr auto member = UserClass::member;
inline constexpr auto external = UserClass::external;
inline constexpr Timestamp noon{Seconds{1'800'000'000}};

struct Size {
    unsigned cpus = 1;
    std::uint64_t mib = 1000;
    unsigned gpus = 0;
    std::string model;
    Minutes limit{60};
};

/// Builds a queue. Later jobs are younger, and of a lower priority within their rank.
struct QueueBuilder {
    Pool pool = open_pool();
    Queue queue;

    QueuedJob& waiting(UserClass user, const Size& size) {
        const auto number = static_cast<std::uint32_t>(queue.size() + 1);
        return queue.emplace_back(QueuedJob{.id = JobId{number},
                                            .account = pool.account(user),
                                            .partition = pool.batch_partition(user),
                                            .wait = QueuedJob::Wait::resources,
                                            .priority = {.total = 100'000 - number},
                                            .requeueable = true,
                                            .cpus = size.cpus,
                                            .memory = Bytes::from_mib(size.mib),
                                            .gpus = size.gpus == 0 ? GpuCounts{} : GpuCounts{{size.model, size.gpus}},
                                            .eligible = noon,
                                            .time_limit = size.limit});
    }

    QueuedJob& running(UserClass user, const Size& size) {
        QueuedJob& job = waiting(user, size);
        job.state = JobState::running;
        job.nodes = pool.machine.name;
        job.started = noon + Seconds{queue.size()};
        job.ends = noon + size.limit;
        for (unsigned i = 0; i < size.cpus; ++i) {
            job.cores.push_back(next_core++ % pool.machine.cpus);
        }
        return job;
    }

    unsigned next_core = 0;
};

} // namespace burro::test
