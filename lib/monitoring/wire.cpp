// A record travels as a JSON array of its fields. New fields go at the end, so that releases can mix.

#include "burro/monitoring/history.hpp"
#include "burro/monitoring/queue_view.hpp"
#include "burro/monitoring/readings.hpp"

#include <nlohmann/json.hpp>

#include <tuple>

namespace burro {
namespace {

using Json = nlohmann::json;

template <typename Record, typename Type>
concept Is = std::same_as<std::remove_const_t<Record>, Type>;

auto fields(Is<GpuUsage> auto& it) {
    return std::tie(it.minor, it.utilisation, it.peak_memory, it.total_memory);
}
auto fields(Is<NodeUsage> auto& it) {
    return std::tie(it.cpus, it.allocated_memory, it.peak_memory, it.cpu_time, it.user_time, it.system_time,
                    it.oom_kills, it.gpus, it.name);
}
auto fields(Is<Usage> auto& it) {
    return std::tie(it.source, it.running_time, it.suspended_time, it.nodes);
}
auto fields(Is<History> auto& it) {
    return std::tie(it.usage, it.cpu, it.memory, it.gpu);
}
auto fields(Is<JobReading> auto& it) {
    return std::tie(it.job, it.owner, it.began, it.running_time, it.usage, it.memory.used, it.memory.shared,
                    it.memory.cache, it.memory.charged);
}
auto fields(Is<GpuStatus> auto& it) {
    return std::tie(it.minor, it.ordinal, it.uuid, it.model, it.load, it.used, it.total, it.celsius, it.milliwatts,
                    it.holder);
}
auto fields(Is<Readings> auto& it) {
    return std::tie(it.time, it.jobs, it.gpus, it.waiting_summaries);
}
auto fields(Is<Resources> auto& it) {
    return std::tie(it.cpus, it.memory, it.gpus);
}
auto fields(Is<QueueViewJob> auto& it) {
    return std::tie(it.id, it.label, it.name, it.owner, it.user, it.partition, it.is_external, it.state, it.size,
                    it.since, it.ends, it.card, it.wait, it.spare_threads);
}
auto fields(Is<QueueView> auto& it) {
    return std::tie(it.node.name, it.node.size, it.node.held, it.node.outage, it.privacy.jobs, it.privacy.nodes,
                    it.tracks_memory, it.reboot, it.running, it.waiting, it.waiting_counts);
}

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

std::string encode(const auto& record) {
    return pack(record).dump(-1, ' ', false, Json::error_handler_t::replace);
}

template <typename Value>
Value decode(std::string_view text) {
    Value value;
    unpack(Json::parse(text), value);
    return value;
}

} // namespace

std::string encode_readings(const Readings& readings) {
    return encode(readings);
}

Readings decode_readings(std::string_view text) {
    return decode<Readings>(text);
}

std::string encode_history(const History& history) {
    return encode(history);
}

History decode_history(std::string_view text) {
    return decode<History>(text);
}

std::string encode_queue_view(const QueueView& queue_view) {
    return encode(queue_view);
}

QueueView decode_queue_view(std::string_view text) {
    return decode<QueueView>(text);
}

} // namespace burro
