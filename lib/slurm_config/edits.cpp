#include "burro/slurm_config/edits.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <utility>

namespace burro::slurm_config {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Edit, removed, added)

namespace {

bool is_all_ours(const std::string& text) {
    return text.starts_with(banner);
}

std::string key_of(const std::string& line) {
    return lower(line.substr(0, line.find('=')));
}

/// Slurm objects to a key that stands twice, so a template has our value in place of its own.
Strings values_in_place_of(const Strings& removed, const FileTexts& designed) {
    Strings lines;
    for (const auto& [path, text] : designed) {
        for (const auto& line : split_list(is_all_ours(text) ? text : "", '\n')) {
            const std::string key = ' ' + key_of(line) + '=';
            if (key != " partitionname=" && !line.starts_with('#') &&
                lower(' ' + join(removed, " ")).find(key) != std::string::npos &&
                !contains({"nodename", "partitionname"}, key_of(removed.at(0)))) {
                lines.push_back(line);
            }
        }
    }
    return lines;
}

} // namespace

Edits edits_in(std::string_view marked_text) {
    const std::string_view mark = trim(added_mark);
    Edits edits(1);
    for (const auto whole : split(marked_text, '\n')) {
        const auto line = trim(whole);
        const bool is_removed = whole.starts_with(superseded_prefix);
        if (!edits.back().added.empty() && (is_removed || !line.ends_with(mark))) {
            edits.emplace_back();
        }
        if (is_removed) {
            edits.back().removed.emplace_back(trim(whole.substr(superseded_prefix.size())));
        } else if (line.ends_with(mark)) {
            edits.back().added.emplace_back(trim(line.substr(0, line.size() - mark.size())));
        } else if (!edits.back().removed.empty()) {
            edits.emplace_back();
        }
    }
    std::erase_if(edits, [](const Edit& edit) { return edit.removed.empty() && edit.added.empty(); });
    return edits;
}

std::string with_edits(std::string_view site_text, const Edits& edits) {
    const auto lines = split(site_text.substr(0, site_text.size() - (site_text.ends_with('\n') ? 1 : 0)), '\n');
    Edits left = edits;
    std::string text;
    for (auto line = lines.begin(); line != lines.end() && !site_text.empty(); ++line) {
        const auto edit =
            std::ranges::find_if(left, [&](const Edit& each) { return contains(each.removed, trim(*line)); });
        text += fmt::format("{}{}\n", edit == left.end() ? "" : superseded_prefix, *line);
        if (edit != left.end() && edit->removed.back() == trim(*line)) {
            for (const auto& added : std::exchange(edit->added, {})) {
                text = with_line(std::move(text), added);
            }
        }
    }
    for (const auto& [removed, added] : left) {
        for (const auto& line : added) {
            if (removed.empty() || !contains({"nodename", "partitionname"}, key_of(line))) {
                text = with_line(std::move(text), line);
            }
        }
    }
    return text;
}

std::string template_changes(const FileTexts& designed) {
    std::string changes;
    for (const auto& [path, text] : designed) {
        const Edits edits = edits_in(text);
        changes += edits.empty() ? "" : path.string() + ":\n";
        for (const auto& [removed, added] : edits) {
            for (const auto& line : removed) {
                changes += fmt::format("- {}\n", line);
            }
            for (const Strings& lines : {values_in_place_of(removed, designed), added}) {
                for (const auto& line : lines) {
                    changes += fmt::format("+ {}\n", line);
                }
            }
        }
    }
    return changes;
}

std::string encode_edits(const FileTexts& designed) {
    nlohmann::json record{{"format", 1}, {"edits", nlohmann::json::object()}, {"files", nlohmann::json::object()}};
    for (const auto& [path, text] : designed) {
        if (is_all_ours(text)) {
            record["files"][path.string()] = text;
        } else if (const Edits edits = edits_in(text); !edits.empty()) {
            record["edits"][path.string()] = edits;
        }
    }
    return record.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

FileTexts restored_files(std::string_view record, const FileReader& read) {
    const auto stored = nlohmann::json::parse(record);
    FileTexts texts;
    for (const auto& [path, text] : stored.at("files").items()) {
        if (!read(path)) {
            texts[path] = text.get<std::string>();
        }
    }
    for (const auto& [path, edits] : stored.at("edits").items()) {
        if (const std::string text = read(path).value_or(""); edits_in(text).empty()) {
            texts[path] = with_edits(text, edits.get<Edits>());
        }
    }
    return texts;
}

} // namespace burro::slurm_config
