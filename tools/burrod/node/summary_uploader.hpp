#pragma once

#include "burro/policy/cluster.hpp"
#include "spool.hpp"

namespace burro {

/// Moves each measurement from the spool into its run's AdminComment, once slurmdbd knows that the run has ended.
class SummaryUploader {
public:
    explicit SummaryUploader(Spool& spool) : m_spool(&spool) {}

    /// Waits until a pass is due, and makes it.
    void operator()(const Cluster& cluster);

private:
    Spool* m_spool;
    std::chrono::milliseconds m_patience{};
    bool m_has_failed = false;
};

} // namespace burro
