#include "site.hpp"

#include "../resources.hpp"
#include "burro/host/users.hpp"

#include <span>

namespace burro::accounting {
namespace {

std::map<std::uint32_t, std::string> fetch_qos_names(const slurm::Database& database) {
#ifdef QOS_COND_FLAG_WITH_DELETED
    slurmdb_qos_cond_t condition{.flags = QOS_COND_FLAG_WITH_DELETED};
#else
    slurmdb_qos_cond_t condition{.with_deleted = 1};
#endif
    const auto list = database.fetch<slurmdb_qos_rec_t>(
        "the QOS list", [&](void* handle) { return slurmdb_qos_get(handle, &condition); });
    std::map<std::uint32_t, std::string> names;
    for (const auto* qos : list.items()) {
        names[qos->id] = or_empty(qos->name);
    }
    return names;
}

slurm::OwnedList<slurmdb_cluster_rec_t> fetch_clusters(const slurm::Database& database, const Strings& clusters) {
    const auto names = slurm::string_list(cluster_list(clusters));
    slurmdb_cluster_cond_t condition{};
    slurmdb_init_cluster_cond(&condition, false);
    condition.cluster_list = names.get();
    return database.fetch<slurmdb_cluster_rec_t>(
        "the clusters", [&](void* handle) { return slurmdb_clusters_get(handle, &condition); });
}

/// Empty if slurmctld is down.
std::map<std::string, std::uint32_t, std::less<>> load_partition_limits() {
    std::map<std::string, std::uint32_t, std::less<>> limits;
    partition_info_msg_t* reply = nullptr;
    if (controller_answers() && slurm_load_partitions(0, &reply, SHOW_ALL) == SLURM_SUCCESS) {
        for (const auto& partition : std::span(reply->partition_array, reply->record_count)) {
            limits[partition.name] = partition.max_time;
        }
        slurm_free_partition_info_msg(reply);
    }
    return limits;
}

/// The number stands in for a name that is gone, or that the name service cannot give just now.
template <typename Find>
std::string cached_name(std::map<std::uint32_t, std::string>& cache, std::uint32_t id, Find find) {
    const auto [entry, is_new] = cache.try_emplace(id, std::to_string(id));
    try {
        if (const auto found = is_new ? find() : std::nullopt) {
            entry->second = found->name;
        }
    } catch (const std::runtime_error&) {
        return entry->second;
    }
    return entry->second;
}

} // namespace

Strings cluster_list(const Strings& clusters) {
    if (clusters.empty()) {
        return {slurm_conf.cluster_name};
    }
    return contains(clusters, "all") ? Strings{} : clusters;
}

unsigned count_cpus(const JobQuery& query) {
    const auto clusters = fetch_clusters(slurm::Database(), query.clusters);
    std::uint64_t cpus = 0;
    for (const auto* cluster : clusters.items()) {
        cpus += tres_count(cluster->tres_str, tres::cpu).value_or(0);
    }
    return static_cast<unsigned>(cpus);
}

Site::Site(const slurm::Database& database, const JobQuery& query)
    : sizes(query.sizes), resources(slurm::fetch_resources(database)) {
    auto ids = slurm::resource_ids(resources);
    gpu = ids["gres/gpu"];
    gpu_utilisation = ids["gres/gpuutil"];
    gpu_memory = ids["gres/gpumem"];
    for (const auto& name : query.clusters) {
        if (slurm_list_count(fetch_clusters(database, {name}).get()) == 0) {
            throw UsageError("there is no cluster '{}' in Slurm's accounting", printable(name));
        }
    }
    if (!query.qos.empty() || contains(query.fields, "QOS")) {
        m_qos_names = fetch_qos_names(database);
    }
}

std::string Site::user_name(const SlurmJob& job) const {
    if (!or_empty(job.user).empty()) {
        return job.user;
    }
    const std::scoped_lock lock(m_mutex);
    return cached_name(m_user_names, job.uid, [&] { return find_user(Uid{job.uid}); });
}

std::string Site::group_name(std::uint32_t gid) const {
    const std::scoped_lock lock(m_mutex);
    return cached_name(m_group_names, gid, [&] { return find_group(Gid{gid}); });
}

std::string Site::qos_name(std::uint32_t id) const {
    const auto entry = m_qos_names.find(id);
    return entry == m_qos_names.end() ? "Unknown" : entry->second;
}

std::uint32_t Site::qos_id(std::string_view name) const {
    for (const auto& [id, known] : m_qos_names) {
        if (equals_ignoring_case(name, known) || parse_number<std::uint32_t>(name) == id) {
            return id;
        }
    }
    throw UsageError("there is no QOS '{}'", printable(name));
}

std::uint32_t Site::time_limit(const SlurmJob& job) const {
    if (job.timelimit != NO_VAL || job.state == JOB_PENDING || or_empty(job.cluster) != slurm_conf.cluster_name) {
        return job.timelimit;
    }
    const std::scoped_lock lock(m_mutex);
    if (!m_partition_limits) {
        m_partition_limits = load_partition_limits();
    }
    const auto entry = m_partition_limits->find(or_empty(job.partition));
    return entry == m_partition_limits->end() ? NO_VAL : entry->second;
}

} // namespace burro::accounting
