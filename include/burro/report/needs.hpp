// What to ask for, so that every run of one kind of job would have fitted.
#pragma once

#include "burro/report/report.hpp"

namespace burro {

/// With fewer completed runs, the next may well be unlike them.
inline constexpr std::size_t fewest_runs_for_advice = 5;

/// It keeps no run, so its size does not grow with their number.
class Needs {
public:
    void add(const accounting::JobRecord& job, const Usage& usage);

    /// Each part is set only where it is clearly less than what the latest run asked for.
    struct Request {
        std::optional<unsigned> cpus;
        std::optional<Bytes> memory;
        std::optional<Minutes> time;
        double saved_cpu_hours = 0;
        double saved_gib_hours = 0;
        double saved_limit_hours = 0;
    };
    [[nodiscard]] Request request() const;
    [[nodiscard]] std::size_t runs() const { return m_runs; }

private:
    /// One resource over all runs.
    struct Demand {
        std::size_t count = 0;
        double most = 0;
        double sum_of_logs = 0;
        double sum_of_squared_logs = 0;
        bool is_unbounded = false; ///< A run was killed for lack of it, or its use is unknown.

        void add(std::optional<double> used);
        [[nodiscard]] std::optional<double> enough(double least_margin) const;
    };

    Demand m_cpus, m_memory, m_time;
    std::size_t m_runs = 0;
    double m_hours = 0, m_cpu_hours = 0, m_gib_hours = 0, m_limit_hours = 0;
    struct {
        Timestamp submit;
        unsigned cpus = 0;
        Bytes memory;
        Seconds time{};
    } m_latest;
};

} // namespace burro
