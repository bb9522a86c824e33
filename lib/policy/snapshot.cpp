#include "burro/policy/snapshot.hpp"

#include "burro/base/error.hpp"

#include <nlohmann/json.hpp>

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
                                                external_total)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Policy::Weighted, member_share, max_stretch)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Policy::Gpu, reclaim_grace)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Policy::Report, append)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Policy::Mail, program, domains, from)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Policy::Logins, cpu, limit_memory, memory, open_gpus, cron, hint_after)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Policy::Reboots, window)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Policy::Disks, project, scratch, external_share, external_total, quotas)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Policy::Cards, cpu, yellow_after, red_after, calm_after, gpu_reminder)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Policy, profile, pool, sharing, timeslice, help, node, project, batch,
                                                interactive, memory, weighted, gpu, report, mail, admins, logins,
                                                reboots, disks, cards)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Machine, name, cpus, memory, gpus)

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

std::string encode_snapshot(const Pool& pool) {
    return Json{{"format", format}, {"policy", pool.policy}, {"machine", pool.machine}}.dump(2) + '\n';
}

std::string encode_snapshot(const Roster& roster) {
    Json document{{"format", format}, {"members", Json::array()}, {"external", Json::array()}};
    for (const auto& [uid, user] : roster) {
        document[user == UserClass::member ? "members" : "external"].push_back(raw(uid));
    }
    return document.dump() + '\n';
}

Pool decode_pool(std::string_view text) {
    const Json document = parse_snapshot(text);
    Pool pool{document.at("policy").get<Policy>(), document.at("machine").get<Machine>()};
    if (pool.machine.cpus == 0) {
        throw Error("the snapshot describes a node with no CPUs");
    }
    return pool;
}

Roster decode_roster(std::string_view text) {
    const Json document = parse_snapshot(text);
    Roster roster;
    for (const auto& uid : document.at("members")) {
        roster[uid.get<Uid>()] = UserClass::member;
    }
    for (const auto& uid : document.at("external")) {
        roster[uid.get<Uid>()] = UserClass::external;
    }
    return roster;
}

} // namespace burro
