#include "burro/policy/policy_file.hpp"
#include "burro/policy/snapshot.hpp"
#include "fuzz.hpp"

#include <algorithm>

using namespace burro;

namespace {

std::optional<std::string> snapshot_of(const std::string& text) {
    try {
        Cluster cluster{parse_policy(text, "burro.yaml")};
        for (const auto& policy : pool_policies(cluster.policy)) {
            cluster.pools.push_back({policy, {"burro", 8, Bytes::from_mib(24000)}});
        }
        for (const auto& rules : cluster.policy.partitions) {
            cluster.partitions.push_back({rules});
        }
        return encode_snapshot(cluster);
    } catch (const Error& error) {
        const auto parts = split(error.what(), ':');
        require(parts.size() >= 3 && parts[0] == "burro.yaml" && parse_number<unsigned>(parts[1]) > 0U,
                "a refusal names the file and the line");
        return std::nullopt;
    }
}

std::string as_notepad_saves(const std::string& text) {
    std::string saved = "\xef\xbb\xbf";
    for (const char letter : text) {
        saved += letter == '\n' ? "\r\n" : std::string(1, letter);
    }
    return saved;
}

void check_sense(const Policy& policy) {
    require(Seconds{0} < policy.batch.default_time && policy.batch.default_time <= policy.batch.max_time &&
                policy.batch.max_time <= policy.batch.long_time,
            "batch's times are in order");
    require(Seconds{0} < policy.interactive.default_time &&
                policy.interactive.default_time <= policy.interactive.max_time,
            "interactive's times are in order");
    for (const auto& name : {policy.pool, policy.batch.partition, policy.interactive.partition}) {
        require(!name.empty() && name == printable(name) && name.find_first_of(" =,#'\"\\") == std::string::npos,
                "a name is one word for Slurm");
    }
}

} // namespace

void burro::fuzz(const std::string& input) {
    const auto snapshot = snapshot_of(input);
    if (!snapshot) {
        return;
    }
    if (std::ranges::all_of(input, [](char letter) { return letter == '\n' || (letter >= ' ' && letter <= '~'); })) {
        require(snapshot_of(as_notepad_saves(input)) == snapshot, "Windows' line ends and mark change nothing");
    }
    const Cluster cluster = decode_cluster(*snapshot);
    require(encode_snapshot(cluster) == snapshot, "the daemons read the policy that was checked");
    for (const auto& pool : cluster.pools) {
        check_sense(pool.policy);
    }
}
