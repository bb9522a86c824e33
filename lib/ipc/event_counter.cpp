#include "burro/ipc/event_counter.hpp"

#include "burro/host/file.hpp"
#include "burro/ipc/paths.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <mutex>
#include <tuple>

namespace burro {
namespace {

/// In the order of EventCounter. slurmctld runs as the owner of `burrod control`'s folder.
constexpr std::array files{"burrod-control/requeued.v1",     "burrod-control/cancelled.v1",
                           "burrod-control/refused-jobs.v1", "burrod-control/refused-updates.v1",
                           "burro-machine/yellow-cards.v1",  "burro-machine/red-cards.v1"};

Fd open_file(EventCounter counter, int flags) {
    return Fd(::open(paths::run_dir(files.at(static_cast<std::size_t>(counter))).c_str(),
                     flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0644));
}

std::uint64_t read_count(const Fd& file) {
    std::uint64_t count = 0;
    return ::pread(file.get(), &count, sizeof count, 0) == sizeof count ? count : 0;
}

} // namespace

void count_one(EventCounter counter) noexcept {
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    const Fd file = open_file(counter, O_RDWR | O_CREAT);
    const std::uint64_t count = read_count(file) + 1;
    std::ignore = ::pwrite(file.get(), &count, sizeof count, 0);
}

std::uint64_t count_of(EventCounter counter) {
    return read_count(open_file(counter, O_RDONLY));
}

} // namespace burro
