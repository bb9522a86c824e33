#include "plan.hpp"

#include "../json.hpp"
#include "burro/host/process.hpp"
#include "burro/host_limits/logins.hpp"
#include "burro/ipc/paths.hpp"

#include <fmt/ranges.h>

namespace burro {
namespace {

const char* action_on(const FileChange& file) {
    return file.before.empty() ? "create" : file.after.empty() ? "remove" : "edit";
}

/// Our own state under /var/lib is not worth an admin's reading.
std::string diff_of(const FileChange& file) {
    if (file.path.string().starts_with(paths::state_dir().native())) {
        return "";
    }
    return run_process(
               {"diff", "--unified=2", "--new-file", "--label", file.path, "--label", file.path, file.path, "-"},
               {.input = file.after})
        .out;
}

Strings accounting_lines(const Plan& plan) {
    Strings lines;
    for (Strings words : plan.sacctmgr_calls()) {
        for (auto& word : words) {
            word = word.find(' ') == std::string::npos ? word : fmt::format("'{}'", word);
        }
        lines.push_back("sacctmgr " + join(words, " "));
    }
    return lines;
}

Strings daemon_lines(const Plan& plan) {
    Strings lines;
    for (const auto& [verb, services] : {std::pair{"stop ", &plan.stop_services},
                                         {"restart ", &plan.restart_services},
                                         {"start ", &plan.start_services}}) {
        for (const auto& service : *services) {
            lines.push_back(verb + service);
        }
    }
    if (plan.reload != slurm_config::Reload::none) {
        lines.emplace_back(!plan.is_controller ? "restart slurmd; jobs keep running"
                           : plan.reload == slurm_config::Reload::restart
                               ? "restart slurmctld and slurmd; jobs keep running"
                               : "scontrol reconfigure");
    }
    return lines;
}

Strings bootstrap_lines(const Plan& plan) {
    return plan.bootstrap ? plan.bootstrap->in_words() : Strings{};
}

Strings access_lines(const Plan& plan) {
    Strings lines;
    for (const auto& folder : plan.access) {
        lines.push_back(fmt::format("setfacl --set {} {}", folder.after, printable(folder.path.string())));
    }
    return lines;
}

Strings note_lines(const Plan& plan) {
    Strings lines = plan.notes;
    for (const auto& [what, mend] : plan.gaps) {
        lines.push_back(fmt::format("{} {}", what, mend));
    }
    return lines;
}

/// The uid, if the file only exempts a user from the login limits.
std::optional<std::uint32_t> exempted_by(const FileChange& file) {
    const std::string folder = file.path.parent_path().filename();
    const auto uid = parse_number<std::uint32_t>(split(split(folder, '-').back(), '.').front());
    return uid && file.path == host_limits::exemption_file(Uid{*uid}) ? uid : std::nullopt;
}

std::string section(std::string_view title, const Strings& lines) {
    return lines.empty() ? "" : fmt::format("{}\n  {}\n", title, join(lines, "\n  "));
}

} // namespace

std::string describe(const Plan& plan, bool with_diffs) {
    Strings files;
    std::string diffs;
    std::map<std::string, std::set<std::uint32_t>> exemptions;
    for (const auto& file : plan.files) {
        if (const auto uid = exempted_by(file)) {
            exemptions[action_on(file)].insert(*uid);
        } else {
            files.push_back(fmt::format("{:<6} {}", action_on(file), file.path.string()));
            diffs += with_diffs ? diff_of(file) : "";
        }
    }
    for (const auto& [action, uids] : exemptions) {
        files.push_back(fmt::format("{:<6} the files that exempt these uids from the login limits: {}", action,
                                    fmt::join(uids, " ")));
    }
    return section(plan.has_pools ? "What changes outside the pool" : "What users will notice", plan.outside) +
           section("Conflicts", plan.conflicts) + section("Notes", note_lines(plan)) +
           section("First, because Slurm has no accounting yet", bootstrap_lines(plan)) + section("Files", files) +
           section("Folders", access_lines(plan)) + section("QOS and accounts", accounting_lines(plan)) +
           section("Users", plan.enrolments) + section("Daemons", daemon_lines(plan)) + (diffs.empty() ? "" : "\n") +
           diffs;
}

std::string describe_as_json(const Plan& plan, bool with_diffs) {
    auto files = Document::array();
    for (const auto& file : plan.files) {
        files.push_back({{"path", file.path}, {"action", action_on(file)}});
        if (with_diffs) {
            files.back()["diff"] = diff_of(file);
        }
    }
    const Document document{{"changed", plan.changes_anything()},
                            {"files", files},
                            {"accounting", accounting_lines(plan)},
                            {"users", plan.enrolments},
                            {"daemons", daemon_lines(plan)},
                            {"notes", note_lines(plan)},
                            {"folders", access_lines(plan)},
                            {"obstacles", plan.obstacles},
                            {"conflicts", plan.conflicts},
                            {"groundwork", bootstrap_lines(plan)},
                            {"outside", plan.outside}};
    return printed(document);
}

} // namespace burro
