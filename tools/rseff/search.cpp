#include "search.hpp"

#include "burro/base/error.hpp"
#include "burro/host/users.hpp"
#include "burro/report/report.hpp"
#include "terminal.hpp"
#include "words.hpp"

#include <getopt.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace burro::rseff {
namespace {

using accounting::Range;

template <typename Find>
Strings numeric_ids(std::string_view names, std::string_view what, Find find_id) {
    if (!names.empty() && split_list(names).empty()) {
        throw UsageError("'{}' names no {}", printable(names), what);
    }
    Strings ids;
    for (const auto& name : split_list(names)) {
        const auto id = find_id(name);
        if (!id && !parse_number<std::uint32_t>(name)) {
            throw UsageError("there is no {} '{}'", what, printable(name));
        }
        ids.push_back(id ? std::to_string(*id) : name);
    }
    return ids;
}

Strings user_ids(std::string_view names) {
    return numeric_ids(names, "user", [](const std::string& name) {
        const auto user = find_user(name);
        return user ? std::optional(raw(user->uid)) : std::nullopt;
    });
}

Strings group_ids(std::string_view names) {
    return numeric_ids(names, "group", [](const std::string& name) {
        const auto group = find_group(name);
        return group ? std::optional(raw(group->gid)) : std::nullopt;
    });
}

Range parse_range(std::string_view text) {
    const auto ends = split(text, '-');
    const auto min = parse_number<std::uint32_t>(ends.front());
    const auto max = parse_number<std::uint32_t>(ends.back());
    if (!min || !max || ends.size() > 2) {
        throw UsageError("'{}' is not a number or a range such as 4-16", printable(text));
    }
    return {*min, *max};
}

std::uint32_t minutes(const std::string& text) {
    return static_cast<std::uint32_t>(accounting::parse_time_limit(text).count());
}

char parse_unit(std::string_view text) {
    const auto place = std::string_view("kmgtp").find(lower(text.substr(0, 1)));
    if (text.empty() || place == std::string_view::npos) {
        throw UsageError("--units takes K, M, G, T or P, not '{}'", printable(text));
    }
    return "KMGTP"[place];
}

void add(Strings& list, const Strings& more) {
    list.insert(list.end(), more.begin(), more.end());
}

using Apply = void (*)(Search& search, const std::string& value);

struct SacctOption {
    const char* name;
    char letter;
    int takes; ///< As for getopt_long.
    Apply apply = [](Search&, const std::string&) {};
};

#define DO(action) [](Search& search, const std::string& value [[maybe_unused]]) { action; }
#define LIST(list, items) required_argument, DO(add(search.query.list, items))

/// Those without an action change only what sacct prints, or would cut times and so falsify efficiencies.
const std::vector<SacctOption>& sacct_options() {
    static const std::vector<SacctOption> options{
        {"accounts", 'A', LIST(accounts, split_list(lower(value)))},
        {"allclusters", 'L', no_argument, DO(search.query.clusters = {"all"})},
        {"allocations", 'X', no_argument, DO(search.reads_steps = false)},
        {"allusers", 'a', no_argument, DO(search.query.uids.clear())},
        {"associations", 'x', LIST(associations, split_list(value))},
        {"clusters", 'M', LIST(clusters, split_list(lower(value)))},
        {"constraints", 'C', LIST(constraints, split_list(value))},
        {"duplicates", 'D', no_argument, DO(search.duplicates = true)},
        {"endtime", 'E', required_argument, DO(search.query.until = accounting::parse_time(value))},
        {"gid", 'g', LIST(gids, group_ids(value))},
        {"group", 0, LIST(gids, group_ids(value))},
        {"local", 0, no_argument},
        {"name", 0, LIST(names, split_list(value))},
        {"ncpus", 'I', required_argument, DO(search.query.cpu_count = parse_range(value))},
        {"nnodes", 'i', required_argument, DO(search.query.node_count = parse_range(value))},
        {"noconvert", 0, no_argument, DO(search.query.sizes.convert = false)},
        {"nodelist", 'N', required_argument, DO(search.query.nodes = value)},
        {"noheader", 'n', no_argument},
        {"partition", 'r', LIST(partitions, split_list(value))},
        {"qos", 'q', LIST(qos, split_list(value))},
        {"starttime", 'S', required_argument, DO(search.query.since = accounting::parse_time(value))},
        {"state", 's', LIST(states, split_list(value))},
        {"timelimit-max", 'K', required_argument, DO(search.query.limit_minutes.max = minutes(value))},
        {"timelimit-min", 'k', required_argument, DO(search.query.limit_minutes.min = minutes(value))},
        {"truncate", 'T', no_argument},
        {"uid", 0, LIST(uids, user_ids(value))},
        {"units", 0, required_argument, DO(search.query.sizes.unit = parse_unit(value))},
        {"user", 'u', LIST(uids, user_ids(value))},
        {"wckeys", 'W', LIST(wckeys, split_list(value))},
        {"whole-hetjob", 0, optional_argument},
    };
    return options;
}

void apply_sacct_options(Search& search, Strings words) {
    constexpr int first_long_code = 256;
    std::string letters = "+";
    std::vector<option> names;
    std::map<int, Apply> actions;
    for (const auto& known : sacct_options()) {
        const int code = known.letter != 0 ? known.letter : first_long_code + static_cast<int>(names.size());
        if (known.letter != 0) {
            letters.append(1, known.letter).append(known.takes == required_argument ? ":" : "");
        }
        names.push_back({known.name, known.takes, nullptr, code});
        actions[code] = known.apply;
    }
    names.push_back({});

    words.insert(words.begin(), "rseff: --extra-args"); // getopt starts its complaints with this.
    std::vector<char*> argv;
    std::ranges::transform(words, std::back_inserter(argv), [](std::string& word) { return word.data(); });
    const auto argc = static_cast<int>(argv.size());
    for (int code = 0; (code = getopt_long(argc, argv.data(), letters.c_str(), names.data(), nullptr)) != -1;) {
        if (!actions.contains(code)) {
            throw UsageError("--extra-args takes the options of sacct that choose jobs; rseff(1) lists them");
        }
        actions[code](search, std::string(or_empty(optarg)));
    }
    if (optind < argc) {
        throw UsageError("--extra-args: '{}' is not an option", printable(words[static_cast<std::size_t>(optind)]));
    }
}

/// As in reportseff, an unknown state is no failure.
Strings parse_states(std::string_view list) {
    Strings states;
    for (const auto& word : split_list(list)) {
        if (const auto state = accounting::parse_state(word)) {
            states.push_back(*state);
        } else {
            warn(fmt::format("Unknown state {}", word));
        }
    }
    return states;
}

Timestamp midnight_a_week_ago() {
    const time_t present = time(nullptr);
    tm date{};
    localtime_r(&present, &date);
    date = {.tm_mday = date.tm_mday - 7, .tm_mon = date.tm_mon, .tm_year = date.tm_year, .tm_isdst = -1};
    return Timestamp{Seconds{mktime(&date)}};
}

} // namespace

