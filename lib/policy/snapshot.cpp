#include "burro/policy/snapshot.hpp"

#include "burro/base/error.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

using Json = nlohmann::json;

template <typename Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
    static void to_json(Json& out, const std::optional<Value>& value) { out = value ? Json(*value) : Json(); }
    static void from_json(const Json& in, std::optional<Value>& value) {
        value = in.is_null() ? std::nullopt : std::optional(in.get<Value>());
    }
};

template <>
struct nlohmann::adl_serializer<burro::Seconds> {
    static void to_json(Json& out, burro::Seconds value) { out = value.count(); }
    static void from_json(const Json& in, burro::Seconds& value) { value = burro::Seconds{in.get<long>()}; }
};

template <>
struct nlohmann::adl_serializer<burro::Bytes> {
    static void to_json(Json& out, burro::Bytes value) { out = value.count; }
    static void from_json(const Json& in, burro::Bytes& value) { in.get_to(value.count); }
};

namespace burro {

NLOHMANN_JSON_SERIALIZE_ENUM(Profile, {{Profile::open_project, "open-project"},
                                       {Profile::public_machine, "public"},
                                       {Profile::project, "project"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Sharing, {{Sharing::timeslice, "timeslice"}, {Sharing::weighted, "weighted"}})
NLOHMANN_JSON_SERIALIZE_ENUM(MailProgram, {{MailProgram::automatic, "auto"},
                                           {MailProgram::burro, "burro"},
                                           {MailProgram::site, "site"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Policy::Node, name, memory, gpus)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Policy::Project, groups, heads)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Policy::Batch, partition, default_time, max_time, long_time)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Policy::Interactive, partition, default_time, max_time, layers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Policy::Memory, enforce, default_per_cpu, external_share,
                                                external_total, max_per_process, reclaim)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Policy::Weighted, member_share, max_stretch)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Policy::Gpu, reclaim_grace, max_lead)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Policy::Report, append)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Policy::Mail, program, domains, from)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Policy::Logins, cpu, limit_memory, memory, open_gpus, cron, hint_after)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Policy::Reboots, window)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Policy::Disks, project, scratch, external_share, external_total, quotas,
                                                expire)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Policy::Cards, cpu, yellow_after, red_after, calm_after, gpu_reminder)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Policy::Control, port)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Policy::Web, enable, listen)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Policy::Metrics, enable, listen, token_file)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Policy::Prometheus, url, token_file)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Policy, profile, is_pool, pool, sharing, timeslice, help, node, project,
                                                batch, interactive, memory, weighted, gpu, report, mail, admins, logins,
                                                reboots, disks, cards, control, web, metrics, prometheus)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Machine, name, cpus, memory, gpus, other_gres, threads_per_core,
                                                one_task_per_core, counts_threads, default_cpus_per_gpu,
                                                default_memory_per_gpu, max_memory_per_cpu)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(PriorityScale, is_fixed, spread)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Pool, policy, machine, priorities, has_gang_scheduler)
NLOHMANN_JSON_SERIALIZE_ENUM(PartitionRules::Takes, {{PartitionRules::Takes::any, "any"},
                                                     {PartitionRules::Takes::batch, "batch"},
                                                     {PartitionRules::Takes::interactive, "interactive"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(PartitionRules, name, nodes, takes, groups, default_time, max_time,
                                                default_memory_per_cpu, max_nodes, max_gpus, max_jobs_per_user,
                                                gpu_required, whole_nodes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Partition, rules, node_count, most_cpus, most_gpus, features,
                                                memory_per_cpu)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Cluster::ThisHost, node, is_controller, is_backup)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Cluster, policy, pools, partitions, default_partition, node_count,
                                                has_site_partitions, site_admits_anyone, sets_priorities,
                                                threaded_nodes, max_jobs, min_job_age, controller, slurm_user,
                                                munge_socket, here)

namespace {

constexpr int format = 1;

Json parse_snapshot(std::string_view text) {
    Json document = Json::parse(text);
    if (document.at("format") != format) {
        throw Error("the snapshot has format {}, and this release reads format {}", document["format"].dump(), format);
    }
    return document;
}

} // namespace

std::string encode_snapshot(const Cluster& cluster) {
    Json document = cluster;
    document["format"] = format;
    return document.dump() + '\n';
}

std::string encode_snapshot(const Rosters& rosters) {
    Json pools = Json::object();
    for (const auto& [pool, roster] : rosters) {
        Json& lists = pools[pool] = {{"members", Json::array()}, {"external", Json::array()}};
        for (const auto& [uid, user] : roster) {
            lists[user == UserClass::member ? "members" : "external"].push_back(raw(uid));
        }
    }
    return Json{{"format", format}, {"pools", pools}}.dump() + '\n';
}

Cluster decode_cluster(std::string_view text) {
    const Json document = parse_snapshot(text);
    auto cluster = document.get<Cluster>();
    // Where the key is missing, every open project has a partition for each interactive layer.
    for (std::size_t i = 0; i < cluster.pools.size(); ++i) {
        Pool& pool = cluster.pools[i];
        pool.has_gang_scheduler = document["pools"][i].value("has_gang_scheduler", pool.has_external_users());
    }
    if ((cluster.pools.empty() && cluster.partitions.empty()) ||
        std::ranges::any_of(cluster.pools, [](const Pool& pool) {
            return pool.machine.cpus == 0 || pool.machine.threads_per_core == 0;
        })) {
        throw Error("the snapshot describes no CPUs");
    }
    return cluster;
}

Rosters decode_rosters(std::string_view text) {
    const Json document = parse_snapshot(text);
    Rosters rosters;
    for (const auto& [pool, lists] : document.at("pools").items()) {
        Roster& roster = rosters[pool];
        for (const auto& uid : lists.at("members")) {
            roster[uid.get<Uid>()] = UserClass::member;
        }
        for (const auto& uid : lists.at("external")) {
            roster[uid.get<Uid>()] = UserClass::external;
        }
    }
    return rosters;
}

} // namespace burro
