// A stand-in for NVIDIA's libnvidia-ml.so.1 with two cards of 16 GiB, listed in the opposite order of their minors.
// /run/nvml/MINOR holds "LOAD USED_MIB". A LOAD is a percentage, idle, busy, pulse (busy 1 s in every 3), old (a busy
// card that keeps no samples), mute (tells no utilisation), hang (for ever) or crash.

#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>

namespace {

constexpr int not_supported = 3;
constexpr int not_found = 6;
constexpr unsigned long long second = 1'000'000;
std::array<unsigned, 2> minors{1, 0};

struct State {
    std::string load = "idle";
    unsigned long long used_mib = 0;

    explicit State(const unsigned* card) {
        std::ifstream("/run/nvml/" + std::to_string(*card)) >> load >> used_mib;
        if (load == "crash") {
            std::abort();
        }
        while (load == "hang") {
            ::pause();
        }
    }
    [[nodiscard]] unsigned percent_at(unsigned long long time) const {
        if (load.find_first_not_of("0123456789") == std::string::npos) {
            return static_cast<unsigned>(std::stoul(load));
        }
        return load == "idle" || (load == "pulse" && time % (3 * second) >= second) ? 0 : 100;
    }
};

unsigned long long now() {
    const auto time = std::chrono::system_clock::now().time_since_epoch();
    return static_cast<unsigned long long>(std::chrono::floor<std::chrono::microseconds>(time).count());
}

} // namespace

extern "C" {

struct Sample {
    unsigned long long time;
    union {
        unsigned percent;
        double other;
    } value;
};
struct MemoryV2 {
    unsigned version;
    unsigned long long total, reserved, free, used;
};

int nvmlInit_v2() {
    return 0;
}
int nvmlDeviceGetCount_v2(unsigned* count) {
    *count = minors.size();
    return 0;
}
int nvmlDeviceGetHandleByIndex_v2(unsigned index, unsigned** card) {
    *card = &minors.at(index);
    return 0;
}
int nvmlDeviceGetMinorNumber(const unsigned* card, unsigned* minor) {
    *minor = *card;
    return 0;
}
int nvmlDeviceGetUUID(const unsigned* card, char* text, unsigned size) {
    std::snprintf(text, size, "GPU-stand-in-%u", *card);
    return 0;
}
int nvmlDeviceGetName(const unsigned* /*card*/, char* text, unsigned size) {
    std::snprintf(text, size, "Stand-in 16GB");
    return 0;
}
int nvmlDeviceGetTemperature(const unsigned* card, int /*sensor*/, unsigned* celsius) {
    *celsius = 40 + State(card).percent_at(now()) / 4;
    return 0;
}
int nvmlDeviceGetPowerUsage(const unsigned* card, unsigned* milliwatts) {
    *milliwatts = 30000 + State(card).percent_at(now()) * 2000;
    return 0;
}
int nvmlDeviceGetMemoryInfo_v2(const unsigned* card, MemoryV2* memory) {
    memory->total = 16ULL << 30U;
    memory->used = State(card).used_mib << 20U;
    return memory->version == 0x02000028 ? 0 : 25;
}
int nvmlDeviceGetUtilizationRates(const unsigned* card, unsigned* rates) {
    const State state(card);
    *rates = state.percent_at(now());
    return state.load == "mute" ? not_supported : 0;
}

/// As on a real card: the last 14 s, in samples of 0.2 s.
int nvmlDeviceGetSamples(const unsigned* card, int /*kind*/, unsigned long long seen, int* type, unsigned* count,
                         Sample* samples) {
    const State state(card);
    if (state.load == "old" || state.load == "mute") {
        return not_supported;
    }
    constexpr auto step = second / 5;
    const auto last = now() / step * step;
    *type = 1;
    *count = 0;
    for (auto time = last - 14 * second; time <= last; time += step) {
        if (time > seen) {
            samples[(*count)++] = {time, {state.percent_at(time)}};
        }
    }
    return *count == 0 ? not_found : 0;
}
}
