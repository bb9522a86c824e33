#include "user_limits.hpp"

#include "burro/host/file.hpp"
#include "burro/host/log.hpp"
#include "burro/ipc/paths.hpp"
#include "burro/slurm/associations.hpp"

#include <algorithm>

namespace burro {
namespace {

using LimitsByUser = std::map<std::string, UserLimits>;

/// A line for each limit: the user (USER/POOL for one of the policy's), the limit's name and its value.
LimitsByUser decode(const std::string& text) {
    LimitsByUser users;
    for (const auto& line : split_list(text, '\n')) {
        if (const Strings words = split_list(line, ' '); words.size() == 3) {
            users[words[0]][words[1]] = parse_number<std::uint64_t>(words[2]).value_or(0);
        }
    }
    return users;
}

std::string encode(const LimitsByUser& users) {
    std::string text;
    for (const auto& [user, limits] : users) {
        for (const auto& [name, limit] : limits) {
            text += fmt::format("{} {} {}\n", user, name, limit);
        }
    }
    return text;
}

} // namespace

void follow_limits(const Cluster& cluster, const Rosters& rosters, const slurm::Database& database,
                   const People& people) {
    const std::string text = read_file(paths::site_limits()).value_or("");
    LimitsByUser known = decode(text);
    const auto gpus = slurm::gpu_resource(database);
    const auto follow = [&](const Person& person, const UserLimits& site, const Pool& pool) {
        const auto roster = rosters.find(pool.policy.pool);
        if (roster == rosters.end() || !roster->second.contains(person.uid)) {
            return;
        }
        const UserLimits policy =
            association_limits(pool.limits_of(person.uid, roster->second.at(person.uid), now()), gpus);
        UserLimits& last_policy = known[person.name + '/' + pool.policy.pool];
        const UserLimits before = tightest(known[person.name], last_policy);
        const UserLimits wanted = tightest(site, policy);
        for (const auto& [account, limits] : person.limits) {
            // The policy's hold even if someone has lifted them by hand.
            if (const UserLimits next = tightest(following(limits, before, wanted), policy);
                pool.class_of_account(account) && next != limits) {
                slurm::change_limits(database, person, account, next);
                log("{}: changed the limits in {}, to follow the {}", person.name, account,
                    policy != last_policy ? "policy" : "site's accounts");
            }
        }
        last_policy = policy;
    };
    for (const auto& entry : people) {
        try_or_log(entry.first, [&, &person = entry.second] {
            const UserLimits site = site_limits(cluster, person);
            for (const Pool& pool : cluster.pools) {
                follow(person, site, pool);
            }
            known[person.name] = site;
        });
    }
    if (encode(known) != text) {
        write_atomically(paths::site_limits(), encode(known), 0600);
    }
}

} // namespace burro
