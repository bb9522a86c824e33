#pragma once

#include "burro/base/units.hpp"
#include "burro/host/file.hpp"

#include <functional>

// The removal of old files: the rule for systemd-tmpfiles, and what it would remove.
namespace burro::host_limits {

/// Where users cannot make entries at the folder's top, those stay, so nobody loses their own folder.
std::string tmpfiles_line(const Path& folder, Seconds age);

struct OldFile {
    Path path;
    Bytes size;
    Timestamp last_used;
};

/// Visits each file that was not made, read, written or changed since `cutoff`, as far as the caller may look.
/// Like systemd-tmpfiles, it follows no link and stays on the folder's filesystem.
void for_each_expired(const Path& folder, Timestamp cutoff, const std::function<void(const OldFile&)>& visit);

} // namespace burro::host_limits
