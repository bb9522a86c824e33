#include "burro/policy/snapshot.hpp"

#include "burro/base/error.hpp"
#include "file/keys.hpp"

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
struct nlohmann::adl_serializer<burro::Timestamp> {
    static void to_json(Json& out, burro::Timestamp value) { out = value.time_since_epoch(); }
    static void from_json(const Json& in, burro::Timestamp& value) {
        value = burro::Timestamp{in.get<burro::Seconds>()};
    }
};

template <>
struct nlohmann::adl_serializer<burro::Bytes> {
    static void to_json(Json& out, burro::Bytes value) { out = value.count; }
    static void from_json(const Json& in, burro::Bytes& value) { in.get_to(value.count); }
};

namespace burro {

NLOHMANN_JSON_SERIALIZE_ENUM(Profile, {{Profile::open_project, "open-project"},
                                       {Profile::public_machine, "public"},
                                       {Profile::project, "project"},
                                       {Profile::reports, "reports"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Sharing, {{Sharing::timeslice, "timeslice"}, {Sharing::weighted, "weighted"}})
NLOHMANN_JSON_SERIALIZE_ENUM(MailProgram, {{MailProgram::automatic, "auto"},
                                           {MailProgram::burro, "burro"},
                                           {MailProgram::site, "site"}})
NLOHMANN_JSON_SERIALIZE_ENUM(PartitionRules::Takes, {{PartitionRules::Takes::any, "any"},
                                                     {PartitionRules::Takes::batch, "batch"},
                                                     {PartitionRules::Takes::interactive, "interactive"}})

template <typename Target>
concept HasKeys =
    std::same_as<Target, Policy> || std::same_as<Target, PartitionRules> || std::same_as<Target, PersonalLimits>;

template <HasKeys Target>
void for_each_stored(Target& target, auto visit) {
    for_each_key(target, [&](const Key& key, auto& member, auto) { visit(key.name, member); });
    for_each_derived(target, visit);
}

/// A key "a.b" is stored as b within a.
template <HasKeys Target>
void to_json(Json& out, Target target) {
    for_each_stored(target, [&](std::string_view name, const auto& member) {
        Json* place = &out;
        for (const auto part : split(name, '.')) {
            place = &(*place)[std::string(part)];
        }
        *place = member;
    });
}

template <HasKeys Target>
void from_json(const Json& in, Target& target) {
    for_each_stored(target, [&](std::string_view name, auto& member) {
        const Json* place = &in;
        for (const auto part : split(name, '.')) {
            const auto found = place->find(std::string(part));
            if (found == place->end()) {
                return;
            }
            place = &*found;
        }
        place->get_to(member);
    });
}

/// A member that the snapshot lacks keeps its default.
#define READ_IF_THERE(member)                                                                                          \
    if (const auto found = nlohmann_json_j.find(#member); found != nlohmann_json_j.end()) {                            \
        found->get_to(nlohmann_json_t.member);                                                                         \
    }
#define STORE(Type, ...)                                                                                               \
    void to_json(Json& nlohmann_json_j, const Type& nlohmann_json_t) {                                                 \
        NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__)                                                             \
    }                                                                                                                  \
    void from_json(const Json& nlohmann_json_j, Type& nlohmann_json_t) {                                               \
        NLOHMANN_JSON_PASTE(READ_IF_THERE, __VA_ARGS__)                                                                \
    } /* NOLINT(bugprone-macro-parentheses) */

STORE(Machine, name, cpus, memory, gpus, other_gres, threads_per_core, one_task_per_core, counts_threads,
      default_cpus_per_gpu, default_memory_per_gpu, max_memory_per_cpu)
STORE(PriorityScale, is_fixed, spread)
STORE(Pool, policy, machine, priorities, has_gang_scheduler, exceptions, qos_suffix)
STORE(Partition, rules, node_count, most_cpus, most_gpus, features, memory_per_cpu)
STORE(Cluster::ThisHost, node, is_controller, is_backup)
STORE(Cluster, policy, pools, partitions, default_partition, node_count, has_site_partitions, site_admits_anyone,
      sets_priorities, threaded_nodes, max_jobs, min_job_age, controller, slurm_user, munge_socket, uses_auth_slurm,
      usual_port, qos_suffix, here)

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
    if ((cluster.pools.empty() && cluster.partitions.empty() && !cluster.only_reports()) ||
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
