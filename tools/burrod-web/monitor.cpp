#include "monitor.hpp"

#include "burro/ipc/node_requests.hpp"
#include "metrics.hpp"

namespace burro::web {
namespace {

using namespace std::chrono_literals;

constexpr auto rights_last = 60s;
/// An operator who is demoted must not go on seeing private jobs.
constexpr auto operators_rights_last = 2s;

constexpr auto patience = 30s;

/// Takes as long for a nearly right guess as for a wrong one.
bool is_same_secret(std::string_view secret, std::string_view guess) {
    std::size_t difference = secret.size() ^ guess.size();
    for (std::size_t index = 0; index < guess.size(); ++index) {
        difference |= static_cast<unsigned char>(secret[index % secret.size()] ^ guess[index]);
    }
    return difference == 0;
}

} // namespace

Monitor::Monitor(const Policy& policy)
    : m_has_page(policy.web.enable), m_has_metrics(policy.metrics.enable),
      m_metrics(body_of(metrics_text(nullptr, nullptr))) {}

void Monitor::refresh_readings() {
    if (Clock::now() < m_next_readings) {
        return;
    }
    const auto publish = [&](const Readings* readings) {
        std::unique_lock lock(m_mutex);
        const auto queue_view = m_queue_view;
        lock.unlock();
        Body text = m_has_metrics ? body_of(metrics_text(readings, queue_view.get())) : nullptr;
        lock.lock();
        m_metrics = std::move(text);
    };
    Readings readings;
    try {
        readings = node::ask(node::all_readings, {}, patience);
    } catch (const std::exception&) {
        publish(nullptr);
        throw;
    }
    // The work grows with the jobs, and so does the rest.
    m_next_readings = Clock::now() + std::min<Clock::duration>(1500ms + 30ms * readings.jobs.size(), 30s);
    publish(&readings);
    if (m_has_page) {
        const std::scoped_lock lock(m_mutex);
        m_page.add(std::move(readings));
        m_pages.clear();
    }
}

void Monitor::refresh_queue_view(unsigned node_count) {
    const auto start = Clock::now();
    if (start < m_next_queue_view) {
        return;
    }
    std::shared_ptr<const QueueView> queue_view;
    try {
        queue_view = std::make_shared<const QueueView>(node::ask(node::queue_view, {}, patience));
    } catch (const std::exception& error) {
        const std::scoped_lock lock(m_mutex);
        m_queue_view.reset();
        m_page.lose_touch(dynamic_cast<const Unreachable*>(&error) != nullptr ? "burrod node" : "Slurm");
        m_pages.clear();
        for (auto& [uid, rights] : m_viewers) {
            rights = {};
        }
        throw;
    }
    // Every node of a cluster may be asking.
    const auto period =
        std::clamp<Clock::duration>(10 * (Clock::now() - start), 2500ms + 20ms * std::min(node_count, 1000U), 30s);
    m_next_queue_view = start + period;
    const std::scoped_lock lock(m_mutex);
    m_queue_view = queue_view;
    m_page.set(*queue_view, wall_time(), std::chrono::ceil<Seconds>(period));
    m_page_is_ready = true;
    m_pages.clear();
}

void Monitor::refresh_rights() {
    check_viewers();
    if (m_has_metrics && Clock::now() >= m_next_token) {
        std::string token;
        std::exception_ptr failure;
        try {
            token = node::ask(node::metrics_token, {}, patience);
            m_next_token = Clock::now() + 5s;
        } catch (const Unreachable&) {
            throw; // the last token holds, so that Prometheus hears of the trouble
        } catch (const Error&) {
            failure = std::current_exception();
        }
        const std::scoped_lock lock(m_mutex);
        m_token = token;
        if (failure) {
            std::rethrow_exception(failure);
        }
    }
}

void Monitor::check_viewers() {
    std::unique_lock lock(m_mutex);
    for (auto& [uid, rights] : m_viewers) {
        if (!rights.checked) {
            // Other threads only add to the map.
            lock.unlock();
            const bool sees_all = node::ask(node::sees_all_jobs, uid, patience);
            lock.lock();
            rights = {sees_all, Clock::now()};
        }
    }
    std::erase_if(m_viewers, [](const auto& entry) {
        return entry.second.checked && Clock::now() - *entry.second.checked > 2 * rights_last;
    });
}

Body Monitor::page_for(std::optional<Uid> uid) {
    const std::scoped_lock lock(m_mutex);
    if (!m_page_is_ready) {
        return nullptr;
    }
    Viewer viewer{uid, uid == Uid::root};
    if (uid && m_page.hides_from(viewer)) {
        Rights& rights = m_viewers[*uid];
        if (rights.checked &&
            Clock::now() - *rights.checked > (rights.sees_all ? operators_rights_last : rights_last)) {
            // One who comes back after a while has no rights until they are confirmed.
            rights.sees_all = rights.sees_all && Clock::now() - *rights.checked < 5 * operators_rights_last;
            rights.checked.reset();
        }
        viewer.sees_all = rights.sees_all;
    }
    Body& page = m_pages[m_page.hides_from(viewer) ? uid : Uid::root];
    return page ? page : page = body_of(m_page.json(viewer));
}

Body Monitor::metrics_for(std::string_view token) {
    const std::scoped_lock lock(m_mutex);
    if (m_token.empty()) {
        throw Error("the token in metrics.token_file could not be read; `journalctl -u burrod-web` says why");
    }
    return is_same_secret(m_token, token) ? m_metrics : nullptr;
}

} // namespace burro::web
