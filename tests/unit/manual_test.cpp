#include "../../lib/policy/file/policy_keys.hpp"
#include "burro/host/file.hpp"
#include "catch.hpp"

using namespace burro;

TEST_CASE("burro.yaml(5) has an entry for every key") {
    const std::string page = read_file(BURRO_SOURCE_DIR "/docs/man/burro.yaml.5").value();
    const auto check_entries = [&](const auto& setters) {
        for (const auto& [key, setter] : setters) {
            INFO(key);
            CHECK((page.find(".TP\n.B " + key + '\n') != std::string::npos ||
                   page.find(".TP\n.BR " + key + ' ') != std::string::npos));
        }
    };
    check_entries(policy_keys());
    check_entries(partition_keys());
    check_entries(node_keys());
}
