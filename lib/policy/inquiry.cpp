#include "burro/policy/inquiry.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace burro {
namespace {

constexpr std::string_view answer_start = "admitted/1 ";

} // namespace

bool is_inquiry(std::span<char* const> environment) {
    return std::ranges::any_of(environment, [](const char* entry) { return or_empty(entry) == inquiry_mark; });
}

std::string answer_inquiry(const Pool& pool, const Admission& admission, const JobRequest& request) {
    const Demand demand = demand_of(request, pool);
    std::string gres = "none";
    for (const auto& [model, count] : demand.gres.gpus) {
        gres += fmt::format(",gpu:{}{}{}", model, model.empty() ? "" : ":", count);
    }
    return fmt::format("{}{} {} {} {} {} {} {}", answer_start, admission.partition, admission.account, admission.qos,
                       admission.time_limit.count(), demand.cpus, demand.memory.value_or(Bytes{}).mib(), gres);
}

std::optional<QueuedJob> job_in_answer(std::string_view line) {
    const auto start = line.find(answer_start);
    const auto words = split_list(start == std::string_view::npos ? "" : line.substr(start + answer_start.size()), ' ');
    if (words.size() != 7) {
        return std::nullopt;
    }
    const auto number = [&](std::size_t index) { return parse_number<unsigned>(words[index]).value_or(0); };
    QueuedJob job;
    job.submitted = Timestamp::max();
    job.partition = words[0];
    job.account = words[1];
    job.qos = words[2];
    job.time_limit = Minutes{number(3)};
    job.cpus = number(4);
    job.memory = Bytes::from_mib(number(5));
    job.gpus = parse_gres(words[6]).gpus;
    job.wait = QueuedJob::Wait::untried;
    return job;
}

} // namespace burro
