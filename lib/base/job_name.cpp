#include "burro/base/job_name.hpp"

#include "burro/base/text.hpp"

namespace burro {

using Part = JobName::Part;

std::string JobName::text() const {
    return part == Part::task || part == Part::component
               ? fmt::format("{}{}{}", raw(id), part == Part::task ? '_' : '+', index)
               : std::to_string(raw(id));
}

std::optional<JobId> parse_job_id(std::string_view text) {
    // Slurm's ids have 32 bits, and it reads the two highest as "none".
    const auto number = parse_number<std::uint32_t>(text);
    return number > 0U && number < UINT32_MAX - 1 ? std::optional(JobId{*number}) : std::nullopt;
}

std::optional<JobName> parse_job_name(std::string_view text) {
    const auto mark = std::min(text.find_first_of("_+"), text.size());
    const auto id = parse_job_id(text.substr(0, mark));
    const auto rest = text.substr(mark);
    if (!id) {
        return std::nullopt;
    }
    if (rest.empty() || (rest.starts_with("_[") && rest.ends_with(']'))) {
        return JobName{*id, rest.empty() ? Part::whole : Part::waiting_tasks};
    }
    const auto index = parse_number<std::uint32_t>(rest.substr(1));
    return index ? std::optional(JobName{*id, rest.front() == '_' ? Part::task : Part::component, *index})
                 : std::nullopt;
}

JobName typed_job_name(std::string_view typed) {
    auto text = split(trim(typed), '.').front();
    text.remove_suffix(text.ends_with("_*") ? 2 : 0);
    const auto name = parse_job_name(text);
    if (!name) {
        throw UsageError("'{}' is not a job id, such as 123 or 120_3", printable(typed));
    }
    return name->part == Part::waiting_tasks ? JobName{name->id} : *name;
}

} // namespace burro
