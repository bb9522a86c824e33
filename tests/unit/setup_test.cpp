#include "burro/setup/accounting.hpp"
#include "burro/setup/impact.hpp"
#include "burro/setup/slurm_files.hpp"
#include "pools.hpp"

#include "catch.hpp"

#include <random>

using namespace burro;
using namespace burro::setup;

namespace {

const std::filesystem::path slurm_conf = "/etc/slurm/slurm.conf";
const std::string accounting = "ClusterName=Lab\nAccountingStorageType=accounting_storage/slurmdbd\n";

FileReader reader(const FileTexts& files) {
    return [&files](const std::filesystem::path& path) {
        const auto found = files.find(path);
        return found == files.end() ? std::nullopt : std::optional(found->second);
    };
}

SlurmFiles design(const FileTexts& files, const std::string& more_policy = "") {
    const Host host{.name = "ws1",
                    .has_cgroups = true,
                    .has_pmix = true,
                    .spank_plugin = "/p/spank_burro.so",
                    .mail_program = "/p/burro-mail"};
    return design_files(test::open_pool(more_policy).policy, host, slurm_conf, reader(files));
}

} // namespace

TEST_CASE("the site's own settings are kept, in any case, include or continued line") {
    const FileTexts site{{slurm_conf, accounting +
                                          "jobsubmitplugins=lua MailProg=/site/mail # both\r\nINCLUDE %c.conf\n"
                                          "SchedulerParameters=max_rpc_cnt=9,\\\nsched_interval=60\n"},
                         {"/etc/slurm/lab.conf",
                          "NodeName=DEFAULT RealMemory=257000 Sockets=2\nNodeName=n[1-2]\n"
                          "NodeName=ws1 CoresPerSocket=32 ThreadsPerCore=2 \\\n Gres=gpu:a100:4 MemSpecLimit=1000\n"
                          "PartitionName=other Nodes=n[1-2],ws1\nDefMemPerCPU=77"}};
    const auto [cluster, texts, notes] = design(site);
    const Pool& pool = cluster.pools.at(0);
    CHECK(pool.machine.cpus == 128);
    CHECK(pool.machine.memory.mib() == 256000);
    CHECK(pool.machine.gpus == GpuCounts{{"a100", 4}});
    const Settings result = ConfFile(slurm_conf, reader(texts)).globals();
    CHECK(value_of(result, "JobSubmitPlugins") == "lua,burro");
    CHECK(value_of(result, "MailProg") == "/site/mail");
    CHECK(value_of(result, "DefMemPerCPU") == "77");
    CHECK_THAT(value_of(result, "SchedulerParameters"), has_text("max_rpc_cnt=9,sched_interval=2"));
    CHECK_THAT(texts.at("/etc/slurm/lab.conf"), has_text("CPUs=128 Sockets=128 CoresPerSocket=1 ThreadsPerCore=1"));
    CHECK_THAT(join(notes, "\n"), has_text("'other' also has ws1"));
    CHECK_THAT(join(notes, "\n"), has_text("reach every node"));
}

TEST_CASE("applying twice is applying once, and taking our edits away gives back every byte") {
    const Strings lines{"SchedulerType=sched/backfill",
                        "selecttype=select/linear  KillWait=9",
                        "# PreemptMode=OFF",
                        "",
                        "PreemptMode=\\\nOFF",
                        "DefMemPerNode=5 # old",
                        "PartitionName=batch Nodes=ALL",
                        "PriorityWeightJobSize=10\tEpilog=\"/a b\"",
                        "   "};
    std::mt19937 random(4);
    for (int round = 0; round < 300; ++round) {
        const char* line_end = round % 2 == 0 ? "\n" : "\r\n";
        std::string text = accounting + "NodeName=ws1 CPUs=8 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=9000";
        for (auto count = random() % 6; count > 0; --count) {
            text += line_end + lines[random() % lines.size()];
        }
        text += round % 3 == 0 ? "" : line_end;
        const FileTexts site{{slurm_conf, text}, {"/etc/slurm/cgroup.conf", "ConstrainCores=no"}};
        const FileTexts applied = design(site, "node: {gpus: 2}").texts;
        CAPTURE(text);
        REQUIRE(design(applied, "node: {gpus: 2}").texts == applied);
        REQUIRE(value_of(ConfFile(slurm_conf, reader(applied)).globals(), "SchedulerType") == "sched/builtin");
        for (const auto& [path, restored] : site_files(slurm_conf, reader(applied))) {
            REQUIRE(restored == reader(site)(path).value_or(""));
        }
    }
}

