#include "burro/report/mail.hpp"
#include "catch.hpp"

#include <algorithm>

using namespace burro;
using namespace std::chrono_literals;

TEST_CASE("mail goes to local users and to exactly the allowed domains") {
    const auto found = check_recipients("ann, a.b+c@Example.ORG ,all,a@sub.example.org,a@x.org@example.org,"
                                        "a%x.org@example.org,-f@example.org,a\nb@example.org,@example.org",
                                        {"example.org"}, [](const std::string& name) { return name == "ann"; });
    CHECK(found.allowed == Strings{"ann", "a.b+c@Example.ORG"});
    CHECK(found.outside.size() == 1);
    CHECK(found.refused.size() == 6);
}

TEST_CASE("a subject of any text and length stays a header") {
    CHECK_THAT(compose({.subject = "é=?x"}), has_text("Subject: =?UTF-8?Q?=C3=A9=3D=3Fx?=\n"));
    std::string long_name;
    for (int i = 0; i < 3000; ++i) {
        long_name += "€";
    }
    const auto mail = compose({.subject = long_name + "Ended"});
    CHECK_THAT(mail, has_text("Ended"));
    for (const auto line : split(mail, '\n')) {
        CHECK(line.size() <= 78);
    }
}
