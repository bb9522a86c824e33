#include "burro/efficiency/js1.hpp"

#include "fuzz.hpp"
#include "lib/efficiency/packing.hpp"

#include <cmath>

using namespace burro;

namespace {

bool is_sound(std::optional<FractionalSeconds> time) {
    return !time || (std::isfinite(time->count()) && time->count() >= 0);
}

void check(const std::string& comment) {
    const auto usage = accepted([&] { return decode_js1(comment); }).value_or(std::nullopt);
    if (!usage) {
        return;
    }
    require(is_sound(usage->running_time) && is_sound(total(*usage, &NodeUsage::cpu_time)), "times are sound");
    // The first pass rounds, and merges nodes of one name.
    const auto ours = decode_js1(encode_js1(*usage)).value();
    require(ours.source != UsageSource::jobstats, "we know our own summary");
    const auto again = decode_js1(encode_js1(ours)).value();
    require(again.nodes.size() == ours.nodes.size() &&
                total(again, &NodeUsage::peak_memory) == total(ours, &NodeUsage::peak_memory) &&
                total(again, &NodeUsage::cpus) == total(ours, &NodeUsage::cpus),
            "our own summary reads back");
}

} // namespace

/// The input is both a comment, and the JSON inside one.
void burro::fuzz(const std::string& input) {
    check(input);
    const auto packed = pack(input);
    require(unpack(packed) == input, "packing loses nothing");
    check("JS1:" + packed);
}
