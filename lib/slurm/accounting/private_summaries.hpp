#pragma once

#include "burro/slurm/list.hpp"
#include "libslurm.hpp"

#include <atomic>
#include <map>

namespace burro::accounting {

/// Gives records the summaries that `burrod control` keeps under PrivateData, as if slurmdbd had had them.
class PrivateSummaries {
public:
    /// By the address of each job that has one. If burrod does not answer, Slurm's own figures stand in.
    std::map<const SlurmJob*, std::string> of(const slurm::OwnedList<SlurmJob>& jobs);

private:
    std::atomic<bool> m_may_exist = true;
};

} // namespace burro::accounting
