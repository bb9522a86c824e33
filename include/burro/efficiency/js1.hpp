#pragma once

#include "burro/efficiency/usage.hpp"

#include <string_view>

// JS1, the summary that jobstats keeps in a job's AdminComment: "JS1:" + base64(gzip(JSON)).
// Ours adds keys that other readers ignore, under a version in "burro_format". Keys are never reused.
namespace burro {

std::string encode_js1(const Usage& usage);

/// Nothing if the comment is not a summary, or is "JS1:Short" or "JS1:None". Throws Error for a damaged one.
/// A figure that is missing, negative or not a number is unknown. Nodes and GPUs keep their order.
std::optional<Usage> decode_js1(std::string_view admin_comment);

} // namespace burro
