#pragma once

#include "burro/measure/cgroup.hpp"
#include "burro/policy/pool.hpp"

namespace burro::host_limits {

/// Divides the logins' memory among the users, and points a user who keeps hitting the CPU cap to sinter.
class LoginWatch {
public:
    void operator()(const Pool& pool);

private:
    struct Login {
        std::uint64_t throttled_periods = 0;
        Seconds at_cap{};
        bool hinted = false;
    };

    void watch_cpu(const Pool& pool, Uid user, const Cgroup& slice, Seconds span);

    std::map<Uid, Login> m_logins;
    Timestamp m_last_look = now();
};

} // namespace burro::host_limits
