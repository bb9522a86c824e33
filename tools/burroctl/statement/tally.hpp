#pragma once

#include "burro/efficiency/job_record.hpp"
#include "statement.hpp"

#include <deque>
#include <functional>

namespace burro {

/// Adds runs up to a statement, in any order. It keeps 32 bytes of each.
class Tally {
public:
    Tally(const Pool& pool, Timestamp since, Timestamp until);

    void add(const accounting::JobRecord& job, const Usage& usage);
    [[nodiscard]] Statement finish();

private:
    struct Size {
        std::int32_t cpus = 0;
        std::int32_t gpus = 0;
        std::int32_t memory_mib = 0;

        friend bool operator==(const Size&, const Size&) = default;
        friend std::strong_ordering operator<=>(const Size&, const Size&) = default;
        void add(const Size& other, int times);
    };
    /// Seconds from the start of the period.
    using Offset = std::chrono::duration<std::int32_t>;
    struct Run {
        Offset eligible;
        Offset start;
        Offset end;
        Offset running_time;
        Size size;
        bool is_external = false;
        bool was_ended_by_root = false;
    };
    struct Contention;

    /// Calls `add` with each interval and its share of the time from `from` to `to`.
    void spread(Timestamp from, Timestamp to, const std::function<void(Statement::Interval&, Seconds)>& add);
    void attribute_waits();
    void rank_wasters();

    const Pool& m_pool;
    Statement m_statement;
    std::deque<Run> m_runs;
    std::vector<Offset> m_waits;
    std::map<std::pair<UserClass, Uid>, Statement::Waster> m_users;
};

} // namespace burro
