#pragma once

#include "burro/base/text.hpp"
#include "burro/base/units.hpp"

#include <optional>

namespace burro {

struct ProcessOptions {
    std::string input;
    /// NAME=VALUE entries that replace the caller's environment.
    std::optional<Strings> environment;
    Seconds timeout{120};
};

/// This process's environment, and one more NAME=VALUE.
Strings environment_with(std::string entry);

struct ProcessResult {
    int status = 0; ///< Exit status, or 128 plus the signal.
    std::string out;
    std::string err;
};

/// Runs a program, with no shell, to its end. Throws if it cannot start or outlasts the timeout.
ProcessResult run_process(const Strings& command, const ProcessOptions& options = {});

/// Returns the standard output. A non-zero status throws Error with the program's own message.
std::string output_of(const Strings& command, const ProcessOptions& options = {});

/// Replaces this process with the program. Throws if that fails.
[[noreturn]] void exec_process(const Strings& command);

} // namespace burro
