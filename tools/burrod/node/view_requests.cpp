#include "view_requests.hpp"

#include "burro/link/control_client.hpp"
#include "burro/link/published.hpp"
#include "burro/machine/cards.hpp"
#include "burro/machine/reboot.hpp"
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

std::string board_for_web(Sampler& sampler) {
    const Cluster cluster = applied_cluster();
    const std::string& here = cluster.here.node;
    Board board = cluster.control_port()
                      ? decode_board(control::ask_primary(fmt::format("{} {}", control::board, here), Seconds{20}))
                      : load_boards(cluster)[here];
    if (const auto reboot = machine::published_reboot()) {
        board.reboot = reboot->time;
    }
    for (const auto& booking : machine::stored_bookings()) {
        if (const auto job = std::ranges::find(board.running, booking.job, &BoardJob::id); job != board.running.end()) {
            job->card = booking.card;
        }
    }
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
