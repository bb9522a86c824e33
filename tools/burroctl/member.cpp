#include "burro/host/command.hpp"
#include "burro/ipc/control_requests.hpp"
#include "commands.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace burro {

int run_member_change(const Strings& users, bool add) {
    int status = 0;
    for (const auto& user : users) {
        // One bad name does not stop the rest.
        status |= guarded_main("burroctl", [&] {
            fmt::print("{}\n", printable(control::ask(add ? control::add_member : control::remove_member, user)));
            return 0;
        });
    }
    return status;
}

int run_member_list(bool json) {
    auto users = Json::array();
    for (const auto& [name, user_class] : control::ask(control::list_users)) {
        const char* word = user_class == UserClass::member ? "member" : "external";
        if (json) {
            users.push_back({{"user", printable(name)}, {"class", word}});
        } else {
            fmt::print("{:<20} {}\n", printable(name), word);
        }
    }
    if (json) {
        fmt::print("{}\n", users.dump(2));
    }
    return 0;
}

} // namespace burro
