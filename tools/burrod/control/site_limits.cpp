#include "site_limits.hpp"

#include "burro/host/file.hpp"
#include "burro/host/log.hpp"
#include "burro/ipc/paths.hpp"
#include "burro/slurm/associations.hpp"

#include <algorithm>

namespace burro {
namespace {

using LimitsByUser = std::map<std::string, UserLimits>;

/// A line for each limit: the user, the limit's name and its value.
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

void follow_site_limits(const Cluster& cluster, const slurm::Database& database, const People& people) {
    const std::string text = read_file(paths::site_limits()).value_or("");
    LimitsByUser known = decode(text);
    std::erase_if(known, [&](const auto& entry) { return !people.contains(entry.first); });
    for (const auto& [name, person] : people) {
        try_or_log(name, [&, &name = name, &person = person] {
            const UserLimits site = site_limits(cluster, person);
            for (const auto& [account, limits] : known[name] == site ? LimitsByUser{} : person.limits) {
                if (const UserLimits next = following(limits, known[name], site);
                    cluster.is_pools_account(account) && next != limits) {
                    slurm::change_limits(database, person, account, next);
                    log("{}: the site's limits now hold in {} too", name, account);
                }
            }
            known[name] = site;
        });
    }
    if (encode(known) != text) {
        write_atomically(paths::site_limits(), encode(known), 0600);
    }
}

} // namespace burro
