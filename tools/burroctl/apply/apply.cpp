#include "../commands.hpp"
#include "../json.hpp"
#include "burro/base/error.hpp"
#include "burro/host/users.hpp"
#include "burro/ipc/paths.hpp"
#include "burro/slurm/session.hpp"
#include "plan.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

#include <iostream>

namespace burro {
namespace {

/// Only root can open the file, so no user can hold the lock.
Fd lock_out_other_runs() {
    if (current_uid() != Uid::root) {
        throw Error("only root may change Slurm's configuration; `burroctl plan` shows what would change");
    }
    ::umask(022);
    std::filesystem::create_directories(paths::state_dir());
    Fd lock(::open((paths::state_dir() / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
    if (!lock || ::flock(lock.get(), LOCK_EX) != 0) {
        throw_errno("cannot lock {}", paths::state_dir().string());
    }
    return lock;
}

void check_no_job_is_lost(const Plan& plan) {
    if (!plan.obstacles.empty()) {
        throw Error("nothing was changed, because jobs would be lost:\n  {}", join(plan.obstacles, "\n  "));
    }
}

void check_consent(const Plan& plan, const ApplyOptions& options) {
    if (plan.outside.empty() || options.yes) {
        return;
    }
    if (::isatty(STDIN_FILENO) == 0 || options.json) {
        throw Error("nothing was changed. `burroctl plan` begins with what users would notice; add --yes to agree");
    }
    fmt::print(stderr, "\nUsers will notice the changes that are listed first. Go on? [y/N] ");
    std::string answer;
    std::getline(std::cin, answer);
    if (!contains({"y", "yes"}, lower(trim(answer)))) {
        throw Error("nothing was changed");
    }
}

void log_to_journal(const char* action, const Plan& plan) {
    const std::string_view admin = or_empty(std::getenv("SUDO_USER"));
    Strings changes = plan.enrolments;
    std::ranges::transform(plan.files, std::back_inserter(changes), &FileChange::path);
    std::ranges::transform(plan.sacctmgr_calls(), std::back_inserter(changes),
                           [](const Strings& words) { return join(words, " "); });
    ::openlog("burroctl", 0, LOG_DAEMON);
    ::syslog(LOG_NOTICE, "%s",
             printable(fmt::format("{} ran `burroctl {}`: {}", admin.empty() ? "root" : admin, action,
                                   some_of(changes, 40, "; ")))
                 .c_str());
}

int plan_and_carry_out(const char* action, const ApplyOptions& options, const std::function<Plan()>& make_plan) {
    const Fd lock = options.check ? Fd() : lock_out_other_runs();
    Plan plan = [&] {
        try {
            return make_plan();
        } catch (const std::exception& error) {
            fmt::print("{}", options.json ? printed({{"changed", false}, {"error", error.what()}}) : "");
            throw;
        }
    }();
    fmt::print("{}", options.json ? describe_as_json(plan, options.diff) : describe(plan, options.diff));
    check_no_job_is_lost(plan);
    const bool changes = plan.changes_anything();
    if (changes && !options.check) {
        std::fflush(stdout);
        check_consent(plan, options);
        if (plan.bootstrap) {
            plan.bootstrap->run();
            // The database may be an old one, which only now can be read.
            plan = make_plan();
            check_no_job_is_lost(plan);
        }
        carry_out(plan, [&](const std::string& line) {
            fmt::print("{}", options.json ? "" : line + '\n');
            std::fflush(stdout);
        });
        log_to_journal(action, plan);
    }
    if (!options.json) {
        fmt::print("{}\n", !changes        ? "Nothing to change."
                           : options.check ? "This is a plan; nothing was changed."
                                           : "Done.");
    }
    return 0;
}

} // namespace

int run_apply(const ApplyOptions& options) {
    return plan_and_carry_out("apply", options, [&] { return plan_apply(options.policy); });
}

int run_revert(const ApplyOptions& options) {
    return plan_and_carry_out("revert", options, plan_revert);
}

int run_lines(const Path& policy) {
    const std::string changes = lines_for_templates(policy);
    if (const Path ours = slurm::config_path().replace_filename("burro.conf"); !exists(ours)) {
        fmt::print("# First create {} as an empty file, since Slurm cannot include one that is missing.\n",
                   ours.native());
    }
    fmt::print("{}", changes.empty() ? "Your files need no change.\n" : changes);
    return 0;
}

} // namespace burro
