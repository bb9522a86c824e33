#include "burro/host_limits/reboot.hpp"
#include "wording.hpp"

#include <algorithm>
#include <functional>

#include <fmt/format.h>

namespace burro {
namespace {

constexpr std::string_view style = R"(
body { font: 16px/1.5 system-ui, sans-serif; max-width: 46rem; margin: 2rem auto; padding: 0 1rem; color: #1c1c1c }
h1 { font-size: 1.4rem } h2 { font-size: 1.1rem; margin-top: 2rem }
table { border-collapse: collapse } td, th { padding: .2rem .7rem; text-align: right; border-bottom: 1px solid #ddd }
td:first-child, th:first-child { text-align: left; padding-left: 0 }
figure { margin: 1.5rem 0 } svg { width: 100% } svg text { font-size: 13px } svg line { stroke: #ccc }
.lower { fill: #0072b2; color: #0072b2 } .upper { fill: #e69f00; color: #e69f00 }
)";

std::string escaped(std::string_view text) {
    std::string html;
    for (const char c : text) {
        html +=
            std::string_view("<>&\"'").find(c) == std::string_view::npos ? std::string(1, c) : fmt::format("&#{};", +c);
    }
    return html;
}

struct Chart {
    std::string_view title;
    std::string_view lower;
    std::string_view upper;
    std::function<std::pair<Hours, Hours>(const Statement::Interval&)> bar;
};

/// Each bar is a mean over its interval, so that a last, shorter one is not too low.
std::string figure(const Statement& statement, const Chart& plot) {
    constexpr double left = 50;
    constexpr double width = 680;
    constexpr double base = 170;
    constexpr double height = 160;
    std::vector<std::pair<double, double>> bars;
    double top = 0;
    for (const auto& interval : statement.intervals) {
        const Seconds length = std::min(statement.interval, statement.until - interval.start);
        const auto [lower, upper] = plot.bar(interval);
        bars.emplace_back(lower / length, upper / length);
        top = std::max(top, (lower + upper) / length);
    }
    if (top == 0) {
        return "";
    }
    std::string svg;
    for (const double part : {0.0, 0.5, 1.0}) {
        svg += fmt::format(
            R"(<line x1="{0}" x2="{1}" y1="{2}" y2="{2}"/><text x="{3}" y="{4}" text-anchor="end">{5}</text>)", left,
            left + width, base - part * height, left - 6, base - part * height + 4, rounded(part * top));
    }
    const double step = width / static_cast<double>(bars.size());
    for (std::size_t i = 0; i < bars.size(); ++i) {
        double y = base;
        for (const auto& [name, value] : {std::pair{"lower", bars[i].first}, {"upper", bars[i].second}}) {
            y -= value / top * height;
            svg += fmt::format(
                R"(<rect class="{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"><title>{}: {}</title></rect>)",
                name, left + step * static_cast<double>(i), y, step * 0.85, value / top * height,
                host_limits::local_time(statement.intervals[i].start), rounded(value));
        }
    }
    svg += fmt::format(R"(<text x="{0}" y="{2}">{3}</text><text x="{1}" y="{2}" text-anchor="end">{4}</text>)", left,
                       left + width, base + 20, host_limits::local_time(statement.since),
                       host_limits::local_time(statement.until));
    return fmt::format(
        R"(<figure><figcaption>{0}: <span class="lower">&#9632;</span> {1} <span class="upper">&#9632;</span> {2})"
        R"(</figcaption><svg viewBox="0 0 740 200" role="img" aria-label="{0}">{3}</svg></figure>)"
        "\n",
        plot.title, plot.lower, plot.upper, svg);
}

std::string html_of(const StatementSection& section) {
    std::string html =
        fmt::format("<h2>{}</h2>\n<p>{}</p>\n<table>", escaped(section.title), escaped(join(section.sentences, " ")));
    for (const auto& row : section.table) {
        html += "<tr>";
        for (const auto& cell : row) {
            html += fmt::format("<{0}>{1}</{0}>", &row == &section.table.front() ? "th" : "td", escaped(cell));
        }
        html += "</tr>\n";
    }
    return html + "</table>\n";
}

} // namespace

std::string statement_html(const Statement& statement) {
    std::string html = fmt::format(
        R"(<!DOCTYPE html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">)"
        "\n<title>{0}</title><style>{1}</style>\n<h1>{0}</h1>\n",
        escaped(title_of(statement)), style);
    for (const auto& section : sections_of(statement)) {
        html += html_of(section);
    }
    using Interval = Statement::Interval;
    html += "<h2>Over the period</h2>\n";
    html += figure(statement, {"CPUs allocated", "members", "external users",
                               [](const Interval& at) { return std::pair(at.members.cpu, at.external.cpu); }});
    html += figure(statement, {"GPUs allocated", "members", "external users",
                               [](const Interval& at) { return std::pair(at.members.gpu, at.external.gpu); }});
    html +=
        figure(statement, {"Members' pending jobs", "waiting for other members", "waiting for external jobs",
                           [](const Interval& at) {
                               return std::pair(at.waited - at.waited_for_external_jobs, at.waited_for_external_jobs);
                           }});
    return html + "</html>\n";
}

} // namespace burro
