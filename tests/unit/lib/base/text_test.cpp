#include "burro/base/text.hpp"

#include "catch.hpp"

using namespace burro;

TEST_CASE("printable keeps text and escapes what a terminal would obey") {
    CHECK(printable("naïve 解析 🙂") == "naïve 解析 🙂");
    CHECK(printable("a\nb\x1b[2J") == "a\\nb\\x1b[2J");
    CHECK(printable("\xc2\x9b") == "\\xc2\\x9b");
    CHECK(printable(std::string{'\xe2', '\x80', '\xae'}) == "\\xe2\\x80\\xae");
    CHECK(printable("\xff\xe2\x82") == "\\xff\\xe2\\x82");
}

TEST_CASE("lists and near spellings") {
    CHECK(split_list(" a, ,b,") == Strings{"a", "b"});
    CHECK(nearest_spelling("Profle", {"pool", "profile", "project"}) == "profile");
}
