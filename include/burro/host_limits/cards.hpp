#pragma once

#include "burro/base/ids.hpp"
#include "burro/policy/interactive_use.hpp"

#include <nlohmann/json_fwd.hpp>

// `burro-machine` gives cards and stores them. `burrod node` reads them, and sets the jobs' weights.
namespace burro {

/// The kernel's cpu.weight, and that of a job with a red card.
inline constexpr unsigned default_weight = 100;
inline constexpr unsigned red_weight = 1;

struct CardRecord {
    JobId job{};
    Uid owner{};
    Card card = Card::none;
    Timestamp since;
    bool by_admin = false;
};

void to_json(nlohmann::json& json, const CardRecord& value);
void from_json(const nlohmann::json& json, CardRecord& value);

/// Only root can do either.
void store_cards(const std::vector<CardRecord>& records);
std::vector<CardRecord> stored_cards();

} // namespace burro
