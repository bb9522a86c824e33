#include "fields.hpp"

#include "field_format.hpp"

#include <algorithm>

// Each line of the tables below is one field: `it` is the job or the step, and `site` the Site.
#define JOB(value) [](const SlurmJob& it [[maybe_unused]], const Site& site [[maybe_unused]]) -> Field { return value; }
#define STEP(value) [](const SlurmStep& it, const Site& site [[maybe_unused]]) -> Field { return value; }
#define BOTH(value) JOB(value), STEP(value)

namespace burro::accounting {
namespace {

namespace f = field;
using enum FieldKind;
using FieldReaders = std::vector<FieldReader>;
using Figures = char* slurmdb_stats_t::*;

template <typename Record>
std::int64_t cpus(const Record& record) {
    return static_cast<std::int64_t>(tres_count(record.tres_alloc_str, tres::cpu).value_or(0));
}

Field signed_count(std::int64_t value) {
    return f::count(static_cast<std::uint64_t>(std::max<std::int64_t>(value, 0)));
}

Field node_count(std::uint32_t stated, const char* resources) {
    return f::count(stated > 0 ? stated : tres_count(resources, tres::node).value_or(0));
}

/// The seconds that the job waited after it became eligible.
std::int64_t waited(const SlurmJob& job) {
    if (job.eligible == 0 || job.eligible >= NO_VAL) {
        return 0;
    }
    const time_t stopped_waiting = job.start > 0 && job.start < NO_VAL ? job.start : job.end;
    return (stopped_waiting > 0 ? stopped_waiting : time(nullptr)) - job.eligible;
}

Field polled_cpu_time(const char* figures) {
    const auto milliseconds = tres_count(figures, tres::cpu);
    return milliseconds ? f::cpu_time(*milliseconds / 1000, 0) : Field{};
}

FieldReaders job_fields() {
    return {
        {"Account", text, JOB(f::text(it.account))},
        {"AdminComment", text, JOB(f::text(it.admin_comment))},
        {"AllocCPUS", count, BOTH(signed_count(cpus(it)))},
        {"AllocNodes", count, JOB(node_count(it.alloc_nodes, it.tres_alloc_str)), STEP(f::count(it.nnodes))},
        {"AllocTRES", text, BOTH(f::allocation(it.tres_alloc_str, site))},
        {"AssocID", count, JOB(f::count32(it.associd))},
        {"BlockID", text, JOB(f::text(it.blockid))},
        {"Cluster", text, JOB(f::text(it.cluster))},
        {"Comment", text, JOB(f::text(it.derived_es))},
        {"Constraints", text, JOB(f::text(it.constraints))},
        {"ConsumedEnergy", count, JOB(f::energy(tres_count(it.tres_alloc_str, tres::energy), site)),
         STEP(f::energy(it.stats.consumed_energy, site))},
        {"ConsumedEnergyRaw", count, JOB(f::count(tres_count(it.tres_alloc_str, tres::energy).value_or(0))),
         STEP(f::count(it.stats.consumed_energy))},
        {"Container", text, BOTH(f::text(it.container))},
        {"CPUTime", duration, BOTH(f::duration(it.elapsed * cpus(it)))},
        {"CPUTimeRAW", count, BOTH(signed_count(it.elapsed * cpus(it)))},
        {"DBIndex", text, JOB(f::count(it.db_index))},
        {"DerivedExitCode", text, JOB(f::exit_code(it.derived_ec))},
        {"Elapsed", duration, BOTH(f::duration(it.elapsed))},
        {"ElapsedRaw", count, BOTH(f::count32(it.elapsed))},
        {"Eligible", date, JOB(f::date(it.eligible))},
        {"End", date, BOTH(f::date(it.end))},
        {"ExitCode", text, JOB(f::exit_code(it.exitcode))},
        {"Flags", text, JOB(it.flags == 0 ? Field{} : Field{take_string(slurmdb_job_flags_str(it.flags))})},
        {"GID", count, JOB(f::count32(it.gid))},
        {"Group", text, JOB(Field{site.group_name(it.gid)})},
        {"JobIDRaw", count, JOB(f::count(it.jobid))},
        {"JobName", text, JOB(f::text(it.jobname)), STEP(f::text(it.stepname))},
        {"McsLabel", text, JOB(f::text(it.mcs_label))},
        {"NCPUS", count, BOTH(signed_count(cpus(it)))},
        {"NNodes", count,
         JOB(node_count(it.alloc_nodes, or_empty(it.tres_alloc_str).empty() ? it.tres_req_str : it.tres_alloc_str)),
         STEP(f::count(it.nnodes))},
        {"NodeList", text, BOTH(f::text(it.nodes))},
        {"Partition", text, JOB(f::text(it.partition))},
        // Slurm 23.02 renamed Reserved and its kin to Planned. Both names work with every version.
        {"Planned", duration, JOB(f::duration(waited(it)))},
        {"PlannedCPU", duration, JOB(f::duration(waited(it) * it.req_cpus))},
        {"PlannedCPURAW", count, JOB(signed_count(waited(it) * it.req_cpus))},
        {"Reserved", duration, JOB(f::duration(waited(it)))},
        {"ResvCPU", duration, JOB(f::duration(waited(it) * it.req_cpus))},
        {"ResvCPURAW", count, JOB(signed_count(waited(it) * it.req_cpus))},
        {"Priority", count, JOB(f::count32(it.priority))},
        {"QOS", text, JOB(Field{site.qos_name(it.qosid)})},
        {"QOSRAW", count, JOB(f::count32(it.qosid))},
        {"Reason", text, JOB(f::text(slurm_job_state_reason_string(job_state_reason(it.state_reason_prev))))},
        {"ReqCPUS", count, JOB(f::count32(it.req_cpus)), STEP(signed_count(cpus(it)))},
        {"ReqMem", size, JOB(f::mebibytes(tres_count(it.tres_req_str, tres::memory).value_or(0), site))},
        {"ReqNodes", count, JOB(node_count(0, it.tres_req_str)), STEP(f::count(it.nnodes))},
        {"ReqTRES", text, JOB(f::allocation(it.tres_req_str, site))},
        {"Reservation", text, JOB(f::text(it.resv_name))},
        {"ReservationId", count, JOB(it.resvid == 0 ? Field{} : f::count32(it.resvid))},
        {"Start", date, BOTH(f::date(it.start))},
        {"Submit", date, JOB(f::date(it.submit))},
        {"SubmitLine", text, BOTH(f::text(it.submit_line))},
        {"Suspended", duration, BOTH(f::duration(it.suspended))},
        {"SystemComment", text, JOB(f::text(it.system_comment))},
        {"SystemCPU", duration, BOTH(f::cpu_time(it.sys_cpu_sec, it.sys_cpu_usec)), true},
        {"Timelimit", duration, JOB(f::time_limit(site.time_limit(it)))},
        {"TimelimitRaw", count, JOB(it.timelimit < NO_VAL ? f::count(it.timelimit) : f::time_limit(it.timelimit))},
        {"TotalCPU", duration, BOTH(f::cpu_time(it.tot_cpu_sec, it.tot_cpu_usec)), true},
        {"UID", count, JOB(f::count32(it.uid))},
        {"User", text, JOB(Field{site.user_name(it)})},
        {"UserCPU", duration, BOTH(f::cpu_time(it.user_cpu_sec, it.user_cpu_usec)), true},
        {"WCKey", text, JOB(f::text(it.wckey))},
        {"WCKeyID", count, JOB(f::count32(it.wckeyid))},
        {"WorkDir", text, JOB(f::text(it.work_dir))},
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(23, 2, 0)
        {"Extra", text, JOB(f::text(it.extra))},
        {"FailedNode", text, JOB(f::text(it.failed_node))},
        {"Licenses", text, JOB(f::text(it.licenses))},
#endif
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(24, 5, 0)
        {"StdErr", text, JOB(f::text(it.std_err))},
        {"StdIn", text, JOB(f::text(it.std_in))},
        {"StdOut", text, JOB(f::text(it.std_out))},
#endif
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(24, 11, 0)
        {"QOSREQ", text, JOB(f::text(it.qos_req))},
        {"Restarts", count, JOB(f::count(it.restart_cnt))},
        {"SLUID", text, JOB(f::sluid(it.db_index))},
#endif
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(25, 5, 0)
        {"ReqReservation", text, JOB(f::text(it.resv_req))},
        {"SegmentSize", count, JOB(f::count(it.segment_size))},
#endif
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(26, 5, 0)
        {"Exclusive", text, JOB(f::text(it.exclusive))},
        {"OriginalSLUID", text, JOB(f::sluid(it.sluid))},
        {"OverSubscribe", text, JOB(f::text(it.oversubscribe))},
#endif
    };
}

FieldReaders step_fields() {
    return {
        {"AveCPU", duration, {}, STEP(polled_cpu_time(it.stats.tres_usage_in_ave))},
        {"AveCPUFreq", count, {}, STEP(f::frequency(it.stats.act_cpufreq, site))},
        {"Layout", text, {}, STEP(Field{take_string(slurm_step_layout_type_name(task_dist_states_t(it.task_dist)))})},
        {"MinCPU", duration, {}, STEP(polled_cpu_time(it.stats.tres_usage_in_min))},
        {"MinCPUNode", text, {}, STEP(f::node(it.nodes, tres_count(it.stats.tres_usage_in_min_nodeid, tres::cpu)))},
        {"MinCPUTask", count, {}, STEP(f::count(tres_count(it.stats.tres_usage_in_min_taskid, tres::cpu)))},
        {"NTasks", count, {}, STEP(f::count32(it.ntasks))},
        {"ReqCPUFreq", text, {}, STEP(f::requested_frequency(it.req_cpufreq_max, site))},
        {"ReqCPUFreqGov", text, {}, STEP(f::requested_frequency(it.req_cpufreq_gov, site))},
        {"ReqCPUFreqMax", text, {}, STEP(f::requested_frequency(it.req_cpufreq_max, site))},
        {"ReqCPUFreqMin", text, {}, STEP(f::requested_frequency(it.req_cpufreq_min, site))},
        {"TRESUsageInAve", text, {}, STEP(f::usage(it.stats.tres_usage_in_ave, site))},
        {"TRESUsageInTot", text, {}, STEP(f::usage(it.stats.tres_usage_in_tot, site))},
        {"TRESUsageOutAve", text, {}, STEP(f::usage(it.stats.tres_usage_out_ave, site))},
        {"TRESUsageOutTot", text, {}, STEP(f::usage(it.stats.tres_usage_out_tot, site))},
    };
}

/// The largest or smallest figures of a step's tasks, with the nodes and the tasks that had them.
struct Extreme {
    Figures figures;
    Figures nodes;
    Figures tasks;
};

void add_resource_lists(FieldReaders& readers, const std::string& name, Extreme of) {
    readers.push_back({name, text, {}, [=](auto& it, auto& site) { return f::usage(it.stats.*of.figures, site); }});
    readers.push_back(
        {name + "Node", text, {}, [=](auto& it, auto& site) { return f::places(it.stats.*of.nodes, it.nodes, site); }});
    readers.push_back(
        {name + "Task", text, {}, [=](auto& it, auto& site) { return f::places(it.stats.*of.tasks, nullptr, site); }});
}

void add_resource(FieldReaders& readers, const std::string& name, std::uint32_t id, Figures average, Extreme most) {
    const auto amount = [id](Figures figures) {
        return [=](const SlurmStep& it, const Site& site) {
            return (id == tres::disk ? f::transferred : f::size)(tres_count(it.stats.*figures, id), site);
        };
    };
    const auto node = [=](auto& it, auto&) { return f::node(it.nodes, tres_count(it.stats.*most.nodes, id)); };
    const auto task = [=](auto& it, auto&) { return f::count(tres_count(it.stats.*most.tasks, id)); };
    readers.push_back({"Ave" + name, size, {}, amount(average)});
    readers.push_back({"Max" + name, size, {}, amount(most.figures)});
    readers.push_back({"Max" + name + "Node", text, {}, node});
    readers.push_back({"Max" + name + "Task", count, {}, task});
}

FieldReaders all_fields() {
    using S = slurmdb_stats_t;
    const Extreme most_in{&S::tres_usage_in_max, &S::tres_usage_in_max_nodeid, &S::tres_usage_in_max_taskid};
    const Extreme least_in{&S::tres_usage_in_min, &S::tres_usage_in_min_nodeid, &S::tres_usage_in_min_taskid};
    const Extreme most_out{&S::tres_usage_out_max, &S::tres_usage_out_max_nodeid, &S::tres_usage_out_max_taskid};
    const Extreme least_out{&S::tres_usage_out_min, &S::tres_usage_out_min_nodeid, &S::tres_usage_out_min_taskid};

    FieldReaders readers = job_fields();
    std::ranges::move(step_fields(), std::back_inserter(readers));
    add_resource(readers, "DiskRead", tres::disk, &S::tres_usage_in_ave, most_in);
    add_resource(readers, "DiskWrite", tres::disk, &S::tres_usage_out_ave, most_out);
    add_resource(readers, "Pages", tres::pages, &S::tres_usage_in_ave, most_in);
    add_resource(readers, "RSS", tres::memory, &S::tres_usage_in_ave, most_in);
    add_resource(readers, "VMSize", tres::virtual_memory, &S::tres_usage_in_ave, most_in);
    add_resource_lists(readers, "TRESUsageInMax", most_in);
    add_resource_lists(readers, "TRESUsageInMin", least_in);
    add_resource_lists(readers, "TRESUsageOutMax", most_out);
    add_resource_lists(readers, "TRESUsageOutMin", least_out);
    return readers;
}

} // namespace

const std::vector<FieldReader>& field_readers() {
    static const FieldReaders readers = all_fields();
    return readers;
}

std::vector<FieldInfo> known_fields() {
    std::vector<FieldInfo> fields;
    for (const auto& reader : field_readers()) {
        fields.push_back({reader.name, reader.kind, !reader.of_job || reader.sums_steps});
    }
    return fields;
}

} // namespace burro::accounting
