#include "burro/host_limits/cards.hpp"
#include "burro/host_limits/logins.hpp"
#include "burro/host_limits/reboot.hpp"
#include "burro/ipc/machine_requests.hpp"
#include "commands.hpp"
#include "json.hpp"

#include <fmt/core.h>

namespace burro {

int run_card_list(bool json) {
    auto document = Document::array();
    constexpr const char* row = "{:<10} {:<16} {:<7} {:<21} {}\n";
    std::string table;
    for (const auto& record : machine::ask(machine::list_cards)) {
        const std::string user = user_name(record.owner);
        const char* giver = record.by_admin ? "admin" : "policy";
        table += fmt::format(row, raw(record.job), printable(user), name_of(record.card),
                             host_limits::local_time(record.since), giver);
        document.push_back({{"job", raw(record.job)},
                            {"user", user},
                            {"card", name_of(record.card)},
                            {"since", record.since.time_since_epoch().count()},
                            {"given_by", giver}});
    }
    fmt::print("{}", json            ? printed(document)
                     : table.empty() ? "No job has a card.\n"
                                     : fmt::format(row, "JOB", "USER", "CARD", "SINCE", "GIVEN BY") + table);
    return 0;
}

int run_card_change(JobId job, bool is_red) {
    machine::ask(machine::give_card, {job, is_red ? Card::red : Card::none});
    fmt::print("Job {} has {} card, and its owner has been told.\n", raw(job), is_red ? "a red" : "no");
    return 0;
}

} // namespace burro
