#include "burro/machine/cards.hpp"
#include "burro/machine/logins.hpp"
#include "burro/machine/reboot.hpp"
#include "commands.hpp"
#include "json.hpp"

#include <fmt/core.h>

namespace burro {

int run_card_list(bool json) {
    auto document = Document::array();
    constexpr const char* row = "{:<10} {:<16} {:<7} {:<21} {}\n";
    std::string table;
    for (const auto& booking : machine::decode_bookings(machine::ask_referee("list"))) {
        const std::string user = user_name(booking.owner);
        const char* giver = booking.by_admin ? "admin" : "policy";
        table += fmt::format(row, raw(booking.job), printable(user), name_of(booking.card),
                             machine::local_time(booking.since), giver);
        document.push_back({{"job", raw(booking.job)},
                            {"user", user},
                            {"card", name_of(booking.card)},
                            {"since", booking.since.time_since_epoch().count()},
                            {"given_by", giver}});
    }
    fmt::print("{}", json            ? printed(document)
                     : table.empty() ? "No job has a card.\n"
                                     : fmt::format(row, "JOB", "USER", "CARD", "SINCE", "GIVEN BY") + table);
    return 0;
}

int run_card_change(std::string_view request, JobId job) {
    machine::ask_referee(fmt::format("{} {}", request, raw(job)));
    fmt::print("Job {} has {} card, and its owner has been told.\n", raw(job), request == "red" ? "a red" : "no");
    return 0;
}

} // namespace burro
