#pragma once

#include "burro/policy/pool.hpp"

#include <array>

// What lending a pool gave to external users and cost its members.
namespace burro {

using Hours = std::chrono::duration<double, std::ratio<3600>>;

/// Each is multiplied by the number of CPUs or GPUs.
struct ResourceHours {
    Hours cpu{};
    Hours gpu{};

    ResourceHours& operator+=(ResourceHours other) {
        cpu += other.cpu;
        gpu += other.gpu;
        return *this;
    }
    friend ResourceHours operator*(ResourceHours hours, double part) { return {hours.cpu * part, hours.gpu * part}; }
};

struct Statement {
    struct Class {
        std::size_t users = 0;
        std::size_t runs = 0;
        ResourceHours allocated;
        ResourceHours used;
        std::size_t unmeasured_runs = 0; ///< Some of what they used is unknown, and is neither used nor wasted.
    };
    /// Of members' runs that started in the period, from when each was eligible.
    struct Waits {
        std::size_t runs = 0;
        Seconds median{};
        Seconds percentile_95{};
        Seconds longest{};
        Hours total{};
        Hours for_external_jobs{}; ///< The job would have fitted, but for the GPUs or memory of external jobs.
    };
    struct Waster {
        std::string user;
        UserClass user_class = UserClass::member;
        ResourceHours unused;
    };
    /// One bar of the plots.
    struct Interval {
        Timestamp start;
        ResourceHours members;
        ResourceHours external;
        Hours waited{};
        Hours waited_for_external_jobs{};
    };

    std::string pool;
    Timestamp since;
    Timestamp until;
    ResourceHours capacity;
    Class members;
    Class external;
    Waits waits;
    std::size_t reclaims = 0;
    ResourceHours lost_to_reclaims; ///< All that those runs had, though they may have saved some of their work.
    std::vector<Waster> wasters;    ///< The worst few.
    Seconds interval{};
    std::vector<Interval> intervals;
};

std::string statement_text(const Statement& statement);
std::string statement_html(const Statement& statement);
std::string statement_json(const Statement& statement);

} // namespace burro
