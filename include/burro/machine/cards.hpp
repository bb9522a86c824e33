#pragma once

#include "burro/base/ids.hpp"
#include "burro/policy/referee.hpp"

// The cards that burro-machine has given, and the requests that it takes: "list", "red JOB", "clear JOB".
namespace burro::machine {

inline constexpr const char* cards_socket = "/run/burro-machine/socket";
inline constexpr const char* bookings_file = "/run/burro-machine/cards";

/// The kernel's cpu.weight, and that of a job with a red card.
inline constexpr unsigned default_weight = 100;
inline constexpr unsigned red_weight = 1;

struct Booking {
    JobId job{};
    Uid owner{};
    Card card = Card::none;
    Timestamp since;
    bool by_admin = false;
    unsigned usual_weight = 0; ///< To go back to after a red card.
};

/// Lines of "FORMAT JOB OWNER CARD SINCE BY_ADMIN WEIGHT", as the daemon sends and stores them.
std::string encode_bookings(const std::vector<Booking>& bookings);
std::vector<Booking> decode_bookings(const std::string& text);

/// Those in bookings_file, which only root may read.
std::vector<Booking> stored_bookings();

/// Throws Unreachable if the daemon does not run, and Error if it refuses.
std::string ask_referee(const std::string& request);

} // namespace burro::machine
