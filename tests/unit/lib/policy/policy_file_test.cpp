#include "burro/policy/snapshot.hpp"
#include "pools.hpp"

#include "catch.hpp"

using namespace burro;
using namespace std::chrono_literals;

namespace {

std::string meaning(const std::string& text) {
    return encode_snapshot(Cluster{.policy = parse_policy(text, "p.yaml")});
}

} // namespace

TEST_CASE("four lines are a whole policy") {
    const Pool pool = test::open_pool();
    CHECK(pool.default_memory_per_cpu() == Bytes::from_mib(1000));
    CHECK(pool.memory_limit(UserClass::external) == Bytes::from_mib(12000));
    CHECK(pool.batch_time_limit(UserClass::member) == 7 * 24h);
    CHECK(pool.batch_time_limit(UserClass::external) == 48h);
    CHECK_FALSE(parse_policy("profile: project", "p").memory.enforce);
}

TEST_CASE("a policy as people type and save it reads like a clean one") {
    const auto clean = meaning("profile: open-project\nproject:\n  groups: [a, b]\nbatch:\n  max_time: 1d\n");
    for (const char* text : {
             "\xef\xbb\xbfprofile: open-project\r\nproject:\r\n  groups: [a, b]\r\nbatch:\r\n  max_time: 24h",
             "---\nProfile:   Open Project  \nPROJECT:\n    Groups: a, b\nBatch: {max-time: "
             "1-00:00:00}\nmemory:\n...\n",
             "profile:\u00a0open-project\rproject:\r  groups: [a, b]\rbatch:\r  max_time: 1d\r",
             "# note\nprofile: 'open_project' # note\n\nproject:\n  groups:\n  - a\n  - \"b\"\nbatch.max_time: 1 day\n",
         }) {
        CAPTURE(text);
        CHECK(meaning(text) == clean);
    }
}

TEST_CASE("a mistake gets its file, its line and its cause") {
    const std::vector<std::pair<std::string, std::string>> mistakes{
        {"", "p.yaml:1: 'profile' is missing"},
        {"profile:public", "p.yaml:1: expected lines of `key: value`"},
        {"profile: pubilc",
         "p.yaml:1: profile: 'pubilc' is not one of public, project, open-project, reports; did you mean 'public'?"},
        {"profile: open-project", "p.yaml:1: open-project needs project.groups"},
        {"profile: public\nsharng: weighted", "p.yaml:2: unknown key 'sharng'; did you mean 'sharing'?"},
        {"profile: public\nproject:\ngroups: [a]",
         "p.yaml:3: unknown key 'groups'; it belongs indented under 'project:'"},
        {"profile: public\nbatch:\n\tmax_time: 1d", "p.yaml:3: YAML indents with spaces, not tabs"},
        {"profile: public\nprofile: project", "p.yaml:2: 'profile' is already set on line 1"},
        {"profile: public\nbatch:\n  max_time: 48", "p.yaml:3: batch.max_time: '48' is not a duration"},
        {"profile: public\nbatch:\n  max_time:", "p.yaml:3: batch.max_time: it needs one value"},
        {"profile: public\nbatch:\n  default_time: 3d",
         "p.yaml:3: batch.default_time (3 days) is longer than batch.max_time"},
        {"profile: public\npool: \"a\\nNodeName=x\"", "p.yaml:2: pool: 'a\\nNodeName=x' is not plain text"},
        {"profile: public\nbatch: {partition: 'a b=c'}", "p.yaml:2: batch.partition: 'a b=c' is not a name"},
        {"profile: project\nmemory:\n  default_per_cpu: 1G", "p.yaml:3: memory.default_per_cpu needs `enforce: true`"},
        {"profile: [public", "p.yaml:1: not YAML"},
    };
    for (const auto& mistake : mistakes) {
        CHECK_THROWS_WITH(parse_policy(mistake.first, "p.yaml"), has_text(mistake.second));
    }
}

TEST_CASE("a time that the policy leaves out gives way to one that it sets") {
    CHECK(test::open_pool("batch: {max_time: 12h}").policy.batch.default_time == 12h);
    CHECK(test::open_pool("batch: {max_time: 10d}").policy.batch.long_time == 240h);
}

TEST_CASE("snapshots read back whole, and a later format is refused") {
    const Pool pool = test::open_pool("sharing: weighted\ntimeslice: 1m\nhelp: é@x\nmemory: {external_share: 2G}");
    const Pool read = decode_cluster(encode_snapshot(Cluster{.pools = {pool}})).pools.at(0);
    CHECK(read.uses_weights());
    CHECK(read.memory_limit(UserClass::external).mib() == 2048);
    CHECK(encode_snapshot(Cluster{.pools = {read}}) == encode_snapshot(Cluster{.pools = {pool}}));
    const Rosters rosters{{"a", {{Uid{0}, UserClass::member}, {Uid{4'000'000'000}, UserClass::external}}}, {"b", {}}};
    CHECK(decode_rosters(encode_snapshot(rosters)) == rosters);
    CHECK_THROWS_WITH(decode_rosters(R"({"format":2})"), has_text("format 2"));
}

TEST_CASE("a comma outside any list is refused, and does not fill the memory") {
    CHECK_THROWS_WITH(parse_policy(",\n", "p.yaml"), has_text("p.yaml:1: not YAML: a stray comma"));
    CHECK_THROWS_WITH(parse_policy("{profile: public},\n", "p.yaml"), has_text("p.yaml:1: not YAML: a stray comma"));
    CHECK_THROWS_WITH(parse_policy("profile: public\n---\n,", "p.yaml"), has_text("p.yaml:3: not YAML: a stray comma"));
}
