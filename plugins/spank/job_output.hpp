#pragma once

#include "burro/base/ids.hpp"
#include "burro/host/file.hpp"

namespace burro {

/// A batch script's standard output, as Slurm opened it for the user. Root never opens the path.
class JobOutput {
public:
    /// In slurmstepd, before it forks.
    JobOutput();

    /// In the forked task, whose standard output is in place.
    void hand_over() const;

    /// Nothing unless it is a regular file.
    [[nodiscard]] std::optional<Fd> receive() const;

private:
    Fd m_sender;
    Fd m_receiver;
};

/// Writes with the user's rights and quota. Throws if that fails or takes more than 10 s.
void append_as(Uid user, Gid group, Fd file, std::string text);

} // namespace burro
