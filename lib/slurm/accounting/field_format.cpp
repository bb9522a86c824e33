#include "field_format.hpp"

#include <sys/wait.h>

namespace burro::accounting::field {
namespace {

using namespace slurm::formats;

constexpr int any_unit = static_cast<int>(NO_VAL);

int chosen_unit(const Site& site) {
    return site.sizes.unit ? static_cast<int>(std::string_view(" KMGTP").find(*site.sizes.unit)) : any_unit;
}

std::uint32_t convert_flags(const Site& site) {
    return convert_exactly | (site.sizes.convert ? 0 : convert_never);
}

std::string scaled(double amount, int unit, int divisor, const Site& site) {
    std::array<char, 64> buffer{};
    const auto flags = divisor == 1024 ? convert_flags(site) : convert_flags(site) & ~convert_exactly;
    slurm_convert_num_unit2(amount, buffer.data(), buffer.size(), unit, chosen_unit(site), divisor, flags);
    return buffer.data();
}

Field resources(char* list, const Site& site, int unit, std::uint32_t convert, std::uint32_t flags, char* nodes) {
    return {take_string(slurmdb_make_tres_string_from_simple(list, site.resources.get(), unit, convert, flags, nodes))};
}

} // namespace

Field text(const char* value) {
    return {std::string(or_empty(value))};
}

Field count(Count value) {
    return value && *value < NO_VAL64 ? Field{std::to_string(*value), static_cast<double>(*value)} : Field{};
}

Field count32(std::uint32_t value) {
    return value < NO_VAL ? count(value) : Field{};
}

Field duration(std::int64_t seconds) {
    seconds = std::max<std::int64_t>(seconds, 0);
    return {slurm_time(Seconds{seconds}), static_cast<double>(seconds)};
}

Field cpu_time(std::uint64_t seconds, std::uint64_t microseconds) {
    seconds += microseconds / 1000000;
    const auto milliseconds = microseconds % 1000000 / 1000;
    return {seconds < 3600 && milliseconds > 0
                ? fmt::format("{:02}:{:02}.{:03}", seconds / 60, seconds % 60, milliseconds)
                : slurm_time(Seconds{seconds}),
            static_cast<double>(seconds * 1000 + milliseconds) / 1000};
}

Field date(time_t time) {
    std::array<char, 256> buffer{};
    slurm_make_time_str(&time, buffer.data(), buffer.size());
    return {buffer.data(), time > 0 && time < NO_VAL ? std::optional(static_cast<double>(time)) : std::nullopt};
}

Field exit_code(std::uint32_t wait_status) {
    if (wait_status == NO_VAL) {
        return {"0:0"};
    }
    const auto status = static_cast<int>(wait_status);
    const int code = WIFEXITED(status) ? WEXITSTATUS(status) % 128 : 0;
    return {fmt::format("{}:{}", code, WIFSIGNALED(status) ? WTERMSIG(status) : 0)};
}

Field sluid(std::uint64_t id) {
    std::string name = "s";
    for (int shift = 60; shift >= 0; shift -= 5) {
        name += "0123456789ABCDEFGHJKMNPQRSTVWXYZ"[id >> shift & 31U];
    }
    return {name};
}

Field time_limit(std::uint32_t minutes) {
    if (minutes >= NO_VAL) {
        return {minutes == INFINITE ? "UNLIMITED" : "Partition_Limit"};
    }
    return minutes == 0 ? Field{} : duration(std::int64_t{minutes} * 60);
}

Field size(Count bytes, const Site& site) {
    const auto amount = static_cast<double>(bytes.value_or(0));
    return bytes ? Field{scaled(amount, unit_none, 1024, site), amount} : Field{};
}

Field mebibytes(Count amount, const Site& site) {
    const auto mib = static_cast<double>(amount.value_or(0));
    return amount ? Field{scaled(mib, unit_mega, 1024, site), mib * 0x1p20} : Field{};
}

Field transferred(Count bytes, const Site& site) {
    if (bytes.value_or(0) == 0) {
        return count(bytes);
    }
    const double mib = static_cast<double>(*bytes) / 0x1p20;
    return {mib > 1 ? scaled(mib, unit_mega, 1024, site) : fmt::format("{:.2f}M", mib), static_cast<double>(*bytes)};
}

Field energy(Count joules, const Site& site) {
    const auto amount = static_cast<double>(joules < NO_VAL64 ? joules.value_or(0) : 0);
    return {scaled(amount, unit_none, 1000, site), amount};
}

Field frequency(double kilohertz, const Site& site) {
    return kilohertz == NO_VAL ? Field{} : Field{scaled(kilohertz, unit_kilo, 1000, site), kilohertz * 1000};
}

Field requested_frequency(std::uint32_t code, const Site& site) {
    static const std::map<std::uint32_t, const char*> names{{CPU_FREQ_LOW, "Low"},
                                                            {CPU_FREQ_MEDIUM, "Medium"},
                                                            {CPU_FREQ_HIGHM1, "Highm1"},
                                                            {CPU_FREQ_HIGH, "High"},
                                                            {CPU_FREQ_CONSERVATIVE, "Conservative"},
                                                            {CPU_FREQ_PERFORMANCE, "Performance"},
                                                            {CPU_FREQ_POWERSAVE, "PowerSave"},
                                                            {CPU_FREQ_USERSPACE, "UserSpace"},
                                                            {CPU_FREQ_ONDEMAND, "OnDemand"},
                                                            {CPU_FREQ_SCHEDUTIL, "SchedUtil"}};
    if (code != 0 && (code & CPU_FREQ_RANGE_FLAG) == 0) {
        return {frequency(code, site).text};
    }
    return {names.contains(code) ? names.at(code) : "Unknown"};
}

Field node(const char* nodes, Count index) {
    auto* hosts = index && nodes != nullptr ? slurm_hostlist_create(nodes) : nullptr;
    if (hosts == nullptr) {
        return {};
    }
    const bool listed = *index < static_cast<std::uint64_t>(slurm_hostlist_count(hosts));
    char* host = listed ? slurm_hostlist_nth(hosts, static_cast<int>(*index)) : nullptr;
    Field name = text(host);
    std::free(host);
    slurm_hostlist_destroy(hosts);
    return name;
}

Field allocation(char* list, const Site& site) {
    return resources(list, site, chosen_unit(site), convert_flags(site), 0, nullptr);
}

Field usage(char* list, const Site& site) {
    return resources(list, site, chosen_unit(site), convert_flags(site), tres_are_usage, nullptr);
}

Field places(char* list, char* nodes, const Site& site) {
    return resources(list, site, any_unit, convert_raw, 0, nodes);
}

} // namespace burro::accounting::field
