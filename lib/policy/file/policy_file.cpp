#include "burro/policy/policy_file.hpp"

#include "burro/policy/cluster.hpp"
#include "key_reader.hpp"

#include <algorithm>

namespace burro {
namespace {

using enum Key::Scope;

/// Whether a key, or every key of a section, has one of these scopes.
bool has_scope(const std::string& name, std::initializer_list<Key::Scope> scopes) {
    static const auto by_name = [] {
        std::multimap<std::string_view, Key::Scope> all{
            {"pools", cluster}, {"partitions", cluster}, {"nodes", cluster}};
        Policy any;
        for_each_key(any, [&](const Key& key, auto&, auto) {
            all.emplace(key.name, key.scope);
            all.emplace(key.name.substr(0, key.name.find('.')), key.scope);
        });
        return all;
    }();
    const auto [first, end] = by_name.equal_range(name);
    return first != end &&
           std::all_of(first, end, [&](const auto& entry) { return std::ranges::count(scopes, entry.second) > 0; });
}

/// Keeps `shorter` within `longer`: the one that the file leaves out gives way.
void order(const KeyLines& lines, const std::string& shorter_key, Seconds& shorter, const std::string& longer_key,
           Seconds& longer) {
    if (shorter <= longer) {
        return;
    }
    if (!lines.contains(shorter_key)) {
        shorter = longer;
    } else if (longer_key == "batch.long_time" && !lines.contains(longer_key)) {
        longer = shorter;
    } else {
        throw MistakeOnLine(lines.at(shorter_key),
                            fmt::format("{} ({}) is longer than {} ({})", shorter_key, human_duration(shorter),
                                        longer_key, human_duration(longer)));
    }
}

class PolicyReader {
public:
    Policy read(const std::string& text) {
        std::map<std::string, YAML::Node> parts;
        KeyReader<Policy> reader(m_policy, [&](const std::string& key, const YAML::Node& value) {
            return contains({"pools", "partitions", "nodes"}, key) && parts.emplace(key, value).second;
        });
        for (const auto& document : yaml_documents(text)) {
            m_lines = reader.read(document);
        }
        check_common_keys();
        // Pools start from the common keys, so they are read when those are known.
        const Policy common = m_policy;
        for_each_entry(parts["pools"],
                       [&](const YAML::Node& name, const YAML::Node& keys) { read_pool(common, name, keys); });
        if (m_policy.is_pool) {
            finish_pool(m_policy, m_lines, m_lines["profile"]);
        }
        for_each_entry(parts["partitions"],
                       [&](const YAML::Node& name, const YAML::Node& keys) { read_partition(name, keys); });
        for_each_entry(parts["nodes"], [&](const YAML::Node& names, const YAML::Node& keys) {
            KeyReader(m_policy.nodes.emplace_back(NodeRules{.nodes = hosts_of(names)})).read(keys);
        });
        check_whole();
        return m_policy;
    }

private:
    void check_common_keys() {
        if (!m_lines.contains("profile") && (m_lines.contains("pools") || !m_lines.contains("partitions"))) {
            throw MistakeOnLine(1, "'profile' is missing; it is one of reports, public, project, open-project");
        }
        const bool is_reports = m_policy.profile == Profile::reports;
        m_policy.is_pool = m_lines.contains("profile") && !m_lines.contains("pools") && !is_reports;
        if (!m_lines.contains("memory.enforce")) {
            m_policy.memory.enforce = m_policy.profile != Profile::project || m_lines.contains("partitions");
        }
        for (const auto& [key, line] : m_lines) {
            if (is_reports &&
                (has_scope(key, {all_pools, any_pool, one_pool}) ||
                 contains({"pools", "partitions", "nodes", "default_partition", "queue", "memory"}, key))) {
                throw MistakeOnLine(
                    line, fmt::format("`profile: reports` changes no partition or limit, so it takes no '{}'", key));
            }
            if (!m_lines.contains("profile") && has_scope(key, {all_pools, any_pool, one_pool})) {
                throw MistakeOnLine(line,
                                    fmt::format("'{}' is for a pool, and a policy with no 'profile' has none", key));
            }
            if (m_lines.contains("pools") && has_scope(key, {one_pool})) {
                throw MistakeOnLine(
                    line, fmt::format("'{}' differs from pool to pool, so it belongs under one in 'pools:'", key));
            }
        }
    }

