// NVML, loaded at run time: NVIDIA's library comes with its driver, and its header is not needed to build.

#include "burro/base/error.hpp"
#include "burro/ipc/message.hpp"
#include "gpu_monitor.hpp"
#include "node.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <random>
#include <span>
#include <thread>
#include <utility>

namespace burro {
namespace {

// NVML's binary interface.
using NvmlHandle = void*;
constexpr int success = 0;
constexpr int not_found = 6;
constexpr int function_not_found = 13;
constexpr int utilisation_samples = 1;
constexpr int die_sensor = 0;
struct Sample {
    unsigned long long microseconds;
    unsigned percent; ///< The first member of a union of 8 bytes.
};
struct Rates {
    unsigned gpu, memory;
};
struct Memory {
    unsigned long long total, free, used;
};
struct MemoryV2 {
    unsigned version = sizeof(MemoryV2) | 2U << 24U;
    unsigned long long total = 0, reserved = 0, free = 0, used = 0;
};

class Nvml {
public:
    Nvml() : m_library(::dlopen("libnvidia-ml.so.1", RTLD_NOW)) {
        if (m_library == nullptr) {
            throw Error("GPU use is unknown without NVML: {}", ::dlerror());
        }
        if (const int status = call("nvmlInit_v2"); status != success) {
            throw Error("GPU use is unknown: NVML does not start (its error {})", status);
        }
    }

    template <typename... Arguments>
    int call(const char* name, Arguments... arguments) const {
        const auto function = reinterpret_cast<int (*)(Arguments...)>(::dlsym(m_library, name));
        return function != nullptr ? function(arguments...) : function_not_found;
    }

private:
    void* m_library;
};

class NvmlGpu {
public:
    NvmlGpu(const Nvml& nvml, NvmlHandle device, unsigned minor, unsigned ordinal)
        : m_nvml(nvml), m_device(device), m_status{.minor = minor,
                                                   .ordinal = ordinal,
                                                   .uuid = text("nvmlDeviceGetUUID"),
                                                   .model = text("nvmlDeviceGetName")} {}

    GpuMessage sample() {
        const auto when = instant();
        const auto busy = busy_share(when);
        const double span =
            busy ? std::min<FractionalSeconds>(when - std::exchange(m_covered_until, when), Seconds{10}).count() : 0;
        read_memory();
        if (when >= m_next_sensors) {
            m_next_sensors = when + Seconds{5};
            m_status.celsius = number("nvmlDeviceGetTemperature", die_sensor);
            m_status.milliwatts = number("nvmlDeviceGetPowerUsage");
        }
        return {m_status, span * busy.value_or(0), span};
    }

private:
    [[nodiscard]] std::string text(const char* function) const {
        std::array<char, 97> buffer{};
        m_nvml.call(function, m_device, buffer.data(), static_cast<unsigned>(buffer.size() - 1));
        return buffer.data();
    }

    template <typename... Arguments>
    std::optional<unsigned> number(const char* function, Arguments... arguments) const {
        unsigned value = 0;
        return m_nvml.call(function, m_device, arguments..., &value) == success ? std::optional(value) : std::nullopt;
    }

    void read_memory() {
        // The older call counts what the driver reserves for itself as used.
        if (MemoryV2 memory; m_nvml.call("nvmlDeviceGetMemoryInfo_v2", m_device, &memory) == success) {
            m_status.used = Bytes{memory.used};
            m_status.total = Bytes{memory.total};
        } else if (Memory old{}; m_nvml.call("nvmlDeviceGetMemoryInfo", m_device, &old) == success) {
            m_status.used = Bytes{old.used};
            m_status.total = Bytes{old.total};
        } else {
            m_status.used = m_status.total = std::nullopt;
        }
    }

    /// The driver's own samples cover all the time since the last call, so no rhythm in the load can hide in between.
    std::optional<double> busy_share(Instant when) {
        std::array<Sample, 1024> samples{};
        unsigned count = samples.size();
        int value_type = 0;
        const int status = m_nvml.call("nvmlDeviceGetSamples", m_device, utilisation_samples, m_last_sample,
                                       &value_type, &count, samples.data());
        double sum = 0;
        unsigned fresh = 0;
        const auto seen = m_last_sample;
        for (const auto& sample : std::span(samples).first(status == success ? count : 0)) {
            if (sample.microseconds > seen) {
                sum += sample.percent;
                ++fresh;
                m_last_sample = std::max(m_last_sample, sample.microseconds);
            }
        }
        if (fresh > 0) {
            m_last_fresh = when;
            return sum / fresh / 100;
        }
        if ((status == success || status == not_found) && when - m_last_fresh < Seconds{2}) {
            return std::nullopt;
        }
        // A card without such samples gives only the present moment.
        Rates rates{};
        const bool has_rates = m_nvml.call("nvmlDeviceGetUtilizationRates", m_device, &rates) == success;
        return has_rates ? std::optional(rates.gpu / 100.0) : std::nullopt;
    }

    const Nvml& m_nvml;
    NvmlHandle m_device;
    GpuStatus m_status;
    Instant m_next_sensors;
    Instant m_covered_until = instant();
    Instant m_last_fresh = instant();
    /// The driver's buffer also holds samples from before the job.
    unsigned long long m_last_sample = static_cast<unsigned long long>(
        std::chrono::floor<Microseconds>(std::chrono::system_clock::now().time_since_epoch()).count());
};

} // namespace

void run_gpu_reader(const std::vector<unsigned>& ordinals) {
    const Nvml nvml;
    unsigned count = 0;
    nvml.call("nvmlDeviceGetCount_v2", &count);
    std::vector<NvmlGpu> gpus;
    for (unsigned index = 0; index < count; ++index) {
        NvmlHandle device = nullptr;
        unsigned minor = 0;
        if ((ordinals.empty() || std::ranges::count(ordinals, index) > 0) &&
            nvml.call("nvmlDeviceGetHandleByIndex_v2", index, &device) == success &&
            nvml.call("nvmlDeviceGetMinorNumber", device, &minor) == success) {
            gpus.emplace_back(nvml, device, minor, index);
        }
    }
    if (gpus.empty()) {
        throw Error("GPU use is unknown: NVML finds no GPU");
    }
    // Random pauses cannot fall into step with a periodic load.
    std::minstd_rand random(std::random_device{}());
    std::uniform_int_distribution pause(200, 800);
    for (;;) {
        std::this_thread::sleep_for(std::chrono::milliseconds{pause(random)});
        std::vector<GpuMessage> samples;
        std::ranges::transform(gpus, std::back_inserter(samples), &NvmlGpu::sample);
        const std::string message = encode_message({{"result", samples}});
        if (::write(STDOUT_FILENO, message.data(), message.size()) < 0) {
            return;
        }
    }
}

} // namespace burro
