#pragma once

#include "burro/policy/waiting.hpp"

namespace burro {

/// What `burroctl why` says.
struct Answer {
    std::string job;   ///< Empty for a request.
    std::string state; ///< Slurm's word for a job; REFUSED, WOULD_START, WOULD_WAIT or ACCEPTED for a request.
    std::string reason;
    Explanation explanation;
    Strings last_lines; ///< Of a failed job's output.
};

void print_answer(const Answer& answer, bool json);
void print_answers(const std::vector<Answer>& answers, bool json);

} // namespace burro
