#include "burro/base/hosts.hpp"

#include "fuzz.hpp"

#include <set>

void burro::fuzz(const std::string& input) {
    if (const auto hosts = accepted([&] { return expand_hosts(input); })) {
        const auto again = expand_hosts(compress_hosts(*hosts));
        require(std::set(again.begin(), again.end()) == std::set(hosts->begin(), hosts->end()), "a list reads back");
    }
}
