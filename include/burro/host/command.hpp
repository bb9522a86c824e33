#pragma once

#include <functional>
#include <string_view>

namespace burro {

/// The body of every main(). Prints an exception as "NAME: MESSAGE" and returns its exit status.
int guarded_main(std::string_view name, const std::function<int()>& body) noexcept;

} // namespace burro
