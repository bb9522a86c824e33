#include "file_names.hpp"

#include "burro/base/error.hpp"
#include "burro/base/text.hpp"

#include <climits>
#include <map>
#include <regex>

namespace burro::rseff {
namespace {

constexpr std::string_view digits = "0123456789";

std::optional<JobName> task_of(std::string_view id, std::string_view index) {
    const auto job = parse_job_id(id);
    const auto number = parse_number<std::uint32_t>(index);
    return job && number ? std::optional(JobName{*job, JobName::Part::task, *number}) : std::nullopt;
}

std::string_view take_last_digits(std::string_view& text) {
    const auto number = text.substr(text.find_last_not_of(digits) + 1);
    text.remove_suffix(number.size());
    return number;
}

/// NAME-ID, NAME_ID or NAME_ID_TASK, with or without ".out", and ID.out or ID_TASK.out.
std::optional<Guess> read_usual_name(std::string_view name) {
    const bool is_out = name.ends_with(".out");
    name.remove_suffix(is_out ? 4 : 0);
    const auto id_may_follow = [&] {
        return name.ends_with('_') || name.ends_with('-') || (is_out && (name.empty() || name.ends_with('/')));
    };
    const auto last = take_last_digits(name);
    if (last.empty() || !id_may_follow()) {
        return std::nullopt;
    }
    if (name.ends_with('_')) {
        name.remove_suffix(1);
        const auto array = take_last_digits(name);
        if (const auto task = task_of(array, last); task && id_may_follow()) {
            const bool is_slurms_own = name == "slurm-" || name.ends_with("/slurm-");
            return Guess{*task, is_slurms_own ? std::nullopt : parse_job_id(last)};
        }
    }
    const auto id = parse_job_id(last);
    return id ? std::optional(Guess{{*id}}) : std::nullopt;
}

struct Pattern {
    std::regex expression;
    std::map<char, std::size_t> groups; ///< Of %j, %A and %a.
};

Pattern compile(std::string_view pattern) {
    std::string expression;
    std::map<char, std::size_t> groups;
    constexpr std::string_view anything = "[^]*";
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        const auto end = pattern[at] == '%' ? pattern.find_first_not_of(digits, at + 1) : std::string_view::npos;
        const bool is_code = end != std::string_view::npos && pattern[end] != '%';
        at = end == std::string_view::npos ? at : end;
        const char letter = pattern[at];
        if (!is_code) {
            const bool is_special = std::string_view("\\^$.|?*+()[]{}").find(letter) != std::string_view::npos;
            expression.append(is_special ? "\\" : "") += letter;
        } else if (std::string_view("jAa").find(letter) != std::string_view::npos && !groups.contains(letter)) {
            // Straight after a wildcard, the number must get all its digits.
            expression += expression.ends_with(anything) ? "?([0-9]+)" : "([0-9]+)";
            groups.emplace(letter, groups.size() + 1);
        } else if (!expression.ends_with(anything)) {
            expression += anything;
        }
    }
    if (!groups.contains('j') && !groups.contains('A')) {
        throw UsageError("--slurm-format '{}' holds no job id; it needs %j, %A or %A_%a", printable(pattern));
    }
    return {std::regex(expression), groups};
}

std::optional<Guess> read_name(const Pattern& pattern, std::string_view name) {
    std::cmatch match;
    if (name.size() > PATH_MAX || !std::regex_match(name.begin(), name.end(), match, pattern.expression)) {
        return std::nullopt;
    }
    const auto number = [&](char code) { return match.str(pattern.groups.at(code)); };
    const auto id = number(pattern.groups.contains('j') ? 'j' : 'A');
    auto job = parse_job_name(id);
    // Slurm writes 4294967294 for the %a of a job that is no array.
    if (!pattern.groups.contains('j') && pattern.groups.contains('a') && number('a') != "4294967294") {
        job = task_of(id, number('a'));
    }
    return job ? std::optional(Guess{*job}) : std::nullopt;
}

} // namespace

FileNameReader file_name_reader(const std::string& pattern) {
    if (pattern.empty()) {
        return read_usual_name;
    }
    return [compiled = compile(pattern)](std::string_view name) { return read_name(compiled, name); };
}

} // namespace burro::rseff
