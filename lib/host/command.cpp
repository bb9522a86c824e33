#include "burro/host/command.hpp"

#include "burro/base/error.hpp"
#include "burro/build_info.hpp"
#include "burro/host/log.hpp"

#include <cstdio>

namespace burro {
namespace {

int report(std::string_view name, const std::exception& error, int status) {
    std::fflush(stdout);
    const auto message = fmt::format("{}: {}", name, error.what());
    for (const auto line : split(message, '\n')) {
        log_line(line);
    }
    return status;
}

} // namespace

void answer_help_or_refuse(std::string_view name, const Strings& arguments, std::string_view usage) {
    if (arguments == Strings{"-h"} || arguments == Strings{"--help"}) {
        fmt::print("{}\n", usage);
    } else if (arguments == Strings{"-V"} || arguments == Strings{"--version"}) {
        fmt::print("{} {}\n", name, build_info::version);
    } else {
        throw UsageError("{}", usage);
    }
}

int guarded_main(std::string_view name, const std::function<int()>& body) noexcept {
    try {
        const int status = body();
        if (std::fflush(stdout) != 0) {
            throw_errno("cannot write the output");
        }
        return status;
    } catch (const Error& error) {
        return report(name, error, error.exit_status());
    } catch (const std::exception& error) {
        return report(name, error, 1);
    }
}

} // namespace burro
