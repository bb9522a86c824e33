// Files under /proc and /sys. Any of them may vanish at any moment, and then reads as empty.
#pragma once

#include "burro/host/file.hpp"

#include <map>

namespace burro {

std::string read_kernel_file(const Path& file);

/// The number that follows `key`, as in "usage_usec 12" or "total=12". With no key, the first word.
std::optional<std::uint64_t> number_in(std::string_view text, std::string_view key = "");

/// The subfolders that are named PREFIX NUMBER SUFFIX, by number.
std::map<std::uint32_t, Path> numbered_folders(const Path& parent, std::string_view prefix,
                                               std::string_view suffix = "");

} // namespace burro