    void read_pool(Policy pool, const YAML::Node& name, const YAML::Node& keys) {
        if (m_policy.pools.size() == most_pools) {
            throw Error("a policy may have at most {} pools", most_pools);
        }
        pool.is_pool = true;
        pool.node.name = name_from(text_of(name), "_-");
        pool.pool = lower(pool.node.name);
        pool.batch.partition = pool.node.name;
        pool.interactive.partition = pool.node.name + "-interactive";
        if (std::ranges::count(m_policy.pools, pool.pool, &Policy::pool) > 0) {
            throw Error("the pool '{}' is there twice", pool.pool);
        }
        KeyLines lines =
            KeyReader<Policy>(pool, [](const std::string& key, const YAML::Node&) {
                if (has_scope(key, {cluster, all_pools})) {
                    throw Error("'{}' is the same for the whole cluster, so it belongs outside 'pools:'", key);
                }
                return false;
            }).read(keys);
        lines.insert(m_lines.begin(), m_lines.end());
        finish_pool(pool, lines, line_of(name));
        m_policy.pools.push_back(std::move(pool));
    }

    void finish_pool(Policy& policy, KeyLines lines, int line) {
        if (policy.profile == Profile::open_project && policy.project.groups.empty()) {
            throw MistakeOnLine(line, "open-project needs project.groups: the Unix groups whose users are members");
        }
        for (const char* key : {"memory.default_per_cpu", "memory.external_share", "memory.reclaim"}) {
            if (!policy.memory.enforce && lines.contains(key)) {
                throw MistakeOnLine(lines[key], fmt::format("{} needs `enforce: true` under 'memory:'", key));
            }
        }
        auto& batch = policy.batch;
        auto& interactive = policy.interactive;
        order(lines, "batch.max_time", batch.max_time, "batch.long_time", batch.long_time);
        order(lines, "batch.default_time", batch.default_time, "batch.max_time", batch.max_time);
        order(lines, "interactive.default_time", interactive.default_time, "interactive.max_time",
              interactive.max_time);

        for (const auto& name : Pool{policy, {}}.partitions()) {
            claim_partition(name, std::max({line, lines["batch.partition"], lines["interactive.partition"]}));
        }
    }

    void read_partition(const YAML::Node& name, const YAML::Node& keys) {
        if (m_policy.partitions.size() == most_partitions) {
            throw Error("a policy may have at most {} ordinary partitions", most_partitions);
        }
        PartitionRules rules{.name = name_from(text_of(name), "_-")};
        claim_partition(rules.name, line_of(name));
        const KeyLines lines = KeyReader(rules).read(keys);
        if (rules.nodes.empty()) {
            throw Error("the partition '{}' needs its nodes, as in `nodes: node[1-4]` or `nodes: all`", rules.name);
        }
        if (rules.default_time && rules.max_time) {
            order(lines, "default_time", *rules.default_time, "max_time", *rules.max_time);
        }
        m_policy.partitions.push_back(std::move(rules));
    }

    void claim_partition(const std::string& name, int line) {
        if (equals_ignoring_case(name, "default")) {
            throw MistakeOnLine(
                line, "Slurm keeps the name 'default' for itself; `default_partition: NAME` chooses the default");
        }
        if (const auto [first, is_new] = m_partition_lines.emplace(lower(name), line); !is_new) {
            throw MistakeOnLine(line, fmt::format("there would be two partitions called '{}'; line {} makes the other",
                                                  name, first->second));
        }
    }

    void check_whole() {
        if (m_partition_lines.empty() && m_policy.profile != Profile::reports) {
            throw MistakeOnLine(std::max(m_lines["pools"], m_lines["partitions"]),
                                "the policy has no pool and no partition");
        }
        if (m_policy.metrics.enable && m_policy.metrics.token_file.empty()) {
            throw MistakeOnLine(m_lines["metrics.enable"],
                                "metrics needs a token_file, because they show every user's jobs");
        }
        if (m_policy.queue.max_array > m_policy.queue.max_jobs.value_or(std::numeric_limits<unsigned>::max())) {
            throw MistakeOnLine(m_lines["queue.max_array"],
                                "queue.max_array is more than queue.max_jobs, which counts every task");
        }
    }

    Policy m_policy;
    KeyLines m_lines;
    KeyLines m_partition_lines;
};

} // namespace

Policy parse_policy(const std::string& text, const std::string& file_name) {
    try {
        return PolicyReader().read(text);
    } catch (const MistakeOnLine& mistake) {
        throw Error("{}:{}: {}", file_name, std::max(mistake.line, 1), mistake.what());
    }
}

} // namespace burro