TEST_CASE("a Slurm that cannot carry the pool is refused with the cause") {
    const auto refusal = [](const std::string& text) { return design({{slurm_conf, text}}); };
    const std::string node = "NodeName=ws1 CPUs=8 RealMemory=9000\n";
    CHECK_THROWS_WITH(refusal(node), has_text("slurmdbd"));
    CHECK_THROWS_WITH(refusal(accounting + "NodeName=ws1 CPUs=8"), has_text("only 1M of memory"));
    CHECK_THROWS_WITH(refusal(accounting + "NodeName=n[1-2]"), has_text("no node called ws1"));
    CHECK_THROWS_WITH(refusal(accounting + node + "PartitionName=batch Nodes=ws[1-2]"), has_text("has other nodes"));
    CHECK_THROWS_WITH(refusal(accounting + "Include gone.conf"),
                      has_text("/etc/slurm/gone.conf, which does not exist"));
    CHECK_THROWS_WITH(refusal(accounting + "stray words"), has_text("slurm.conf:3:"));
}

TEST_CASE("a change that would kill a running job is named") {
    const FileTexts site{{slurm_conf, accounting + "NodeName=ws1 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=9000\n"}};
    const FileTexts applied = design(site).texts;
    const ConfFile before(slurm_conf, reader(site));
    const ConfFile after(slurm_conf, reader(applied));
    test::QueueBuilder jobs;
    jobs.waiting(UserClass::member, {});
    const auto enrolled = [](const QueuedJob&) { return true; };
    CHECK(harm_to_jobs(before, after, jobs.queue, {enrolled}).empty());
    jobs.running(UserClass::member, {}).nodes = "ws1";
    CHECK_THAT(join(harm_to_jobs(before, after, jobs.queue, {enrolled}), ""),
               has_text("ThreadsPerCore of ws1 would kill job 2"));
}

TEST_CASE("a QOS of the site's is never taken over") {
    const auto wanted = design_accounting({.pools = {test::open_pool()}});
    CHECK_THROWS_WITH(accounting_changes({{Entity::Kind::qos, "burro-member", {{"Description", "mine"}}}}, wanted),
                      has_text("already has a QOS called 'burro-member'"));
}

TEST_CASE("from any state of our QOS and accounts, the changes lead to the design, and undoing them leads back") {
    const auto carried_out = [](Entities entities, const AccountingChanges& changes) {
        for (const auto& change : changes) {
            const auto entity = std::ranges::find_if(entities, [&](const Entity& each) {
                return each.kind == change.entity.kind && each.name == change.entity.name;
            });
            REQUIRE((entity != entities.end()) == change.before.has_value());
            Settings& settings =
                change.before
                    ? entity->settings
                    : entities
                          .emplace_back(Entity{
                              change.entity.kind, change.entity.name, {{"Description", std::string(ownership_mark)}}})
                          .settings;
            for (const Setting& setting : change.entity.settings) {
                std::erase_if(settings, [&](const Setting& old) { return old.key == setting.key; });
                settings.push_back(setting);
            }
        }
        return entities;
    };
    const Strings policies{"", "sharing: weighted", "batch: {max_time: 1h}", "memory: {enforce: false}",
                           "sharing: weighted\nmemory: {external_share: 10%}"};
    std::mt19937 random(5);
    Entities current;
    Entities last_design;
    for (int round = 0; round < 100; ++round) {
        const auto wanted = design_accounting({.pools = {test::open_pool(policies[random() % policies.size()])}});
        const auto changes = accounting_changes(current, wanted);
        current = carried_out(current, changes);
        REQUIRE(accounting_changes(current, wanted).empty());
        REQUIRE(accounting_changes(carried_out(current, undone(changes)), last_design).empty());
        last_design = wanted;
    }
}
