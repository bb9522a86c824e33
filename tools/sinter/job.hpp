// Which job a session gets.
#pragma once

#include "arguments.hpp"
#include "burro/base/ids.hpp"

namespace burro {

/// Asks for a new job, after offering the user an account, or a time that ends before a reboot. Throws Error.
Strings salloc_command(SinterArguments arguments);

/// Prints the job's id, its size and its end.
void say_what_was_granted(JobId id, bool is_kept);

/// Whether the gang scheduler makes it take turns with others.
bool may_be_paused(JobId id);

/// The user's running job of that name, or their only one. Throws Error.
JobId job_to_join(const std::string& wanted);

} // namespace burro
