#include "view_requests.hpp"

#include "burro/base/hosts.hpp"
#include "burro/host/published.hpp"
#include "burro/machine/cards.hpp"
#include "burro/machine/logins.hpp"
#include "burro/machine/reboot.hpp"
#include "burro/policy/waiting.hpp"
#include "burro/slurm/controller.hpp"
#include "burro/slurm/privacy.hpp"
#include "burro/view/board.hpp"
#include "burro/view/node_requests.hpp"
#include "burro/view/secret.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <set>
#include <span>

namespace burro {
namespace {

constexpr std::size_t most_waiting_a_user = 10;
constexpr std::size_t longest_name = 200;

class BoardMaker {
public:
    explicit BoardMaker(const Cluster& cluster) : m_cluster(cluster), m_pool(cluster.pool_on(cluster.here.node)) {
        for (const auto& booking : machine::decode_bookings(read_file(machine::bookings_file).value_or(""))) {
            m_cards[booking.job] = booking.card;
        }
    }

    Board make() {
        const std::string& here = m_cluster.here.node;
        const auto reboot = machine::published_reboot();
        Board board{.privacy = slurm::load_privacy(),
                    .tracks_memory = m_pool == nullptr || m_pool->policy.memory.enforce,
                    .reboot = reboot ? std::optional(reboot->time) : std::nullopt};
        if (here.empty()) {
            return board;
        }
        for (auto& node : slurm::load_nodes()) {
            if (node.name == here) {
                board.node = std::move(node);
            }
        }
        Queue queue = slurm::load_queue();
        std::ranges::sort(queue, goes_first, [](const QueuedJob& job) { return &job; });
        for (const auto& job : queue) {
            if (job.holds_resources() && contains(expand_hosts(job.nodes), here)) {
                board.running.push_back(entry_for(job));
            } else if (job.state == QueuedJob::State::pending && m_pool != nullptr && track_of(*m_pool, job) &&
                       ++board.waiting_counts[job.owner] <= most_waiting_a_user) {
                board.waiting.push_back(entry_for(job));
            }
        }
        return board;
    }

private:
    BoardJob entry_for(const QueuedJob& job) {
        const auto [user, is_new] = m_users.try_emplace(job.owner);
        if (is_new) {
            user->second = machine::user_name(job.owner);
        }
        return {.id = job.id,
                .label = job.label,
                .name = printable(job.name.substr(0, longest_name)),
                .owner = job.owner,
                .user = user->second,
                .partition = std::string(split(job.partition, ',').front()),
                .is_external = m_pool != nullptr && is_external(*m_pool, job),
                .state = job.state,
                .size = resources_of(job),
                .since = job.holds_resources() ? job.started : job.submitted,
                .ends = job.ends,
                .card = m_cards[job.id],
                .wait = job.holds_resources() ? "" : explain_wait(job)};
    }

    const Cluster& m_cluster;
    const Pool* m_pool;
    std::map<JobId, Card> m_cards;
    std::map<Uid, std::string> m_users;
};

std::string board_for_web(Sampler& sampler) {
    const Cluster cluster = applied_cluster();
    const Board board = BoardMaker(cluster).make();
    if (board.node.size.gpus > 0) {
        sampler.watch_gpus_for(Minutes{5});
    }
    return encode_board(board);
}

/// Only root can make a folder in /run, and systemd gives this one to the unit's user.
bool is_web(Uid caller) {
    struct stat folder{};
    return ::lstat(node_request::web_folder, &folder) == 0 && Uid{folder.st_uid} == caller;
}

} // namespace

std::optional<std::string> answer_readings(Sampler& sampler, Uid caller, const std::string& request) {
    const auto words = split(request, ' ');
    if (words.front() != node_request::readings) {
        return std::nullopt;
    }
    std::set<JobId> wanted;
    for (const auto id : std::span(words).subspan(1)) {
        wanted.insert(JobId{parse_number<std::uint32_t>(id).value_or(0)});
    }
    Readings readings = sampler.read([&](const Run& run) { return wanted.contains(run.job); });
    const auto is_anothers = [&](const JobReading& job) { return job.owner != caller; };
    if (std::ranges::any_of(readings.jobs, is_anothers) && !slurm::sees_all_jobs(caller)) {
        std::erase_if(readings.jobs, is_anothers);
    }
    std::erase_if(readings.cards, [&](const CardReading& card) {
        return std::ranges::count(readings.jobs, card.holder, &JobReading::job) == 0;
    });
    return encode_readings(readings);
}

std::optional<std::string> answer_web(Sampler& sampler, const Spool& spool, Uid caller, const std::string& request) {
    if (!is_web(caller)) {
        return std::nullopt;
    }
    const auto words = split(request, ' ');
    if (request == node_request::all_readings) {
        Readings readings = sampler.read([](const Run&) { return true; });
        readings.waiting_summaries = spool.waiting().size();
        return encode_readings(readings);
    }
    if (request == node_request::board) {
        return board_for_web(sampler);
    }
    if (request == node_request::metrics_token) {
        return read_secret(applied_cluster().policy.metrics.token_file);
    }
    if (words.front() == node_request::sees_all) {
        const auto viewer = parse_number<std::uint32_t>(words.back());
        return viewer && slurm::sees_all_jobs(Uid{*viewer}) ? "yes" : "";
    }
    return std::nullopt;
}

} // namespace burro
