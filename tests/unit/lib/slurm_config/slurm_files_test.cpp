#include "burro/slurm_config/accounting.hpp"
#include "burro/slurm_config/impact.hpp"
#include "burro/slurm_config/outside.hpp"
#include "burro/slurm_config/slurm_files.hpp"
#include "pools.hpp"

#include "catch.hpp"

#include <random>

using namespace burro;
using namespace burro::slurm_config;

namespace {

const std::filesystem::path main_file = "/etc/slurm/slurm.conf";
const std::string with_accounting = "ClusterName=Lab\nAccountingStorageType=accounting_storage/slurmdbd\n";

SlurmFiles design(const FileTexts& files, const std::string& more_policy = "", bool is_busy = false) {
    const Host host{.name = "ws1",
                    .has_cgroups = true,
                    .has_pmix = true,
                    .spank_plugin = "/p/spank_burro.so",
                    .spank_config = "/var/lib/burro/spank/burro.conf",
                    .mail_program = "/p/burro-mail",
                    .node_has_jobs = [=](const std::string&) { return is_busy; }};
    return design_files(test::open_pool(more_policy).policy, host, main_file, reader_of(files));
}

} // namespace

TEST_CASE("the site's own settings are kept, in any case, include or continued line") {
    const FileTexts site{{main_file, with_accounting +
                                         "jobsubmitplugins=lua MailProg=/site/mail # both\r\nINCLUDE %c.conf\n"
                                         "SchedulerParameters=max_rpc_cnt=9,\\\nsched_interval=60\n"},
                         {"/etc/slurm/lab.conf",
                          "NodeName=DEFAULT RealMemory=257000 Sockets=2\nNodeName=n[1-2]\n"
                          "NodeName=ws1 CoresPerSocket=32 ThreadsPerCore=2 \\\n Gres=gpu:a100:4 MemSpecLimit=1000\n"
                          "PartitionName=other Nodes=n[1-2],ws1\nDefMemPerCPU=77"}};
    const auto [cluster, texts, notes, is_template, is_configless] = design(site);
    const Pool& pool = cluster.pools.at(0);
    CHECK(pool.machine.cpus == 128);
    CHECK(pool.machine.memory.mib() == 256000);
    CHECK(pool.machine.gpus == GpuCounts{{"a100", 4}});
    const Settings result = ConfFile(main_file, reader_of(texts)).globals();
    CHECK(value_of(result, "JobSubmitPlugins") == "lua,burro");
    CHECK(value_of(result, "MailProg") == "/site/mail");
    CHECK(value_of(result, "DefMemPerCPU") == "77");
    CHECK_THAT(value_of(result, "SchedulerParameters"), has_text("max_rpc_cnt=9,sched_interval=60"));
    CHECK(texts.at("/etc/slurm/lab.conf") == site.at("/etc/slurm/lab.conf"));
    CHECK_THAT(join(notes, "\n"), has_text("ws1 is also in your partition other"));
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
        std::string text = with_accounting + "NodeName=ws1 CPUs=8 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=9000";
        for (auto count = random() % 6; count > 0; --count) {
            text += line_end + lines[random() % lines.size()];
        }
        text += round % 3 == 0 ? "" : line_end;
        const FileTexts site{{main_file, text}, {"/etc/slurm/cgroup.conf", "ConstrainCores=no"}};
        const FileTexts applied = design(site, "node: {gpus: 2}").texts;
        CAPTURE(text);
        REQUIRE(design(applied, "node: {gpus: 2}").texts == applied);
        REQUIRE(value_of(ConfFile(main_file, reader_of(applied)).globals(), "SelectType") == "select/cons_tres");
        for (const auto& [path, restored] : site_files(main_file, reader_of(applied))) {
            REQUIRE(restored == reader_of(site)(path).value_or(""));
        }
    }
}

