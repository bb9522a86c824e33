#pragma once

#include "burro/base/ids.hpp"
#include "burro/policy/interactive_use.hpp"

// The cards that burro-machine has given, and the requests that it takes: "list", "red JOB", "clear JOB".
namespace burro::host_limits {

inline constexpr const char* cards_socket = "/run/burro-machine/socket";
inline constexpr const char* cards_file = "/run/burro-machine/cards";

/// The kernel's cpu.weight, and that of a job with a red card.
inline constexpr unsigned default_weight = 100;
inline constexpr unsigned red_weight = 1;

struct CardRecord {
    JobId job{};
    Uid owner{};
    Card card = Card::none;
    Timestamp since;
    bool by_admin = false;
    unsigned usual_weight = 0; ///< To go back to after a red card.
};

/// Lines of "FORMAT JOB OWNER CARD SINCE BY_ADMIN WEIGHT", as the daemon sends and stores them.
std::string encode_cards(const std::vector<CardRecord>& records);
std::vector<CardRecord> decode_cards(const std::string& text);

/// Those in cards_file, which only root may read.
std::vector<CardRecord> stored_cards();

/// Throws Unreachable if the daemon does not run, and Error if it refuses.
std::string ask_about_cards(const std::string& request);

} // namespace burro::host_limits
