#include "burro/measure/run_file.hpp"

#include "burro/base/error.hpp"
#include "burro/ipc/paths.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstddef>
#include <memory>
#include <thread>

namespace burro {
namespace {

using namespace std::chrono_literals;

struct Stored {
    std::uint64_t format = 1;
    Run run;
};
static_assert(std::is_trivially_copyable_v<Stored>);
// A slurmstepd of an earlier release may be writing the same record, so no member may move, nor one of theirs.
static_assert(offsetof(Run, cgroup) == 40 && offsetof(Run, cpu_time) == 624 && offsetof(Run, memory) == 712 &&
              offsetof(Run, gpus) == 784 && offsetof(Run, spans_nodes) == 2320);

/// A holder that was stopped must not hold up the end of a job.
bool lock_in_time(const Fd& file) {
    const auto deadline = instant() + 2s;
    while (::flock(file.get(), LOCK_EX | LOCK_NB) != 0) {
        if (instant() > deadline) {
            return false;
        }
        std::this_thread::sleep_for(500us);
    }
    return true;
}

void unlock(const Fd* file) {
    ::flock(file->get(), LOCK_UN);
}

Fd open_runs_dir() {
    const Path runs = paths::runs_dir();
    // slurmstepd has the job's umask, and users must reach the socket beside it.
    if (::mkdir(runs.parent_path().c_str(), 0) == 0) {
        ::chmod(runs.parent_path().c_str(), 0755);
    }
    if (::mkdir(runs.c_str(), 0) == 0) {
        ::chmod(runs.c_str(), 0700);
    }
    Fd folder(::open(runs.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!folder) {
        throw_errno("cannot open {}", runs.string());
    }
    return folder;
}

} // namespace

Path RunFile::path_of(JobId job, std::uint64_t cgroup_id) {
    return paths::runs_dir() / fmt::format("{}.{}", raw(job), cgroup_id);
}

Path RunFile::waited_path_of(JobId job, unsigned restarts) {
    return path_of(job, restarts) += waited_extension;
}

std::optional<RunFile> RunFile::open(const Path& path, IfMissing if_missing) {
    const bool create = if_missing == IfMissing::create;
    if (create) {
        open_runs_dir();
    }
    Fd file(::open(path.c_str(), O_RDWR | O_CLOEXEC | (create ? O_CREAT : 0), 0600));
    if (!file && errno == ENOENT && !create) {
        return std::nullopt;
    }
    // burrod has no capability to override a mode that the job's umask has cut.
    if (!file || (create && ::fchmod(file.get(), 0600) != 0)) {
        throw_errno("cannot open {}", path.string());
    }
    return RunFile(std::move(file));
}

Run RunFile::update(const std::function<void(Run&)>& change) const {
    if (!lock_in_time(m_file)) {
        throw Error("the job's file in {} stays locked", paths::runs_dir().string());
    }
    const std::unique_ptr<const Fd, void (*)(const Fd*)> lock(&m_file, unlock);
    Stored stored;
    if (::pread(m_file.get(), &stored, sizeof stored, 0) < 0) {
        throw_errno("cannot read the job's file in {}", paths::runs_dir().string());
    }
    if (stored.format != Stored{}.format) {
        throw Error("the job's file in {} has the unknown format {}", paths::runs_dir().string(), stored.format);
    }
    change(stored.run);
    if (::pwrite(m_file.get(), &stored, sizeof stored, 0) != sizeof stored) {
        throw_errno("cannot write the job's file in {}", paths::runs_dir().string());
    }
    return stored.run;
}

Fd claim_watch() {
    Fd folder = open_runs_dir();
    if (!lock_in_time(folder)) {
        throw Error("another `burrod node` is running");
    }
    return folder;
}

bool runs_are_watched() {
    return ::flock(open_runs_dir().get(), LOCK_SH | LOCK_NB) != 0;
}

} // namespace burro
