#include "burro/efficiency/js1.hpp"

#include "burro/base/error.hpp"
#include "burro/base/text.hpp"
#include "packing.hpp"

#include <nlohmann/json.hpp>

#include <array>
#include <cmath>
#include <map>

namespace burro {
namespace {

using OrderedJson = nlohmann::ordered_json;

constexpr std::string_view prefix = "JS1:";
constexpr int format_version = 1;
/// No figure comes near this, and every conversion from it is defined.
constexpr double largest_figure = 0x1p62;

template <typename Owner, typename Figure>
struct SummaryKey {
    std::string_view name;
    std::optional<Figure> Owner::* figure;
};

constexpr std::array<SummaryKey<Usage, FractionalSeconds>, 2> job_times{
    {{"total_time", &Usage::running_time}, {"suspended_time", &Usage::suspended_time}}};
constexpr std::array<SummaryKey<NodeUsage, FractionalSeconds>, 6> node_times{
    {{"total_time", &NodeUsage::cpu_time},
     {"user_time", &NodeUsage::user_time},
     {"system_time", &NodeUsage::system_time},
     {"core_wait", &NodeUsage::core_wait},
     {"measured_time", &NodeUsage::measured_time},
     {"held_time", &NodeUsage::held_time}}};
constexpr std::array<SummaryKey<NodeUsage, Bytes>, 3> node_sizes{{{"total_memory", &NodeUsage::allocated_memory},
                                                                  {"used_memory", &NodeUsage::peak_memory},
                                                                  {"memory_bound", &NodeUsage::peak_memory_bound}}};
constexpr std::array<SummaryKey<NodeUsage, unsigned>, 2> node_counts{
    {{"cpus", &NodeUsage::cpus}, {"oom_kills", &NodeUsage::oom_kills}}};
// reportseff fails on "cpus" without "total_time", and on "used_memory" without "total_memory". These stand in.
constexpr std::array<SummaryKey<NodeUsage, unsigned>, 1> lone_counts{{{"lone_cpus", &NodeUsage::cpus}}};
constexpr std::array<SummaryKey<NodeUsage, Bytes>, 2> lone_sizes{
    {{"lone_used_memory", &NodeUsage::peak_memory}, {"largest_process", &NodeUsage::peak_memory}}};
constexpr std::array<SummaryKey<GpuUsage, Bytes>, 2> gpu_sizes{
    {{"gpu_total_memory", &GpuUsage::total_memory}, {"gpu_used_memory", &GpuUsage::peak_memory}}};
constexpr std::array<SummaryKey<GpuUsage, double>, 1> gpu_shares{{{"gpu_utilization", &GpuUsage::utilisation}}};

OrderedJson stored(FractionalSeconds time) {
    return std::round(time.count() * 1000) / 1000;
}
OrderedJson stored(Bytes size) {
    return size.count;
}
OrderedJson stored(unsigned count) {
    return count;
}
OrderedJson stored(double share) {
    return std::round(share * 1000) / 10;
}

void load(std::optional<FractionalSeconds>& time, double value) {
    time = FractionalSeconds{value};
}
void load(std::optional<Bytes>& size, double value) {
    size = Bytes{static_cast<std::uint64_t>(value)};
}
void load(std::optional<unsigned>& count, double value) {
    count = static_cast<unsigned>(std::min(value, 0x1p31));
}
void load(std::optional<double>& share, double value) {
    share = value / 100;
}

/// Calls put(name, value) for each known figure.
template <typename Owner, typename Put, typename... Tables>
void write_figures(const Owner& owner, Put put, const Tables&... tables) {
    const auto write_table = [&](const auto& table) {
        for (const auto& key : table) {
            if (owner.*key.figure) {
                put(std::string(key.name), stored(*(owner.*key.figure)));
            }
        }
    };
    (write_table(tables), ...);
}

template <typename Owner, typename... Tables>
void read_figure(Owner& owner, std::string_view name, double value, const Tables&... tables) {
    const auto read_table = [&](const auto& table) {
        for (const auto& key : table) {
            if (key.name == name) {
                load(owner.*key.figure, value);
            }
        }
    };
    (read_table(tables), ...);
}

OrderedJson to_json(const NodeUsage& node, UsageSource source) {
    OrderedJson json = OrderedJson::object();
    const auto put = [&](const std::string& name, const OrderedJson& value) {
        const bool alone = (name == "cpus" && !node.cpu_time) || (name == "used_memory" && !node.allocated_memory);
        const bool of_process = name == "used_memory" && source == UsageSource::slurm;
        json[of_process ? "largest_process" : alone ? "lone_" + name : name] = value;
    };
    write_figures(node, put, node_counts, node_times, node_sizes);
    for (const auto& gpu : node.gpus) {
        write_figures(
            gpu, [&](const std::string& name, const OrderedJson& value) { json[name][gpu.minor] = value; }, gpu_sizes,
            gpu_shares);
    }
    return json;
}

/// Fills a Usage from the parser's events: building a JSON tree first would take most of a large report's time.
class Reader {
public:
    Usage usage{.source = UsageSource::jobstats};

