#pragma once

#include <span>
#include <string>

// Bars that count jobs, after a blank line and a title. No values give no text.
namespace burro::rseff {

std::string fraction_histogram(std::string_view title, std::span<const float> fractions);
std::string time_histogram(std::string_view title, std::span<const float> seconds);

} // namespace burro::rseff
