#include "libslurm.hpp"

#include "burro/base/error.hpp"
#include "burro/slurm/accounting.hpp"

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

Timestamp parse_time(const std::string& text) {
    errno = 0;
    const time_t time = slurm_parse_time(text.c_str(), 1);
    if (time == 0 && errno == ESLURM_INVALID_TIME_VALUE) {
        throw UsageError("'{}' is not a time; write 2025-03-31, 2025-03-31T14:00, now-2days or d=2,h=1",
                         printable(text));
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
