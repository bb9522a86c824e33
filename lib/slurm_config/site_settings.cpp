#include "burro/slurm_config/site_settings.hpp"

#include <algorithm>

namespace burro::slurm_config {

bool SlurmRelease::crashes_under_gang() const {
    return (*this >= SlurmRelease{23, 11, 7} && *this <= SlurmRelease{24, 5, 5}) ||
           (*this >= SlurmRelease{24, 11, 0} && *this <= SlurmRelease{24, 11, 1});
}

EffectiveSettings::EffectiveSettings(Settings settings, SlurmRelease release) : m_settings(std::move(settings)) {
    const auto by_default = [&](const char* key, const char* value) {
        if (value_of(m_settings, key).empty()) {
            m_settings.push_back({key, value});
        }
    };
    const bool is_recent = release >= SlurmRelease{23, 11};
    by_default("SchedulerType", "backfill");
    by_default("ProctrackType", "cgroup");
    by_default("PriorityType", is_recent ? "multifactor" : "basic");
    by_default("SelectType", is_recent ? "cons_tres" : "linear");
    by_default("SelectTypeParameters", word("SelectType") == "linear" ? "" : "CR_Core_Memory");
    by_default("MaxArraySize", "1001");
    by_default("MaxJobCount", "10000");
    by_default("MinJobAge", "300");
}

Strings EffectiveSettings::words(std::string_view key) const {
    Strings items = split_list(lower(value_of(m_settings, key)));
    for (auto& item : items) {
        item.erase(0, item.find('/') + 1);
    }
    std::erase_if(items, [](const std::string& item) { return contains({"none", "(null)", "off", "no", "0"}, item); });
    std::ranges::sort(items);
    return items;
}

std::string EffectiveSettings::word(std::string_view key) const {
    return join(words(key), ",");
}

std::optional<std::uint64_t> EffectiveSettings::number(std::string_view key) const {
    const std::string text = word(key);
    return parse_number<std::uint64_t>(text.substr(0, text.find(' ')));
}

std::optional<std::uint64_t> EffectiveSettings::scheduler_parameter(std::string_view name) const {
    for (const auto& item : words("SchedulerParameters")) {
        if (const auto parts = split(item, '='); parts.front() == name) {
            return parse_number<std::uint64_t>(parts.back()).value_or(0);
        }
    }
    return std::nullopt;
}

std::uint64_t EffectiveSettings::backfill_window() const {
    return scheduler_parameter("bf_window").value_or(1440);
}

bool EffectiveSettings::counts_memory() const {
    return std::ranges::any_of(words("SelectTypeParameters"),
                               [](const auto& item) { return item.ends_with("_memory"); });
}

std::string EffectiveSettings::allocation_unit() const {
    for (const std::string unit : {"CR_CPU", "CR_Socket"}) {
        if (lists("SelectTypeParameters", lower(unit)) || lists("SelectTypeParameters", lower(unit) + "_memory")) {
            return unit;
        }
    }
    return "CR_Core";
}

bool EffectiveSettings::enforces(std::string_view what) const {
    return std::ranges::any_of(words("AccountingStorageEnforce"), [&](const std::string& item) {
        return item == what || item == "all" || (what == "limits" && contains({"safe", "2"}, item)) ||
               (what == "associations" && !contains({"nojobs", "nosteps"}, item));
    });
}

std::string EffectiveSettings::preemption() const {
    return contains({"", "gang"}, word("PreemptMode")) ? "" : word("PreemptType");
}

Settings EffectiveSettings::priority_weights() const {
    Settings weights;
    for (const std::string factor : {"Age", "Assoc", "Fairshare", "JobSize", "Partition", "QOS", "TRES"}) {
        if (const auto key = "PriorityWeight" + factor; word("PriorityType") != "basic" && !word(key).empty()) {
            weights.push_back({key, factor == "TRES" ? lower(value_of(m_settings, key)) : word(key)});
        }
    }
    return weights;
}

std::uint64_t EffectiveSettings::priority_spread() const {
    std::uint64_t sum = 0;
    for (const auto& weight : priority_weights()) {
        // A pool's partitions and QOS all have the same factor.
        const bool is_even = weight.is("PriorityWeightPartition") || weight.is("PriorityWeightQOS");
        for (const auto& item : is_even ? Strings{} : split_list(weight.value)) {
            const auto digits = item.substr(std::min(item.find_first_not_of('-', item.rfind('=') + 1), item.size()));
            const auto suffix = std::min(digits.find_first_not_of("0123456789"), digits.size());
            const auto power = suffix < digits.size() ? std::string_view("kmg").find(digits[suffix]) + 1 : 0;
            sum += std::uint64_t{parse_number<std::uint32_t>(digits.substr(0, suffix)).value_or(0)} << (10 * power);
        }
    }
    return sum;
}

} // namespace burro::slurm_config