TEST_CASE("a Slurm that cannot carry the pool is refused with the cause") {
    const auto refusal = [](const std::string& text) { return design({{main_file, text}}); };
    const std::string node = "NodeName=ws1 CPUs=8 RealMemory=9000\n";
    CHECK_THROWS_WITH(refusal(node), has_text("slurmdbd"));
    CHECK_THROWS_WITH(refusal(with_accounting + "NodeName=ws1 CPUs=8"), has_text("only 1M of memory"));
    CHECK_THROWS_WITH(refusal(with_accounting + "NodeName=n[1-2]"), has_text("no node called ws1"));
    CHECK_THROWS_WITH(refusal(with_accounting + node + "PartitionName=batch Nodes=ws[1-2]"),
                      has_text("has other nodes"));
    CHECK_THROWS_WITH(refusal(with_accounting + "Include gone.conf"),
                      has_text("/etc/slurm/gone.conf, which does not exist"));
    CHECK_THROWS_WITH(refusal(with_accounting + "stray words"), has_text("slurm.conf:3:"));
}

TEST_CASE("a node has the CPUs that Slurm gives to jobs") {
    const auto shape = [](const std::string& keys) {
        const Machine machine =
            design({{main_file, with_accounting + "NodeName=ws1 RealMemory=9000 " + keys}}).cluster.pools.at(0).machine;
        return std::pair(machine.cpus, machine.threads_per_core);
    };
    CHECK(shape("CPUs=16") == std::pair(16U, 1U));
    CHECK(shape("CPUs=16 ThreadsPerCore=2") == std::pair(16U, 2U));
    CHECK(shape("Sockets=2 CoresPerSocket=4 ThreadsPerCore=2") == std::pair(16U, 2U));
    CHECK(shape("CPUs=8 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2") == std::pair(8U, 1U));
    CHECK(shape("Boards=1 SocketsPerBoard=2 CoresPerSocket=4 ThreadsPerCore=2 CoreSpecCount=1") == std::pair(14U, 2U));
    CHECK(shape("Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 CpuSpecList=0-2") == std::pair(12U, 2U));
}

TEST_CASE("threads that are declared as sockets stay so while the node has jobs, which a change would kill") {
    const FileTexts old{
        {main_file, with_accounting +
                        "#burro# NodeName=ws1 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=9000\n"
                        "NodeName=ws1 RealMemory=9000 CPUs=8 Sockets=8 CoresPerSocket=1 ThreadsPerCore=1 #burro+\n"}};
    const ConfFile before(main_file, reader_of(old));
    test::QueueBuilder jobs;
    jobs.running(UserClass::member, {}).nodes = "ws1";
    const auto harm = [&](bool is_busy) {
        const FileTexts applied = design(old, "", is_busy).texts;
        return join(
            harm_to_jobs(before, {main_file, reader_of(applied)}, jobs.queue, {[](const QueuedJob&) { return true; }}),
            "");
    };
    CHECK_THAT(harm(false), has_text("ThreadsPerCore of ws1 would kill job 1"));
    CHECK_THAT(harm(true), !has_text("ThreadsPerCore"));
}

TEST_CASE("on any cluster, a weighted pool leaves the site's scheduling and conveniences as they are") {
    const std::vector<Strings> choices{
        {"", "SchedulerType=sched/builtin", "SchedulerParameters=bf_window=20000,defer"},
        {"", "PreemptType=preempt/qos\nPreemptMode=REQUEUE",
         "PreemptType=preempt/partition_prio\nPreemptMode=SUSPEND,GANG"},
        {"", "PriorityType=priority/basic",
         "PriorityType=priority/multifactor\nPriorityWeightAge=1000\nPriorityWeightQOS=9"},
        {"", "SelectTypeParameters=CR_CPU_Memory", "SelectTypeParameters=CR_Core,CR_ONE_TASK_PER_CORE"},
        {"", "MpiDefault=none\nEnforcePartLimits=ANY"}};
    std::mt19937 random(9);
    for (int round = 0; round < 100; ++round) {
        std::string text = with_accounting + "SelectType=select/cons_tres\nNodeName=ws1,n1 CPUs=8 "
                                             "RealMemory=9000\nPartitionName=main Nodes=n1 Default=YES\n";
        for (const auto& lines : choices) {
            text += lines[random() % lines.size()] + '\n';
        }
        CAPTURE(text);
        const FileTexts site{{main_file, text}};
        const auto [cluster, texts, notes, is_template, is_configless] =
            design(site, round % 2 == 0 ? "" : "memory: {enforce: false}");
        const ConfFile applied(main_file, reader_of(texts));
        const EffectiveSettings before(ConfFile(main_file, reader_of(site)).globals(), {});
        const EffectiveSettings after(applied.globals(), {});
        for (const char* key : {"SchedulerType", "PreemptType", "PreemptMode", "PriorityType", "PriorityWeightQOS",
                                "MpiDefault", "MailProg", "EnforcePartLimits", "LaunchParameters"}) {
            REQUIRE(after.word(key) == before.word(key));
        }
        REQUIRE(after.allocation_unit() == before.allocation_unit());
        REQUIRE(after.counts_memory() >= before.counts_memory());
        REQUIRE(after.backfill_window() >= before.backfill_window());
        REQUIRE(applied.default_partition() == "main");
        for (const auto& entity : design_accounting(cluster)) {
            REQUIRE(contains({"", "0"}, value_of(entity.settings, "Priority")));
        }
    }
}

