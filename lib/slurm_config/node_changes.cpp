#include "node_changes.hpp"

#include "burro/base/error.hpp"

#include <algorithm>
#include <set>

namespace burro::slurm_config {

void declare_threads_as_sockets(ConfiguredNode& node) {
    const auto cpus = std::to_string(node.machine.cpus / node.machine.threads_per_core * node.number("ThreadsPerCore"));
    node.change({{"Procs", ""},
                 {"Boards", ""},
                 {"SocketsPerBoard", ""},
                 {"CPUs", cpus},
                 {"Sockets", cpus},
                 {"CoresPerSocket", "1"},
                 {"ThreadsPerCore", "1"}});
}

void adapt_for_pool(ConfiguredNode& node, const Policy& policy) {
    if (policy.node.memory && *policy.node.memory != node.machine.memory) {
        const auto kept_back = node.number("MemSpecLimit");
        node.change({{"RealMemory", std::to_string(policy.node.memory->mib() + kept_back)}});
    }
    if (policy.node.gpus) {
        add_hardware(node, {.gpus = {{"", *policy.node.gpus}}});
    }
}

void add_hardware(ConfiguredNode& node, const NodeRules& rules) {
    Strings features = node.features();
    const auto known = features.size();
    std::ranges::copy_if(rules.features, std::back_inserter(features),
                         [&](const auto& feature) { return !contains(features, feature); });
    if (features.size() > known) {
        node.change({{"Features", ""}, {"Feature", join(features, ",")}});
    }
    const GpuCounts& present = node.machine.gpus;
    if (rules.gpus.empty() || rules.gpus == present || rules.gpus == GpuCounts{{"", total(present)}}) {
        return;
    }
    if (!present.empty()) {
        throw Error("the policy gives {} other GPUs than slurm.conf's Gres={}; take `gpus` out of the policy",
                    node.machine.name, value_of(node.settings, "Gres"));
    }
    Strings gres = split_list(value_of(node.settings, "Gres"));
    for (const auto& [model, count] : rules.gpus) {
        gres.push_back(fmt::format("gpu:{}{}", model.empty() ? "" : model + ':', count));
    }
    node.change({{"Gres", join(gres, ",")}});
    node.added_gpus = rules.gpus;
}

void weigh_by_plainness(const std::vector<ConfiguredNode*>& nodes) {
    const auto rarity = [](const ConfiguredNode& node) {
        // Nodes of one kind differ by a few MiB.
        return std::tuple(total(node.machine.gpus), node.features().size(), (node.machine.memory.mib() + 512) / 1024);
    };
    std::set<decltype(rarity(*nodes.front()))> kinds;
    for (const auto* node : nodes) {
        if (!value_of(node->settings, "Weight").empty()) {
            return;
        }
        kinds.insert(rarity(*node));
    }
    for (auto* node : nodes) {
        if (const auto rank = std::distance(kinds.begin(), kinds.find(rarity(*node))); rank > 0) {
            node->change({{"Weight", std::to_string(1 + rank)}});
        }
    }
}

} // namespace burro::slurm_config
