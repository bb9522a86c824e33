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
    const ConfFile conf(
        slurm_conf, [&](const Path& path) { return path.filename() == "burro.conf" ? read_site(path) : read(path); });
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

FileTexts guard_plugstack(const Path& slurm_conf, const FileReader& read, bool usable) {
    FileTexts texts;
    for (const auto& [path, site_text] : site_files(slurm_conf, read)) {
        const std::string text = read(path).value_or("");
        Strings lines;
        for (auto line : split(text, '\n')) {
            const auto bare = line.substr(line.starts_with(superseded_prefix) ? superseded_prefix.size() : 0);
            const bool is_ours = bare.starts_with("optional ") && bare.find("/spank_burro.so") != std::string::npos;
            lines.push_back(is_ours ? std::string(usable ? "" : superseded_prefix).append(bare) : std::string(line));
        }
        texts[path] = join(lines, "\n");
    }
    return texts;
}

} // namespace burro::slurm_config
