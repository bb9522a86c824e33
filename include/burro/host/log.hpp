#pragma once

#include <fmt/core.h>

#include <exception>
#include <string_view>
#include <utility>

namespace burro {

/// Writes one printable line to standard error, which systemd keeps in the journal.
void log_line(std::string_view message) noexcept;

template <typename... Args>
void log(fmt::format_string<Args...> format, Args&&... args) {
    log_line(fmt::format(format, std::forward<Args>(args)...));
}

/// Runs `action`. Its failure is logged as "SUBJECT: WHY", and goes no further.
template <typename Action>
void try_or_log(std::string_view subject, const Action& action) {
    try {
        action();
    } catch (const std::exception& error) {
        log("{}: {}", subject, error.what());
    }
}

} // namespace burro
