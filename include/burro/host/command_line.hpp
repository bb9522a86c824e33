#pragma once

#include "burro/build_info.hpp"

#include <CLI/CLI.hpp>

#include <optional>

// CLI11 takes seconds to compile: include this in one file of a command.
namespace burro {

/// Adds -V and parses. Returns the exit status if the command should end now: 0 after -h or -V, 2 for bad usage.
inline std::optional<int> parse_command_line(CLI::App& app, int argc, const char* const* argv) {
    app.set_version_flag("-V,--version", app.get_name() + " " + build_info::version);
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    return std::nullopt;
}

} // namespace burro
