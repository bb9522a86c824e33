#include "burro/measure/cgroup.hpp"

#include "burro/base/error.hpp"
#include "burro/base/text.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

namespace burro {
namespace {

using Count = std::optional<std::uint64_t>;

Count leading_number(std::string_view text) {
    return parse_number<std::uint64_t>(text.substr(0, text.find_first_of(" \n")));
}

/// What follows `start` in the first line that starts so, up to the end of the text.
std::string_view after_line_start(std::string_view text, std::string_view start) {
    for (auto at = text.find(start); at != std::string_view::npos; at = text.find(start, at + 1)) {
        if (at == 0 || text[at - 1] == '\n') {
            return text.substr(at + start.size());
        }
    }
    return {};
}

/// From lines of "KEY VALUE".
Count value_of(std::string_view text, const std::string& key) {
    return leading_number(after_line_start(text, key + ' '));
}

/// The kernel makes each of these files whole at the first read.
std::string read_whole(const Fd& file) {
    std::array<char, 8192> buffer;
    const auto count = file ? ::pread(file.get(), buffer.data(), buffer.size(), 0) : 0;
    return {buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
}

Fd open_in(const Fd& folder, const char* file) {
    return Fd(::openat(folder.get(), file, O_RDONLY | O_CLOEXEC));
}

} // namespace

Cgroup::Cgroup(const Path& folder)
    : m_path(folder), m_folder(::open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)) {
    if (!m_folder) {
        throw_errno("cannot open the cgroup {}", folder.string());
    }
}

std::optional<Cgroup> Cgroup::open(const Path& folder) {
    try {
        return Cgroup(folder);
    } catch (const std::system_error&) {
        return std::nullopt;
    }
}

std::string Cgroup::read(const char* file) const {
    return read_whole(open_in(m_folder, file));
}

std::uint64_t Cgroup::id() const {
    struct stat status{};
    ::fstat(m_folder.get(), &status);
    return status.st_ino;
}

std::optional<CpuTime> Cgroup::cpu_time() const {
    const auto text = read("cpu.stat");
    const auto user = value_of(text, "user_usec");
    const auto system = value_of(text, "system_usec");
    return user && system ? std::optional(CpuTime{Microseconds(*user), Microseconds(*system)}) : std::nullopt;
}

std::optional<Microseconds> Cgroup::core_wait() const {
    // "some" would also count the job's own threads waiting for each other.
    const auto text = read("cpu.pressure");
    const auto full = after_line_start(text, "full ");
    const auto total = leading_number(full.substr(full.rfind('=') + 1));
    return total ? std::optional(Microseconds(*total)) : std::nullopt;
}

std::optional<unsigned> Cgroup::cpu_count() const {
    const auto count = static_cast<unsigned>(parse_cpu_list(read("cpuset.cpus.effective")).size());
    return count > 0 ? std::optional(count) : std::nullopt;
}

std::optional<MemoryReading> Cgroup::memory() const {
    // The record comes first: cache that grows between the two reads must not pass for a spike.
    const Bytes high_water{leading_number(read("memory.peak")).value_or(0)};
    const auto text = read("memory.stat");
    if (text.empty()) {
        return std::nullopt;
    }
    const auto size = [&](const char* key, std::uint64_t unit = 1) {
        return Bytes{value_of(text, key).value_or(0) * unit};
    };
    const auto page = static_cast<std::uint64_t>(::getpagesize());
    const auto huge_page = page * page / sizeof(void*);
    const Bytes swapped = Bytes{leading_number(read("memory.swap.current")).value_or(0)} - size("swapcached");
    return MemoryReading{.used = size("anon") + size("shmem") + swapped,
                         .cache = size("file") - size("shmem") + size("slab_reclaimable"),
                         .kernel =
                             size("pagetables") + size("kernel_stack") + size("slab_unreclaimable") + size("sock"),
                         .high_water = high_water,
                         .faulted = size("pgfault", page) + size("thp_fault_alloc", huge_page),
                         .reclaimed = size("pgsteal", page),
                         .shared = size("shmem")};
}

std::optional<Bytes> Cgroup::charged_memory() {
    if (!m_charged) {
        m_charged = open_in(m_folder, "memory.current");
    }
    const auto count = leading_number(read_whole(m_charged));
    return count ? std::optional(Bytes{*count}) : std::nullopt;
}

std::optional<unsigned> Cgroup::oom_kills() const {
    const auto kills = value_of(read("memory.events"), "oom_kill");
    return kills ? std::optional(static_cast<unsigned>(*kills)) : std::nullopt;
}

bool Cgroup::has_run_out() const {
    return value_of(read("memory.events"), "oom") > 0U;
}

bool Cgroup::is_frozen() const {
    return value_of(read("cgroup.events"), "frozen") == 1U;
}

bool Cgroup::has_processes() const {
    return value_of(read("cgroup.events"), "populated") == 1U;
}

std::optional<StepPlace> step_place(std::string_view membership) {
    const auto rest = after_line_start(membership, "0::/");
    const auto path = rest.substr(0, rest.find('\n'));
    const auto cut = path.find("/step_");
    if (cut == std::string_view::npos) {
        return std::nullopt;
    }
    return StepPlace{Path("/sys/fs/cgroup") / path.substr(0, cut), std::string(split(path.substr(cut + 1), '/')[0])};
}

} // namespace burro
