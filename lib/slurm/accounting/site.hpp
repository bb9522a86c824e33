#pragma once

#include "burro/slurm/accounting.hpp"
#include "burro/slurm/database.hpp"
#include "libslurm.hpp"

#include <map>
#include <mutex>

namespace burro::accounting {

/// The query's clusters as slurmdbd takes them: an empty list is all.
Strings cluster_list(const Strings& clusters);

/// What the numbers in job records mean at this site. Safe to share between threads.
class Site {
public:
    /// Throws UsageError if the query names an unknown cluster.
    Site(const slurm::Database& database, const JobQuery& query);

    [[nodiscard]] std::string user_name(const SlurmJob& job) const;
    [[nodiscard]] std::string group_name(std::uint32_t gid) const;
    [[nodiscard]] std::string qos_name(std::uint32_t id) const;
    /// Throws UsageError for an unknown name.
    [[nodiscard]] std::uint32_t qos_id(std::string_view name) const;
    /// The job's limit, or its partition's if it has none of its own; in minutes, INFINITE, or NO_VAL if unknown.
    [[nodiscard]] std::uint32_t time_limit(const SlurmJob& job) const;

    SizeFormat sizes;
    slurm::OwnedList<slurmdb_tres_rec_t> resources;
    /// Resource ids, or 0 where the site does not track them.
    std::uint32_t gpu = 0;
    std::uint32_t gpu_utilisation = 0;
    std::uint32_t gpu_memory = 0;

private:
    std::map<std::uint32_t, std::string> m_qos_names;
    mutable std::mutex m_mutex;
    mutable std::map<std::uint32_t, std::string> m_user_names;
    mutable std::map<std::uint32_t, std::string> m_group_names;
    mutable std::optional<std::map<std::string, std::uint32_t, std::less<>>> m_partition_limits;
};

} // namespace burro::accounting
