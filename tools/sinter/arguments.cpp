#include "arguments.hpp"

#include "burro/base/error.hpp"
#include "burro/base/units.hpp"
#include <algorithm>

namespace burro {
namespace {

/// Whether salloc takes the next word as this option's value. A word that it did not take would be run as a
/// command, outside the job.
bool takes_next_word(std::string_view option) {
    if (!option.starts_with("--")) {
        const auto letter = option.find_first_not_of("-HOQsv");
        return letter == option.size() - 1 && std::string_view("IkK").find(option.back()) == std::string_view::npos;
    }
    static const Strings stand_alone{
        "--bell",         "--contiguous",    "--exclusive",     "--get-user-env", "--hold",       "--immediate",
        "--kill-command", "--nice",          "--no-bell",       "--no-kill",      "--no-shell",   "--oom-kill-step",
        "--overcommit",   "--oversubscribe", "--quiet",         "--reboot",       "--resv-ports", "--spread-job",
        "--stepmgr",      "--usage",         "--use-min-nodes", "--verbose",      "--x11"};
    return option.find('=') == std::string_view::npos && !contains(stand_alone, option);
}

/// Also reads "2h" and "1h 30m", which Slurm does not.
std::string time_for_slurm(const std::string& typed) {
    if (typed.find_first_not_of("0123456789:-") == std::string::npos ||
        contains({"infinite", "unlimited"}, lower(typed))) {
        return typed;
    }
    try {
        return slurm_time(parse_duration(typed));
    } catch (const Error&) {
        throw UsageError("'{}' is not a time. Write it as in -t 2h, -t 90m or -t 1-12:00:00", printable(typed));
    }
}

void note_value(SinterArguments& arguments, std::string_view option, const std::string& value) {
    if (option == "-p" || option == "--partition") {
        arguments.partition = value;
    } else if (option == "-t" || option == "--time") {
        arguments.time = time_for_slurm(value);
        arguments.salloc_options.back() =
            arguments.salloc_options.back() == value ? arguments.time : "--time=" + arguments.time;
    }
}

/// One word with any value in it: "-n4", "--time=10".
void add_whole_option(SinterArguments& arguments, const std::string& option) {
    arguments.salloc_options.push_back(option);
    const auto name_end = option.starts_with("--") ? std::min(option.find('='), option.size() - 1) + 1 : 2;
    note_value(arguments, split(option.substr(0, name_end), '=').front(), option.substr(name_end));
}

/// salloc would answer a slip in one of our own options, or a missing value, in its own name.
void refuse_slips(const std::string& option, bool has_value) {
    static const Strings ours{"--join", "--attach", "--keep"};
    static const Strings usual{"--join", "--attach", "--keep",   "--help",          "--version",   "--gpus",
                               "--mem",  "--time",   "--ntasks", "--cpus-per-task", "--partition", "--gres"};
    const auto nearest = nearest_spelling(option, usual);
    const bool is_near = nearest != option && (nearest.starts_with(option) || option.starts_with(nearest) ||
                                               std::ranges::is_permutation(option, nearest));
    if (is_near && (!has_value || contains(ours, nearest))) {
        throw UsageError("there is no option {}. Did you mean {}{}?", printable(option), nearest,
                         nearest == "--gpus" ? "=1" : "");
    }
    if (!has_value) {
        throw UsageError("{} needs a value. `sinter --help` lists the usual options", printable(option));
    }
}

void refuse_options_for_running_job(const SinterArguments& given) {
    if ((given.join || given.attach) && (given.keep || !given.salloc_options.empty())) {
        throw UsageError("{} uses a job that is already running, so {} has no effect",
                         given.join ? "--join" : "--attach",
                         given.keep ? "--keep" : printable(given.salloc_options[0]));
    }
}

} // namespace

SinterArguments parse_sinter_arguments(const Strings& words) {
    SinterArguments result;
    for (auto word = words.begin(); word != words.end(); ++word) {
        const std::string& option = *word;
        const bool has_next = word + 1 != words.end();
        if (option == "--") {
            result.command.assign(word + 1, words.end());
            break;
        }
        if (option == "-h" || option == "--help") {
            result.help = true;
        } else if (option == "-V" || option == "--version") {
            result.version = true;
        } else if (option == "--keep") {
            result.keep = true;
        } else if (const auto name = option.substr(0, option.find('=')); name == "--join" || name == "--attach") {
            (name == "--join" ? result.join : result.attach) = true;
            result.job = name != option                          ? option.substr(name.size() + 1)
                         : has_next && !word[1].starts_with('-') ? *++word
                                                                 : "";
        } else if (option.size() < 2 || !option.starts_with('-')) {
            throw UsageError("'{0}' is not an option. To run a command, put -- before it: sinter -- {0}",
                             printable(option));
        } else if (!takes_next_word(option)) {
            add_whole_option(result, option);
        } else {
            refuse_slips(option, has_next && word[1] != "--");
            result.salloc_options.insert(result.salloc_options.end(), {option, *++word});
            note_value(result, option, *word);
        }
    }
    refuse_options_for_running_job(result);
    return result;
}

} // namespace burro
