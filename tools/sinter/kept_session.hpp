// `sinter --keep` runs salloc in a tmux server of its own, which outlives the terminal.
#pragma once

#include "burro/base/ids.hpp"
#include "burro/base/text.hpp"

namespace burro {

/// Runs `command` in a new tmux server, and shows it on this terminal.
[[noreturn]] void start_kept_session(const Strings& command);

/// Inside that server: runs `command`, and if that fails leaves its last words on the screen until they are read.
int run_in_kept_session(const Strings& command);

/// Names the session after its job. False if this process is in no kept session.
bool name_kept_session(JobId job);

/// Shows the session of that job, or the only one, on this terminal. Throws Error.
[[noreturn]] void attach_to_session(const std::string& job);

} // namespace burro
