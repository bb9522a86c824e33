#pragma once

#include "burro/measure/run.hpp"

#include <functional>

namespace burro {

/// A Run in a file, which processes change in turn.
class RunFile {
public:
    enum class IfMissing { create, give_nothing };

    /// A requeued job keeps its id, so the cgroup's id tells its runs apart.
    static Path path_of(JobId job, std::uint64_t cgroup_id);
    /// That of a run on several nodes that has no cgroup.
    static Path waited_path_of(JobId job, unsigned restarts);
    static constexpr const char* waited_extension = ".waited";
    static std::optional<RunFile> open(const Path& path, IfMissing if_missing);

    /// Returns the changed run. A new file holds a Run of job 0. Throws if the lock stays taken for 2 s.
    Run update(const std::function<void(Run&)>& change) const;

private:
    explicit RunFile(Fd file) : m_file(std::move(file)) {}

    Fd m_file;
};

/// Tells others that the runs are being watched for as long as the result lives. Throws Error if they already are.
Fd claim_watch();
bool runs_are_watched();

} // namespace burro
