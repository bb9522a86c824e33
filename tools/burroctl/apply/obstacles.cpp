#include "obstacles.hpp"

#include "burro/host/process.hpp"
#include "burro/host/users.hpp"
#include "burro/slurm/limits.hpp"
#include "burro/slurm/queue.hpp"
#include "burro/slurm/session.hpp"
#include "burro/slurm_config/impact.hpp"
#include "live_settings.hpp"
#include "services.hpp"

#include <fmt/core.h>

namespace burro {
namespace {

/// What matters for jobs of the running configuration, as the text of a slurm.conf.
/// Nothing if the files on disk are the ones that slurmctld has read.
std::optional<std::string> running_configuration() {
    const slurm_config::Settings live = live_settings();
    if (slurm_config::value_of(live, "HASH_VAL") == "Match") {
        return std::nullopt;
    }
    std::string text;
    for (const char* key : {"SelectType", "ProctrackType", "JobAcctGatherType", "AccountingStorageEnforce"}) {
        if (const auto value = slurm_config::value_of(live, key); !value.empty()) {
            text += fmt::format("{}={}\n", key, value);
        }
    }
    const std::string nodes =
        output_of({slurm::program("sinfo"), "--all", "--noheader", "--Node", "--format=%N %Z %G"});
    for (const auto& line : split_list(nodes, '\n')) {
        const Strings words = split_list(line, ' ');
        text += fmt::format("NodeName={} ThreadsPerCore={} Gres=\"{}\"\n", words.at(0), words.at(1),
                            words.at(2).substr(0, words[2].find('(')));
    }
    return text + output_of({slurm::program("scontrol"), "--all", "--oneliner", "show", "partition"});
}

} // namespace

Strings obstacles_to(const slurm_config::ConfFile& on_disk, const slurm_config::ConfFile& after, const People& people) {
    // With the controller down there is no queue to harm, and applying may be what brings it back.
    const Queue queue = is_active("slurmctld") ? slurm::load_queue() : Queue{};
    if (queue.empty()) {
        return {};
    }
    const auto has_association = [&](const QueuedJob& job) {
        const auto owner = find_user(job.owner);
        const auto person = owner ? people.find(owner->name) : people.end();
        return person != people.end() && contains(person->second.accounts, job.account);
    };
    const slurm_config::Accounts accounts{has_association, people.empty() ? Strings{} : slurm::holders_of_budgets()};
    auto running = running_configuration();
    return running ? slurm_config::harm_to_jobs({"slurmctld's configuration", [&](const auto&) { return running; }},
                                                after, queue, accounts)
                   : slurm_config::harm_to_jobs(on_disk, after, queue, accounts);
}

} // namespace burro
