#include "burro/policy/machine_rules.hpp"
#include "burro/policy/policy_file.hpp"
#include "burro/policy/snapshot.hpp"
#include "catch.hpp"
#include "sizes.hpp"

#include <random>

using namespace burro;
using namespace std::chrono_literals;

namespace {

Policy policy_with(const std::string& lines) {
    return parse_policy("profile: open-project\nproject: {groups: [lab]}\n" + lines, "burro.yaml");
}

} // namespace

TEST_CASE("the machine's keys survive the snapshot, and off stays off") {
    const Policy policy = policy_with("admins: [ann, '@wheel']\nlogins: {cpu: 150 %, memory: OFF, open_gpus: []}\n"
                                      "reboots: {window: off}\ncards: {yellow_after: never, red_after: 5m}\n"
                                      "disks:\n  project: none\n  external_share: 1 TB\n  quotas:\n    /Home: 50G\n");
    const Policy read = decode_cluster(encode_snapshot(Cluster{.pools = {{policy, {.cpus = 1}}}})).pools.at(0).policy;
    CHECK(read.admins == Strings{"ann", "@wheel"});
    CHECK(read.logins.cpu == 1.5);
    CHECK_FALSE(read.logins.limit_memory);
    CHECK(read.logins.open_gpus == Strings{});
    CHECK_FALSE(read.reboots.window);
    CHECK_FALSE(read.cards.yellow_after);
    CHECK(read.cards.red_after == 5min);
    CHECK(read.disks.project.empty());
    CHECK(read.disks.external_total == gib(1024));
    CHECK(read.disks.quotas.at("/Home") == gib(50));
}

TEST_CASE("values that would lock people out are refused") {
    CHECK_THROWS_WITH(policy_with("logins: {cpu: 0}"), has_text("burro.yaml:3: logins.cpu"));
    CHECK_THROWS_WITH(policy_with("logins: {cpu: nan}"), has_text("not a number of cores"));
    CHECK_THROWS_WITH(policy_with("logins: {memory: 16M}"), has_text("too little to log in"));
    CHECK_THROWS_WITH(policy_with("disks: {project: [data]}"), has_text("starts with /"));
    CHECK_THROWS_WITH(policy_with("disks: {quotas: 50G}"), has_text("a size for each folder"));
}

TEST_CASE("only the denied devices are left out") {
    const Strings allowed = all_devices_but({{195, 0}, {195, 2}});
    for (const char* kept :
         {"block-*", "char-10", "char-116", "char-226", "char-511", "/dev/char/195:1", "/dev/char/195:255"}) {
        CHECK(contains(allowed, kept));
    }
    for (const char* denied : {"char-195", "/dev/char/195:0", "/dev/char/195:2"}) {
        CHECK_FALSE(contains(allowed, denied));
    }
}

TEST_CASE("logins get most of what init leaves, and no limit where Slurm has it all") {
    const std::uint64_t size = GENERATE(2, 16, 256, 2048);
    Pool pool{{}, {.memory = memory_for_jobs(gib(size))}};
    const auto limit = memory_for_logins(pool, gib(size));
    REQUIRE(limit);
    CHECK(*limit + pool.machine.memory < gib(size));
    CHECK(*limit >= Bytes::from_mib(384));
    pool.machine.memory = gib(size) - Bytes::from_mib(100);
    CHECK_FALSE(memory_for_logins(pool, gib(size)));
}

TEST_CASE("a login's memory limit follows the others, but cuts into nothing that it holds") {
    CHECK(login_memory_limit(gib(16), gib(10), gib(1), gib(16)) == gib(6));
    CHECK(login_memory_limit(gib(16), gib(16), {}, gib(16)) == gib(2));
    CHECK(login_memory_limit(gib(16), gib(10), gib(9), gib(16)) == gib(11));
    CHECK(login_memory_limit(gib(16), gib(10), gib(11), gib(11)) == gib(11));
    CHECK(login_memory_limit(gib(16), {}, gib(1), gib(2)) == gib(16));
}

TEST_CASE("the time that a reboot offers does start, for half a minute") {
    std::mt19937 random(6);
    const Timestamp at{1'800'000'000s};
    for (int round = 0; round < 500; ++round) {
        const Reboot reboot = reboot_at(at + Seconds{random() % 20000}, 30min, at);
        CHECK((reboot.start >= at && reboot.start <= reboot.time && reboot.time < reboot.end));
        CHECK(reboot.end - reboot.start == 30min);
        const Minutes longest = reboot.longest_job(at);
        CHECK((longest == 0min || !reboot.holds_up(longest, at + 30s)));
        CHECK(reboot.holds_up(longest + 2min, at));
        CHECK_FALSE(reboot.holds_up(48h, reboot.end));
    }
}

TEST_CASE("jobs that take turns end late") {
    const Timestamp at{1000s};
    Queue jobs{{.id = JobId{1}, .partition = "batch", .state = JobState::running, .ends = at + 10h},
               {.id = JobId{2}, .partition = "batch", .state = JobState::running, .ends = at + 2h},
               {.id = JobId{3}, .partition = "interactive", .state = JobState::running, .ends = at + 3h}};
    const Pool pool{{.profile = Profile::open_project, .sharing = Sharing::timeslice}};
    using Ends = std::map<JobId, Timestamp>;
    CHECK((expected_ends(pool, jobs_of(jobs), at) ==
           Ends{{JobId{1}, at + 10h}, {JobId{2}, at + 2h}, {JobId{3}, at + 3h}}));
    jobs[1].state = JobState::suspended;
    CHECK((expected_ends(pool, jobs_of(jobs), at) ==
           Ends{{JobId{1}, at + 12h}, {JobId{2}, at + 4h}, {JobId{3}, at + 3h}}));
}

TEST_CASE("the external share is 4% of a disk, at least 2 TB and at most half") {
    CHECK(external_disk_share({}, gib(102400)).mib() == gib(4096).mib());
    CHECK(external_disk_share({}, gib(10240)) == gib(2048));
    CHECK(external_disk_share({}, gib(1000)) == gib(500));
    CHECK(external_disk_share({.external_share = 0.25}, gib(1000)) == gib(250));
}

TEST_CASE("no external user can take the others past their share, and none is ever unlimited") {
    std::mt19937 random(6);
    for (int round = 0; round < 200; ++round) {
        std::vector<DiskUser> users;
        Bytes external;
        for (std::uint32_t uid = 0; uid < 5; ++uid) {
            users.push_back({Uid{uid}, gib(random() % 60), random() % 2 == 0});
            external += users.back().is_external ? users.back().used : Bytes{};
        }
        const auto quotas = quotas_for(users, std::nullopt, gib(100));
        for (const auto& user : users) {
            REQUIRE(quotas.contains(user.uid) == user.is_external);
            if (user.is_external) {
                CHECK(quotas.at(user.uid).count > 0);
                CHECK((quotas.at(user.uid) - user.used).mib() == (gib(100) - external).mib());
            }
        }
    }
}
