#include "burro/host/file.hpp"
#include "burro/policy/snapshot.hpp"
#include "catch.hpp"
#include "lib/policy/file/keys.hpp"

#include <regex>

#include <nlohmann/json.hpp>

using namespace burro;

namespace {

template <typename Target>
std::string as_table() {
    std::string text = "| Key | Default | Meaning |\n|---|---|---|\n";
    Target any;
    for_each_key(any, [&](const Key& key, auto&, auto) {
        text += fmt::format("| `{}` | {} | {} |\n", key.name, key.usual, key.meaning);
    });
    return text;
}

template <typename Target>
std::string as_man_entries() {
    std::string text;
    Target any;
    for_each_key(any, [&](const Key& key, auto&, auto) {
        text += fmt::format(".TP\n.B {}\n{}\nDefault: {}.\n", key.name, key.meaning, key.usual);
    });
    return std::regex_replace(std::regex_replace(text, std::regex("-"), "\\-"), std::regex("`([^`]*)`"), "\\fB$1\\fR");
}

/// Each list of keys stands between two marks. With UPDATE_DOCS set, it is written there.
void check_page(const std::string& file, const std::string& mark, const Strings& lists) {
    const Path path = BURRO_SOURCE_DIR "/docs/" + file;
    std::string page = read_file(path).value();
    std::size_t end = 0;
    for (const auto& list : lists) {
        const auto start = page.find(mark, end) + mark.size();
        page.replace(start, page.find(mark, start) - start, list);
        end = start + list.size() + mark.size();
    }
    if (std::getenv("UPDATE_DOCS") != nullptr) {
        write_atomically(path, page);
    }
    INFO("Run this test with UPDATE_DOCS=1 to rewrite " << file);
    CHECK((page == read_file(path)));
}

} // namespace

TEST_CASE("the manual's reference is that of the table of keys") {
    check_page("policy.md", "<!-- from keys.hpp -->\n",
               {'\n' + as_table<Policy>() + '\n', '\n' + as_table<PartitionRules>() + '\n',
                '\n' + as_table<PersonalLimits>() + '\n', '\n' + as_table<NodeRules>() + '\n'});
    check_page("man/burro.yaml.5", ".\\\" from keys.hpp\n",
               {as_man_entries<Policy>(), as_man_entries<PartitionRules>(), as_man_entries<PersonalLimits>(),
                as_man_entries<NodeRules>()});
}

TEST_CASE("a snapshot of release 0.1 loses nothing by being read and written") {
    const std::string stored = read_file(BURRO_SOURCE_DIR "/tests/slurm/earlier/cluster.json").value();
    const auto again = nlohmann::json::parse(encode_snapshot(decode_cluster(stored)));
    for (const auto& change : nlohmann::json::diff(nlohmann::json::parse(stored), again)) {
        INFO(change.dump());
        CHECK(change["op"] == "add");
    }
}
