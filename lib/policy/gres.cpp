#include "burro/policy/gres.hpp"

#include <algorithm>

namespace burro {
namespace {

/// Far more than any node has, and small enough to multiply safely.
constexpr unsigned gpu_ceiling = 1U << 20U;
constexpr std::uint64_t count_ceiling = std::uint64_t{1} << 52U;

/// A count may have a suffix (1k). A model may start with a digit (2080ti).
std::optional<std::uint64_t> parse_count(std::string_view text) {
    constexpr std::string_view prefixes = "kmgtp";
    const auto digits = std::min(text.find_first_not_of("0123456789"), text.size());
    const auto suffix = lower(text.substr(digits));
    const auto power = suffix.empty() ? 0 : prefixes.find(suffix.front()) + 1;
    if (digits == 0 || (!suffix.empty() && (power == 0 || !contains({"", "b", "ib"}, suffix.substr(1))))) {
        return std::nullopt;
    }
    const auto number = parse_number<std::uint64_t>(text.substr(0, digits)).value_or(count_ceiling);
    return std::min(number, count_ceiling >> (10 * power)) << (10 * power);
}

/// Takes the text before the next of `separators` off the front.
std::string_view take_until(std::string_view& text, std::string_view separators) {
    const auto end = std::min(text.find_first_of(separators), text.size());
    const auto part = text.substr(0, end);
    text.remove_prefix(std::min(end + 1, text.size()));
    return part;
}

void add_item(GpuList& list, std::string_view item) {
    std::uint64_t count = 1;
    // A note such as "(IDX:0)" may follow, and a model that is not named may read "(null)".
    if (const auto note = item.rfind('('); note != std::string_view::npos && !item.substr(note).starts_with("(null)")) {
        // A resource without device files has its count only there.
        if (item.substr(note).starts_with("(CNT:")) {
            count = parse_count(item.substr(note + 5, item.size() - note - 6)).value_or(1);
        }
        item = item.substr(0, note);
    }
    // Slurm finds its prefix anywhere in the item.
    for (const std::string_view prefix : {"gres:", "gres/"}) {
        if (const auto found = item.rfind(prefix); found != std::string_view::npos) {
            item.remove_prefix(found + prefix.size());
        }
    }
    const auto name = trim(take_until(item, ":="));
    const bool is_fraction = name == "shard" || name == "mps";
    // Slurm 24.11 lists -c among a task's resources.
    if (name.empty() || name == "cpu" || (name != "gpu" && item.find("no_consume") != std::string_view::npos)) {
        return;
    }
    std::string_view model;
    while (!item.empty()) {
        const auto part = trim(take_until(item, ":="));
        if (const auto number = parse_count(part); number && item.empty()) {
            count = *number;
        } else if (model.empty() && part != "(null)") {
            model = part;
        }
    }
    if (is_fraction) {
        list.names_a_fraction |= count > 0;
    } else if (name == "gpu") {
        // As in Slurm, the last entry for a model wins.
        list.gpus[std::string(model)] = static_cast<unsigned>(std::min<std::uint64_t>(count, gpu_ceiling));
    } else if (count > 0) {
        auto& sum = list.others[std::string(name)];
        sum = std::min(sum + count, count_ceiling);
    }
}

} // namespace

GpuList parse_gres(std::string_view text) {
    GpuList list;
    while (!text.empty()) {
        add_item(list, take_until(text, ","));
    }
    std::erase_if(list.gpus, [](const auto& entry) { return entry.second == 0; });
    return list;
}

Counts parse_licences(std::string_view text) {
    Counts licences;
    while (!text.empty()) {
        auto item = take_until(text, ",;");
        const auto name = take_until(item, ":*=");
        licences["license/" + std::string(name)] += parse_number<unsigned>(item).value_or(1);
    }
    return licences;
}

} // namespace burro
