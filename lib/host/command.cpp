#include "burro/host/command.hpp"

#include "burro/base/error.hpp"
#include "burro/base/text.hpp"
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
