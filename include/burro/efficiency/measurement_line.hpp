#pragma once

#include "burro/efficiency/measured_usage.hpp"

namespace burro {

/// "FORMAT JOB OWNER BEGAN JS1 [open|lost]" and a newline, as the spool stores it. Decoding throws Error.
std::string encode_measurement(const Measurement& measurement);
Measurement decode_measurement(std::string_view line);

} // namespace burro
