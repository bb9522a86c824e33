#include "burro/base/error.hpp"
#include "burro/host/command.hpp"
#include "burro/host/command_line.hpp"
#include "burro/slurm/session.hpp"
#include "commands.hpp"

namespace {

using namespace burro;

/// Collects what the chosen subcommand will do, to run it once the whole command line is known to be good.
class Commands {
public:
    CLI::App* add(CLI::App& parent, const std::string& name, const std::string& help, std::function<int()> run) {
        return parent.add_subcommand(name, help)->callback([this, run = std::move(run)] { m_chosen = run; });
    }
    [[nodiscard]] int run() const { return m_chosen(); }

private:
    std::function<int()> m_chosen;
};

void add_policy_option(CLI::App& command, Path& policy) {
    policy = slurm::config_path().replace_filename("burro.yaml");
    command.add_option("-f,--policy", policy, "The policy file")->type_name("FILE")->capture_default_str();
}

void add_change_flags(CLI::App& command, ApplyOptions& options) {
    command.add_flag("--check", options.check, "Change nothing");
    command.add_flag("--diff", options.diff, "Show each file's changes");
    command.add_flag("--json", options.json, "Print JSON, with \"changed\"");
}

int run(int argc, char** argv) {
    CLI::App app("Runs a shared Slurm workstation from one policy file.", "burroctl");
    app.require_subcommand(1);
    Commands commands;

    bool json = false;
    commands
        .add(app, "status", "Show what is free, who holds the rest, and what you could start",
             [&] { return run_status(json); })
        ->add_flag("--json", json, "Print JSON");

    // All that follows "--" is sbatch's.
    char** const end = argv + argc;
    char** const dashes = argc > 1 && or_empty(argv[1]) == "why" ? std::ranges::find(argv, end, "--", or_empty) : end;
    Strings asked_about;
    auto* why = commands.add(app, "why", "Explain a job's state, or what would become of a request", [&] {
        if (!asked_about.empty() && dashes != end) {
            throw UsageError("name either a job (burroctl why 123) or a request (burroctl why -- -n 4 --mem=8G)");
        }
        return dashes == end ? run_why(asked_about, json) : run_why_request({dashes + 1, end}, json);
    });
    why->add_option("JOB", asked_about, "Such as 123 or 120_3 (default: all of yours); or `-- SBATCH-OPTIONS`");
    why->add_flag("--json", json, "Print JSON");
    why->footer("`burroctl why -- -n 4 --mem=8G [SCRIPT]` submits nothing.");

    Strings job_and_time;
    commands.add(app, "extend", "Give your running job more time", [&] { return run_extend(job_and_time); })
        ->add_option("WORDS", job_and_time, "The job, unless you are in it or have only one; then the time to add")
        ->type_name("[JOB] TIME")
        ->expected(1, 2)
        ->required();

    InitOptions init;
    auto* command = commands.add(app, "init", "Write a first policy for this machine", [&] { return run_init(init); });
    add_policy_option(*command, init.policy);
    command->add_option("--profile", init.profile, "reports, public, project or open-project")->capture_default_str();
    command->add_option("--group", init.groups, "A Unix group of the project")->delimiter(',');
    command->add_option("--head", init.heads, "A user who may add members")->delimiter(',');
    command->add_flag("--print", init.print, "Print the policy instead");

    ApplyOptions change;
    command = commands.add(app, "plan", "Show what apply would change", [&] {
        return run_apply({.policy = change.policy, .check = true, .diff = true, .json = change.json});
    });
    add_policy_option(*command, change.policy);
    command->add_flag("--json", change.json, "Print JSON, with \"changed\"");

    command = commands.add(app, "apply", "Bring Slurm in line with the policy", [&] { return run_apply(change); });
    add_policy_option(*command, change.policy);
    add_change_flags(*command, change);
    command->add_flag("-y,--yes", change.yes, "Agree to what changes outside the pool");
    add_change_flags(*commands.add(app, "revert", "Take away all that apply added", [&] { return run_revert(change); }),
                     change);

    add_policy_option(*commands.add(app, "lines", "Print the lines for your own templates of Slurm's files",
                                    [&] { return run_lines(change.policy); }),
                      change.policy);

    StatementOptions statement;
    command = commands.add(app, "statement", "Show what lending the machine gave to others and cost the project",
                           [&] { return run_statement(statement); });
    command->add_option("--since", statement.since, "As in 30d, d=30 or 2027-01-01")
        ->type_name("TIME")
        ->capture_default_str();
    command->add_option("--until", statement.until, "By default, now")->type_name("TIME");
    command->add_option("--pool", statement.pool, "Which, if there are several")->type_name("NAME");
    command->add_flag("--html", statement.html, "Print a page with plots")
        ->excludes(command->add_flag("--json", statement.json, "Print JSON"));

    Strings users;
    auto* member = app.add_subcommand("member", "Manage the project's members")->require_subcommand(1);
    commands.add(*member, "add", "Give users an account", [&] { return run_member_change(users, true); })
        ->add_option("USER", users)
        ->required();
    commands.add(*member, "remove", "Take users' accounts away", [&] { return run_member_change(users, false); })
        ->add_option("USER", users)
        ->required();
    commands.add(*member, "list", "List the enrolled users", [&] { return run_member_list(json); })
        ->add_flag("--json", json, "Print JSON");

    CheckOptions check;
    command = commands.add(app, "check", "Test the live machine; exit 0 ok, 1 warning, 2 failure, 3 unknown",
                           [&] { return run_check(check); });
    add_policy_option(*command, check.policy);
    command->add_option("CHECK", check.only, "Run only these");
    command->add_flag("--json", check.json, "Print JSON");

    RebootOptions reboot;
    command =
        commands.add(app, "reboot", "Show the scheduled reboot, or schedule one", [&] { return run_reboot(reboot); });
    auto* when_idle = command->add_flag("--when-idle", reboot.when_idle, "Reboot once the running jobs have ended");
    command->add_flag("--check", reboot.check, "Only show when that would be")->needs(when_idle);

    ExpiredOptions expired;
    command = commands.add(app, "expired", "List the files that disks.expire would remove",
                           [&] { return run_expired(expired); });
    add_policy_option(*command, expired.policy);
    command->add_option("--within", expired.within, "Look this far ahead, as in 7d")->type_name("DURATION");
    command->add_flag("--json", expired.json, "Print JSON");

    std::uint32_t job = 0;
    auto* card = app.add_subcommand("card", "Manage interactive jobs' cards")->require_subcommand(1);
    commands.add(*card, "list", "List the jobs that have one", [&] { return run_card_list(json); })
        ->add_flag("--json", json, "Print JSON");
    for (const auto& [verb, help] :
         {std::pair{"red", "Lower a job's CPU weight until it calms down"}, {"clear", "Take a job's card away"}}) {
        commands
            .add(*card, verb, help,
                 [&job, is_red = or_empty(verb) == "red"] { return run_card_change(JobId{job}, is_red); })
            ->add_option("JOB", job)
            ->required();
    }

    const auto status = parse_command_line(app, static_cast<int>(dashes - argv), argv);
    return status ? *status : commands.run();
}

} // namespace

int main(int argc, char** argv) {
    return guarded_main("burroctl", [&] { return run(argc, argv); });
}
