#include "burro/efficiency/measurement_line.hpp"

#include "burro/base/error.hpp"
#include "burro/base/text.hpp"
#include "burro/efficiency/js1.hpp"

#include <algorithm>
#include <array>

namespace burro {
namespace {

constexpr std::string_view line_format = "1";
/// In the order of Measurement::Stage.
constexpr std::array<std::string_view, 3> stage_suffixes{"", " open", " lost"};

} // namespace

std::string encode_measurement(const Measurement& measurement) {
    return fmt::format("{} {} {} {} {}{}\n", line_format, raw(measurement.job), raw(measurement.owner),
                       measurement.began.time_since_epoch().count(), encode_js1(measurement.usage),
                       stage_suffixes.at(static_cast<std::size_t>(measurement.stage)));
}

Measurement decode_measurement(std::string_view line) {
    const auto words = split(trim(line), ' ');
    if (words.size() >= 5 && words[0] == line_format) {
        const auto job = parse_number<std::uint32_t>(words[1]);
        const auto owner = parse_number<std::uint32_t>(words[2]);
        const auto began = parse_number<Seconds::rep>(words[3]);
        auto usage = decode_js1(words[4]);
        const auto* suffix = std::ranges::find(stage_suffixes, words.size() > 5 ? fmt::format(" {}", words[5]) : "");
        const auto stage =
            static_cast<Measurement::Stage>(suffix == stage_suffixes.end() ? 0 : suffix - stage_suffixes.begin());
        if (job && owner && began && usage && usage->nodes.size() == 1) {
            return {JobId{*job}, Uid{*owner}, Timestamp{Seconds{*began}}, std::move(*usage), stage};
        }
    }
    throw Error("it is not a measurement in format {}", line_format);
}

} // namespace burro
