#include "status.hpp"

#include "../commands.hpp"
#include "burro/base/hosts.hpp"
#include "burro/host/log.hpp"
#include "burro/link/node_relay.hpp"
#include "burro/link/socket.hpp"
#include "burro/link/standing.hpp"
#include "burro/measure/node_client.hpp"
#include "burro/policy/admission.hpp"
#include "burro/view/node_requests.hpp"
#include "burro/view/page.hpp"

#include <algorithm>
#include <future>

namespace burro {
namespace status {
namespace {

using NodeReadings = std::map<std::string, Readings>;

/// A node that does not answer leaves its jobs' use unknown.
NodeReadings read_nodes(const Survey& survey) {
    std::map<std::string, std::string> requests;
    for (const auto& job : survey.queue) {
        for (const auto& node : job.holds_resources() ? expand_hosts(job.nodes) : Strings{}) {
            requests.try_emplace(node, node_request::readings).first->second += fmt::format(" {}", raw(job.id));
        }
    }
    NodeReadings readings;
    const auto local = requests.extract(survey.cluster.here.node);
    try_or_log("burroctl: the jobs' use is unknown", [&] {
        if (local) {
            readings[local.key()] = decode_readings(ask(node_socket, local.mapped(), Seconds{2}));
        }
        if (!requests.empty()) {
            for (const auto& [node, reply] : ask_nodes(requests)) {
                readings[node] = decode_readings(reply);
            }
        }
    });
    return readings;
}

void add_nodes(Section& section, const Survey& survey) {
    for (const auto& node : survey.nodes) {
        if (survey.cluster.pool_on(node.name) == section.pool) {
            section.nodes.push_back(&node);
            section.size += node.size;
            section.held += node.held;
            section.free += node.outage.empty() ? node.size - node.held : Resources{};
        }
    }
}

void add_jobs(Section& section, const Survey& survey) {
    for (const auto& job : survey.queue) {
        if (job.holds_resources() && survey.cluster.pool_on(job.nodes) == section.pool) {
            section.running.push_back(&job);
        } else if (job.state == QueuedJob::State::pending &&
                   survey.cluster.pool_of_partition(job.partition) == section.pool) {
            section.waiting.push_back(&job);
        }
    }
    std::ranges::sort(section.waiting, goes_first);
}

void add_use(Section& section, const NodeReadings& readings) {
    std::map<JobId, const QueuedJob*> running;
    for (const auto* job : section.running) {
        running[job->id] = job;
    }
    for (const auto& [node, each] : readings) {
        for (const auto& reading : each.jobs) {
            if (const auto job = running.find(reading.job); job != running.end()) {
                section.use[reading.job] += efficiency(reading, resources_of(*job->second))
                                                .without_spare(job->second->spare_threads, job->second->cpus);
            }
        }
        if (section.pool != nullptr && section.pool->machine.name == node) {
            section.cards = each.cards;
            std::ranges::sort(section.cards, {}, &CardReading::ordinal);
        }
    }
    std::map<Uid, Holder> holders;
    for (const auto* job : section.running) {
        Holder& holder = holders[job->owner];
        ++holder.jobs;
        holder.held += resources_of(*job);
        holder.use += section.use[job->id];
    }
    for (auto& [uid, holder] : holders) {
        holder.uid = uid;
        holder.name = shown_name(uid);
        section.holders.push_back(std::move(holder));
    }
    std::ranges::stable_sort(section.holders, std::greater{},
                             [](const Holder& each) { return std::pair(each.held.gpus, each.held.cpus); });
}

void add_offers(Section& section, const Scene& scene, const OwnStanding& standing) {
    const Pool& pool = scene.pool;
    if (!standing.is_known()) {
        section.why_no_offers = "What you could start is unknown, because burrod control does not answer.";
        return;
    }
    if (!standing(pool)) {
        section.why_no_offers = "You have no Slurm account here yet. " + how_to_enrol(pool.policy);
        return;
    }
    const Lines lines = line_up(pool, scene.queue);
    for (const Track track : standing(pool) == UserClass::external
                                 ? std::vector{Track::external_batch}
                                 : std::vector{Track::member_batch, Track::interactive}) {
        section.offers.push_back({track, headroom(scene, track, lines.running), jobs_ahead(pool, lines, track).size()});
    }
}

void add_starts(Section& section, const Scene& scene, bool of_all) {
    Jobs wanted;
    for (const std::size_t place : of_all ? std::vector<std::size_t>{} : places_shown(section)) {
        wanted.push_back(section.waiting[place]);
    }
    if (!section.waiting.empty() && !scene.held_in_private) {
        section.starts = forecast(scene, wanted).start_times;
    }
}

Section section_for(const Pool* pool, const Survey& survey, const OwnStanding& standing, bool with_all_starts) {
    Section section{.pool = pool};
    add_nodes(section, survey);
    add_jobs(section, survey);
    if (const auto scene = pool != nullptr ? survey.scene_of(*pool) : std::nullopt) {
        section.reboot = scene->reboot;
        add_offers(section, *scene, standing);
        add_starts(section, *scene, with_all_starts);
    }
    return section;
}

} // namespace
} // namespace status

int run_status(bool json) {
    using namespace status;
    const Survey survey;
    auto reading = std::async(std::launch::async, read_nodes, std::cref(survey));
    const OwnStanding standing;
    std::vector<Section> sections;
    sections.reserve(survey.cluster.pools.size() + 1);
    for (const auto& pool : survey.cluster.pools) {
        sections.push_back(section_for(&pool, survey, standing, json));
    }
    if (Section rest = section_for(nullptr, survey, standing, json);
        sections.empty() || !rest.nodes.empty() || !rest.running.empty() || !rest.waiting.empty()) {
        sections.push_back(std::move(rest));
    }
    const NodeReadings readings = reading.get();
    for (auto& section : sections) {
        add_use(section, readings);
    }
    fmt::print("{}", json ? json_of(survey, sections) : text_of(survey, sections));
    return 0;
}

} // namespace burro
