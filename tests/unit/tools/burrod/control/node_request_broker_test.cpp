#include "catch.hpp"
#include "tools/burrod/control/node_request_broker.hpp"

#include <future>

using namespace burro;
using namespace std::chrono_literals;

TEST_CASE("a question reaches its node with the caller's uid, and is asked again until it is answered") {
    NodeRequestBroker broker;
    auto asking = std::async(std::launch::async, [&] { return broker.ask(Uid{7}, {{"n1", "question"}}); });
    const auto questions = broker.poll("n1", {});
    REQUIRE(questions.size() == 1);
    const auto [ticket, caller, text] = questions.front();
    CHECK(caller == Uid{7});
    CHECK(text == "question");
    CHECK(broker.poll("n1", {{control::Ticket{1}, "stale"}}) == questions);

    auto polling =
        std::async(std::launch::async, [&, ticket = ticket] { return broker.poll("n1", {{ticket, "reply"}}); });
    CHECK(asking.get() == ByNode<std::string>{{"n1", "reply"}});
    auto next = std::async(std::launch::async, [&] { return broker.ask(Uid{8}, {{"n1", "another"}}); });
    CHECK(std::get<std::string>(polling.get().at(0)) == "another");
    CHECK(next.get().empty());
}
