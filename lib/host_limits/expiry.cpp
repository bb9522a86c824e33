#include "burro/host_limits/expiry.hpp"

#include <fmt/core.h>
#include <fts.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <memory>

namespace burro::host_limits {
namespace {

bool keeps_top_level(const Path& folder) {
    struct stat status{};
    return ::stat(folder.c_str(), &status) != 0 || (status.st_mode & S_IWOTH) == 0;
}

} // namespace

std::string tmpfiles_line(const Path& folder, Seconds age) {
    return fmt::format("e \"{}\" - - - {}{}s\n", folder.string(), keeps_top_level(folder) ? "~" : "", age.count());
}

void for_each_expired(const Path& folder, Timestamp cutoff, const std::function<void(const OldFile&)>& visit) {
    std::string top = folder;
    const std::array<char*, 2> roots{top.data(), nullptr};
    const std::unique_ptr<FTS, int (*)(FTS*)> walk(::fts_open(roots.data(), FTS_PHYSICAL | FTS_XDEV, nullptr),
                                                   ::fts_close);
    const int first_level = keeps_top_level(folder) ? 2 : 1;
    while (const FTSENT* entry = walk ? ::fts_read(walk.get()) : nullptr) {
        const struct stat& file = *entry->fts_statp;
        // systemd-tmpfiles spares a file with the sticky bit.
        if (entry->fts_level < first_level || (entry->fts_info != FTS_F && entry->fts_info != FTS_SL) ||
            (file.st_mode & S_ISVTX) != 0) {
            continue;
        }
        if (const Timestamp used{Seconds{std::max({file.st_atime, file.st_mtime, file.st_ctime})}}; used < cutoff) {
            visit({entry->fts_path, Bytes{static_cast<std::uint64_t>(file.st_size)}, used});
        }
    }
}

} // namespace burro::host_limits
