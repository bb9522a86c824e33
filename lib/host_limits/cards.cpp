#include "burro/host_limits/cards.hpp"

#include "burro/ipc/socket.hpp"

#include <sstream>

namespace burro::host_limits {

std::string encode_cards(const std::vector<CardRecord>& records) {
    std::string text;
    for (const auto& each : records) {
        text += fmt::format("1 {} {} {} {} {:d} {}\n", raw(each.job), raw(each.owner), name_of(each.card),
                            each.since.time_since_epoch().count(), each.by_admin, each.usual_weight);
    }
    return text;
}

std::vector<CardRecord> decode_cards(const std::string& text) {
    std::istringstream words(text);
    std::vector<CardRecord> records;
    std::uint32_t format = 0;
    std::uint32_t job = 0;
    std::uint32_t owner = 0;
    std::string card;
    long since = 0;
    bool by_admin = false;
    unsigned weight = 0;
    while (words >> format >> job >> owner >> card >> since >> by_admin >> weight && format == 1) {
        records.push_back({JobId{job}, Uid{owner}, card == name_of(Card::red) ? Card::red : Card::yellow,
                           Timestamp{Seconds{since}}, by_admin, weight});
    }
    return records;
}

std::vector<CardRecord> stored_cards() {
    return decode_cards(read_file(cards_file).value_or(""));
}

std::string ask_about_cards(const std::string& request) {
    return ask(cards_socket, request, Seconds{30});
}

} // namespace burro::host_limits
