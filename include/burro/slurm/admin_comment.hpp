#pragma once

#include "burro/efficiency/measured_usage.hpp"
#include "burro/slurm/database.hpp"

namespace burro::accounting {

/// The runs of some jobs, as accounting has them now.
class RecordedRuns {
public:
    /// Throws what Database does.
    explicit RecordedRuns(const std::vector<JobId>& jobs);

    /// Null if accounting has yet to hear of it.
    [[nodiscard]] const JobRecord* find(const Measurement& measurement) const;

private:
    std::vector<JobRecord> m_runs; ///< By id.
};

/// Connects when it first writes. Under PrivateData=jobs, it gives the summaries to `burrod control` instead.
class SummaryWriter {
public:
    /// Sets the AdminComment of exactly this ended run, and of no other run or task of the job. slurmdbd puts the text
    /// into SQL as it is, so it must be a JS1 summary. A refusal is logged; other failures throw what Database does.
    void write(const JobRecord& run, std::string summary);

    [[nodiscard]] bool has_written() const { return m_database.has_value(); }

private:
    std::optional<slurm::Database> m_database;
    bool m_is_private = true;
};

/// Whether the user is an operator or an administrator, from whom PrivateData hides nothing.
bool is_operator(const std::string& user);

} // namespace burro::accounting
