#pragma once

#include "site.hpp"

// Values as sacct prints them. Slurm's marks for "not set" give an empty Field.
namespace burro::accounting::field {

using Count = std::optional<std::uint64_t>;

Field text(const char* value);
Field count(Count value);
Field count32(std::uint32_t value);
Field duration(std::int64_t seconds);
Field cpu_time(std::uint64_t seconds, std::uint64_t microseconds);
Field date(time_t time);
Field exit_code(std::uint32_t wait_status);
Field sluid(std::uint64_t id);
Field time_limit(std::uint32_t minutes);

Field size(Count bytes, const Site& site);
Field mebibytes(Count amount, const Site& site);
Field transferred(Count bytes, const Site& site);
Field energy(Count joules, const Site& site);
Field frequency(double kilohertz, const Site& site);
Field requested_frequency(std::uint32_t code, const Site& site);

/// The node at an index of a list such as "n[1-4]".
Field node(const char* nodes, Count index);

/// Lists of trackable resources, with names for ids.
Field allocation(char* list, const Site& site);
Field usage(char* list, const Site& site);
Field places(char* list, char* nodes, const Site& site);

} // namespace burro::accounting::field
