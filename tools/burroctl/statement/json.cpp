#include "../json.hpp"

#include "statement.hpp"

namespace burro {
namespace {

Document hours_of(ResourceHours hours) {
    return {{"cpu_hours", hours.cpu.count()}, {"gpu_hours", hours.gpu.count()}};
}

Document class_of(const Statement::Class& sums) {
    return {{"users", sums.users},
            {"runs", sums.runs},
            {"allocated", hours_of(sums.allocated)},
            {"used", hours_of(sums.used)},
            {"unmeasured_runs", sums.unmeasured_runs}};
}

} // namespace

std::string statement_json(const Statement& statement) {
    auto wasters = Document::array();
    for (const auto& user : statement.wasters) {
        wasters.push_back({{"user", user.user},
                           {"class", user.user_class == UserClass::member ? "member" : "external"},
                           {"unused", hours_of(user.unused)}});
    }
    auto intervals = Document::array();
    for (const auto& interval : statement.intervals) {
        intervals.push_back({{"start", interval.start.time_since_epoch().count()},
                             {"members", hours_of(interval.members)},
                             {"external", hours_of(interval.external)},
                             {"waited_hours", interval.waited.count()},
                             {"for_external_jobs_hours", interval.waited_for_external_jobs.count()}});
    }
    const auto& waits = statement.waits;
    const auto seconds = [&](Seconds time) { return waits.runs == 0 ? Document() : Document(time.count()); };
    return printed({{"pool", statement.pool},
                    {"since", statement.since.time_since_epoch().count()},
                    {"until", statement.until.time_since_epoch().count()},
                    {"capacity", hours_of(statement.capacity)},
                    {"members", class_of(statement.members)},
                    {"external", class_of(statement.external)},
                    {"waits",
                     {{"runs", waits.runs},
                      {"median_seconds", seconds(waits.median)},
                      {"percentile_95_seconds", seconds(waits.percentile_95)},
                      {"longest_seconds", seconds(waits.longest)},
                      {"waited_hours", waits.total.count()},
                      {"for_external_jobs_hours", waits.for_external_jobs.count()}}},
                    {"reclaims", {{"count", statement.reclaims}, {"lost", hours_of(statement.lost_to_reclaims)}}},
                    {"wasters", wasters},
                    {"intervals", intervals}});
}

} // namespace burro
