#include "burro/base/hosts.hpp"
#include "burro/policy/policy_file.hpp"
#include "burro/policy/routing.hpp"
#include "burro/policy/snapshot.hpp"
#include "burro/slurm_config/slurm_files.hpp"

#include "catch.hpp"
#include "file_reader.hpp"

#include <fmt/core.h>
#include <slurm/slurm.h>

#include <algorithm>
#include <random>

using namespace burro;
using namespace burro::slurm_config;
using namespace std::chrono_literals;

namespace {

const std::filesystem::path slurm_conf = "/etc/slurm/slurm.conf";
const std::string head = "SlurmctldHost=head(10.0.0.1)\nSlurmctldHost=spare\n"
                         "AccountingStorageType=accounting_storage/slurmdbd\n";
const std::string nodes = "NodeName=DEFAULT CPUs=8 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=16000\n"
                          "NodeName=n[01-06] NodeAddr=10.0.1.[1-6] Port=7001-7006 Gres=gpu:2\nNodeName=cpu[1-2]\n";
const std::string two_pools = "profile: open-project\nbatch: {max_time: 1d}\npools:\n"
                              "  a: {node: {name: n02}, project: {groups: a}}\n"
                              "  b: {node: {name: n05}, project: {groups: b}, batch: {max_time: 3h}}\n";

SlurmFiles design(const std::string& policy, const FileTexts& site = {{slurm_conf, head + nodes}},
                  const std::string& host = "head") {
    return design_files(parse_policy(policy, "p.yaml"), {.name = host}, slurm_conf, reader(site));
}

Strings as_slurm_expands(const std::string& list) {
    Strings hosts;
    auto* parsed = slurm_hostlist_create(list.c_str());
    while (char* host = slurm_hostlist_shift(parsed)) {
        hosts.emplace_back(host);
        std::free(host);
    }
    slurm_hostlist_destroy(parsed);
    return hosts;
}

UserClassLookup member_of(const std::string& name) {
    return [name](const Pool& pool) { return pool.policy.pool == name ? UserClass::member : UserClass::external; };
}

} // namespace

TEST_CASE("lists of hosts expand as Slurm expands them, and compress to the same hosts") {
    const Strings parts{"n[1-3]", "n[08-11]", "n[9-10,7]", "gpu", "n4", "n012", "r[1-2]n[3-4]", "10.0.0.[1-3]", "a-1"};
    std::mt19937 random(9);
    for (int round = 0; round < 500; ++round) {
        Strings chosen(1 + random() % 4);
        std::ranges::generate(chosen, [&] { return parts[random() % parts.size()]; });
        const std::string list = join(chosen, ",");
        CAPTURE(list);
        REQUIRE(expand_hosts(list) == as_slurm_expands(list));
        REQUIRE(as_slurm_expands(compress_hosts(expand_hosts(list))) == expand_hosts(list));
    }
    for (const char* bad : {"n[1-", "n[3-1]", "n[]", "n[a]", "n[1-4000000000]", "a[1-999]b[1-999]"}) {
        CHECK_THROWS(expand_hosts(bad));
    }
}

TEST_CASE("pools start from the common keys, and leave the other nodes as they were") {
    const auto [cluster, texts, notes, is_template, is_configless] =
        design(two_pools + "partitions: {rest: {nodes: all}}");
    CHECK(cluster.pools.at(0).policy.batch.default_time == 24h);
    CHECK(cluster.pools.at(1).policy.batch.default_time == 3h);
    CHECK(cluster.partitions.at(0).rules.nodes == "n01,n[03-04],n06,cpu[1-2]");
    const std::string& text = texts.at(slurm_conf);
    CHECK_THAT(text, has_text("NodeName=n02 NodeAddr=10.0.1.2 Port=7002 Gres=gpu:2 #"));
    CHECK_THAT(text, has_text("NodeName=n[03-04] NodeAddr=10.0.1.[3-4] Port=7003,7004 Gres=gpu:2 Weight=2 #"));
    CHECK(encode_snapshot(decode_cluster(encode_snapshot(cluster))) == encode_snapshot(cluster));
}

TEST_CASE("whichever nodes change, each keeps its address and place, and a second design changes nothing") {
    const FileTexts site{{slurm_conf, head + nodes}};
    std::mt19937 random(5);
    for (int round = 0; round < 100; ++round) {
        std::string policy = "partitions: {p: {nodes: all}}\nnodes:\n";
        for (int number = 1; number <= 6; ++number) {
            policy += random() % 2 == 0 ? "" : fmt::format("  n0{}: {{features: f{}}}\n", number, random() % 2);
        }
        CAPTURE(policy);
        const FileTexts applied = design(policy, site).texts;
        const ConfFile conf(slurm_conf, reader(applied));
        NodeTable table(conf);
        REQUIRE(table.all().size() == 8);
        for (std::size_t i = 0; i < 6; ++i) {
            const auto& node = table.all()[i];
            REQUIRE(node.machine.name == fmt::format("n0{}", i + 1));
            REQUIRE(value_of(node.settings, "NodeAddr") == fmt::format("10.0.1.{}", i + 1));
            REQUIRE(node.features().empty() == (policy.find(node.machine.name) == std::string::npos));
        }
        REQUIRE(design(policy, applied).texts == applied);
        REQUIRE(site_files(slurm_conf, reader(applied)).at(slurm_conf) == site.at(slurm_conf));
    }
}

