#pragma once

#include "burro/base/text.hpp"
#include "burro/base/units.hpp"

#include <optional>
#include <string>

namespace burro {

enum class Profile { public_machine, project, open_project };
enum class Sharing { timeslice, weighted };

/// Whose MailProg Slurm calls. `automatic` is ours unless slurm.conf names one.
enum class MailProgram { automatic, burro, site };

/// burro.yaml, checked, with its defaults. An empty optional is worked out from the hardware or left to Slurm.
struct Policy {
    Profile profile = Profile::open_project;
    std::string pool = "burro";
    Sharing sharing = Sharing::timeslice;
    std::optional<Seconds> timeslice;
    std::string help; ///< Where users get help: any one line of text.

    struct Node {
        std::string name;
        std::optional<Bytes> memory;
        std::optional<unsigned> gpus;
    } node;

    struct Project {
        Strings groups;
        Strings heads;
    } project;

    struct Batch {
        std::string partition = "batch";
        Seconds default_time = std::chrono::days{2};
        Seconds max_time = std::chrono::days{2};
        Seconds long_time = std::chrono::days{7};
    } batch;

    struct Interactive {
        std::string partition = "interactive";
        Seconds default_time = std::chrono::hours{2};
        Seconds max_time = std::chrono::hours{8};
        unsigned layers = 2; ///< How many interactive jobs may share a CPU.
    } interactive;

    struct Memory {
        bool enforce = true;
        std::optional<Bytes> default_per_cpu;
        double external_share = 0.5;
        std::optional<Bytes> external_total; ///< The share as a size; it wins when given.
    } memory;

    struct Weighted {
        double member_share = 0.9; ///< Of a core that a member's job and an external one both want.
        unsigned max_stretch = 10; ///< A job's time limit grows to at most this multiple of what it asked for.
    } weighted;

    struct Gpu {
        Seconds reclaim_grace{0};
    } gpu;

    struct Report {
        bool append = true;
    } report;

    struct Mail {
        MailProgram program = MailProgram::automatic;
        Strings domains; ///< In lower case.
        std::string from;
    } mail;
};

/// The word that burro.yaml uses.
std::string_view name_of(Profile profile);

} // namespace burro
