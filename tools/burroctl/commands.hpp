#pragma once

#include "burro/base/ids.hpp"
#include "burro/base/text.hpp"
#include "burro/host/file.hpp"

// One function a subcommand. Each returns the exit status.
namespace burro {

int run_status(bool json);
/// With no job, all of the caller's.
int run_why(const Strings& jobs, bool json);
int run_why_request(const Strings& sbatch_options, bool json);
/// `words` are a time, or a job and a time.
int run_extend(const Strings& words);

struct InitOptions {
    Path policy;
    std::string profile = "open-project";
    Strings groups;
    Strings heads;
    bool print = false;
};
int run_init(const InitOptions& options);

struct ApplyOptions {
    Path policy;
    bool check = false; ///< Change nothing.
    bool diff = false;
    bool yes = false; ///< The admin agrees to what changes outside the pools.
    bool json = false;
};
int run_apply(const ApplyOptions& options);
int run_revert(const ApplyOptions& options);
int run_lines(const Path& policy);

struct StatementOptions {
    std::string since = "30d";
    std::string until;
    std::string pool;
    bool json = false;
    bool html = false;
};
int run_statement(const StatementOptions& options);

struct CheckOptions {
    Path policy;
    Strings only;
    bool json = false;
};
int run_check(const CheckOptions& options);

struct RebootOptions {
    bool when_idle = false;
    bool check = false; ///< Schedule nothing.
};
int run_reboot(const RebootOptions& options);

struct ExpiredOptions {
    Path policy;
    std::string within; ///< A duration to look ahead by.
    bool json = false;
};
/// Lists the files that the policy's disks.expire would remove. It removes none.
int run_expired(const ExpiredOptions& options);

int run_card_list(bool json);
int run_card_change(JobId job, bool is_red);

int run_member_change(const Strings& users, bool add);
int run_member_list(bool json);

} // namespace burro
