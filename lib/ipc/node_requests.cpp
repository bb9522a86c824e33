#include "burro/ipc/node_requests.hpp"

#include "burro/efficiency/measurement_line.hpp"

namespace burro {

void to_json(Json& json, const Measurement& value) {
    json = encode_measurement(value);
}

void from_json(const Json& json, Measurement& value) {
    value = decode_measurement(json.get<std::string>());
}

} // namespace burro
