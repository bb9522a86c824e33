#pragma once

#include "figures.hpp"
#include "selection.hpp"

namespace burro::rseff {

/// All that one run's cells are made from.
struct Subject {
    const accounting::JobRecord& job;
    const Figures& figures;
    const OutputFile* file;
};

class CellMaker {
public:
    CellMaker(const Layout& layout, const Options& options, const accounting::SizeFormat& sizes);

    /// The run's line, and those of its nodes and GPUs. Attempt and LostTime are left for when all runs are known.
    [[nodiscard]] Block block(const Subject& run) const;
    [[nodiscard]] Cell cell(const Column& column, const Subject& run) const;

private:
    struct Part;
    void add_line(Block& block, const Subject& run, const Part& part) const;
    [[nodiscard]] Cell part_cell(const Column& column, const Subject& run, const Part& part) const;
    [[nodiscard]] Cell peak_cell(const Column& column, const accounting::JobRecord& job) const;
    [[nodiscard]] Cell gpu_cell(const Column& column, const Figures& figures) const;

    const Layout& m_layout;
    const Options& m_options;
    bool m_sizes_as_sacct;
};

} // namespace burro::rseff
