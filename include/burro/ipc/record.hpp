#pragma once

#include "burro/base/units.hpp"
#include "burro/ipc/message.hpp"

// In a message, a record is a JSON array of its fields, which a function `fields(record)` in our namespace ties
// together. New fields go at the end, so that releases can mix.
namespace burro::record {

template <typename Value, typename Type>
concept Is = std::same_as<std::remove_const_t<Value>, Type>;

template <typename Value>
concept Record = requires(Value value) { fields(value); };
template <typename Value>
concept Optional = std::same_as<Value, std::optional<typename Value::value_type>>;
template <typename Value>
concept List = std::same_as<Value, std::vector<typename Value::value_type>>;
template <typename Value>
concept TimePoint = requires(Value value) { value.time_since_epoch(); };

template <typename Value>
Json pack(const Value& value) {
    if constexpr (Record<Value>) {
        return std::apply([](const auto&... each) { return Json::array({pack(each)...}); }, fields(value));
    } else if constexpr (List<Value>) {
        Json list = Json::array();
        for (const auto& each : value) {
            list.push_back(pack(each));
        }
        return list;
    } else if constexpr (Optional<Value>) {
        return value ? pack(*value) : Json();
    } else if constexpr (TimePoint<Value>) {
        return value.time_since_epoch().count();
    } else if constexpr (std::same_as<Value, FractionalSeconds>) {
        return std::chrono::round<std::chrono::microseconds>(value).count();
    } else if constexpr (std::same_as<Value, Bytes>) {
        return value.count;
    } else {
        return value;
    }
}

template <typename Value>
void unpack(const Json& json, Value& value) {
    if constexpr (Record<Value>) {
        std::size_t index = 0;
        std::apply([&](auto&... each) { ((index < json.size() ? unpack(json.at(index++), each) : void()), ...); },
                   fields(value));
    } else if constexpr (List<Value>) {
        for (const auto& each : json) {
            unpack(each, value.emplace_back());
        }
    } else if constexpr (Optional<Value>) {
        if (!json.is_null()) {
            unpack(json, value.emplace());
        }
    } else if constexpr (TimePoint<Value>) {
        value = Value(typename Value::duration(json.get<std::int64_t>()));
    } else if constexpr (std::same_as<Value, FractionalSeconds>) {
        value = std::chrono::microseconds(json.get<std::int64_t>());
    } else if constexpr (std::same_as<Value, Bytes>) {
        json.get_to(value.count);
    } else {
        json.get_to(value);
    }
}

} // namespace burro::record
