#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace burro {

/// A failure whose message is fit to show to the user.
class Error : public std::runtime_error {
public:
    template <typename... Args>
    explicit Error(fmt::format_string<Args...> format, Args&&... args)
        : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}

    [[nodiscard]] virtual int exit_status() const noexcept { return 1; }
};

/// An Error that ends a command with a status of its own.
template <int Status>
class ErrorWithStatus : public Error {
public:
    using Error::Error;
    [[nodiscard]] int exit_status() const noexcept override { return Status; }
};

using UsageError = ErrorWithStatus<2>;

/// Throws std::system_error for the current errno, as "<context>: <cause>".
template <typename... Args>
[[noreturn]] void throw_errno(fmt::format_string<Args...> context, Args&&... args) {
    const int code = errno;
    throw std::system_error(code, std::generic_category(), fmt::format(context, std::forward<Args>(args)...));
}

} // namespace burro
