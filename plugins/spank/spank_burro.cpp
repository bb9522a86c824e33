// The SPANK entry points. They only route by context, and never fail a job.

#include "burro/slurm/live_jobs.hpp"
#include "burro/slurm/session_environment.hpp"
#include "burro/slurm_config/accounting.hpp"
#include "job_output.hpp"
#include "step.hpp"

#include <slurm/slurm.h>

#include <exception>
#include <utility>

// spank.h declares the hooks outside its own extern "C", and C++ would hide SPANK_PLUGIN's constants.
extern "C" {
#include <slurm/spank.h>
extern const char plugin_name[];
extern const char plugin_type[];
extern const unsigned int plugin_version;
extern const unsigned int spank_plugin_version;
SPANK_PLUGIN(burro, 1)
}

namespace {

using namespace burro;

std::optional<Step> step;
std::optional<JobOutput> output; ///< Only in the batch step.
bool opted_out = false;
/// sbatch passes on the variables that start with SLURM_, whatever --export says.
constexpr const char* opt_out_variable = "SLURM_BURRO_NO_REPORT";

int opt_out(int /*value*/, const char* /*argument*/, int /*remote*/) {
    opted_out = true;
    return 0;
}

spank_option opt_out_option{.name = const_cast<char*>("no-efficiency-report"),
                            .usage = const_cast<char*>("Do not append the efficiency report to the job's output"),
                            .cb = opt_out};

/// Zero if this step has no such item.
template <typename Value>
Value item(spank_t spank, spank_item_t name) {
    Value value{};
    spank_get_item(spank, name, &value);
    return value;
}

/// Empty if the job's environment has none.
std::string variable(spank_t spank, const char* name) {
    std::string value(65'536, '\0');
    const bool found = spank_getenv(spank, name, value.data(), static_cast<int>(value.size())) == ESPANK_SUCCESS;
    return found ? value.substr(0, value.find('\0')) : "";
}

void prepare_step(spank_t spank) {
    const auto id = item<std::uint32_t>(spank, S_JOB_STEPID);
    const auto kind = id == SLURM_BATCH_SCRIPT  ? Step::Kind::batch
                      : id == SLURM_EXTERN_CONT ? Step::Kind::extern_step
                                                : Step::Kind::other;
    Run identity{.job = item<JobId>(spank, S_JOB_ID),
                 .owner = item<Uid>(spank, S_JOB_UID),
                 .allocated_memory = Bytes::from_mib(item<std::uint64_t>(spank, S_JOB_ALLOC_MEM)),
                 .spans_nodes = item<std::uint32_t>(spank, S_JOB_NNODES) > 1};
    if (kind == Step::Kind::batch) {
        identity.array_task = item<std::uint32_t>(spank, S_JOB_ARRAY_TASK_ID);
        identity.array = identity.array_task == NO_VAL ? JobId{} : item<JobId>(spank, S_JOB_ARRAY_ID);
        output.emplace();
    }
    step.emplace(kind, identity,
                 Step::Environment{variable(spank, "SLURM_JOB_NODELIST"),
                                   parse_number<unsigned>(variable(spank, "SLURM_RESTART_COUNT")).value_or(0)});
}

/// srun would truncate what its steps wrote before the job was reclaimed.
void append_after_restart(spank_t spank) {
    const auto pool = item<std::uint32_t>(spank, S_JOB_STEPID) == SLURM_BATCH_SCRIPT &&
                              !variable(spank, "SLURM_RESTART_COUNT").empty()
                          ? pool_for_reports(variable(spank, "SLURM_JOB_PARTITION"))
                          : std::nullopt;
    if (pool && pool->class_of_account(variable(spank, "SLURM_JOB_ACCOUNT")) == UserClass::external) {
        spank_setenv(spank, "SLURM_OPEN_MODE", "a", 1);
    }
}

/// Slurm 22.05 gives a batch job the description of its QOS for the name. Ours end in the name.
void fix_qos_variable(spank_t spank) {
    if (const std::string qos = variable(spank, "SLURM_JOB_QOS"); qos.starts_with(slurm_config::ownership_mark)) {
        spank_setenv(spank, "SLURM_JOB_QOS", qos.substr(qos.rfind(' ') + 1).c_str(), 1);
    }
}

bool wants_report(spank_t spank) {
    return !opted_out && variable(spank, "BURRO_NO_REPORT").empty() && variable(spank, opt_out_variable).empty();
}

/// A job may submit another. The second variable is Slurm's own, which sbatch reads as the option.
void forget_inherited_opt_out() {
    ::unsetenv(opt_out_variable);
    ::unsetenv("SLURM_SPANK__SLURM_SPANK_OPTION_burro_no_efficiency_report");
}

void pass_on_opt_out() {
    if (opted_out || !or_empty(std::getenv("BURRO_NO_REPORT")).empty()) {
        ::setenv(opt_out_variable, "1", 1);
    }
}

/// slurmctld refuses such a job before any plugin of its own sees it, and says only "operation not supported".
void explain_heterogeneous_job() {
    static unsigned components = 0;
    if (++components == 2 && !slurm::local_settings().has_backfill) {
        slurm_error("burro: heterogeneous jobs cannot run here. Ask for the sum in one job, and split it with srun.");
    }
}

void append_report(spank_t spank) {
    auto files = output->receive();
    if ((!files.output && !files.error) || !wants_report(spank)) {
        return;
    }
    if (const auto pool = pool_for_reports(variable(spank, "SLURM_JOB_PARTITION"));
        !pool || pool->policy.report.append) {
        append_to_log(item<Uid>(spank, S_JOB_UID), item<Gid>(spank, S_JOB_GID), std::move(files),
                      '\n' + report_text(step->report(), pool));
    }
}

template <typename Body>
int guarded(const char* aim, const Body& body) noexcept {
    try {
        body();
    } catch (const std::exception& error) {
        // slurm_error would also write to the job's standard error, as root.
        slurm_info("burro: could not %s: %s", aim, error.what());
    }
    return ESPANK_SUCCESS;
}

} // namespace

extern "C" int slurm_spank_init(spank_t spank, int /*argc*/, char** /*argv*/) {
    return guarded("start", [&] {
        const auto context = spank_context();
        if (context == S_CTX_ALLOCATOR) {
            slurm::leave_sinter_session();
            forget_inherited_opt_out();
        }
        if (context == S_CTX_ALLOCATOR || context == S_CTX_REMOTE) {
            spank_option_register(spank, &opt_out_option);
        }
        if (context == S_CTX_REMOTE) {
            prepare_step(spank);
        }
    });
}

/// sbatch and salloc call it once for each component of a job.
extern "C" int slurm_spank_init_post_opt(spank_t /*spank*/, int /*argc*/, char** /*argv*/) {
    return guarded("read the options", [] {
        if (spank_context() == S_CTX_ALLOCATOR) {
            pass_on_opt_out();
            explain_heterogeneous_job();
        }
    });
}

extern "C" int slurm_spank_task_post_fork(spank_t /*spank*/, int /*argc*/, char** /*argv*/) {
    return guarded("measure the job", [] {
        static bool is_first_task = true;
        if (step && std::exchange(is_first_task, false)) {
            step->begin();
        }
    });
}

extern "C" int slurm_spank_task_init(spank_t spank, int /*argc*/, char** /*argv*/) {
    guarded("keep the output of the job's steps", [&] { append_after_restart(spank); });
    guarded("name the job's QOS", [&] { fix_qos_variable(spank); });
    return guarded("prepare the efficiency report", [] {
        if (output) {
            output->hand_over();
        }
    });
}

extern "C" int slurm_spank_task_exit(spank_t spank, int /*argc*/, char** /*argv*/) {
    if (step) {
        step->note_task_end(item<int>(spank, S_TASK_EXIT_STATUS));
    }
    return ESPANK_SUCCESS;
}

extern "C" int slurm_spank_exit(spank_t spank, int /*argc*/, char** /*argv*/) {
    return guarded("finish the efficiency report", [&] {
        if (step && step->end() && output) {
            append_report(spank);
        }
    });
}
