#include "burro/policy/interactive_use.hpp"

#include <algorithm>

namespace burro {

std::string_view name_of(Card card) {
    return card == Card::red ? "red" : card == Card::yellow ? "yellow" : "none";
}

InteractiveUseMonitor::Action InteractiveUseMonitor::watch(const Policy::Cards& rules, const ActivitySample& sample,
                                                           const std::function<bool(Seconds)>& works_on_screen) {
    constexpr FractionalSeconds zero{};
    constexpr double idle_cores = 0.02;
    const bool is_heavy = sample.cores >= rules.cpu;
    const bool is_idle = sample.holds_gpu && !sample.typed && sample.cores < idle_cores;
    m_calm = is_heavy ? zero : m_calm + sample.span;
    m_idle = is_idle ? m_idle + sample.span : zero;
    m_reminded = m_reminded && is_idle;
    // A short pause takes only its own length off, so it does not save a job that is heavy nearly all the time.
    m_unattended =
        sample.typed || sample.compiled ? zero : std::max(m_unattended + (is_heavy ? sample.span : -sample.span), zero);

    if (m_card != Card::none && m_calm >= rules.calm_after) {
        const bool was_red = m_card == Card::red;
        give(Card::none);
        return was_red ? Action::calmed_down : Action::none;
    }
    const auto patience = m_card == Card::none ? rules.yellow_after : rules.red_after;
    if (m_card != Card::red && patience && m_unattended >= *patience) {
        m_unattended = zero;
        if (!works_on_screen(*patience)) {
            m_card = m_card == Card::none ? Card::yellow : Card::red;
            return m_card == Card::red ? Action::red : Action::yellow;
        }
    }
    if (rules.gpu_reminder && !m_reminded && m_idle >= *rules.gpu_reminder) {
        m_idle = zero;
        m_reminded = !works_on_screen(*rules.gpu_reminder);
        return m_reminded ? Action::gpu_reminder : Action::none;
    }
    return Action::none;
}

} // namespace burro
