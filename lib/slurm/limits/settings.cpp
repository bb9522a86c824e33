#include "settings.hpp"

#include "../accounting/libslurm.hpp"

#include <algorithm>

namespace burro::slurm {
namespace {

using Qos = slurmdb_qos_rec_t;

constexpr std::array<std::pair<const char*, std::uint32_t Qos::*>, 4> counts{{{"Priority", &Qos::priority},
                                                                              {"MinPrioThresh", &Qos::min_prio_thresh},
                                                                              {"MaxJobsPU", &Qos::max_jobs_pu},
                                                                              {"GrpSubmit", &Qos::grp_submit_jobs}}};

struct ResourceLimit {
    std::string_view key;
    char* Qos::* list;

    [[nodiscard]] std::string resource() const { return std::string(key.substr(key.find('=') + 1)); }
    [[nodiscard]] bool is_memory() const { return key.ends_with("=mem"); }
    [[nodiscard]] std::string count_in(const std::string& value) const {
        return value.empty() ? std::to_string(INFINITE64)
               : is_memory() ? std::to_string(parse_size(value).mib())
                             : value;
    }
};
constexpr std::array<ResourceLimit, 6> resource_limits{{{"GrpTRES=cpu", &Qos::grp_tres},
                                                        {"GrpTRES=billing", &Qos::grp_tres},
                                                        {"MaxTRESPU=cpu", &Qos::max_tres_pu},
                                                        {"GrpTRES=mem", &Qos::grp_tres},
                                                        {"MinTRES=gres/gpu", &Qos::min_tres_pj},
                                                        {"MaxTRES=gres/gpu", &Qos::max_tres_pj}}};

/// An account's own, which hides none of its users' limits as a QOS's would.
constexpr ResourceLimit account_memory{"GrpTRES=mem", nullptr};

/// Slurm keeps the higher bits for its own use.
constexpr std::uint32_t settable_flags = (1U << 11U) - 1;

std::uint32_t id_of(const Numbering::Ids& ids, const std::string& name) {
    const auto found = ids.find(name);
    if (found == ids.end()) {
        throw Error("slurmdbd knows no '{}'", name);
    }
    return found->second;
}

template <typename Predicate>
std::string names_where(const Numbering::Ids& ids, const Predicate& is_listed) {
    Strings names;
    for (const auto& [name, id] : ids) {
        if (is_listed(id)) {
            names.push_back(name);
        }
    }
    return join(names, ",");
}

std::uint32_t minutes_in(const std::string& time) {
    return time.empty() ? INFINITE : static_cast<std::uint32_t>(slurm_time_str2mins(time.c_str()));
}

std::string flag_names(std::uint32_t flags) {
    return accounting::take_string(slurmdb_qos_flags_str(flags & settable_flags));
}

std::uint32_t flags_in(const Strings& names) {
    std::uint32_t flags = 0;
    for (std::uint32_t flag = 1; flag < settable_flags; flag <<= 1U) {
        flags |= contains(names, flag_names(flag)) ? flag : 0;
    }
    return flags;
}

std::string limit_in(const char* list, const ResourceLimit& limit, const Numbering::Ids& resources) {
    const auto id = resources.find(limit.resource());
    const auto count = id == resources.end() ? std::nullopt : accounting::tres_count(list, id->second);
    return !count ? "" : limit.is_memory() ? slurm_size(Bytes::from_mib(*count)) : std::to_string(*count);
}

} // namespace

slurm_config::Settings settings_of(const Qos& qos, const Numbering& numbering) {
    const auto preempts = [&](std::uint32_t id) {
        return qos.preempt_bitstr != nullptr && id < slurm_bit_size(qos.preempt_bitstr) &&
               slurm_bit_test(qos.preempt_bitstr, id) != 0;
    };
    slurm_config::Settings settings{
        {"Description", std::string(or_empty(qos.description))},
        {"MaxWall", qos.max_wall_pj < NO_VAL ? slurm_time(Minutes{qos.max_wall_pj}) : ""},
        {"PreemptExemptTime", qos.preempt_exempt_time < NO_VAL ? slurm_time(Seconds{qos.preempt_exempt_time}) : ""},
        {"Flags", flag_names(qos.flags)},
        {"Preempt", names_where(numbering.qos, preempts)},
        {"PreemptMode", qos.preempt_mode == 0 ? "" : slurm_preempt_mode_string(qos.preempt_mode)}};
    for (const auto& [key, field] : counts) {
        settings.push_back({key, qos.*field < NO_VAL ? std::to_string(qos.*field) : ""});
    }
    for (const auto& limit : resource_limits) {
        settings.push_back({std::string(limit.key), limit_in(qos.*limit.list, limit, numbering.resources)});
    }
    return settings;
}

slurm_config::Settings settings_of(const slurmdb_assoc_rec_t& account, const Numbering& numbering) {
    const auto items = items_of<char>(account.qos_list);
    const Strings allowed(items.begin(), items.end());
    return {{"QOS", names_where(numbering.qos, [&](auto id) { return contains(allowed, std::to_string(id)); })},
            {"DefaultQOS", names_where(numbering.qos, [&](auto id) { return id == account.def_qos_id; })},
            {"MaxWall", account.max_wall_pj < NO_VAL ? slurm_time(Minutes{account.max_wall_pj}) : ""},
            {"GrpSubmit", account.grp_submit_jobs < NO_VAL ? std::to_string(account.grp_submit_jobs) : ""},
            {"GrpTRES=mem", limit_in(account.grp_tres, account_memory, numbering.resources)}};
}

Strings RecordWriter::qos_ids(const std::string& names, std::string_view sign) const {
    Strings ids;
    for (const auto& name : split_list(names)) {
        ids.push_back(fmt::format("{}{}", sign, id_of(m_numbering.qos, name)));
    }
    return ids;
}

xlist* RecordWriter::removal_of(const std::string& preempted) {
    // Emptied in any other way, the list keeps a QOS 0, for which slurmdbd refuses later changes as a loop.
    Strings items = qos_ids(preempted, "-");
    items.emplace_back("-0");
    return keep_list(items);
}

Qos RecordWriter::qos(const slurm_config::Settings& settings, const slurm_config::Settings& before) {
    Qos qos;
    slurmdb_init_qos_rec(&qos, false, NO_VAL);
    for (const auto& [key, value] : settings) {
        const auto* limit = std::ranges::find(resource_limits, key, &ResourceLimit::key);
        if (limit != resource_limits.end()) {
            // slurmdbd merges the list with the one that it has.
            char*& list = qos.*limit->list;
            list = keep(fmt::format("{}{}{}={}", or_empty(list), list == nullptr ? "" : ",",
                                    id_of(m_numbering.resources, limit->resource()), limit->count_in(value)));
        } else if (key == "Description") {
            qos.description = keep(value);
        } else if (key == "MaxWall") {
            qos.max_wall_pj = minutes_in(value);
        } else if (key == "PreemptExemptTime") {
            qos.preempt_exempt_time =
                value.empty() ? INFINITE : static_cast<std::uint32_t>(parse_duration(value).count());
        } else if (key == "Flags") {
            qos.flags = static_cast<decltype(qos.flags)>(flags_in(split_list(value)));
        } else if (key == "Preempt") {
            qos.preempt_list =
                value.empty() ? removal_of(slurm_config::value_of(before, key)) : keep_list(qos_ids(value));
        } else if (key == "PreemptMode") {
            qos.preempt_mode = value.empty() ? std::uint16_t{} : slurm_preempt_mode_num(value.c_str());
        }
        for (const auto& [name, field] : counts) {
            qos.*field = key == name ? parse_number<std::uint32_t>(value).value_or(INFINITE) : qos.*field;
        }
    }
    return qos;
}

slurmdb_assoc_rec_t RecordWriter::account(const slurm_config::Settings& settings) {
    slurmdb_assoc_rec_t account;
    slurmdb_init_assoc_rec(&account, false);
    for (const auto& [key, value] : settings) {
        if (key == "QOS") {
            // To slurmdbd, an empty list means no change, and an empty item clears it.
            account.qos_list = keep_list(value.empty() ? Strings{""} : qos_ids(value));
        } else if (key == "DefaultQOS") {
            account.def_qos_id = value.empty() ? INFINITE : id_of(m_numbering.qos, value);
        } else if (key == "MaxWall") {
            account.max_wall_pj = minutes_in(value);
        } else if (key == "GrpSubmit") {
            account.grp_submit_jobs = parse_number<std::uint32_t>(value).value_or(INFINITE);
        } else if (key == account_memory.key) {
            account.grp_tres =
                keep(fmt::format("{}={}", id_of(m_numbering.resources, "mem"), account_memory.count_in(value)));
        }
    }
    return account;
}

} // namespace burro::slurm
