#include "burro/policy/interactive_use.hpp"
#include "catch.hpp"

using namespace burro;
using namespace std::chrono_literals;
using MonitorAction = InteractiveUseMonitor::Action;

namespace {

/// The calls in a stretch of the same conduct, watched every 5 s.
std::vector<MonitorAction> play(InteractiveUseMonitor& monitor, const Policy::Cards& rules, ActivitySample sample,
                                Seconds length, bool on_screen = false) {
    sample.span = 5s;
    std::vector<MonitorAction> calls;
    for (; length > 0s; length -= 5s) {
        if (const MonitorAction action = monitor.watch(rules, sample, [&](Seconds) { return on_screen; });
            action != MonitorAction::none) {
            calls.push_back(action);
        }
    }
    return calls;
}

} // namespace

TEST_CASE("cards follow heavy use with nobody at the keyboard") {
    Policy::Cards rules;
    InteractiveUseMonitor monitor;
    const ActivitySample heavy{.cores = 1};
    SECTION("ten heavy minutes give one yellow card, and no red one by default") {
        CHECK(play(monitor, rules, heavy, 595s).empty());
        CHECK(play(monitor, rules, heavy, 5h) == std::vector{MonitorAction::yellow});
    }
    SECTION("a key or a compiler starts the count again") {
        play(monitor, rules, heavy, 9min);
        play(monitor, rules,
             GENERATE(ActivitySample{.cores = 1, .typed = true}, ActivitySample{.cores = 1, .compiled = true}), 5s);
        CHECK(play(monitor, rules, heavy, 9min).empty());
    }
    SECTION("short pauses do not, and short bursts never add up") {
        InteractiveUseMonitor bursts;
        for (int minute = 0; minute < 15; ++minute) {
            play(monitor, rules, heavy, 55s);
            play(monitor, rules, {}, 5s);
            play(bursts, rules, heavy, 2min);
            play(bursts, rules, {}, 3min);
        }
        CHECK(monitor.card() == Card::yellow);
        CHECK(play(bursts, rules, heavy, 9min).empty());
    }
    SECTION("work on the screen is no offence") {
        CHECK(play(monitor, rules, heavy, 5h, true).empty());
    }
    SECTION("typing does not lift a red card, and calm does") {
        rules.red_after = 5min;
        CHECK(play(monitor, rules, heavy, 15min) == std::vector{MonitorAction::yellow, MonitorAction::red});
        CHECK(play(monitor, rules, {.cores = 1, .typed = true}, 1h).empty());
        CHECK(play(monitor, rules, {}, 2min) == std::vector{MonitorAction::calmed_down});
    }
    SECTION("an idle GPU gets one reminder for each idle spell") {
        CHECK(play(monitor, rules, {}, 3h).empty());
        CHECK(play(monitor, rules, {.holds_gpu = true}, 5h) == std::vector{MonitorAction::gpu_reminder});
        CHECK(play(monitor, rules, {.cores = 0.1, .holds_gpu = true}, 3h).empty());
        CHECK(play(monitor, rules, {.holds_gpu = true}, 1h) == std::vector{MonitorAction::gpu_reminder});
    }
}
