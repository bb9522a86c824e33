#include "../json.hpp"
#include "status.hpp"

namespace burro::status {
namespace {

Document json_percent(std::optional<double> share) {
    return share ? Document(std::round(*share * 1000) / 10) : Document();
}

Document document_of(const Efficiency& use) {
    return {{"cpu", json_percent(use.cpu.fraction())},
            {"memory", json_percent(use.memory.fraction())},
            {"gpu", json_percent(use.gpu.fraction())}};
}

using burro::document_of;

void add_jobs(Document& out, const Section& section) {
    std::map<Uid, std::string> names;
    const auto entry_for = [&](const QueuedJob& job) -> Document {
        if (!names.contains(job.owner)) {
            names[job.owner] = shown_name(job.owner);
        }
        return {{"job", job.label},
                {"name", job.name},
                {"user", names[job.owner]},
                {"partition", section.pool != nullptr && kind_of(*section.pool, job)
                                  ? section.pool->shown_partition(job.first_partition())
                                  : job.partition},
                {"state", name_of(job.state)},
                {"size", document_of(resources_of(job))}};
    };
    for (const char* list : {"users", "running", "waiting"}) {
        out[list] = Document::array();
    }
    for (const auto& holder : section.holders) {
        out["users"].push_back({{"user", holder.name},
                                {"jobs", holder.jobs},
                                {"held", document_of(holder.held)},
                                {"efficiency", document_of(holder.use)}});
    }
    for (const auto* job : section.running) {
        out["running"].emplace_back(entry_for(*job))["efficiency"] = document_of(section.use.at(job->id));
    }
    for (const auto* job : section.waiting) {
        Document& entry = out["waiting"].emplace_back(entry_for(*job));
        const auto start = section.starts.find(job->id);
        entry["why"] = section.waits.at(job->id);
        entry["expected_start"] =
            start == section.starts.end() ? Document() : Document(start->second.time_since_epoch().count());
    }
}

Document document_of(const Section& section) {
    const auto unless_hidden = [&](const Resources& amount) {
        return section.nodes.empty() ? Document() : document_of(amount);
    };
    Document out{{"pool", section.pool != nullptr ? Document(section.pool->policy.pool) : Document()},
                 {"nodes", Document::array()},
                 {"size", unless_hidden(section.size)},
                 {"held", unless_hidden(section.held)},
                 {"free", unless_hidden(section.free)},
                 {"tracks_memory", section.tracks_memory()},
                 {"reboot", section.reboot ? Document(section.reboot->time.time_since_epoch().count()) : Document()},
                 {"gpus", Document::array()},
                 {"could_start", Document::array()}};
    for (const auto* node : section.nodes) {
        out["nodes"].push_back(
            {{"name", node->name}, {"outage", node->outage.empty() ? Document() : Document(node->outage)}});
    }
    for (const auto& gpu : section.gpus) {
        out["gpus"].push_back({{"number", gpu.minor},
                               {"job", raw(gpu.holder.value_or(JobId{}))},
                               {"load", json_percent(gpu.load)},
                               {"memory_bytes", gpu.used ? Document(gpu.used->count) : Document()}});
    }
    for (const auto& offer : section.offers) {
        const Policy& policy = section.pool->policy;
        out["could_start"].push_back(
            {{"partition", offer.kind == JobKind::interactive ? policy.interactive.partition : policy.batch.partition},
             {"size", document_of(offer.room.free)},
             {"gpus_on_loan", offer.room.borrowed_gpus},
             {"time_limit_seconds", offer.room.time_limit.count()},
             {"jobs_ahead", offer.jobs_ahead},
             {"options", offer.has_room() ? Document(as_options(offer.room, *section.pool)) : Document()}});
    }
    if (out["you"] = Document(); section.own_class) {
        const PersonalLimits& own = section.own_limits;
        const auto or_null = [](std::optional<unsigned> most) { return most ? Document(*most) : Document(); };
        out["you"] = {
            {"class", section.own_class == UserClass::external ? "external" : "member"},
            {"blocked", own.blocked},
            {"time_limit_seconds", own.max_time.value_or(section.pool->batch_time_limit(*section.own_class)).count()},
            {"jobs", or_null(own.jobs)},
            {"cpus", or_null(own.cpus)},
            {"gpus", or_null(own.gpus)}};
    }
    add_jobs(out, section);
    return out;
}

} // namespace

std::string json_of(const ClusterState& cluster_state, const std::vector<Section>& sections) {
    Document out{{"private", cluster_state.may_hide_jobs}, {"pools", Document::array()}};
    for (const auto& section : sections) {
        out["pools"].push_back(document_of(section));
    }
    return printed(out);
}

} // namespace burro::status
