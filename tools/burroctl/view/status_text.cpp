#include "burro/host/users.hpp"
#include "burro/host_limits/reboot.hpp"
#include "status.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace burro::status {
namespace {

// With these, one pool fits a screen.
constexpr std::size_t most_users = 6;
constexpr std::size_t most_waiting = 4;
constexpr std::size_t most_outages = 3;

/// Rounded down, as on the page, so that what is shown as free is there.
std::string size_of(Bytes size) {
    const auto tenths = size.mib() * 10 / 1024;
    if (tenths < 10) {
        return fmt::format("{}M", size.mib());
    }
    return tenths < 1000 ? fmt::format("{}.{}G", tenths / 10, tenths % 10) : fmt::format("{}G", tenths / 10);
}

std::string percent(std::optional<double> share) {
    return share ? fmt::format("{:.0f}%", *share * 100) : "-";
}

template <typename Amount>
std::string gauge(const char* name, const Section& section, Amount Resources::* part, auto number, auto words) {
    constexpr std::size_t width = 24;
    const double share =
        static_cast<double>(number(section.held.*part)) / static_cast<double>(number(section.size.*part));
    const auto filled = std::min(static_cast<std::size_t>(std::ceil(share * width)), width);
    return fmt::format("{:<7} [{:.<{}}] {} of {} free\n", name, std::string(filled, '#'), width,
                       words(section.free.*part), words(section.size.*part));
}

std::string heading(const Section& section, const ClusterState& cluster_state) {
    std::string text =
        section.pool != nullptr
            ? fmt::format("{} (partitions {} and {})\n", section.pool->machine.name,
                          section.pool->policy.batch.partition, section.pool->policy.interactive.partition)
        : section.nodes.empty()
            ? "The cluster\n"
            : pluralise(section.nodes.size(), cluster_state.cluster.pools.empty() ? "node" : "other node") + '\n';
    std::size_t closed = 0;
    for (const auto* node : section.nodes) {
        if (!node->outage.empty() && ++closed <= most_outages) {
            text += fmt::format("{} is {}.\n", node->name, printable(node->outage));
        }
    }
    if (closed > most_outages) {
        text += fmt::format("{} in all take no jobs; `sinfo -R` lists them.\n", pluralise(closed, "node"));
    }
    if (section.reboot) {
        text += fmt::format("Reboot  {}, in {}\n", host_limits::local_time(section.reboot->time),
                            roughly(section.reboot->time - now()));
    }
    return text;
}

std::string gauges(const Section& section) {
    if (section.nodes.empty()) {
        return "What is free is private here.\n";
    }
    const auto text_of = [](unsigned count) { return std::to_string(count); };
    std::string text = gauge("CPUs", section, &Resources::cpus, std::identity{}, text_of);
    text += section.tracks_memory()
                ? gauge(
                      "Memory", section, &Resources::memory, [](Bytes size) { return size.count; }, size_of)
                : "Memory  is not shared out here\n";
    if (section.size.gpus > 0) {
        text += gauge("GPUs", section, &Resources::gpus, std::identity{}, text_of);
    }
    for (const auto& gpu : section.gpus) {
        const auto job = std::ranges::find(section.running, gpu.holder, &QueuedJob::id);
        if (job != section.running.end()) {
            text += fmt::format("  GPU {}: {:>4} busy{}; job {} of {}\n", gpu.minor, percent(gpu.load),
                                gpu.used ? fmt::format(", {} of {}", size_of(*gpu.used), size_of(*gpu.total)) : "",
                                (*job)->label, shown_name((*job)->owner));
        }
    }
    return text;
}

std::string users(const Section& section) {
    if (section.holders.empty()) {
        return "\nNo job is running.\n";
    }
    constexpr const char* row = "{:<16} {:>5} {:>6} {:>5} {:>8} {:>5} {:>6} {:>5}\n";
    std::string text = '\n' + fmt::format(row, "USER", "JOBS", "CPUS", "USED", "MEMORY", "PEAK", "GPUS", "USED");
    std::size_t shown = 0;
    for (const auto& [uid, name, jobs, held, use] : section.holders) {
        if (shown < most_users || uid == current_uid()) {
            ++shown;
            text += fmt::format(row, name, jobs, held.cpus, percent(use.cpu.fraction()),
                                held.memory > Bytes{} ? size_of(held.memory) : "-", percent(use.memory.fraction()),
                                held.gpus, percent(use.gpu.fraction()));
        }
    }
    const auto rest = section.holders.size() - shown;
    return text + (rest > 0 ? fmt::format("and {}\n", pluralise(rest, "more user")) : "");
}

std::string queue(const Section& section) {
    const auto count = section.waiting.size();
    if (count == 0) {
        return "\nNo job is waiting.\n";
    }
    std::string text = fmt::format("\n{}; `burroctl why JOB` tells more.\n", pluralise(count, "waiting job"));
    for (const std::size_t place : places_shown(section)) {
        const auto& job = *section.waiting[place];
        const auto start = section.starts.find(job.id);
        text +=
            fmt::format("{:>3}. {} of {} {}{}\n", place + 1, job.label, shown_name(job.owner), section.waits.at(job.id),
                        start == section.starts.end() ? "" : "; expected " + start_in_words(start->second, now()));
    }
    return text;
}

std::string own_limits(const Section& section) {
    if (!section.own_class) {
        return "";
    }
    const Pool& pool = *section.pool;
    const PersonalLimits& own = section.own_limits;
    const bool is_external = section.own_class == UserClass::external;
    if (own.blocked) {
        return "\nThe admin has blocked your jobs here.\n";
    }
    std::string text = fmt::format("\nYou are {}. A batch job may run for {}",
                                   is_external                 ? "an external user"
                                   : pool.has_external_users() ? "a member"
                                                               : "enrolled",
                                   human_duration(own.max_time.value_or(pool.batch_time_limit(*section.own_class))));
    text += is_external ? ", and a member may take back its GPU.\n"
                        : fmt::format(", and a session for {}.\n", human_duration(pool.policy.interactive.max_time));
    Strings limits;
    for (const auto& [most, noun] : {std::pair(own.jobs, "job"), {own.cpus, "CPU"}, {own.gpus, "GPU"}}) {
        if (most) {
            limits.push_back(pluralise(*most, noun));
        }
    }
    if (!limits.empty()) {
        text += fmt::format("At one time you may have {}.\n", join(limits, ", "));
    }
    return text;
}

std::string offers(const Section& section, const ClusterState& cluster_state) {
    if (section.offers.empty()) {
        return section.why_no_offers.empty() ? "" : '\n' + printable(section.why_no_offers) + '\n';
    }
    const Pool& pool = *section.pool;
    const bool stands_alone =
        cluster_state.cluster.pools.size() == 1 && cluster_state.cluster.default_partition.empty();
    std::string text = cluster_state.may_hide_jobs
                           ? "\nUnless jobs that you cannot see are waiting, you could start now:\n"
                           : "\nThe most that you could start now:\n";
    for (const auto& offer : section.offers) {
        const bool is_shell = offer.kind == JobKind::interactive;
        const auto& partition = is_shell ? pool.policy.interactive.partition : pool.policy.batch.partition;
        const char* command = is_shell ? "sinter" : "sbatch";
        if (!offer.has_room()) {
            text += fmt::format("  {} would have to wait, since no {} is left for it.\n",
                                is_shell ? "A session" : "A batch job", offer.room.free.cpus == 0 ? "CPU" : "memory");
            continue;
        }
        Strings remarks;
        if (offer.room.borrowed_gpus > 0) {
            remarks.push_back(fmt::format("+{} from external jobs", pluralise(offer.room.borrowed_gpus, "GPU")));
        }
        if (offer.jobs_ahead > 0) {
            remarks.push_back(pluralise(offer.jobs_ahead, "waiting job") + " may go first");
        }
        text += fmt::format("  {} {}{}{}{}\n", command, stands_alone ? "" : "-p " + partition + ' ',
                            as_options(offer.room, pool), remarks.empty() ? "" : "  # ", join(remarks, "; "));
    }
    return text;
}

} // namespace

std::vector<std::size_t> places_shown(const Section& section) {
    const auto mine = std::ranges::find(section.waiting, current_uid(), &QueuedJob::owner) - section.waiting.begin();
    std::vector<std::size_t> places;
    for (std::size_t place = 0; place < section.waiting.size(); ++place) {
        if (place < most_waiting || std::cmp_equal(place, mine)) {
            places.push_back(place);
        }
    }
    return places;
}

std::string text_of(const ClusterState& cluster_state, const std::vector<Section>& sections) {
    Strings parts;
    for (const auto& section : sections) {
        const bool shows_no_jobs = cluster_state.may_hide_jobs && section.running.empty() && section.waiting.empty();
        parts.push_back(
            heading(section, cluster_state) + gauges(section) +
            (cluster_state.may_hide_jobs ? "\nJobs are private here: what follows leaves out other users'.\n" : "") +
            (shows_no_jobs ? "" : users(section) + queue(section)) + own_limits(section) +
            offers(section, cluster_state));
    }
    return join(parts, "\n\n");
}

} // namespace burro::status
