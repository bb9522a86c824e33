#pragma once

#include "burro/base/text.hpp"

#include <filesystem>
#include <functional>
#include <map>

// Slurm's Key=Value files, and our reversible edits of them. We comment a site's line out with a prefix and
// end each line of our own with a mark, so the site's text can be had back at any time, with its later changes.
namespace burro::slurm_config {

/// Starts a line that we have taken out.
inline constexpr std::string_view superseded_prefix = "#burro# ";
/// Ends a line of ours.
inline constexpr std::string_view added_mark = " #burro+\n";
/// Starts a file that is all ours.
inline constexpr std::string_view banner =
    "# `burroctl apply` writes this file from the policy, and will overwrite changes.\n";

struct Setting {
    std::string key;
    std::string value;

    [[nodiscard]] bool is(std::string_view name) const { return equals_ignoring_case(key, name); }
    bool operator==(const Setting&) const = default;
};

using Settings = std::vector<Setting>;

/// The last value of `key`, or "".
std::string value_of(const Settings& settings, std::string_view key);

/// "A=1 B=2"
std::string to_line(const Settings& settings);

/// One line as Slurm reads it, continuations included.
struct ConfLine {
    std::string text;
    Settings settings;
    std::filesystem::path include;
    /// If set, the line is commented out and these take its place.
    std::optional<Settings> replacement;
    std::vector<Settings> lines_added; ///< They follow it.

    /// Whether it describes a node, a partition or the like, and so holds no global setting.
    [[nodiscard]] bool is_record() const;
    [[nodiscard]] bool starts_with(std::string_view key) const { return !settings.empty() && settings.front().is(key); }
};

/// File contents by path.
using FileTexts = std::map<std::filesystem::path, std::string>;
using FileReader = std::function<std::optional<std::string>(const std::filesystem::path&)>;

/// `texts` must outlive it.
FileReader reader_of(const FileTexts& texts);

/// A file and all that it includes.
class ConfFile {
public:
    /// A missing top file is empty. Throws Error on a missing include or a line that Slurm could not read.
    ConfFile(std::filesystem::path path, const FileReader& read);

    /// In the order in which Slurm reads them.
    [[nodiscard]] const std::vector<ConfLine*>& lines() const { return m_lines; }
    [[nodiscard]] Settings globals() const;
    /// Of a slurm.conf. Empty if it has none.
    [[nodiscard]] std::string default_partition() const;

    /// Makes `wanted` hold, and returns those of them that the site does not already have.
    /// An empty value only takes the site's setting away.
    Settings supersede(const Settings& wanted);

    /// Adds a marked line at the end of the top file.
    void append(const std::string& line) { m_appended.push_back(line); }

    /// Every file, with the edits.
    [[nodiscard]] FileTexts texts() const;

private:
    void load(const std::filesystem::path& path, const std::string& text, const FileReader& read);

    std::filesystem::path m_path;
    std::map<std::filesystem::path, std::vector<ConfLine>> m_files;
    std::vector<ConfLine*> m_lines;
    Strings m_appended;
};

/// `text` with a marked line at its end.
std::string with_line(std::string text, const std::string& line);

/// The text as the site wrote it.
std::string without_our_edits(std::string_view text);

} // namespace burro::slurm_config
