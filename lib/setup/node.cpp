#include "burro/setup/node.hpp"

#include "burro/base/error.hpp"
#include "burro/policy/gres.hpp"

namespace burro::setup {
namespace {

template <typename Number = unsigned>
Number number_of(const Settings& node, std::string_view key, Number usual) {
    const auto text = value_of(node, key);
    const auto number = parse_number<Number>(text);
    if (!text.empty() && !number) {
        throw Error("slurm.conf gives the node {}={}, which is not a whole number", key, text);
    }
    return number.value_or(usual);
}

unsigned threads_of(const Settings& node) {
    const unsigned sockets =
        number_of(node, "Sockets", number_of(node, "Boards", 1U) * number_of(node, "SocketsPerBoard", 1U));
    const unsigned from_layout =
        sockets * number_of(node, "CoresPerSocket", 1U) * number_of(node, "ThreadsPerCore", 1U);
    return std::max(from_layout, number_of(node, "CPUs", number_of(node, "Procs", 1U)));
}

Machine machine_of(const std::string& name, const Settings& node) {
    if (!value_of(node, "CoreSpecCount").empty() || !value_of(node, "CpuSpecList").empty()) {
        throw Error(
            "slurm.conf keeps cores of {} from jobs with CoreSpecCount or CpuSpecList, and a pool needs them all",
            name);
    }
    return {name, threads_of(node),
            Bytes::from_mib(number_of<std::uint64_t>(node, "RealMemory", 1)) -
                Bytes::from_mib(number_of<std::uint64_t>(node, "MemSpecLimit", 0)),
            parse_gres(value_of(node, "Gres")).gpus};
}

void set(Settings& settings, const std::string& key, const std::string& value) {
    std::erase_if(settings, [&](const Setting& setting) { return setting.is(key); });
    if (!value.empty()) {
        settings.push_back({key, value});
    }
}

} // namespace

ConfiguredNode find_node(const ConfFile& slurm_conf, const Host& host, std::string name) {
    std::map<std::string, ConfiguredNode> nodes;
    Settings defaults;
    for (auto* line : slurm_conf.lines()) {
        if (line->settings.empty() || !line->settings.front().is("NodeName")) {
            continue;
        }
        Settings settings = defaults;
        settings.insert(settings.end(), line->settings.begin(), line->settings.end());
        if (equals_ignoring_case(line->settings.front().value, "DEFAULT")) {
            defaults = settings;
            continue;
        }
        const Strings names = host.expand_hosts(line->settings.front().value);
        for (const auto& each : names) {
            nodes[each] = {.line = line, .settings = settings, .shares_line = names.size() > 1};
        }
    }
    if (name.empty()) {
        name = nodes.size() == 1 ? nodes.begin()->first : host.name;
    }
    const auto found = nodes.find(name);
    if (found == nodes.end()) {
        throw Error("slurm.conf has no node called {}; add it there, or give the right one as `name` under 'node:' in "
                    "the policy",
                    name);
    }
    ConfiguredNode node = found->second;
    node.machine = machine_of(name, node.settings);
    node.alone_in_cluster = nodes.size() == 1;
    node.has_threads = number_of(node.settings, "ThreadsPerCore", 1U) > 1;
    return node;
}

Machine adapt_node(ConfiguredNode& node, const Policy& policy) {
    Settings changes;
    if (node.has_threads) {
        // Slurm gives out whole cores unless it takes each thread for a socket.
        const auto cpus = std::to_string(node.machine.cpus);
        changes = {{"Procs", ""},     {"Boards", ""},          {"SocketsPerBoard", ""}, {"CPUs", cpus},
                   {"Sockets", cpus}, {"CoresPerSocket", "1"}, {"ThreadsPerCore", "1"}};
    }
    if (policy.node.memory && *policy.node.memory != node.machine.memory) {
        const auto kept_back = number_of<std::uint64_t>(node.settings, "MemSpecLimit", 0);
        changes.push_back({"RealMemory", std::to_string(policy.node.memory->mib() + kept_back)});
    }
    if (policy.node.gpus && *policy.node.gpus != total(node.machine.gpus)) {
        if (!node.machine.gpus.empty()) {
            throw Error("the policy gives the node {}, but slurm.conf gives it {}; take `gpus` out of the policy",
                        counted(*policy.node.gpus, "GPU"), total(node.machine.gpus));
        }
        Strings gres = split_list(value_of(node.settings, "Gres"));
        gres.push_back(fmt::format("gpu:{}", *policy.node.gpus));
        changes.push_back({"Gres", join(gres, ",")});
    }
    if (!changes.empty()) {
        if (node.shares_line) {
            throw Error("{} needs a NodeName line of its own in slurm.conf, because it must get {}", node.machine.name,
                        to_line({changes.back()}));
        }
        node.line->replacement = node.line->settings;
        for (const auto& [key, value] : changes) {
            set(*node.line->replacement, key, value);
            set(node.settings, key, value);
        }
    }
    return machine_of(node.machine.name, node.settings);
}

} // namespace burro::setup
