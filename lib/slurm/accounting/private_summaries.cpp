#include "private_summaries.hpp"

#include "burro/ipc/control_requests.hpp"

namespace burro::accounting {

std::map<const SlurmJob*, std::string> PrivateSummaries::of(const slurm::OwnedList<SlurmJob>& jobs) {
    std::map<const SlurmJob*, std::string> found;
    std::vector<const SlurmJob*> lacking;
    for (const auto* job : jobs.items()) {
        if (m_may_exist && job->start != 0 && job->end != 0 && or_empty(job->admin_comment).empty() &&
            or_empty(job->cluster) == slurm_conf.cluster_name) {
            lacking.push_back(job);
        }
    }
    constexpr std::size_t in_a_request = 10'000;
    for (std::size_t first = 0; first < lacking.size() && m_may_exist; first += in_a_request) {
        std::vector<control::RunKey> runs;
        for (std::size_t i = first; i < std::min(first + in_a_request, lacking.size()); ++i) {
            runs.emplace_back(JobId{lacking[i]->jobid}, lacking[i]->submit);
        }
        try {
            Strings summaries = control::ask_primary(control::stored_summaries, runs);
            m_may_exist = !summaries.empty();
            for (std::size_t i = 0; i < summaries.size(); ++i) {
                found[lacking.at(first + i)] = std::move(summaries[i]);
            }
        } catch (const Error&) {
            m_may_exist = false;
        }
    }
    return found;
}

} // namespace burro::accounting
