// The daemon of the machine around the queue. The limits themselves are systemd's and the kernel's,
// and stay in force without it.

#include "burro/host/command.hpp"
#include "burro/host/systemd.hpp"
#include "burro/host_limits/logins.hpp"
#include "burro/host_limits/quotas.hpp"
#include "burro/ipc/machine_requests.hpp"
#include "burro/ipc/periodic_tasks.hpp"
#include "burro/ipc/published.hpp"
#include "burro/ipc/service.hpp"
#include "card_watch.hpp"
#include "login_watch.hpp"
#include "reboot_watch.hpp"

namespace burro::host_limits {
namespace {

using namespace std::chrono_literals;

constexpr const char* usage = "Usage: burro-machine watch | stopping\n`burroctl apply` starts it through systemd.";

constexpr Access admins{"root and the policy's admins", [](Uid caller) {
                            return caller == Uid::root || Exempt(applied_pool().policy).is_admin(caller);
                        }};

Service machine_service(CardWatch& cards) {
    // clang-format off
    return {
        {machine::list_cards, anyone, [&](Uid caller, Nothing) { return cards.list(admins.allows(caller) ? std::nullopt : std::optional(caller)); }},
        {machine::give_card,  admins, [&](Uid, const auto& card) { cards.give(applied_pool(), card.first, card.second); }},
    };
    // clang-format on
}

[[noreturn]] void watch() {
    PeriodicTasks tasks("burro-machine");
    CardWatch cards;
    tasks.add("logins", 2s, LoginWatch{});
    tasks.add("reboots", 1s, RebootWatch{});
    tasks.add("quotas", 500ms, [keeper = std::optional<QuotaKeeper>()](const Pool& pool) mutable {
        (keeper ? *keeper : keeper.emplace()).update(pool);
    });
    tasks.add("cards", 1s, [&](const Pool& pool) { cards.look(pool); });
    tasks.add_service([&] {
        serve(paths::machine_socket(), [service = machine_service(cards)](Uid caller, std::string_view request) {
            return answer(service, caller, request);
        });
    });
    tasks.run();
}

int run(const Strings& arguments) {
    if (arguments == Strings{"watch"}) {
        watch();
    } else if (arguments == Strings{"stopping"}) {
        if (const auto pool = published_pool(); pool && is_shutting_down()) {
            save_running_jobs(*pool);
        }
    } else {
        answer_help_or_refuse("burro-machine", arguments, usage);
    }
    return 0;
}

} // namespace
} // namespace burro::host_limits

int main(int argc, char** argv) {
    return burro::guarded_main("burro-machine", [&] { return burro::host_limits::run({argv + 1, argv + argc}); });
}
