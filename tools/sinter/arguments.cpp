#include "arguments.hpp"

#include "burro/base/error.hpp"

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

void note_value(SinterArguments& arguments, std::string_view option, const std::string& value) {
    if (option == "-p" || option == "--partition") {
        arguments.partition = value;
    } else if (option == "-t" || option == "--time") {
        arguments.time = value;
    }
}

/// One word with any value in it: "-n4", "--time=10".
void add_whole_option(SinterArguments& arguments, const std::string& option) {
    arguments.salloc_options.push_back(option);
    const auto name_end = option.starts_with("--") ? std::min(option.find('='), option.size() - 1) + 1 : 2;
    note_value(arguments, split(option.substr(0, name_end), '=').front(), option.substr(name_end));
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
        } else if (option.starts_with("--join=")) {
            result.join = true;
            result.job_to_join = option.substr(option.find('=') + 1);
        } else if (option == "--join") {
            result.join = true;
            result.job_to_join = has_next && !word[1].starts_with('-') ? *++word : "";
        } else if (option.size() < 2 || !option.starts_with('-')) {
            throw UsageError("'{0}' is not an option. To run a command, put -- before it: sinter -- {0}",
                             printable(option));
        } else if (!takes_next_word(option)) {
            add_whole_option(result, option);
        } else if (!has_next || word[1] == "--") {
            throw UsageError("{} needs a value, or is not an option of salloc", printable(option));
        } else {
            result.salloc_options.insert(result.salloc_options.end(), {option, *++word});
            note_value(result, option, *word);
        }
    }
    if (result.join && !result.salloc_options.empty()) {
        throw UsageError("--join uses a job that is already running, so {} has no effect",
                         printable(result.salloc_options[0]));
    }
    return result;
}

} // namespace burro
