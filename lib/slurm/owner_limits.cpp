#include "burro/slurm/owner_limits.hpp"

#include "burro/slurm/list.hpp"
#include "calls.hpp"

#include <slurm/slurmdb.h>

#include <algorithm>
#include <set>

namespace burro::slurm {
namespace {

/// False if none is set. `amounts` has one for each of the message's resources.
bool read_limits(OwnerLimit& limit, const assoc_mgr_info_msg_t& message, const std::uint64_t* amounts,
                 std::uint32_t jobs) {
    const OwnerLimit unlimited;
    for (std::size_t i = 0; amounts != nullptr && i < message.tres_cnt; ++i) {
        const std::string_view name = or_empty(message.tres_names[i]);
        if (amounts[i] >= NO_VAL) {
            continue;
        }
        const auto count = static_cast<unsigned>(amounts[i]);
        limit.most = {name == "cpu" ? count : limit.most.cpus,
                      name == "mem" ? Bytes::from_mib(count) : limit.most.memory,
                      name == "gres/gpu" ? count : limit.most.gpus};
    }
    limit.most_jobs = jobs < NO_VAL ? jobs : limit.most_jobs;
    return limit.most != unlimited.most || limit.most_jobs != unlimited.most_jobs;
}

} // namespace

std::vector<OwnerLimit> load_owner_limits(std::span<const Pool> pools, const Queue& queue) {
    std::set<std::string> accounts;
    std::set<std::string> qos;
    for (const auto& job : queue) {
        if (job.state == JobState::pending && job.wait != QueuedJob::Wait::held && !qos.contains(job.qos) &&
            std::ranges::any_of(pools, [&](const Pool& pool) { return kind_of(pool, job).has_value(); })) {
            accounts.insert(job.account);
            qos.insert(job.qos);
        }
    }
    if (qos.empty()) {
        return {};
    }
    initialise();
    const auto account_list = string_list({accounts.begin(), accounts.end()});
    const auto qos_list = string_list({qos.begin(), qos.end()});
    assoc_mgr_info_request_msg_t request{.acct_list = account_list.get(),
                                         .flags = ASSOC_MGR_INFO_FLAG_ASSOC | ASSOC_MGR_INFO_FLAG_QOS,
                                         .qos_list = qos_list.get()};
    assoc_mgr_info_msg_t* message = nullptr;
    check(slurm_load_assoc_mgr_info(&request, &message), "list the users' limits");
    const Owned<assoc_mgr_info_msg_t> owned(message, slurm_free_assoc_mgr_info_msg);

    std::vector<OwnerLimit> limits;
    for (const auto* each : items_of<slurmdb_assoc_rec_t>(message->assoc_list)) {
        OwnerLimit limit{.owner = Uid{each->uid}, .account = each->acct};
        if (each->user != nullptr &&
            read_limits(limit, *message, each->grp_tres_ctld, std::min(each->grp_jobs, each->max_jobs))) {
            limits.push_back(std::move(limit));
        }
    }
    for (const auto* each : items_of<slurmdb_qos_rec_t>(message->qos_list)) {
        if (OwnerLimit limit{.qos = each->name};
            read_limits(limit, *message, each->max_tres_pu_ctld, each->max_jobs_pu)) {
            limits.push_back(std::move(limit));
        }
    }
    return limits;
}

} // namespace burro::slurm
