#include "libslurm.hpp"

#include "burro/base/error.hpp"
#include "burro/slurm/accounting.hpp"

#include <map>
#include <regex>

namespace burro::accounting {

std::optional<std::uint32_t> state_number(std::string_view text) {
    std::vector<std::uint32_t> states{JOB_PENDING, JOB_RUNNING, JOB_SUSPENDED};
    states.insert(states.end(), ended_states.begin(), ended_states.end());
    for (const auto state : states) {
        if (equals_ignoring_case(text, slurm_job_state_string(state)) ||
            equals_ignoring_case(text, slurm_job_state_string_compact(state))) {
            return state;
        }
    }
    return std::nullopt;
}

std::optional<std::uint64_t> tres_count(const char* list, std::uint32_t id) {
    for (auto rest = or_empty(list); !rest.empty();) {
        const auto item = rest.substr(0, rest.find(','));
        const auto equals = item.find('=');
        if (equals != std::string_view::npos && parse_number<std::uint32_t>(item.substr(0, equals)) == id) {
            const auto count = parse_number<std::uint64_t>(item.substr(equals + 1));
            return count < NO_VAL64 ? count : std::nullopt;
        }
        rest.remove_prefix(std::min(item.size() + 1, rest.size()));
    }
    return std::nullopt;
}

bool controller_answers() {
    for (int controller = 0; controller < static_cast<int>(slurm_conf.control_cnt); ++controller) {
        if (slurm_ping(controller) == SLURM_SUCCESS) {
            return true;
        }
    }
    return false;
}

std::string take_string(char* text) {
    std::string copy(or_empty(text));
    slurm_xfree_ptr(text);
    return copy;
}

std::optional<std::string> parse_state(std::string_view text) {
    const auto state = state_number(text);
    return state ? std::optional<std::string>(slurm_job_state_string(*state)) : std::nullopt;
}

namespace {

/// Reads reportseff's "d=2,h=1".
Timestamp parse_time_ago(const std::string& text) {
    std::map<char, Seconds> parts; // By unit: the last of a kind wins.
    for (const auto& part : split_list(lower(text))) {
        const auto sides = split(part, '=');
        const auto unit = trim(sides.front());
        auto amount = trim(sides.back());
        const int sign = amount.starts_with('-') ? -1 : 1;
        amount.remove_prefix(sign < 0 ? 1 : 0);
        try {
            const auto length = parse_duration(fmt::format("{}{}", sides.size() == 2 ? amount : "", unit));
            parts[unit.empty() ? ' ' : unit.front()] = sign * length;
        } catch (const Error&) {
            throw UsageError("'{}' is not a time span of up to 10 years; write w=1, d=2, h=3 or m=30", printable(part));
        }
    }
    Timestamp moment = now();
    for (const auto& [unit, length] : parts) {
        moment -= length;
    }
    return std::chrono::floor<Minutes>(moment);
}

} // namespace

Timestamp parse_time(const std::string& text) {
    if (text.find('=') != std::string::npos) {
        return parse_time_ago(text);
    }
    if (text.size() < 100 && std::regex_match(text, std::regex(" *([0-9.]+ *(w|d|h|m|(week|day|hour|min|minute)s?) *)+",
                                                               std::regex::icase))) {
        return std::chrono::floor<Minutes>(now() - parse_duration(text));
    }
    errno = 0;
    const time_t time = slurm_parse_time(std::string(trim(text)).c_str(), 1);
    if (time == 0 && errno == ESLURM_INVALID_TIME_VALUE) {
        throw UsageError("'{}' is not a time; write 7d, 12h, 2025-03-31 or 2025-03-31T14:00", printable(text));
    }
    // To slurmdbd, 0 means that no time was given.
    return Timestamp{Seconds{std::max<time_t>(time, 1)}};
}

Minutes parse_time_limit(const std::string& text) {
    const int minutes = slurm_time_str2mins(text.c_str());
    if (minutes <= 0) {
        throw UsageError("'{}' is not a time limit; write 90, 12:00:00 or 2-0", printable(text));
    }
    return Minutes{minutes};
}

} // namespace burro::accounting
