#include "cells.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace burro::rseff {
namespace {

using accounting::Field;
using accounting::FieldKind;
using accounting::JobRecord;
using accounting::StepRecord;
using enum Content;

/// The steps of a live job are not all in yet, so any figure from them would mislead.
std::span<const StepRecord> final_steps(const JobRecord& job) {
    return job.steps && !job.is_live() ? std::span<const StepRecord>(*job.steps) : std::span<const StepRecord>{};
}

Cell to_cell(const Field& value, FieldKind kind) {
    if (kind == FieldKind::text) {
        return Cell::of_text(value.text);
    }
    if (!value.number) {
        return {Cell::Kind::absent, value.text};
    }
    return {kind == FieldKind::date ? Cell::Kind::text : Cell::Kind::number, value.text, *value.number};
}

const Field* first_in_steps(const Column& column, const JobRecord& job) {
    for (const auto& step : final_steps(job)) {
        if (!step.fields[column.field].text.empty()) {
            return &step.fields[column.field];
        }
    }
    return nullptr;
}

Cell field_cell(const Column& column, const JobRecord& job) {
    const auto& own = job.fields[column.field];
    const auto* steps = own.text.empty() ? first_in_steps(column, job) : nullptr;
    return to_cell(steps != nullptr ? *steps : own, column.kind);
}

Cell summed_cell(const Column& column, const JobRecord& job) {
    const auto* first = first_in_steps(column, job);
    if (first == nullptr) {
        const auto& own = job.fields[column.field];
        return own.text.empty() ? Cell::unknown() : to_cell(own, column.kind);
    }
    if (column.kind == FieldKind::text || column.kind == FieldKind::date) {
        return to_cell(*first, column.kind);
    }
    double sum = 0;
    for (const auto& step : final_steps(job)) {
        sum += step.fields[column.field].number.value_or(0);
    }
    if (column.kind == FieldKind::count) {
        return {Cell::Kind::number, fmt::format("{:.0f}", sum), sum};
    }
    return column.kind == FieldKind::duration ? Cell::of_duration(sum) : Cell::of_size(sum);
}

/// A step's energy is that of its whole nodes, so steps that overlap must not be added.
Cell energy_cell(const Column& column, const JobRecord& job) {
    const auto* most = &job.fields[column.field];
    if (most->number <= 0.0) {
        for (const auto& step : final_steps(job)) {
            most = step.fields[column.field].number > most->number ? &step.fields[column.field] : most;
        }
    }
    return most->number > 0.0 ? to_cell(*most, FieldKind::count) : Cell::unknown();
}

Cell size_cell(std::optional<Bytes> size) {
    return size ? Cell::of_size(static_cast<double>(size->count)) : Cell::unknown();
}

Cell source_cell(const Figures& figures) {
    const Usage& usage = figures.usage;
    if (usage.source == UsageSource::slurm) {
        const bool has_any =
            total(usage, &NodeUsage::cpu_time) || figures.memory || figures.gpu_memory || figures.gpu_peak;
        return has_any ? Cell::of_text("slurm") : Cell::unknown();
    }
    return Cell::of_text(std::string(usage.source == UsageSource::cgroup ? "cgroup" : "jobstats") +
                         (usage.has_slurms_figures ? "+slurm" : ""));
}

} // namespace

/// A node, or one GPU of it.
struct CellMaker::Part {
    const NodeUsage& node;
    const GpuUsage* gpu;
    Efficiency shares;
};

CellMaker::CellMaker(const Layout& layout, const Options& options, const accounting::SizeFormat& sizes)
    : m_layout(layout), m_options(options), m_sizes_as_sacct(sizes.unit || !sizes.convert) {}

Cell CellMaker::peak_cell(const Column& column, const JobRecord& job) const {
    const auto steps = final_steps(job);
    const auto amount = [&](const StepRecord& step) { return step.fields[column.peak_of].number; };
    const auto peak = std::ranges::max_element(steps, {}, amount);
    if (peak == steps.end() || !amount(*peak)) {
        return Cell::unknown();
    }
    return column.kind == FieldKind::size && !m_sizes_as_sacct ? Cell::of_size(*amount(*peak))
                                                               : to_cell(peak->fields[column.field], column.kind);
}

