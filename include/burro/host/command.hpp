#pragma once

#include "burro/base/text.hpp"

#include <functional>
#include <string_view>

namespace burro {

/// The body of every main(). Prints an exception as "NAME: MESSAGE" and returns its exit status.
int guarded_main(std::string_view name, const std::function<int()>& body) noexcept;

/// For a program that is not for typing: answers -h and -V, and throws UsageError for any other arguments.
void answer_help_or_refuse(std::string_view name, const Strings& arguments, std::string_view usage);

} // namespace burro
