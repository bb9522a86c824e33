#include "sampler.hpp"

#include "burro/base/error.hpp"
#include "burro/host/log.hpp"
#include "burro/ipc/paths.hpp"

#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace burro {
namespace {

using namespace std::chrono_literals;

/// Sweeps come as often as 0.4% of a core allows, within these limits.
constexpr int rest_per_work = 250;
constexpr Instant::duration shortest_rest = 200ms;
constexpr Instant::duration longest_rest = 60s;
constexpr std::chrono::milliseconds idle_rest = 2s;
/// How often a run is read in full, even if its memory seems not to change.
constexpr auto check_period = 60s;

Instant::duration thread_cpu_time() {
    timespec time{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return Seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
}

Measurement measurement_of(const Run& run) {
    return {run.job, run.owner, run.began, run.usage(instant())};
}

Path tasks_of(const Run& run) {
    return Path(run.cgroup.text()) / run.lead_step.text() / "user";
}

/// Nothing if the run's cgroup is gone, even if a later run has one of the same name.
std::optional<Cgroup> open_cgroup(const Run& run, const Path& run_file) {
    auto cgroup = Cgroup::open(run.cgroup.text());
    return cgroup && RunFile::path_of(run.job, cgroup->id()) == run_file ? std::move(cgroup) : std::nullopt;
}

} // namespace

Sampler::Sampler(Spool& spool) : m_spool(spool), m_inotify(::inotify_init1(IN_CLOEXEC | IN_NONBLOCK)) {
    m_runs_watch = ::inotify_add_watch(m_inotify.get(), paths::runs_dir().c_str(), IN_CLOSE_WRITE | IN_DELETE);
    if (m_runs_watch < 0) {
        throw_errno("cannot watch {}", paths::runs_dir().string());
    }
    scan();
}

void Sampler::scan() {
    std::erase_if(m_followed, [](const auto& entry) { return !std::filesystem::exists(entry.second.path); });
    for (const auto& file : std::filesystem::directory_iterator(paths::runs_dir())) {
        try_or_log(file.path().native(), [&] { on_announcement(file.path().filename()); });
    }
}

void Sampler::on_announcement(const std::string& name) {
    const Path path = paths::runs_dir() / name;
    auto entry = m_followed.find(name);
    if (entry == m_followed.end()) {
        auto file = RunFile::open(path, RunFile::IfMissing::give_nothing);
        if (!file) {
            return;
        }
        entry = m_followed.emplace(name, Followed{path, std::move(*file)}).first;
    }
    auto& followed = entry->second;
    const bool is_new = followed.run.job == JobId{};
    followed.run = followed.file.update([&](Run& run) {
        if (is_new && !run.end && run.has_cgroup()) {
            // Slurm freezes a job 2 s after it is told to suspend it.
            run.watched = instant() - run.start < 2s;
            run.sampled = true;
        }
    });
    if (!followed.run.has_cgroup()) {
        return;
    }
    if (is_new) {
        followed.cgroup = open_cgroup(followed.run, path);
    }
    if (followed.run.open_steps == 0 || (is_new && !followed.cgroup)) {
        finish(followed);
    } else if (followed.cgroup && !followed.run.end) {
        const auto events = tasks_of(followed.run) / "cgroup.events";
        const int watch = ::inotify_add_watch(m_inotify.get(), events.c_str(), IN_MODIFY);
        if (watch < 0 || watch != followed.freezer_watch) {
            ::inotify_rm_watch(m_inotify.get(), std::exchange(followed.freezer_watch, watch));
            read_freezer(followed);
        }
    }
}

void Sampler::read_freezer(Followed& followed) {
    const bool frozen = std::filesystem::exists(tasks_of(followed.run)) && Cgroup(tasks_of(followed.run)).is_frozen();
    followed.last_paused = frozen || followed.run.frozen_since ? instant() : followed.last_paused;
    followed.run = followed.file.update([&](Run& run) {
        run.watched = run.watched && (followed.freezer_watch >= 0 || run.end);
        run.set_frozen(frozen, instant());
    });
}

void Sampler::handle_events() {
    std::array<char, 16384> buffer{};
    const auto size = ::read(m_inotify.get(), buffer.data(), buffer.size());
    inotify_event event{};
    for (std::size_t at = 0; std::cmp_less(at, size); at += sizeof event + event.len) {
        std::memcpy(&event, buffer.data() + at, sizeof event);
        const std::string name = event.len > 0 ? buffer.data() + at + sizeof event : "";
        if ((event.mask & IN_Q_OVERFLOW) != 0) {
            scan();
        } else if (event.wd == m_runs_watch && (event.mask & IN_DELETE) != 0) {
            m_followed.erase(name);
        } else if (event.wd == m_runs_watch) {
            try_or_log(name, [&] { on_announcement(name); });
        } else if (const auto owner = std::ranges::find(m_followed, event.wd,
                                                        [](const auto& entry) { return entry.second.freezer_watch; });
                   owner != m_followed.end()) {
            try_or_log(owner->first, [&] { read_freezer(owner->second); });
        }
    }
}

void Sampler::sample(Followed& followed, Instant when) {
    const auto charged = followed.cgroup->charged_memory();
    const bool changed = std::exchange(followed.charged, charged) != charged;
    if (when < followed.next_check && (!changed || charged)) {
        if (changed) {
            followed.run = followed.file.update([&](Run& run) { run.read_memory(*followed.cgroup); });
        }
        return;
    }
    followed.next_check = when + check_period;
    followed.run = followed.file.update([&](Run& run) { run.read_all(*followed.cgroup, when); });
    // A slurmstepd that was killed never says that it has ended.
    if (!followed.cgroup->has_processes()) {
        finish(followed);
    }
}

void Sampler::finish(Followed& followed) {
    followed.run = followed.file.update([&](Run& run) { run.finish(run.last_read); });
    followed.cgroup.reset();
    ::inotify_rm_watch(m_inotify.get(), std::exchange(followed.freezer_watch, -1));
    m_spool.add(measurement_of(followed.run), followed.path);
}

std::set<unsigned> Sampler::held_gpus() const {
    std::set<unsigned> minors;
    for (const auto& [name, followed] : m_followed) {
        for (const auto& gpu : followed.run.gpus) {
            if (gpu && followed.cgroup) {
                minors.insert(gpu->minor);
            }
        }
    }
    return minors;
}

void Sampler::add_gpu_readings() {
    const auto readings = m_gpus.take_readings();
    for (auto& entry : m_followed) {
        auto& followed = entry.second;
        if (followed.cgroup && followed.run.gpus.front() && !readings.empty()) {
            try_or_log(followed.path.native(), [&] {
                followed.run = followed.file.update([&](Run& run) {
                    std::ranges::for_each(readings, [&](const GpuReading& reading) { run.add(reading); });
                });
            });
        }
    }
}

void Sampler::wait_and_sample() {
    const auto rest = std::chrono::ceil<std::chrono::milliseconds>(std::max(m_next_sweep, instant()) - instant());
    std::array<pollfd, 2> sources{{{m_inotify.get(), POLLIN, 0}, {m_gpus.descriptor(), POLLIN, 0}}};
    ::poll(sources.data(), sources.size(), static_cast<int>(m_is_idle ? idle_rest.count() : rest.count()));

    const std::scoped_lock lock(m_mutex);
    if (sources[0].revents != 0) {
        handle_events();
    }
    if (sources[1].revents != 0) {
        add_gpu_readings();
    }
    if (const auto when = instant(); when >= m_next_sweep) {
        const auto before = thread_cpu_time();
        for (auto& entry : m_followed) {
            if (entry.second.cgroup) {
                try_or_log(entry.second.path.native(), [&] { sample(entry.second, when); });
            }
        }
        const auto work = thread_cpu_time() - before;
        m_next_sweep = when + std::clamp(work * rest_per_work, shortest_rest, longest_rest);
    }
    m_gpus.keep_running(held_gpus(), instant() < m_gpus_wanted_until);
    m_is_idle = m_followed.empty();
}

std::vector<Measurement> Sampler::measure(const std::function<bool(const Run&)>& wanted) {
    const std::scoped_lock lock(m_mutex);
    std::vector<Measurement> found;
    for (auto& entry : m_followed) {
        auto& followed = entry.second;
        if (followed.cgroup && wanted(followed.run)) {
            followed.run = followed.file.update([&](Run& run) { run.read_all(*followed.cgroup, instant()); });
            found.push_back(measurement_of(followed.run));
        }
    }
    return found;
}

Readings Sampler::read(const std::function<bool(const Run&)>& wanted) {
    const std::scoped_lock lock(m_mutex);
    Readings readings{.time = wall_time(), .gpus = m_gpus.gpus()};
    for (auto& [name, followed] : m_followed) {
        if (!followed.cgroup || followed.run.end || !wanted(followed.run)) {
            continue;
        }
        // The sweeps keep its memory up to date.
        Run run = followed.run;
        run.cpu_time = followed.cgroup->cpu_time();
        const auto& memory = run.memory.last();
        Usage usage = run.usage(instant());
        readings.jobs.push_back({.job = run.job,
                                 .owner = run.owner,
                                 .began = run.began,
                                 .running_time = *usage.running_time,
                                 .usage = std::move(usage.nodes.front()),
                                 .memory = {memory.used, memory.shared, memory.cache, followed.charged}});
        for (auto& gpu : readings.gpus) {
            if (std::ranges::any_of(run.gpus, [&](const auto& held) { return held && held->minor == gpu.minor; })) {
                gpu.holder = run.job;
                gpu.load = m_gpus.load_since(gpu.minor, run.start);
            }
        }
    }
    return readings;
}

std::map<JobId, Seconds> Sampler::gpu_idle_times() {
    const std::scoped_lock lock(m_mutex);
    std::map<JobId, Seconds> times;
    for (const auto& [name, followed] : m_followed) {
        const Run& run = followed.run;
        std::optional<Instant> since = std::max(run.start, followed.last_paused);
        for (const auto& gpu : run.gpus) {
            if (gpu && since) {
                const auto own = m_gpus.idle_since(gpu->minor);
                since = own ? std::max(since, own) : std::nullopt;
            }
        }
        if (since && followed.cgroup && run.gpus.front() && !run.spans_nodes && !run.frozen_since && !run.end) {
            times[run.job] = std::chrono::floor<Seconds>(instant() - *since);
        }
    }
    return times;
}

void Sampler::watch_gpus_for(Seconds span) {
    const std::scoped_lock lock(m_mutex);
    m_gpus_wanted_until = instant() + span;
}

std::map<JobId, std::string> Sampler::job_cgroups() {
    const std::scoped_lock lock(m_mutex);
    std::map<JobId, std::string> cgroups;
    for (const auto& [name, followed] : m_followed) {
        if (followed.cgroup) {
            cgroups[followed.run.job] = followed.run.cgroup.text();
        }
    }
    return cgroups;
}

} // namespace burro
