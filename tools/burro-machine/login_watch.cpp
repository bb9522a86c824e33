#include "login_watch.hpp"

#include "burro/host_limits/logins.hpp"
#include "burro/ipc/published.hpp"
#include "burro/policy/machine_rules.hpp"

#include <fmt/core.h>

#include <utility>

namespace burro::host_limits {
namespace {

/// systemd limits each user to all of the logins' memory. A limit on user.slice would bind root and the admins too.
void divide_memory(const std::map<Uid, Cgroup>& slices, Bytes total) {
    std::map<Uid, Bytes> held;
    Bytes held_by_all;
    for (const auto& [user, slice] : slices) {
        held_by_all += held[user] = memory_held(slice);
    }
    for (const auto& [user, slice] : slices) {
        if (const auto present = slice.number("memory.max")) {
            const Bytes limit = login_memory_limit(total, held_by_all - held[user], held[user], Bytes{*present});
            if (limit.count != *present) {
                slice.write("memory.max", limit.count);
            }
        }
    }
}

std::string hint(const Pool& pool, Uid user) {
    const Roster roster = roster_of(pool);
    const bool is_external = roster.contains(user) && roster.at(user) == UserClass::external;
    return fmt::format("your programs are being slowed down: outside Slurm, each user gets {:g} of a core. "
                       "For whole cores, run `sinter{} -n CORES` and work in that shell, or use sbatch.",
                       *pool.policy.logins.cpu, is_external ? " -p " + pool.policy.batch.partition : "");
}

} // namespace

void LoginWatch::operator()(const Pool& pool) {
    auto slices = login_slices();
    std::erase_if(slices, [](const auto& slice) { return std::filesystem::exists(exemption_file(slice.first)); });
    std::erase_if(m_logins, [&](const auto& login) { return !slices.contains(login.first); });
    const Seconds span = now() - std::exchange(m_last_look, now());
    for (const auto& [user, slice] : slices) {
        watch_cpu(pool, user, slice, span);
    }
    if (const auto total = applied_login_memory()) {
        divide_memory(slices, *total);
    }
}

void LoginWatch::watch_cpu(const Pool& pool, Uid user, const Cgroup& slice, Seconds span) {
    constexpr std::uint64_t periods_a_second = 10;
    const auto throttled = slice.number("cpu.stat", "nr_throttled").value_or(0);
    Login& login = m_logins.try_emplace(user, Login{throttled}).first->second;
    const auto before = std::exchange(login.throttled_periods, throttled);
    const bool is_at_cap = throttled > before + static_cast<std::uint64_t>(span.count()) * periods_a_second / 4;
    login.at_cap = is_at_cap ? login.at_cap + span : std::max(login.at_cap - span, Seconds{0});

    const auto& rules = pool.policy.logins;
    if (rules.cpu && rules.hint_after && !login.hinted && login.at_cap >= *rules.hint_after) {
        const auto terminal = latest_terminal(processes_in(slice), user);
        login.hinted = terminal && terminal->show(hint(pool, user));
        login.at_cap = Seconds{0};
    }
}

} // namespace burro::host_limits
