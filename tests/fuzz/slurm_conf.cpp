#include "burro/slurm_config/conf_file.hpp"
#include "fuzz.hpp"

#include <algorithm>

using namespace burro::slurm_config;

namespace {

std::vector<Settings> records_of(const ConfFile& conf) {
    std::vector<Settings> records;
    for (const auto* line : conf.lines()) {
        if (line->is_record()) {
            records.push_back(line->settings);
        }
    }
    return records;
}

bool has_stray_quote(const Settings& settings) {
    return std::ranges::any_of(
        settings, [](const Setting& each) { return (each.key + each.value).find('"') != std::string::npos; });
}

} // namespace

/// A form feed parts slurm.conf from a file that it may include.
void burro::fuzz(const std::string& input) {
    const std::filesystem::path top = "/etc/slurm/slurm.conf";
    const auto parts = split(input, '\f');
    const FileTexts site{{top, without_our_edits(parts.front())}, {"/etc/slurm/more", without_our_edits(parts.back())}};
    auto conf = accepted([&] { return ConfFile(top, reader_of(site)); });
    if (!conf || input.find("#burro") != std::string::npos) {
        return;
    }
    for (const auto& [path, text] : conf->texts()) {
        require(text == site.at(path), "a file that is not edited stays as it is");
    }

    if (has_stray_quote(conf->globals())) {
        return;
    }
    const Settings wanted{{"KillWait", "7"}, {"MailProg", ""}};
    const auto others = [&](Settings settings) {
        std::erase_if(settings, [](const Setting& each) { return each.is("KillWait") || each.is("MailProg"); });
        return settings;
    };
    conf->append(to_line(conf->supersede(wanted)));
    const FileTexts edited = conf->texts();
    for (const auto& [path, text] : edited) {
        require(without_our_edits(text) == site.at(path), "taking our edits out gives the site's text");
    }
    const auto reread = accepted([&] { return ConfFile(top, reader_of(edited)); });
    require(reread.has_value(), "an edited file can be read");
    for (const auto& [key, value] : wanted) {
        require(value_of(reread->globals(), key) == value, "our setting holds");
    }
    require(others(reread->globals()) == others(conf->globals()), "the site's other settings stay");
    require(records_of(*reread) == records_of(*conf), "the site's nodes and partitions stay");
}
