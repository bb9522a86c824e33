#include "burro/policy/gres.hpp"
#include "policy_keys.hpp"

namespace burro {
namespace {

Strings names_of(const YAML::Node& node, std::string_view others) {
    Strings names = list_of(node);
    for (auto& name : names) {
        name = name_from(name, others);
    }
    return names;
}

/// "2", "a100", "a100:2" or a list of them.
GpuCounts gpu_counts_of(const YAML::Node& node) {
    GpuCounts gpus;
    for (const auto& item : names_of(node, "._-:")) {
        const auto listed = parse_gres(item.starts_with("gpu:") ? item : "gpu:" + item).gpus;
        if (listed.empty() || total(listed) > 64) {
            throw Error("'{}' is not from 1 to 64 GPUs, as in 2, a100 or a100:2", item);
        }
        gpus[listed.begin()->first] += listed.begin()->second;
    }
    return gpus;
}

using Node = const YAML::Node&;

} // namespace

const Setters<PartitionRules>& partition_keys() {
    using Rules = PartitionRules;
    static const Setters<Rules> table{
        {"nodes", [](Rules& p, Node n) { p.nodes = hosts_of(n); }},
        {"takes",
         [](Rules& p, Node n) {
             p.takes = one_of<Rules::Takes>(text_of(n), {{"any", Rules::Takes::any},
                                                         {"batch", Rules::Takes::batch},
                                                         {"interactive", Rules::Takes::interactive}});
         }},
        {"groups", [](Rules& p, Node n) { p.groups = names_of(n, "._-@"); }},
        {"default_time", [](Rules& p, Node n) { p.default_time = time_limit_of(n); }},
        {"max_time", [](Rules& p, Node n) { p.max_time = time_limit_of(n); }},
        {"default_memory_per_cpu", [](Rules& p, Node n) { p.default_memory_per_cpu = memory_of(n); }},
        {"max_nodes", [](Rules& p, Node n) { p.max_nodes = number_of(n, 1, 1'000'000); }},
        {"max_gpus", [](Rules& p, Node n) { p.max_gpus = number_of(n, 1, 1'000'000); }},
        {"max_jobs_per_user", [](Rules& p, Node n) { p.max_jobs_per_user = number_of(n, 1, 1'000'000); }},
        {"gpu_required", [](Rules& p, Node n) { p.gpu_required = boolean_of(n); }},
        {"whole_nodes", [](Rules& p, Node n) { p.whole_nodes = boolean_of(n); }},
    };
    return table;
}

const Setters<NodeRules>& node_keys() {
    static const Setters<NodeRules> table{
        {"features", [](NodeRules& rules, Node n) { rules.features = names_of(n, "._-"); }},
        {"gpus", [](NodeRules& rules, Node n) { rules.gpus = gpu_counts_of(n); }},
    };
    return table;
}

bool is_cluster_wide(std::string_view key) {
    return contains({"version", "profile", "pool", "sharing", "timeslice", "default_partition", "memory.enforce",
                     "memory.max_per_process", "mail", "queue", "control", "web", "metrics", "prometheus", "pools",
                     "partitions", "nodes"},
                    key);
}

} // namespace burro
