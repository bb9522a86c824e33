#include "burro/slurm_config/conf_file.hpp"

#include "burro/base/error.hpp"

#include <algorithm>

namespace burro::slurm_config {
namespace {

/// Stands after a last line to which we had to give a line end.
constexpr std::string_view line_end_note = "#burro+ the line above had no line end\n";
constexpr std::string_view blanks = " \t\r\n";

std::string_view take_line(std::string_view& text) {
    const auto line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(line.size());
    return line;
}

std::string_view without_comment(std::string_view line) {
    for (std::size_t i = 0; i < line.size(); i += line[i] == '\\' ? 2 : 1) {
        if (line[i] == '#') {
            return line.substr(0, i);
        }
    }
    return line;
}

/// Values keep their quotes' content only. Nothing if the text is not Key=Value pairs.
std::optional<Settings> parse_settings(std::string_view text) {
    Settings settings;
    for (text = trim(text); !text.empty(); text = trim(text)) {
        const auto equals = text.find('=');
        const auto key = trim(text.substr(0, equals));
        if (equals == std::string_view::npos || key.empty() || key.find_first_of(blanks) != std::string_view::npos) {
            return std::nullopt;
        }
        text = trim(text.substr(equals + 1));
        const bool quoted = text.starts_with('"') && text.find('"', 1) != std::string_view::npos;
        const auto end = quoted ? text.find('"', 1) + 1 : std::min(text.find_first_of(blanks), text.size());
        settings.push_back({std::string(key), std::string(quoted ? text.substr(1, end - 2) : text.substr(0, end))});
        text.remove_prefix(end);
    }
    return settings;
}

/// What a line says, and whether the next one continues it.
std::pair<std::string_view, bool> content_of(std::string_view physical) {
    auto part = without_comment(physical);
    part = part.substr(0, part.find_last_not_of(blanks) + 1);
    const bool continues = (part.size() - (part.find_last_not_of('\\') + 1)) % 2 == 1;
    return {part.substr(0, part.size() - (continues ? 1 : 0)), continues};
}

std::vector<ConfLine> parse_lines(const std::filesystem::path& path, std::string_view text) {
    std::vector<ConfLine> lines;
    for (int number = 0; !text.empty();) {
        ConfLine& line = lines.emplace_back();
        std::string content;
        for (bool continues = true; continues && !text.empty(); ++number) {
            const auto physical = take_line(text);
            line.text += physical;
            content += content_of(physical).first;
            continues = content_of(physical).second;
        }
        const auto words = trim(content);
        const auto first_end = std::min(words.find_first_of(blanks), words.size());
        if (equals_ignoring_case(words.substr(0, first_end), "include")) {
            line.include = trim(words.substr(first_end));
        } else if (auto settings = parse_settings(words)) {
            line.settings = std::move(*settings);
        } else {
            throw Error("{}:{}: this is not a line of Key=Value: {}", path.string(), number, printable(words));
        }
    }
    return lines;
}

void end_last_line(std::string& text) {
    if (!text.empty() && text.back() != '\n') {
        (text += '\n') += line_end_note;
    }
}

} // namespace

std::string value_of(const Settings& settings, std::string_view key) {
    const auto found =
        std::find_if(settings.rbegin(), settings.rend(), [&](const auto& entry) { return entry.is(key); });
    return found == settings.rend() ? "" : found->value;
}

std::string to_line(const Settings& settings) {
    Strings pairs;
    for (const auto& [key, value] : settings) {
        const char* quote = value.empty() || value.find_first_of(blanks) != std::string::npos ? "\"" : "";
        pairs.push_back(fmt::format("{0}={2}{1}{2}", key, value, quote));
    }
    return join(pairs, " ");
}

FileReader reader_of(const FileTexts& texts) {
    return [&texts](const std::filesystem::path& path) {
        return texts.contains(path) ? std::optional(texts.at(path)) : std::nullopt;
    };
}

bool ConfLine::is_record() const {
    return !settings.empty() &&
           contains({"nodename", "partitionname", "nodeset", "downnodes", "frontendname"}, lower(settings.front().key));
}

ConfFile::ConfFile(std::filesystem::path path, const FileReader& read) : m_path(std::move(path)) {
    load(m_path, read(m_path).value_or(""), read);
}

void ConfFile::load(const std::filesystem::path& path, const std::string& text, const FileReader& read) {
    const auto [file, is_new] = m_files.emplace(path, parse_lines(path, text));
    if (!is_new) {
        return; // its settings are in already, and a loop must end
    }
    for (auto& line : file->second) {
        m_lines.push_back(&line);
        if (line.include.empty()) {
            continue;
        }
        std::string name = line.include;
        for (auto found = name.rfind("%c"); found != std::string::npos; found = name.substr(0, found).rfind("%c")) {
            name.replace(found, 2, lower(value_of(globals(), "ClusterName")));
        }
        auto included = (m_path.parent_path() / name).lexically_normal();
        auto content = read(included);
        if (!content) { // Slurm 22.05 starts from the including file's folder instead
            const auto beside = (path.parent_path() / name).lexically_normal();
            content = read(beside);
            included = content ? beside : included;
        }
        if (!content) {
            throw Error("{} includes {}, which does not exist{}", path.string(), included.string(),
                        name.find('*') == std::string::npos ? "" : "; Slurm takes no * there, so list each file");
        }
        load(included, *content, read);
    }
}

Settings ConfFile::globals() const {
    Settings all;
    for (const auto* line : m_lines) {
        if (!line->is_record()) {
            all.insert(all.end(), line->settings.begin(), line->settings.end());
        }
    }
    return all;
}

std::string ConfFile::default_partition() const {
    std::string name;
    for (const auto* line : m_lines) {
        if (line->starts_with("PartitionName") && equals_ignoring_case(value_of(line->settings, "Default"), "YES")) {
            name = line->settings.front().value;
        }
    }
    return name;
}

Settings ConfFile::supersede(const Settings& wanted) {
    const Settings site = globals();
    Settings differing;
    std::ranges::copy_if(wanted, std::back_inserter(differing), [&](const Setting& setting) {
        return !equals_ignoring_case(value_of(site, setting.key), setting.value);
    });
    for (auto* line : m_lines) {
        Settings kept = line->settings;
        const auto removed = std::erase_if(kept, [&](const Setting& setting) {
            return std::ranges::any_of(differing, [&](const Setting& ours) { return ours.is(setting.key); });
        });
        if (removed > 0 && !line->is_record()) {
            line->replacement = kept;
        }
    }
    std::erase_if(differing, [](const Setting& setting) { return setting.value.empty(); });
    return differing;
}

FileTexts ConfFile::texts() const {
    FileTexts result;
    for (const auto& [path, lines] : m_files) {
        std::string& text = result[path];
        for (const auto& line : lines) {
            for (std::string_view rest = line.text; !rest.empty();) {
                (text += line.replacement ? superseded_prefix : "") += take_line(rest);
            }
            if (line.replacement && !line.replacement->empty()) {
                text = with_line(std::move(text), to_line(*line.replacement));
            }
            for (const auto& settings : line.lines_added) {
                text = with_line(std::move(text), to_line(settings));
            }
        }
    }
    for (const auto& line : m_appended) {
        result[m_path] = with_line(std::move(result[m_path]), line);
    }
    return result;
}

std::string with_line(std::string text, const std::string& line) {
    end_last_line(text);
    // A backslash at the end of the site's last line would join ours to it.
    if (text.size() > 1 && content_of(std::string_view(text).substr(text.rfind('\n', text.size() - 2) + 1)).second) {
        text += added_mark;
    }
    (text += line) += added_mark;
    return text;
}

std::string without_our_edits(std::string_view text) {
    std::string result;
    std::size_t size_at_note = 0;
    while (!text.empty()) {
        const auto line = take_line(text);
        // An editor may since have changed the line ends.
        if (trim(line) == trim(line_end_note)) {
            size_at_note = result.size();
        } else if (!trim(line).ends_with(trim(added_mark))) {
            result += line.substr(line.starts_with(superseded_prefix) ? superseded_prefix.size() : 0);
        }
    }
    if (size_at_note > 0 && size_at_note == result.size()) {
        result.pop_back();
    }
    return result;
}

} // namespace burro::slurm_config
