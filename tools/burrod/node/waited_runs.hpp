#pragma once

#include "burro/measure/run_file.hpp"
#include "spool.hpp"

// Runs on several nodes, where Slurm makes no cgroups. Their steps add up what wait(2) tells them. Only the batch step
// lasts as long as such a run, so the other nodes learn of its end from slurmctld.
namespace burro {

/// By their files.
std::map<Path, Run> waited_runs();

Measurement waited_measurement(const Run& run, Measurement::Stage stage);

class WaitedRunKeeper {
public:
    explicit WaitedRunKeeper(Spool& spool) : m_spool(&spool) {}

    /// Spools those that are over.
    void update(const std::map<Path, Run>& runs);

private:
    Spool* m_spool;
    std::map<Path, Instant> m_last_checks;
};

} // namespace burro