TEST_CASE("a host knows what it is in the cluster") {
    const auto place = [](const std::string& host) {
        const auto here = design(two_pools, {{slurm_conf, head + nodes}}, host).cluster.here;
        return fmt::format("{} {} {}", here.node, here.is_controller, here.is_backup);
    };
    CHECK(place("head") == " true false");
    CHECK(place("spare") == " true true");
    CHECK(place("n02") == "n02 false false");
    CHECK(place("login") == " false false");
    CHECK(design(two_pools).cluster.controller == "10.0.0.1");
}

TEST_CASE("a cluster's policy that cannot work is refused with the cause") {
    const std::vector<std::pair<std::string, std::string>> mistakes{
        {"pools: {a: }", "p.yaml:1: 'profile' is missing"},
        {"partitions:", "no pool and no partition"},
        {"partitions:\n  p:\n    max_time: 1d", "p.yaml:2: the partition 'p' needs its nodes"},
        {"partitions:\n  p:\n    nodes: all\n    max_gpu: 1",
         "p.yaml:4: unknown key 'max_gpu'; did you mean 'max_gpus'?"},
        {"partitons: {}", "did you mean 'partitions'?"},
        {"partitions: {p: {nodes: n7}}", "names the node n7"},
        {"partitions: {p: {nodes: cpu1, gpu_required: yes}}", "none of its nodes has one"},
        {"partitions: {p: {nodes: all}}\nsharing: weighted", "p.yaml:2: 'sharing' is for a pool"},
        {"partitions: {p: {nodes: all}}\ndefault_partition: q", "default_partition is 'q'"},
        {"partitions: {p: {nodes: all}}\nnodes: {n01: {gpus: a100}}", "other GPUs than slurm.conf's"},
        {"profile: public\ndisks: {expire: {/scratch: 30s}}", "is not from 1 day"},
        {"profile: public\ndisks: {expire: {/scratch/../etc/: 30d}}", "/etc holds files that must not expire"},
        {"profile: public\ndisks: {expire: {/: 30d}}", "must not expire"},
        {"profile: public\ndisks: {expire: {'/s*': 30d}}", "must name one folder"},
        {two_pools + "  c: {sharing: weighted}", "p.yaml:6: 'sharing' is the same for the whole cluster"},
        {two_pools + "  c: {node: {name: n01}}", "p.yaml:6: open-project needs project.groups"},
        {two_pools + "  c: {node: {name: n02}, project: {groups: c}}", "both have the node n02"},
        {two_pools + "partitions: {a-ext: {nodes: cpu1}}", "two partitions called 'a-ext'"},
        {two_pools + "partitions: {p: {nodes: n05}}", "which is a pool's node"},
    };
    for (const auto& mistake : mistakes) {
        CHECK_THROWS_WITH(design(mistake.first), has_text(mistake.second));
    }
}

TEST_CASE("a job that names no partition goes where it suits, unless the site has a default") {
    const std::string policy =
        two_pools + "partitions:\n  cpu: {nodes: 'cpu[1-2]', takes: batch}\n  gpu: {nodes: n01}\n";
    const Cluster cluster = design(policy).cluster;
    CHECK(route(cluster, member_of("b"), {}) == "b");
    CHECK(route(cluster, member_of(""), {}) == "cpu");
    CHECK(route(cluster, member_of(""), {.gres_per_node = "gpu:1"}) == "gpu");
    CHECK(route(cluster, member_of(""), {.has_no_script = true}) == "gpu");

    const Cluster with_own =
        design(policy, {{slurm_conf, head + nodes + "PartitionName=old Nodes=n06 Default=YES"}}).cluster;
    CHECK(route(with_own, member_of("b"), {}) == "old");
    CHECK(std::holds_alternative<NotOurs>(judge_submission(with_own, member_of("b"), {})));
}

TEST_CASE("no request that a partition accepts is over its limits") {
    const Cluster cluster =
        design("partitions: {p: {nodes: all, gpu_required: yes, max_gpus: 4, max_nodes: 3, max_time: 1h}}").cluster;
    std::mt19937 random(2);
    const auto up_to = [&](unsigned most) { return static_cast<unsigned>(random() % (most + 1)); };
    for (int round = 0; round < 2000; ++round) {
        const unsigned node_count = 1 + up_to(3);
        const unsigned per_node = up_to(2);
        const Minutes time{1 + up_to(90)};
        const std::string gres = fmt::format("gres/gpu:{}", per_node);
        const JobRequest request{.partition = "p", .time_limit = time, .nodes = node_count, .gres_per_node = gres};
        const bool fits = per_node > 0 && node_count * per_node <= 4 && node_count <= 3 && time <= 1h;
        REQUIRE(std::holds_alternative<Placement>(judge_submission(cluster, member_of(""), request)) == fits);
        const JobRequest small{.partition = "p", .time_limit = Minutes{1}, .nodes = 1, .gres_per_node = "gpu:1"};
        REQUIRE(std::holds_alternative<Placement>(judge_update(cluster, small, request)) == fits);
    }
}
