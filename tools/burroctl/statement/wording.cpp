#include "wording.hpp"

#include "burro/host_limits/reboot.hpp"

#include <fmt/format.h>

namespace burro {
namespace {

std::string percent(Hours part, Hours whole) {
    return fmt::format("{:.0f}%", whole > Hours{} ? 100 * part / whole : 0);
}

std::string in_words(Hours time) {
    const auto seconds = std::chrono::round<Seconds>(time);
    return human_duration(seconds < Minutes{10} ? seconds : std::chrono::round<Minutes>(seconds));
}

std::string in_words(const Statement& statement, ResourceHours hours) {
    return rounded(hours.cpu.count()) + " CPU hours" +
           (statement.capacity.gpu > Hours{} ? " and " + rounded(hours.gpu.count()) + " GPU hours" : "");
}

StatementSection use_section(const Statement& statement) {
    const auto& external = statement.external;
    StatementSection section{"Who had the machine"};
    section.sentences = {external.runs == 0 ? "No external job ran."
                                            : fmt::format("{} had {}, which is {} of the machine's CPU time.",
                                                          pluralise(external.users, "external user"),
                                                          in_words(statement, external.allocated),
                                                          percent(external.allocated.cpu, statement.capacity.cpu))};
    section.table = {{"", "Users", "Runs", "CPU hours", "Used", "GPU hours", "Used"}};
    for (const auto& [name, sums] : {std::pair{"Members", statement.members}, {"External", external}}) {
        section.table.push_back({name, std::to_string(sums.users), std::to_string(sums.runs),
                                 rounded(sums.allocated.cpu.count()), rounded(sums.used.cpu.count()),
                                 rounded(sums.allocated.gpu.count()), rounded(sums.used.gpu.count())});
    }
    section.table.push_back(
        {"Machine", "", "", rounded(statement.capacity.cpu.count()), "", rounded(statement.capacity.gpu.count()), ""});
    if (const auto count = statement.members.unmeasured_runs + external.unmeasured_runs; count > 0) {
        section.sentences.push_back(fmt::format(
            "Some of what {} used is unknown, and counts as neither used nor unused.", pluralise(count, "run")));
    }
    return section;
}

StatementSection waits_section(const Statement::Waits& waits) {
    if (waits.runs == 0) {
        return {"How long members waited", {"No member's job started."}};
    }
    return {
        "How long members waited",
        {fmt::format("Of {}, half started within {}, 95% within {}, and all within {}.", pluralise(waits.runs, "run"),
                     in_words(waits.median), in_words(waits.percentile_95), in_words(waits.longest)),
         fmt::format("Members' jobs were pending for {} in all.", in_words(waits.total)),
         waits.for_external_jobs == Hours{}
             ? "None of that was for a GPU or memory that an external job had."
             : fmt::format("At most {} of that ({}) was for a GPU or memory that an external job had.",
                           in_words(waits.for_external_jobs), percent(waits.for_external_jobs, waits.total))}};
}

StatementSection reclaims_section(const Statement& statement) {
    return {"What external users lost",
            {statement.reclaims == 0
                 ? "No external job was preempted for a member."
                 : fmt::format("External jobs were preempted for a member {}.",
                               statement.reclaims == 1 ? "once" : pluralise(statement.reclaims, "time")) +
                       fmt::format(" That cost {}, less what they had saved.",
                                   in_words(statement, statement.lost_to_reclaims))}};
}

StatementSection waste_section(const Statement& statement) {
    StatementSection section{"Who left most unused"};
    if (statement.wasters.empty()) {
        section.sentences = {"No job is known to have left anything unused."};
        return section;
    }
    section.table = {{"User", "Class", "CPU hours", "GPU hours"}};
    for (const auto& user : statement.wasters) {
        section.table.push_back({printable(user.user), user.user_class == UserClass::member ? "member" : "external",
                                 rounded(user.unused.cpu.count()), rounded(user.unused.gpu.count())});
    }
    return section;
}

} // namespace

std::string rounded(double number) {
    return fmt::format("{:.{}f}", number, number == 0 || number >= 10 ? 0 : number >= 1 ? 1 : 2);
}

std::string title_of(const Statement& statement) {
    return fmt::format("Statement for {}, {} to {}", statement.pool, host_limits::local_time(statement.since),
                       host_limits::local_time(statement.until));
}

std::vector<StatementSection> sections_of(const Statement& statement) {
    return {use_section(statement), waits_section(statement.waits), reclaims_section(statement),
            waste_section(statement)};
}

} // namespace burro
