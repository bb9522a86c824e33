#include "burro/base/error.hpp"
#include "burro/host/file.hpp"
#include "burro/host/systemd.hpp"

#include <systemd/sd-bus.h>

#include <memory>

namespace burro {
namespace {

constexpr const char* service = "org.freedesktop.login1";
constexpr const char* object = "/org/freedesktop/login1";
constexpr const char* manager = "org.freedesktop.login1.Manager";

/// It is kept, because a daemon asks every second. Null where there is no D-Bus, and so no logind.
sd_bus* system_bus() {
    thread_local std::unique_ptr<sd_bus, decltype(&sd_bus_flush_close_unref)> bus(nullptr, sd_bus_flush_close_unref);
    if (sd_bus* opened = nullptr; (!bus || ::sd_bus_is_open(bus.get()) <= 0) && ::sd_bus_open_system(&opened) >= 0) {
        bus.reset(opened);
    }
    return bus.get();
}

void check(int status, std::string_view action) {
    if (status < 0) {
        throw Error("logind could not {}: {}", action, std::generic_category().message(-status));
    }
}

/// logind tells this only in a file of its own.
std::string terminal_of_shutdown() {
    for (const auto& line : split_list(read_file("/run/systemd/shutdown/scheduled").value_or(""), '\n')) {
        if (line.starts_with("TTY=")) {
            return line.substr(4);
        }
    }
    return {};
}

} // namespace

std::optional<ScheduledShutdown> scheduled_shutdown() {
    sd_bus* bus = system_bus();
    if (bus == nullptr) {
        return std::nullopt;
    }
    sd_bus_message* reply = nullptr;
    check(::sd_bus_get_property(bus, service, object, manager, "ScheduledShutdown", nullptr, &reply, "(st)"),
          "tell of a scheduled reboot");
    const std::unique_ptr<sd_bus_message, decltype(&sd_bus_message_unref)> owned(reply, sd_bus_message_unref);
    const char* kind = nullptr;
    std::uint64_t microseconds = 0;
    check(::sd_bus_message_read(reply, "(st)", &kind, &microseconds), "tell of a scheduled reboot");
    if (or_empty(kind).empty() || or_empty(kind).starts_with("dry-")) {
        return std::nullopt;
    }
    return ScheduledShutdown{Timestamp{Seconds{microseconds / 1'000'000}}, terminal_of_shutdown()};
}

void schedule_reboot(Timestamp time) {
    const auto microseconds = static_cast<std::uint64_t>(time.time_since_epoch().count()) * 1'000'000;
    check(::sd_bus_call_method(system_bus(), service, object, manager, "SetWallMessage", nullptr, nullptr, "sb", "", 1),
          "warn the users");
    check(::sd_bus_call_method(system_bus(), service, object, manager, "ScheduleShutdown", nullptr, nullptr, "st",
                               "reboot", microseconds),
          "schedule the reboot");
}

void cancel_shutdown() {
    check(::sd_bus_call_method(system_bus(), service, object, manager, "CancelScheduledShutdown", nullptr, nullptr, ""),
          "cancel the reboot");
}

} // namespace burro
