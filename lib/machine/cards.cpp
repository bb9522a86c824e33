#include "burro/machine/cards.hpp"

#include "burro/link/socket.hpp"

#include <sstream>

namespace burro::machine {

std::string encode_bookings(const std::vector<Booking>& bookings) {
    std::string text;
    for (const auto& each : bookings) {
        text += fmt::format("1 {} {} {} {} {:d} {}\n", raw(each.job), raw(each.owner), name_of(each.card),
                            each.since.time_since_epoch().count(), each.by_admin, each.usual_weight);
    }
    return text;
}

std::vector<Booking> decode_bookings(const std::string& text) {
    std::istringstream words(text);
    std::vector<Booking> bookings;
    std::uint32_t format = 0;
    std::uint32_t job = 0;
    std::uint32_t owner = 0;
    std::string card;
    long since = 0;
    bool by_admin = false;
    unsigned weight = 0;
    while (words >> format >> job >> owner >> card >> since >> by_admin >> weight && format == 1) {
        bookings.push_back({JobId{job}, Uid{owner}, card == name_of(Card::red) ? Card::red : Card::yellow,
                            Timestamp{Seconds{since}}, by_admin, weight});
    }
    return bookings;
}

std::vector<Booking> stored_bookings() {
    return decode_bookings(read_file(bookings_file).value_or(""));
}

std::string ask_referee(const std::string& request) {
    return ask(cards_socket, request, Seconds{30});
}

} // namespace burro::machine
