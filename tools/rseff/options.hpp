#pragma once

#include "burro/base/text.hpp"

namespace burro::rseff {

enum class Style { table, parsable, csv, json };

inline constexpr std::string_view default_format = "JobID%>,State,Elapsed%>,TimeEff,CPUEff,MemEff";

/// The command line, as typed.
struct Options {
    Strings jobs;
    std::string slurm_format;
    std::string user;
    std::string partition;
    std::string cluster;
    std::string since;
    std::string until;
    std::string extra_args;
    std::string state;
    std::string not_state;
    long array_min_size = 0;

    std::string format{default_format};
    bool node_rows = false;
    bool gpu_rows = false;
    bool summary = false;
    bool advice = false;
    std::string group_by;
    std::string sorting = "jobid";
    bool reverse = false;

    Style style = Style::table;
    std::string delimiter = "|";
    std::optional<bool> colour;
    bool pager = true;
    bool debug = false;

    /// JSON and CSV are not bound to reportseff's text.
    [[nodiscard]] bool exports() const { return style == Style::csv || style == Style::json; }
};

} // namespace burro::rseff