TEST_CASE("time slicing needs consent on the releases that it can crash, even with nobody outside the pool") {
    const FileTexts site{{main_file, with_accounting + "NodeName=ws1 CPUs=8 RealMemory=9000\n"}};
    const auto sentences = [&](const char* sharing, SlurmRelease release) {
        const auto [cluster, texts, notes, is_template, is_configless] = design(site, sharing);
        const ConfFile before(main_file, reader_of(site));
        const ConfFile after(main_file, reader_of(texts));
        return changes_outside(cluster, {.slurm = release}, before, {before, {before.globals(), release}},
                               {after, {after.globals(), release}}, {});
    };
    for (const SlurmRelease release : {SlurmRelease{23, 11, 7}, {23, 11, 11}, {24, 5, 5}, {24, 11, 1}}) {
        CHECK_THAT(sentences("sharing: timeslice", release).at(0), has_text("can crash"));
        CHECK(sentences("sharing: weighted", release).empty());
    }
    for (const SlurmRelease release : {SlurmRelease{22, 5, 8}, {23, 11, 6}, {24, 5, 6}, {24, 11, 2}}) {
        CHECK(sentences("sharing: timeslice", release).empty());
    }
}

TEST_CASE("a QOS of the site's is never taken over") {
    const auto wanted = design_accounting({.pools = {test::open_pool()}});
    CHECK_THROWS_WITH(
        accounting_changes({{QosOrAccount::Kind::qos, "burro-member", {{"Description", "mine"}}}}, wanted),
        has_text("already has a QOS called 'burro-member'"));
}

TEST_CASE("from any state of our QOS and accounts, the changes lead to the design, and undoing them leads back") {
    const auto carried_out = [](QosAndAccounts entities, const AccountingChanges& changes) {
        for (const auto& change : changes) {
            const auto entity = std::ranges::find_if(entities, [&](const QosOrAccount& each) {
                return each.kind == change.entity.kind && each.name == change.entity.name;
            });
            REQUIRE((entity != entities.end()) == change.before.has_value());
            Settings& settings =
                change.before
                    ? entity->settings
                    : entities
                          .emplace_back(QosOrAccount{
                              change.entity.kind, change.entity.name, {{"Description", std::string(ownership_mark)}}})
                          .settings;
            for (const Setting& setting : change.entity.settings) {
                std::erase_if(settings, [&](const Setting& old) { return old.key == setting.key; });
                settings.push_back(setting);
            }
        }
        return entities;
    };
    const Strings policies{"", "sharing: timeslice", "batch: {max_time: 1h}", "memory: {enforce: false}",
                           "sharing: weighted\nmemory: {external_share: 10%}"};
    std::mt19937 random(5);
    QosAndAccounts current;
    QosAndAccounts last_design;
    for (int round = 0; round < 100; ++round) {
        const auto wanted = design_accounting({.pools = {test::open_pool(policies[random() % policies.size()])}});
        const auto changes = accounting_changes(current, wanted);
        current = carried_out(current, changes);
        REQUIRE(accounting_changes(current, wanted).empty());
        REQUIRE(accounting_changes(carried_out(current, undone(changes)), last_design).empty());
        last_design = wanted;
    }
}
