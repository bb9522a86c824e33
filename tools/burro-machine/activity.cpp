#include "activity.hpp"

#include "burro/host/process.hpp"
#include "burro/host/users.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace burro::host_limits {
namespace {

/// The variables that lead to a graphical program's display. Empty for any other process.
Strings display_of(const Process& process) {
    const std::string maps = read_kernel_file(process.folder / "maps");
    if (maps.find("/libxcb") == std::string::npos && maps.find("/libwayland-client") == std::string::npos) {
        return {};
    }
    Strings variables = split_list(read_kernel_file(process.folder / "environ"), '\0');
    const auto names_display = [](const std::string& each) {
        return (each.starts_with("DISPLAY=") || each.starts_with("WAYLAND_DISPLAY=")) && !each.ends_with('=');
    };
    std::erase_if(variables, [&](const std::string& each) {
        return !names_display(each) && !each.starts_with("XAUTHORITY=") && !each.starts_with("HOME=");
    });
    return std::ranges::any_of(variables, names_display) ? variables : Strings{};
}

/// The display is the user's choice, so the user asks it.
std::optional<std::chrono::milliseconds> idle_time(const Strings& display, const User& user) {
    Strings command{"setpriv", fmt::format("--reuid={}", raw(user.uid)), fmt::format("--regid={}", raw(user.gid)),
                    "--clear-groups", "env"};
    command.insert(command.end(), display.begin(), display.end());
    command.emplace_back("xprintidle");
    try {
        const auto idle =
            number_in(output_of(command, {.environment = Strings{"PATH=/usr/bin"}, .timeout = Seconds{3}}));
        return idle ? std::optional(std::chrono::milliseconds{*idle}) : std::nullopt;
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

} // namespace

bool is_compiler(const Process& process) {
    // Not make or ninja, which also run simulations. The kernel cuts a name at 15 characters.
    static const Strings exact{"cc1",      "cc1plus", "f951",   "lto1",     "lto1-ltrans", "lto1-wpa", "ld",
                               "ld.bfd",   "ld.gold", "ld.lld", "mold",     "collect2",    "rustc",    "javac",
                               "nvcc",     "cicc",    "ptxas",  "cudafe++", "compile",     "fortcom",  "mcpcom",
                               "xfortcom", "icx",     "icpx",   "ifx",      "nvc",         "nvc++",    "nvfortran"};
    const auto& name = process.name;
    return contains(exact, name) || name.starts_with("clang") || name.starts_with("flang") || name.starts_with("ghc");
}

bool works_on_screen(const std::vector<Process>& processes, Uid owner, Seconds period) {
    std::set<Strings> displays;
    std::ranges::transform(processes, std::inserter(displays, displays.end()), display_of);
    displays.erase(Strings{});
    const auto user = displays.empty() ? std::nullopt : find_user(owner);
    return user && std::ranges::any_of(displays, [&](const Strings& display) {
               const auto idle = idle_time(display, *user);
               return !idle || *idle < period;
           });
}

} // namespace burro::host_limits
