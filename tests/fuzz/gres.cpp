#include "burro/policy/gres.hpp"

#include "fuzz.hpp"

void burro::fuzz(const std::string& input) {
    const GpuList list = parse_gres(input);
    for (const auto& [model, count] : list.gpus) {
        require(count > 0 && count <= 1U << 20U, "a count is positive, and safe to multiply");
    }
    require(list.gpus.empty() || input.find("gpu") != std::string::npos, "only a list that names GPUs has any");
    require(parse_gres("bandwidth:2," + input + ",gres/nic=1").gpus == list.gpus, "other resources change nothing");
    require(parse_gres(input + ',' + input).gpus == list.gpus, "a repeated list counts once");
    require(parse_gres(input + ",gpu:x:3").gpus["x"] == 3, "nothing hides the GPUs that follow it");
    require(parse_gres(input + ",shard").names_a_fraction, "nothing hides a fraction that follows it");
}
