#pragma once

#include "burro/policy/weights.hpp"

#include <map>

namespace burro {

/// Tells how much CPU time a job's threads were ready to use, wherever the kernel put them.
class ThreadDemand {
public:
    /// For the `span` since the last call. Threads that are bound to the same CPUs want no more than those can give.
    FractionalSeconds take(const std::vector<pid_t>& threads, FractionalSeconds span);

    [[nodiscard]] std::size_t thread_count() const { return m_ready.size(); }

private:
    std::map<pid_t, FractionalSeconds> m_ready; ///< Each thread's time on a CPU or in line for one.
};

} // namespace burro
