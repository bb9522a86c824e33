#include "burro/ipc/task_health.hpp"

#include "burro/host/file.hpp"
#include "burro/ipc/paths.hpp"

#include <nlohmann/json.hpp>

namespace burro {
namespace {

using Json = nlohmann::json;

Path file_of(const std::string& daemon) {
    return paths::run_dir(daemon) / "tasks.json";
}

long seconds_of(Timestamp time) {
    return time.time_since_epoch().count();
}

Timestamp time_in(const Json& seconds) {
    return Timestamp{Seconds{seconds.get<long>()}};
}

} // namespace

void publish_task_health(const std::string& daemon, const std::vector<TaskHealth>& tasks) {
    Json document{{"format", 1}, {"tasks", Json::array()}};
    for (const auto& each : tasks) {
        document["tasks"].push_back(
            {{"name", each.task},
             {"last_success", each.last_success ? Json(seconds_of(*each.last_success)) : Json()},
             {"due", seconds_of(each.due)}});
    }
    write_atomically(file_of(daemon), document.dump(), 0644);
}

void withdraw_task_health(const std::string& daemon) {
    std::filesystem::remove(file_of(daemon));
}

std::vector<TaskHealth> published_task_health() {
    std::vector<TaskHealth> tasks;
    for (const char* daemon : {"burrod-control", "burrod-node", "burrod-web", "burro-machine"}) {
        const Json document = Json::parse(read_file(file_of(daemon)).value_or(R"({"tasks": []})"));
        for (const Json& each : document.at("tasks")) {
            const Json& success = each.at("last_success");
            tasks.push_back({daemon, each.at("name").get<std::string>(),
                             success.is_null() ? std::nullopt : std::optional(time_in(success)),
                             time_in(each.at("due"))});
        }
    }
    return tasks;
}

} // namespace burro
