#include "burro/host/command.hpp"
#include "burro/ipc/control_client.hpp"
#include "commands.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace burro {

int run_member_change(std::string_view request, const Strings& users) {
    int status = 0;
    for (const auto& user : users) {
        // One bad name does not stop the rest.
        status |= guarded_main("burroctl", [&] {
            fmt::print("{}\n", printable(control::ask(fmt::format("{} {}", request, user))));
            return 0;
        });
    }
    return status;
}

int run_member_list(bool json) {
    Strings lines = split_list(control::ask(control::list_users), '\n');
    std::ranges::sort(lines);
    auto users = nlohmann::json::array();
    for (const auto& line : lines) {
        const auto space = line.rfind(' ');
        const auto name = printable(line.substr(0, space));
        if (json) {
            users.push_back({{"user", name}, {"class", line.substr(space + 1)}});
        } else {
            fmt::print("{:<20} {}\n", name, line.substr(space + 1));
        }
    }
    if (json) {
        fmt::print("{}\n", users.dump(2));
    }
    return 0;
}

} // namespace burro
