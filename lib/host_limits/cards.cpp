#include "burro/host_limits/cards.hpp"

#include "burro/ipc/paths.hpp"
#include "burro/ipc/record.hpp"

#include <sstream>

namespace burro {

static auto fields(record::Is<CardRecord> auto& it) {
    return std::tie(it.job, it.owner, it.card, it.since, it.by_admin);
}

void to_json(Json& json, const CardRecord& value) {
    json = record::pack(value);
}

void from_json(const Json& json, CardRecord& value) {
    record::unpack(json, value);
}

/// Lines of "1 JOB OWNER CARD SINCE BY_ADMIN".
void store_cards(const std::vector<CardRecord>& records) {
    std::string text;
    for (const auto& each : records) {
        text += fmt::format("1 {} {} {} {} {:d}\n", raw(each.job), raw(each.owner), name_of(each.card),
                            each.since.time_since_epoch().count(), each.by_admin);
    }
    write_atomically(paths::cards(), text, 0600);
}

std::vector<CardRecord> stored_cards() {
    std::vector<CardRecord> records;
    for (const auto& line : split_list(read_file(paths::cards()).value_or(""), '\n')) {
        std::uint32_t format = 0;
        std::uint32_t job = 0;
        std::uint32_t owner = 0;
        std::string card;
        long since = 0;
        bool by_admin = false;
        if (std::istringstream(line) >> format >> job >> owner >> card >> since >> by_admin && format == 1) {
            records.push_back({JobId{job}, Uid{owner}, card == name_of(Card::red) ? Card::red : Card::yellow,
                               Timestamp{Seconds{since}}, by_admin});
        }
    }
    return records;
}

} // namespace burro
