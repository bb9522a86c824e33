#include "columns.hpp"

#include "burro/base/error.hpp"
#include "terminal.hpp"

#include <algorithm>
#include <array>

namespace burro::rseff {
namespace {

using accounting::FieldInfo;
using enum Content;

constexpr std::size_t widest = 10000;

struct Derived {
    std::string_view name;
    Content content;
    Palette palette = Palette::none;
};

constexpr std::array<Derived, 17> derived_columns{{{"JobID", job_id},
                                                   {"State", state, Palette::state},
                                                   {"TimeEff", time_efficiency, Palette::middle_is_good},
                                                   {"CPUEff", cpu_efficiency, Palette::high_is_good},
                                                   {"MemEff", memory_efficiency, Palette::middle_is_good},
                                                   {"GPUEff", gpu_efficiency, Palette::high_is_good},
                                                   {"GPUMem", gpu_memory_efficiency, Palette::middle_is_good},
                                                   {"Energy", energy},
                                                   {"MemUsed", memory_used},
                                                   {"GPUMemUsed", gpu_memory_used},
                                                   {"Wasted", wasted},
                                                   {"Attempt", attempt},
                                                   {"LostTime", lost_time},
                                                   {"Source", source},
                                                   {"File", file},
                                                   {"Node", node},
                                                   {"Device", device}}};

/// Reads what follows the % or : of a token.
void parse_shape(Heading& heading, std::string_view shape, std::string_view token) {
    const bool is_empty = shape.empty();
    if (shape.find_first_of("<^>") == 0) {
        heading.alignment = shape.front();
        shape.remove_prefix(1);
    }
    heading.keeps_end = shape.size() > 1 && (shape.back() == 'e' || shape.back() == '$');
    heading.width = parse_number<std::size_t>(shape.substr(0, shape.size() - (heading.keeps_end ? 1 : 0)));
    if (is_empty || (!shape.empty() && !heading.width) || heading.width > widest) {
        throw UsageError("cannot read the column '{}'; write NAME%[<^>][WIDTH[e]], in quotes, with a width of up to {}",
                         printable(token), widest);
    }
}

class LayoutMaker {
public:
    Layout layout;

    /// Also notes what the column needs.
    std::optional<Column> find(std::string_view name) {
        for (const auto& known : derived_columns) {
            if (equals_ignoring_case(name, known.name)) {
                return derived(known);
            }
        }
        if (const auto* known = find_field(name)) {
            return of_field(*known);
        }
        const auto* summed = lower(name).starts_with("total") ? find_field(name.substr(5)) : nullptr;
        if (summed == nullptr) {
            return std::nullopt;
        }
        layout.needs_steps = true;
        return Column{{"Total" + summed->name}, summed_field, summed->kind, use(summed->name)};
    }

    void add(std::string_view token) {
        const auto name = trim(token.substr(0, token.find_first_of("%:")));
        const auto shape = token.substr(std::min(token.find_first_of("%:"), token.size()));
        if (equals_ignoring_case(name, "GPU")) {
            add(fmt::format("GPUEff{}", shape));
            add(fmt::format("GPUMem{}", shape));
            return;
        }
        auto column = find(name);
        if (!column) {
            throw UsageError("there is no column '{}'; did you mean {}? rseff --helpformat lists them", printable(name),
                             nearest_spelling(name.substr(0, 100), column_names()));
        }
        if (!shape.empty()) {
            parse_shape(column->heading, shape.substr(1), token);
        }
        layout.columns.push_back(*column);
    }

    Column* shown(Content content) {
        const auto column = std::ranges::find(layout.columns, content, &Column::content);
        return column == layout.columns.end() ? nullptr : &*column;
    }

    void add_unless_shown(std::string_view name) {
        if (shown(find(name)->content) == nullptr) {
            add(name);
        }
    }

private:
    [[nodiscard]] const FieldInfo* find_field(std::string_view name) const {
        const auto known = std::ranges::find_if(
            m_fields, [&](const FieldInfo& info) { return equals_ignoring_case(info.name, name); });
        return known == m_fields.end() ? nullptr : &*known;
    }

