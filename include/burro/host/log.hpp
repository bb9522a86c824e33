#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>

namespace burro {

/// Writes one printable line to standard error, which systemd keeps in the journal.
void log_line(std::string_view message) noexcept;

template <typename... Args>
void log(fmt::format_string<Args...> format, Args&&... args) {
    log_line(fmt::format(format, std::forward<Args>(args)...));
}

} // namespace burro
