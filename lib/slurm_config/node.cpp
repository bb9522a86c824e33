#include "burro/slurm_config/node.hpp"

#include "burro/base/error.hpp"
#include "burro/base/hosts.hpp"
#include "burro/policy/gres.hpp"

#include <algorithm>
#include <set>
#include <span>

namespace burro::slurm_config {
namespace {

template <typename Number = unsigned>
Number number_of(const Settings& node, std::string_view key, Number usual) {
    const auto text = value_of(node, key);
    const bool in_k = lower(text).ends_with('k'); // Slurm reads it as 1024
    const auto number = parse_number<Number>(text.substr(0, text.size() - (in_k ? 1 : 0)));
    if (!text.empty() && !number) {
        throw Error("slurm.conf gives the node {}={}, which is not a whole number", key, text);
    }
    return number.value_or(usual) * (in_k ? 1024 : 1);
}

/// As in Slurm, a node has a CPU for each thread unless `CPUs` counts its cores or its sockets.
Machine machine_of(const std::string& name, const Settings& node) {
    const unsigned boards = std::max(number_of(node, "Boards", 1U), 1U);
    const unsigned cores_per_socket = std::max(number_of(node, "CoresPerSocket", 1U), 1U);
    const unsigned threads = std::max(number_of(node, "ThreadsPerCore", 1U), 1U);
    const unsigned stated = number_of(node, "CPUs", number_of(node, "Procs", 0U));
    const unsigned sockets =
        std::max(number_of(node, "Sockets",
                           boards * number_of(node, "SocketsPerBoard", stated / boards / cores_per_socket / threads)),
                 1U);
    const unsigned cores = sockets * cores_per_socket;
    const bool counts_cores = stated == cores || stated == sockets;
    const unsigned cpus = counts_cores ? stated : cores * threads;
    const unsigned threads_per_core = counts_cores ? 1 : threads;

    std::set<unsigned> kept_cores;
    for (const unsigned cpu : parse_cpu_list(value_of(node, "CpuSpecList"))) {
        kept_cores.insert(cpu / threads_per_core);
    }
    const unsigned kept = std::max(number_of(node, "CoreSpecCount", 0U), static_cast<unsigned>(kept_cores.size()));
    GpuList gres = parse_gres(value_of(node, "Gres"));
    return {.name = name,
            .cpus = cpus - std::min(cpus, kept * threads_per_core),
            .memory = Bytes::from_mib(number_of<std::uint64_t>(node, "RealMemory", 1)) -
                      Bytes::from_mib(number_of<std::uint64_t>(node, "MemSpecLimit", 0)),
            .gpus = std::move(gres.gpus),
            .other_gres = std::move(gres.others),
            .threads_per_core = threads_per_core};
}

void set(Settings& settings, const std::string& key, const std::string& value) {
    std::erase_if(settings, [&](const Setting& setting) { return setting.is(key); });
    if (!value.empty()) {
        settings.push_back({key, value});
    }
}

/// Each of these may be a list with an item for each node of the line.
const Strings keys_by_node{"NodeName", "NodeHostname", "NodeAddr", "BcastAddr", "Port"};

Strings items_of(const std::string& key, const std::string& value) {
    return expand_hosts(key == "Port" && !value.empty() && !value.starts_with('[') ? '[' + value + ']' : value);
}

std::string short_name(const std::string& host) {
    return host.substr(0, host.find('.'));
}

/// The line for some of a line's nodes, which all have the same changes.
Settings line_for(std::span<const ConfiguredNode> nodes, std::size_t on_line) {
    Settings line = nodes.front().line->settings;
    for (auto& setting : line) {
        const auto key = std::ranges::find_if(keys_by_node, [&](const auto& name) { return setting.is(name); });
        if (nodes.size() < on_line && key != keys_by_node.end() && items_of(*key, setting.value).size() == on_line) {
            Strings items;
            std::ranges::transform(nodes, std::back_inserter(items),
                                   [&](const auto& node) { return value_of(node.settings, *key); });
            setting.value = *key == "Port" ? join(items, ",") : compress_hosts(items);
        }
    }
    for (const auto& [key, value] : nodes.front().changes) {
        set(line, key, value);
    }
    return line;
}

} // namespace

std::uint64_t ConfiguredNode::number(std::string_view key) const {
    return number_of<std::uint64_t>(settings, key, 0);
}

Strings ConfiguredNode::features() const {
    return split_list(value_of(settings, "Feature") + ',' + value_of(settings, "Features"));
}

void ConfiguredNode::change(const Settings& more) {
    for (const auto& setting : more) {
        set(settings, setting.key, setting.value);
        changes.push_back(setting);
    }
    machine = machine_of(machine.name, settings);
}

NodeTable::NodeTable(const ConfFile& slurm_conf) {
    Settings defaults;
    for (auto* line : slurm_conf.lines()) {
        if (!line->starts_with("NodeName")) {
            continue;
        }
        Settings settings = defaults;
        settings.insert(settings.end(), line->settings.begin(), line->settings.end());
        if (equals_ignoring_case(line->settings.front().value, "DEFAULT")) {
            defaults = settings;
            continue;
        }
        const auto first = m_nodes.size();
        for (const auto& name : expand_hosts(line->settings.front().value)) {
            m_index[name] = m_nodes.size();
            m_nodes.push_back({machine_of(name, settings), line, settings});
        }
        for (const auto& key : keys_by_node) {
            const Strings items = items_of(key, value_of(settings, key));
            for (std::size_t i = 0; items.size() == m_nodes.size() - first && i < items.size(); ++i) {
                set(m_nodes[first + i].settings, key, items[i]);
            }
        }
    }
    for (const auto* line : slurm_conf.lines()) {
        if (line->starts_with("NodeSet")) {
            Strings names = names_in(value_of(line->settings, "Nodes"));
            for (const auto& node : m_nodes) {
                if (contains(node.features(), value_of(line->settings, "Feature"))) {
                    names.push_back(node.machine.name);
                }
            }
            m_sets[line->settings.front().value] = names;
        }
    }
}

ConfiguredNode* NodeTable::named(const std::string& name) {
    const auto found = m_index.find(name);
    return found == m_index.end() ? nullptr : &m_nodes[found->second];
}

Strings NodeTable::names_in(const std::string& list) const {
    std::set<std::string> names;
    for (const auto& item : expand_hosts(list)) {
        if (equals_ignoring_case(item, "ALL")) {
            std::ranges::for_each(m_index, [&](const auto& entry) { names.insert(entry.first); });
        } else if (const auto set = m_sets.find(item); set != m_sets.end()) {
            names.insert(set->second.begin(), set->second.end());
        } else {
            names.insert(item);
        }
    }
    return {names.begin(), names.end()};
}

std::vector<ConfiguredNode*> NodeTable::listed(const std::string& list) {
    std::vector<ConfiguredNode*> nodes;
    for (const auto& name : names_in(list)) {
        if (nodes.emplace_back(named(name)) == nullptr) {
            throw Error("the policy names the node {}, and slurm.conf has none of that name", name);
        }
    }
    return nodes;
}

std::map<std::string, Strings> NodeTable::partitions_in(const ConfFile& slurm_conf) const {
    std::map<std::string, Strings> partitions;
    std::string default_nodes;
    for (const auto* line : slurm_conf.lines()) {
        if (!line->starts_with("PartitionName")) {
            continue;
        }
        const std::string listed = value_of(line->settings, "Nodes");
        if (equals_ignoring_case(line->settings.front().value, "DEFAULT")) {
            default_nodes = listed.empty() ? default_nodes : listed;
        } else {
            partitions[line->settings.front().value] = names_in(listed.empty() ? default_nodes : listed);
        }
    }
    return partitions;
}

std::string NodeTable::name_of(const Host& host) const {
    for (const auto& node : m_nodes) {
        const auto host_name = value_of(node.settings, "NodeHostname");
        if (contains({host.name, "localhost"}, short_name(host_name.empty() ? node.machine.name : host_name))) {
            return node.machine.name;
        }
    }
    return m_nodes.size() == 1 && host.runs_slurmd ? m_nodes.front().machine.name : "";
}

ConfiguredNode& NodeTable::for_pool(const Host& host, std::string name) {
    if (name.empty()) {
        name = m_nodes.size() == 1 ? m_nodes.front().machine.name : name_of(host);
    }
    ConfiguredNode* node = named(name);
    if (node == nullptr) {
        throw Error(
            "slurm.conf has no node called {}; give the right one as `name` under 'node:' in the policy, or give it a "
            "NodeName line. A pool needs one even for a dynamic node, because a partition can name no other",
            name.empty() ? host.name : name);
    }
    return *node;
}

void NodeTable::rewrite_lines() {
    for (auto first = m_nodes.begin(); first != m_nodes.end();) {
        const auto end = std::find_if(first, m_nodes.end(), [&](const auto& node) { return node.line != first->line; });
        if (std::any_of(first, end, [](const auto& node) { return !node.changes.empty(); })) {
            first->line->replacement.emplace();
            auto& lines = first->line->lines_added;
            for (auto run = first; run != end;) {
                const auto run_end =
                    std::find_if(run, end, [&](const auto& node) { return node.changes != run->changes; });
                lines.push_back(line_for({run, run_end}, static_cast<std::size_t>(end - first)));
                run = run_end;
            }
        }
        first = end;
    }
}

ConfiguredNode find_node(const ConfFile& slurm_conf, const Host& host, const std::string& name) {
    return NodeTable(slurm_conf).for_pool(host, name);
}

} // namespace burro::slurm_config
