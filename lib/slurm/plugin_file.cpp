#include "burro/slurm/plugin_file.hpp"

#include "burro/base/text.hpp"
#include "burro/build_info.hpp"

#include <dlfcn.h>
#include <elf.h>
#include <fmt/core.h>

#include <cstring>

namespace burro::slurm {
namespace {

/// Zeroes stand for what lies past the end of a damaged file.
template <typename Record>
Record record_at(std::string_view file, std::size_t offset) {
    Record record{};
    file.substr(std::min(offset, file.size())).copy(reinterpret_cast<char*>(&record), sizeof record);
    return record;
}

/// A plugin's `plugin_version`, or 0. Slurm's own plugins cannot be loaded outside their daemon.
std::uint32_t release_of(const Path& plugin) {
    const std::string file = read_file(plugin).value_or("");
    const auto header = record_at<Elf64_Ehdr>(file, 0);
    const auto section = [&](std::size_t index) {
        return record_at<Elf64_Shdr>(file, header.e_shoff + index * sizeof(Elf64_Shdr));
    };
    for (std::size_t index = 0; file.starts_with(ELFMAG) && index < header.e_shnum; ++index) {
        const auto table = section(index);
        const auto size = table.sh_type == SHT_DYNSYM ? std::min<std::size_t>(table.sh_size, file.size()) : 0;
        for (std::size_t at = 0; at < size; at += sizeof(Elf64_Sym)) {
            const auto symbol = record_at<Elf64_Sym>(file, table.sh_offset + at);
            const auto name = std::min<std::size_t>(section(table.sh_link).sh_offset + symbol.st_name, file.size());
            if (or_empty(file.c_str() + name) == "plugin_version") {
                const auto home = section(symbol.st_shndx);
                return record_at<std::uint32_t>(file, home.sh_offset + symbol.st_value - home.sh_addr);
            }
        }
    }
    return 0;
}

std::string dotted(std::uint32_t release) {
    return fmt::format("{}.{:02}.{}", release >> 16U, (release >> 8U) & 0xffU, release & 0xffU);
}

/// The first of that name, as Slurm searches. Empty if there is none.
Path find_in(const Strings& folders, const char* name) {
    for (const Path folder : folders) {
        if (std::filesystem::exists(folder / name)) {
            return folder / name;
        }
    }
    return {};
}

} // namespace

std::string why_unloadable(Plugin plugin, std::string_view plugin_dir) {
    const Strings folders = split_list(plugin_dir.empty() ? build_info::plugin_dir : plugin_dir, ':');
    const bool is_spank = plugin == Plugin::spank;
    const Path ours =
        is_spank ? Path(build_info::plugin_dir) / "spank_burro.so" : find_in(folders, "job_submit_burro.so");
    if (ours.empty()) {
        return fmt::format("job_submit_burro.so is not in Slurm's PluginDir ({}); it is installed to {}",
                           join(folders, ":"), build_info::plugin_dir);
    }
    const auto built_for = release_of(ours);
    if (built_for == 0) {
        return fmt::format("{} is missing or damaged", ours.string());
    }
    // No daemon starts unless Slurm's own plugins match it, so they tell which release starts next.
    const auto installed = release_of(find_in(folders, "select_cons_tres.so"));
    const unsigned ignored_bits = is_spank ? 8 : 0;
    if (built_for >> ignored_bits != installed >> ignored_bits) {
        return fmt::format("{} was built for Slurm {}, and {}", ours.string(), dotted(built_for),
                           installed == 0 ? "Slurm's own plugins are no longer in " + join(folders, ":")
                                          : "this is Slurm " + dotted(installed));
    }
    // An upgrade of the system may have taken away a library that it needs. Slurm's symbols are not here, of course.
    const std::string failure = ::dlopen(ours.c_str(), RTLD_LAZY | RTLD_LOCAL) == nullptr ? ::dlerror() : "";
    return failure.find("undefined symbol") == std::string::npos ? failure : "";
}

} // namespace burro::slurm