Search make_search(const Options& options) {
    Search search{.takes_all = !options.user.empty() || (!options.since.empty() && options.jobs.empty())};
    auto& query = search.query;
    query.uids = user_ids(options.user);
    query.partitions = split_list(options.partition);
    query.clusters = split_list(lower(options.cluster));
    if (!options.since.empty()) {
        query.since = accounting::parse_time(options.since);
    } else if (!options.user.empty()) {
        query.since = midnight_a_week_ago();
    }
    if (!options.until.empty()) {
        query.until = accounting::parse_time(options.until);
    }
    apply_sacct_options(search, shell_words(options.extra_args));
    if (!query.partitions.empty() || options.group_by == "partition") {
        search.cluster = cluster_for_reports();
    }
    for (const Pool& pool : search.cluster ? search.cluster->pools : std::vector<Pool>{}) {
        std::ranges::copy_if(pool.partitions(), std::back_inserter(query.partitions),
                             [&, named = query.partitions](const auto& name) {
                                 return pool.has_partition(name) && !contains(named, name) &&
                                        contains(named, pool.shown_partition(name));
                             });
    }
    if (query.since && query.since > query.until.value_or(now())) {
        throw UsageError("the period starts after it ends; check --since and --until");
    }
    search.is_filtered = query.since || query.until || !query.partitions.empty() || !options.extra_args.empty();

    if (!options.state.empty()) {
        search.states = parse_states(options.state);
        if (search.states->empty()) {
            warn("No valid states provided to include");
        }
    }
    search.not_states = parse_states(options.not_state);
    if (!options.not_state.empty() && search.not_states.empty()) {
        warn("No valid states provided to exclude");
    }
    return search;
}

} // namespace burro::rseff
