#include "burro/measure/node_client.hpp"

#include "burro/efficiency/js1.hpp"
#include "burro/ipc/node_relay.hpp"
#include "burro/ipc/socket.hpp"
#include "burro/measure/node_figures.hpp"

#include <algorithm>
#include <array>

namespace burro {
namespace {

constexpr std::string_view line_format = "1";
/// In the order of Measurement::Stage.
constexpr std::array<std::string_view, 3> stage_suffixes{"", " open", " lost"};

} // namespace

std::string ask_node(const std::string& request) {
    try {
        return ask(node_socket, request, Seconds{5});
    } catch (const Error&) {
        return {};
    }
}

std::optional<std::string> running_job_report(std::string_view job, ReportFormat format) {
    const char* form = format == ReportFormat::json ? "json" : "text";
    auto report = ask_node(fmt::format("{} {}", form, job));
    try {
        if (report.empty() && place_in_cluster()) {
            report = join(relay::call(report_verb, {form, std::string(job)}), "");
        }
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): the caller asks Slurm instead
    }
    return report.empty() ? std::nullopt : std::optional(std::move(report));
}

void send_parts(const std::string& node, std::span<const Measurement> parts) {
    while (!parts.empty()) {
        const auto batch = parts.first(std::min<std::size_t>(parts.size(), 1000));
        relay::call(parts_verb, {node, encode_measurements(batch)});
        parts = parts.subspan(batch.size());
    }
}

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

std::string encode_measurements(std::span<const Measurement> measurements) {
    std::string lines;
    for (const auto& measurement : measurements) {
        lines += encode_measurement(measurement);
    }
    return lines;
}

std::vector<Measurement> decode_measurements(std::string_view lines, const std::string& node) {
    std::vector<Measurement> measurements;
    for (const auto& line : split_list(lines, '\n')) {
        measurements.emplace_back(decode_measurement(line)).usage.nodes.front().name = node;
    }
    return measurements;
}

} // namespace burro
