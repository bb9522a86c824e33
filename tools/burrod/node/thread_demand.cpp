#include "thread_demand.hpp"

#include <fmt/core.h>
#include <fmt/format.h>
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

} // namespace

FractionalSeconds ThreadDemand::take(const std::vector<pid_t>& threads, FractionalSeconds span) {
    std::map<pid_t, FractionalSeconds> ready;
    std::unordered_map<CpuSet, FractionalSeconds> wanted_of;
    for (const pid_t thread : threads) {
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