    std::size_t use(const std::string& name) {
        if (!contains(layout.fields, name)) {
            layout.fields.push_back(name);
        }
        return static_cast<std::size_t>(std::ranges::find(layout.fields, name) - layout.fields.begin());
    }

    Column derived(const Derived& known) {
        const auto is = [&](auto... contents) { return ((known.content == contents) || ...); };
        layout.needs_cpu = layout.needs_cpu || is(cpu_efficiency, wasted, source);
        layout.needs_memory = layout.needs_memory || is(memory_efficiency, memory_used);
        layout.needs_gpus = layout.needs_gpus || is(gpu_efficiency, gpu_memory_efficiency, gpu_memory_used);
        layout.needs_steps = layout.needs_steps || is(energy);
        return {.heading = {std::string(known.name), known.palette},
                .content = known.content,
                .field = is(energy) ? use("ConsumedEnergyRaw") : 0};
    }

    Column of_field(const FieldInfo& known) {
        layout.needs_steps = layout.needs_steps || known.needs_steps;
        Column column{{known.name}, field, known.kind, use(known.name)};
        if (known.name.starts_with("Max")) {
            const bool is_place = known.name.ends_with("Node") || known.name.ends_with("Task");
            column.content = peak_field;
            column.peak_of = use(known.name.substr(0, known.name.size() - (is_place ? 4 : 0)));
        }
        return column;
    }

    std::vector<FieldInfo> m_fields = accounting::known_fields();
};

void add_detail(LayoutMaker& maker, const Options& options) {
    auto& columns = maker.layout.columns;
    if (maker.shown(job_id) == nullptr) {
        columns.insert(columns.begin(), *maker.find("JobID"));
    }
    maker.shown(job_id)->heading.alignment = '<';
    maker.layout.needs_cpu = true;
    if (options.gpu_rows && maker.shown(gpu_efficiency) == nullptr && maker.shown(gpu_memory_efficiency) == nullptr) {
        maker.add("GPU");
    }
    if (options.exports()) {
        maker.add_unless_shown("Node");
        if (options.gpu_rows) {
            maker.add_unless_shown("Device");
        }
    }
}

} // namespace

Layout make_layout(const Options& options, bool has_files) {
    if (options.summary || options.advice) {
        return {.needs_cpu = true, .needs_memory = true, .needs_gpus = true};
    }
    LayoutMaker maker;
    const auto format = trim(options.format);
    for (const auto& token : split_list(format.starts_with('+') ? fmt::format("{},{}", default_format, format.substr(1))
                                                                : std::string(format))) {
        maker.add(token);
    }
    if (maker.layout.columns.empty()) {
        throw UsageError("--format names no column");
    }
    if (options.node_rows) {
        add_detail(maker, options);
    }
    // What the table says within a cell, JSON and CSV say in a column.
    if (options.exports() && has_files && maker.shown(job_id) != nullptr) {
        maker.add_unless_shown("File");
    }
    if (options.exports() && maker.shown(gpu_efficiency) != nullptr) {
        maker.add_unless_shown("Source");
    }
    if (!contains({"jobid", "mtime", "filename"}, lower(options.sorting))) {
        maker.layout.sort_key = maker.find(options.sorting);
        if (!maker.layout.sort_key) {
            warn(fmt::format("there is no column '{}' to sort by; sorting by jobid", options.sorting));
        }
    }
    return maker.layout;
}

Strings column_names() {
    Strings names{"GPU"};
    for (const auto& known : derived_columns) {
        names.emplace_back(known.name);
    }
    for (const auto& known : accounting::known_fields()) {
        names.push_back(known.name);
    }
    std::ranges::sort(names, {}, lower);
    return names;
}

} // namespace burro::rseff
