#include "burro/policy/gres.hpp"

#include <algorithm>

namespace burro {
namespace {

/// Far more than any node has, and small enough to multiply safely.
constexpr unsigned count_ceiling = 1U << 20U;

/// A count may have a suffix (1k). A model may start with a digit (2080ti).
std::optional<unsigned> parse_count(std::string_view text) {
    const auto digits = std::min(text.find_first_not_of("0123456789"), text.size());
    const auto suffix = lower(text.substr(digits));
    const bool has_suffix =
        contains({"k", "m", "g", "t", "p", "kb", "mb", "gb", "tb", "pb", "kib", "mib", "gib"}, suffix);
    if (digits == 0 || (!suffix.empty() && !has_suffix)) {
        return std::nullopt;
    }
    const auto number = std::min(parse_number<unsigned>(text.substr(0, digits)).value_or(count_ceiling), count_ceiling);
    return has_suffix ? std::min(number * 1024, count_ceiling) : number;
}

/// Takes the text before the next of `separators` off the front.
std::string_view take_until(std::string_view& text, std::string_view separators) {
    const auto end = std::min(text.find_first_of(separators), text.size());
    const auto part = text.substr(0, end);
    text.remove_prefix(std::min(end + 1, text.size()));
    return part;
}

void add_item(GpuList& list, std::string_view item) {
    // A note such as "(IDX:0)" may follow, and a model that is not named may read "(null)".
    if (const auto note = item.rfind('('); note != std::string_view::npos && !item.substr(note).starts_with("(null)")) {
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
    if (name != "gpu" && !is_fraction) {
        return;
    }
    std::string_view model;
    unsigned count = 1;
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
    } else {
        // As in Slurm, the last entry for a model wins.
        list.gpus[std::string(model)] = count;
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

} // namespace burro
