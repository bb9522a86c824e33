#include "older_requests.hpp"

#include "burro/efficiency/measurement_line.hpp"
#include "burro/ipc/control_requests.hpp"

namespace burro {
namespace {

std::vector<JobId> ids_in(std::string_view words) {
    std::vector<JobId> ids;
    for (const auto& word : split_list(words, ' ')) {
        ids.push_back(JobId{parse_number<std::uint32_t>(word).value_or(0)});
    }
    return ids;
}

/// Takes "LENGTH:TEXT" from the front.
std::string_view take_text(std::string_view& rest) {
    const auto colon = rest.find(':');
    const auto text = rest.substr(colon + 1, parse_number<std::size_t>(rest.substr(0, colon)).value());
    rest.remove_prefix(std::max<std::size_t>(colon + 1 + text.size(), 1));
    return text;
}

/// "usage JOB..." is answered by lines.
std::string usage(const Service& service, Uid caller, std::string_view ids) {
    std::string reply = "+";
    for (const auto& each :
         node::measurements.result(answer(service, caller, node::measurements.request(ids_in(ids))))) {
        reply += encode_measurement(each);
    }
    return reply;
}

/// "figures\n" and pairs of a node and its jobs are answered by pairs of a node and its lines.
std::string figures(const Service& service, Uid caller, std::string_view pairs) {
    ByNode<std::vector<JobId>> jobs;
    while (!pairs.empty()) {
        const std::string name(take_text(pairs));
        jobs[name] = ids_in(take_text(pairs));
    }
    ByNode<std::string> lines;
    for (const auto& each :
         control::measurements.result(answer(service, caller, control::measurements.request(jobs)))) {
        lines[each.usage.nodes.front().name] += encode_measurement(each);
    }
    std::string reply = "+";
    for (const auto& [name, text] : lines) {
        reply += fmt::format("{}:{}{}:{}", name.size(), name, text.size(), text);
    }
    return reply;
}

} // namespace

RequestHandler handler_for(Service service) {
    return [service = std::move(service)](Uid caller, std::string_view request) {
        constexpr std::string_view usage_verb = "usage ";
        constexpr std::string_view figures_verb = "figures\n";
        return request.starts_with(usage_verb)     ? usage(service, caller, request.substr(usage_verb.size()))
               : request.starts_with(figures_verb) ? figures(service, caller, request.substr(figures_verb.size()))
                                                   : answer(service, caller, request);
    };
}

} // namespace burro
