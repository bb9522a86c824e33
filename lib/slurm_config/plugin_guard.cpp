#include "burro/slurm_config/plugin_guard.hpp"

#include "burro/slurm_config/slurm_files.hpp"

#include <algorithm>

namespace burro::slurm_config {
namespace {

using Path = std::filesystem::path;

/// What stands for `setting` while our programs are out. An empty value goes altogether.
std::string value_without_us(const Setting& setting, const Settings& site) {
    if (setting.is("JobSubmitPlugins")) {
        Strings plugins = split_list(setting.value);
        const auto ours = std::erase(plugins, "burro") + std::erase(plugins, "job_submit/burro");
        return ours == 0 ? setting.value : join(plugins, ",");
    }
    if (setting.is("MailProg") && setting.value.ends_with("/burro-mail")) {
        const auto own = value_of(site, "MailProg");
        return own == setting.value ? "" : own;
    }
    return setting.value;
}

} // namespace

FileTexts guard_controller(const Path& slurm_conf, const FileReader& read, bool usable) {
    const FileReader read_site = site_reader(read);
    const Settings site = ConfFile(slurm_conf, read_site).globals();
    // Marks in our own file can only be from an earlier call.
    const ConfFile conf(slurm_conf, [&](const Path& path) {
        const auto text = read(path);
        return text && path.filename() == "burro.conf" ? without_our_edits(*text) : text;
    });
    for (auto* line : usable ? std::vector<ConfLine*>{} : conf.lines()) {
        Settings kept;
        for (const auto& setting : line->settings) {
            if (const auto value = value_without_us(setting, site); !value.empty() || setting.value.empty()) {
                kept.push_back({setting.key, value});
            }
        }
        if (kept != line->settings) {
            line->replacement = kept;
        }
    }
    return conf.texts();
}

FileTexts guard_spank(const Path& spank_config, const FileReader& read, bool usable) {
    const std::string text = read(spank_config).value_or("");
    Strings lines;
    for (auto line : split(text, '\n')) {
        line.remove_prefix(line.starts_with(superseded_prefix) ? superseded_prefix.size() : 0);
        lines.push_back(std::string(usable || !line.starts_with("optional ") ? "" : superseded_prefix).append(line));
    }
    return {{spank_config, join(lines, "\n")}};
}

} // namespace burro::slurm_config
