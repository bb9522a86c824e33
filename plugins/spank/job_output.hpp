#pragma once

#include "burro/base/ids.hpp"
#include "burro/host/file.hpp"

namespace burro {

/// A batch script's standard output and error, as Slurm opened them for the user. Root never opens their paths.
class JobOutput {
public:
    /// In slurmstepd, before it forks.
    JobOutput();

    /// In the forked task, whose standard output is in place.
    void hand_over() const;

    struct Files {
        Fd output; ///< Not open unless it is a regular file.
        Fd error;  ///< Likewise.
    };
    [[nodiscard]] Files receive() const;

private:
    Fd m_sender;
    Fd m_receiver;
};

/// Appends to the output if that is a log, else to a separate error file, else to nothing.
/// It has the user's rights and quota. Throws if that fails or takes more than 10 s.
void append_to_log(Uid user, Gid group, JobOutput::Files files, std::string text);

} // namespace burro
