#include "thread_demand.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <bit>
#include <bitset>
#include <fstream>
#include <iterator>
#include <unordered_map>

namespace burro {
namespace {

using CpuSet = std::bitset<CPU_SETSIZE>;

/// Steps and threads end at any moment, so whatever cannot be read is left out.
std::vector<pid_t> threads_below(const Path& cgroup) {
    std::vector<pid_t> threads;
    std::error_code ended;
    for (std::filesystem::recursive_directory_iterator entry(cgroup, ended); entry != end(entry);
         entry.increment(ended)) {
        if (entry->is_directory(ended)) {
            std::ifstream list(entry->path() / "cgroup.threads");
            std::copy(std::istream_iterator<pid_t>(list), {}, std::back_inserter(threads));
        }
    }
    return threads;
}

} // namespace

FractionalSeconds ThreadDemand::take(const Path& cgroup, FractionalSeconds span) {
    std::map<pid_t, FractionalSeconds> ready;
    std::unordered_map<CpuSet, FractionalSeconds> wanted_of;
    for (const pid_t thread : threads_below(cgroup)) {
        long ran = 0;
        long waited = 0;
        cpu_set_t allowed;
        if (std::ifstream(fmt::format("/proc/{}/schedstat", thread)) >> ran >> waited &&
            ::sched_getaffinity(thread, sizeof allowed, &allowed) == 0) {
            ready[thread] = std::chrono::nanoseconds{ran + waited};
            wanted_of[std::bit_cast<CpuSet>(allowed)] += std::clamp(ready[thread] - m_ready[thread], {}, span);
        }
    }
    m_ready = std::move(ready);
    FractionalSeconds wanted{};
    for (const auto& [cpus, time] : wanted_of) {
        wanted += std::min<FractionalSeconds>(time, span * cpus.count());
    }
    return wanted;
}

} // namespace burro