/// Slurm's high-water marks are marked as such for people; programs get the Source column.
Cell CellMaker::gpu_cell(const Column& column, const Figures& figures) const {
    const bool for_people = m_options.style == Style::table && m_layout.columns.size() > 1;
    if (column.content == gpu_efficiency) {
        auto cell = Cell::of_percent(figures.gpu_peak ? figures.gpu_peak : figures.shares.gpu.fraction());
        return figures.gpu_peak && for_people ? Cell{Cell::Kind::text, cell.text + "% peak", cell.number} : cell;
    }
    const auto share = figures.shares.gpu_memory.fraction();
    return !share && figures.gpu_memory && for_people ? Cell::of_text(size_cell(figures.gpu_memory).text + " peak")
                                                      : Cell::of_percent(share);
}

Cell CellMaker::cell(const Column& column, const Subject& run) const {
    const auto& job = run.job;
    const auto& shares = run.figures.shares;
    switch (column.content) {
    case field:
        return field_cell(column, job);
    case peak_field:
        return peak_cell(column, job);
    case summed_field:
        return summed_cell(column, job);
    case job_id:
        return Cell::of_text(run.file != nullptr && !m_options.exports() ? run.file->name : job.display_id);
    case state:
        return Cell::of_text(std::string(name_of(job.state)));
    case time_efficiency:
        return job.is_pending() ? Cell::unknown()
                                : Cell::of_percent(burro::time_efficiency(job.running_time, job.time_limit).fraction());
    case cpu_efficiency:
        return Cell::of_percent(shares.cpu.fraction());
    case memory_efficiency:
        return Cell::of_percent(shares.memory.fraction());
    case gpu_efficiency:
    case gpu_memory_efficiency:
        return gpu_cell(column, run.figures);
    case energy:
        return energy_cell(column, job);
    case memory_used:
        return size_cell(run.figures.memory);
    case gpu_memory_used:
        return size_cell(run.figures.gpu_memory);
    case wasted:
        return Cell::of_hours(unused(shares.cpu));
    case source:
        return source_cell(run.figures);
    case file:
        return Cell::of_text(run.file != nullptr ? run.file->name : "");
    default:
        return {};
    }
}

Cell CellMaker::part_cell(const Column& column, const Subject& run, const Part& part) const {
    const auto blank_if_unknown = [](Share share) {
        return share.fraction() ? Cell::of_percent(share.fraction()) : Cell{};
    };
    switch (column.content) {
    case job_id:
        return Cell::of_text(m_options.exports()   ? run.job.display_id
                             : part.gpu != nullptr ? "    " + part.gpu->minor
                                                   : "  " + part.node.name);
    case node:
        return Cell::of_text(part.node.name);
    case device:
        return Cell::of_text(part.gpu != nullptr ? part.gpu->minor : "");
    case cpu_efficiency:
        return blank_if_unknown(part.shares.cpu);
    case memory_efficiency:
        return blank_if_unknown(part.shares.memory);
    case gpu_efficiency:
        return part.node.gpus.empty() ? Cell{} : Cell::of_percent(part.shares.gpu.fraction());
    case gpu_memory_efficiency:
        return part.node.gpus.empty() ? Cell{} : Cell::of_percent(part.shares.gpu_memory.fraction());
    case memory_used:
        return part.gpu == nullptr ? size_cell(part.node.peak_memory) : Cell{};
    case gpu_memory_used:
        return part.gpu != nullptr ? size_cell(part.gpu->peak_memory) : Cell{};
    default:
        return {};
    }
}

void CellMaker::add_line(Block& block, const Subject& run, const Part& part) const {
    for (const auto& column : m_layout.columns) {
        block.push_back(part_cell(column, run, part));
    }
}

Block CellMaker::block(const Subject& run) const {
    Block block;
    block.reserve(m_layout.columns.size());
    const bool only_named = run.job.is_pending() && !m_options.exports(); // As in reportseff.
    for (const auto& column : m_layout.columns) {
        const bool hidden = only_named && column.content != job_id && column.content != state;
        block.push_back(hidden ? Cell::unknown() : cell(column, run));
    }
    const Usage& usage = run.figures.usage;
    if (!m_options.node_rows || (usage.source == UsageSource::slurm && usage.breakdown.empty())) {
        return block;
    }
    const bool with_gpus = m_options.gpu_rows;
    for (auto each : usage.by_node()) {
        if (!usage.breakdown.empty()) {
            each.peak_memory.reset(); // It is one process's.
        }
        if (usage.by_node().size() > 1 || (with_gpus && !each.gpus.empty())) {
            add_line(block, run,
                     {each, nullptr,
                      efficiency(each, usage.running_time).without_spare(run.job.spare_threads, run.job.cpus)});
        }
        for (const auto& gpu : with_gpus ? std::span(each.gpus) : std::span<const GpuUsage>{}) {
            add_line(block, run, {each, &gpu, efficiency(gpu)});
        }
    }
    return block;
}

} // namespace burro::rseff