    bool key(std::string& name) {
        if (m_depth <= m_path.size()) {
            m_path[m_depth - 1] = name;
        }
        return true;
    }
    bool start_object(std::size_t /*size*/) {
        if (m_depth == 2 && m_path[0] == "nodes") {
            usage.nodes.push_back({.name = m_path[1]});
            m_gpu_places.clear();
        }
        return ++m_depth < deepest;
    }
    bool end_object() {
        --m_depth;
        return true;
    }
    // Nothing that we read is in an array, so its content counts as too deep to matter.
    bool start_array(std::size_t /*size*/) { return (m_depth += m_path.size() + 1) < deepest; }
    bool end_array() {
        m_depth -= m_path.size() + 1;
        return true;
    }
    bool number_unsigned(std::uint64_t value) { return number(static_cast<double>(value)); }
    bool number_integer(std::int64_t value) { return number(static_cast<double>(value)); }
    bool number_float(double value, const std::string& /*text*/) { return number(value); }
    bool string(std::string& text) { return number(parse_number<double>(text).value_or(-1)); }
    bool null() { return number(-1); }
    static bool boolean(bool /*value*/) { return true; }
    static bool binary(OrderedJson::binary_t& /*value*/) { return true; }
    static bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                            const OrderedJson::exception& /*error*/) {
        return false;
    }

private:
    static constexpr std::size_t deepest = 100;

    bool number(double value) {
        const bool in_node = m_depth >= 3 && m_path[0] == "nodes" && !usage.nodes.empty();
        const bool known = value >= 0 && value < largest_figure;
        if (m_depth == 1 && m_path[0] == "without_cgroups") {
            usage.source = UsageSource::slurm;
        } else if (m_depth == 1 && m_path[0] == "burro_format" && usage.source == UsageSource::jobstats) {
            usage.source = UsageSource::cgroup;
        } else if (m_depth == 1 && known) {
            read_figure(usage, m_path[0], value, job_times);
        } else if (m_depth == 3 && in_node && known) {
            read_figure(usage.nodes.back(), m_path[2], value, node_counts, node_times, node_sizes, lone_counts,
                        lone_sizes);
        } else if (m_depth == 4 && in_node && m_path[2].starts_with("gpu_")) {
            auto& gpu = current_gpu();
            if (known) {
                read_figure(gpu, m_path[2], value, gpu_sizes, gpu_shares);
            }
        }
        return true;
    }

    GpuUsage& current_gpu() {
        auto& gpus = usage.nodes.back().gpus;
        const auto [place, is_new] = m_gpu_places.try_emplace(m_path[3], gpus.size());
        return is_new ? gpus.emplace_back(GpuUsage{.minor = m_path[3]}) : gpus[place->second];
    }

    std::array<std::string, 4> m_path;
    std::size_t m_depth = 0;
    std::map<std::string, std::size_t> m_gpu_places;
};

/// jobstats writes a bare NaN, which is not JSON, for a GPU that gave no reading.
std::string with_null_for_nan(std::string text) {
    std::string result;
    std::size_t done = 0;
    for (auto at = text.find(":NaN"); at != std::string::npos; at = text.find(":NaN", done)) {
        result.append(text, done, at - done).append(":null");
        done = at + 4;
    }
    return done == 0 ? std::move(text) : result.append(text, done);
}

} // namespace

std::string encode_js1(const Usage& usage) {
    OrderedJson json{{"burro_format", format_version}, {"nodes", OrderedJson::object()}};
    std::size_t gpus = 0;
    for (const auto& node : usage.nodes) {
        json["nodes"][node.name] = to_json(node, usage.source);
        gpus += node.gpus.size();
    }
    json["gpus"] = gpus;
    if (usage.source == UsageSource::slurm) {
        json["without_cgroups"] = 1;
    }
    write_figures(usage, [&](const std::string& name, const OrderedJson& value) { json[name] = value; }, job_times);
    return std::string(prefix) + pack(json.dump(-1, ' ', true, OrderedJson::error_handler_t::replace));
}

std::optional<Usage> decode_js1(std::string_view admin_comment) {
    if (!admin_comment.starts_with(prefix)) {
        return std::nullopt;
    }
    const auto payload = trim(admin_comment.substr(prefix.size()));
    if (payload == "Short" || payload == "None") {
        return std::nullopt;
    }
    Reader reader;
    if (!OrderedJson::sax_parse(with_null_for_nan(unpack(payload)), &reader)) {
        throw Error("it is not JSON");
    }
    return std::move(reader.usage);
}

} // namespace burro
