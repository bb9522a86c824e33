#include "burro/measure/node_client.hpp"

#include "burro/base/text.hpp"
#include "burro/efficiency/js1.hpp"
#include "burro/host/socket.hpp"

namespace burro {
namespace {

constexpr std::string_view line_format = "1";

std::string ask_node(const std::string& request) {
    try {
        return ask(node_socket, request, Seconds{5});
    } catch (const Error&) {
        return {};
    }
}

} // namespace

NodeFigures::NodeFigures(const std::vector<JobId>& jobs) {
    constexpr std::size_t jobs_per_request = 50'000;
    for (std::size_t first = 0; first < jobs.size(); first += jobs_per_request) {
        std::string request = "usage";
        for (std::size_t i = first; i < std::min(jobs.size(), first + jobs_per_request); ++i) {
            request += fmt::format(" {}", raw(jobs[i]));
        }
        for (const auto& line : split_list(ask_node(request), '\n')) {
            auto measurement = decode_measurement(line);
            m_measurements.emplace(measurement.job, std::move(measurement));
        }
    }
}

std::optional<Usage> NodeFigures::of(const accounting::JobRecord& run) const {
    const Measurement* nearest = nullptr;
    for (auto [entry, end] = m_measurements.equal_range(run.id); entry != end; ++entry) {
        const auto gap = mismatch(entry->second, run);
        if (gap && (nearest == nullptr || gap < mismatch(*nearest, run))) {
            nearest = &entry->second;
        }
    }
    return nearest != nullptr ? std::optional(with_allocation(nearest->usage, run)) : std::nullopt;
}

std::optional<std::string> running_job_report(std::string_view job, ReportFormat format) {
    auto report = ask_node(fmt::format("{} {}", format == ReportFormat::json ? "json" : "text", job));
    return report.empty() ? std::nullopt : std::optional(std::move(report));
}

std::string encode_measurement(const Measurement& measurement) {
    return fmt::format("{} {} {} {} {}\n", line_format, raw(measurement.job), raw(measurement.owner),
                       measurement.began.time_since_epoch().count(), encode_js1(measurement.usage));
}

Measurement decode_measurement(std::string_view line) {
    const auto words = split(trim(line), ' ');
    if (words.size() >= 5 && words[0] == line_format) {
        const auto job = parse_number<std::uint32_t>(words[1]);
        const auto owner = parse_number<std::uint32_t>(words[2]);
        const auto began = parse_number<Seconds::rep>(words[3]);
        auto usage = decode_js1(words[4]);
        if (job && owner && began && usage && usage->nodes.size() == 1) {
            return {JobId{*job}, Uid{*owner}, Timestamp{Seconds{*began}}, std::move(*usage)};
        }
    }
    throw Error("it is not a measurement in format {}", line_format);
}

} // namespace burro
