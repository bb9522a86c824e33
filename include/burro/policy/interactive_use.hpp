#pragma once

#include "burro/policy/policy.hpp"

#include <functional>

namespace burro {

enum class Card { none, yellow, red };

std::string_view name_of(Card card);

/// What an interactive job did since the last look.
struct ActivitySample {

    FractionalSeconds span{};
    double cores = 0; ///< Used or waited for, so that a job does not look calm because others crowd it out.
    bool typed = false;
    bool compiled = false;
    bool holds_gpu = false;
};

/// Decides on one job's cards.
class InteractiveUseMonitor {
public:
    enum class Action { none, yellow, red, calmed_down, gpu_reminder };

    /// `works_on_screen` tells whether the user did so within a period. It is costly, and asked only before a call.
    Action watch(const Policy::Cards& rules, const ActivitySample& sample,
                 const std::function<bool(Seconds)>& works_on_screen);

    /// An admin's decision, or a card from before a restart.
    void give(Card card) {
        *this = {};
        m_card = card;
    }
    [[nodiscard]] Card card() const { return m_card; }

private:
    Card m_card = Card::none;
    FractionalSeconds m_unattended{}; ///< Of heavy use, towards the next card.
    FractionalSeconds m_calm{};
    FractionalSeconds m_idle{};
    bool m_reminded = false;
};

} // namespace burro
