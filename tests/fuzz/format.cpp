#include "fuzz.hpp"
#include "tools/rseff/columns.hpp"

#include <algorithm>

/// The first byte's bits are options, and the rest is the value of --format.
void burro::fuzz(const std::string& input) {
    using namespace rseff;
    if (input.empty()) {
        return;
    }
    const auto has = [&](unsigned bit) { return (static_cast<unsigned char>(input[0]) >> bit & 1U) != 0; };
    Options options{.format = input.substr(1),
                    .node_rows = has(0) || has(1),
                    .gpu_rows = has(1),
                    .style = has(2) ? Style::json : Style::table};
    const auto layout = accepted([&] { return make_layout(options, has(3)); });
    if (!layout) {
        return;
    }
    require(!layout->columns.empty(), "there is a column");
    for (const auto& column : layout->columns) {
        const Heading& heading = column.heading;
        require(printable(heading.title) == heading.title, "a title is printable");
        require(heading.width <= 10000U && std::ranges::count("<^>", heading.alignment) == 1, "a shape is in range");
        require(!heading.keeps_end || heading.width, "only a column with a width is cut");
        const bool reads_field = column.content <= Content::summed_field || column.content == Content::energy;
        require(!reads_field || std::max(column.field, column.peak_of) < layout->fields.size(), "a field is fetched");
    }
    options.format = lower(options.format);
    require(make_layout(options, has(3)).fields == layout->fields, "letter case changes no field");
}
