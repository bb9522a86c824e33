#include "burro/ipc/service.hpp"
#include "catch.hpp"

using namespace burro;

namespace {

constexpr Operation<int, int> twice{"twice"};
constexpr Operation<Nothing, Nothing> secret{"secret"};

const Service service{
    {twice, anyone, [](Uid, int number) { return number < 0 ? throw Error("negative") : 2 * number; }},
    {secret, root_only, [](Uid, Nothing) {}}};

} // namespace

TEST_CASE("a service answers those who may ask, and passes a refusal on") {
    CHECK(twice.result(answer(service, Uid{7}, twice.request(21))) == 42);
    CHECK_THROWS_WITH(twice.result(answer(service, Uid{7}, twice.request(-1))), "negative");
    CHECK_NOTHROW(secret.result(answer(service, Uid::root, secret.request())));
    CHECK_THROWS_WITH(secret.result(answer(service, Uid{7}, secret.request())), "only root may ask for 'secret'");
}

TEST_CASE("a request of another version, or of any depth, gets an error and no more") {
    const std::string deep = std::string(200'000, '[') + std::string(200'000, ']');
    for (const std::string& request :
         {std::string(R"({"v":2,"op":"twice","args":1})"), std::string(R"({"v":1,"op":"other"})"),
          std::string("twice 1"), deep, R"({"v":1,"op":"twice","args":)" + deep + '}', R"({"v":1,"op":)" + deep + '}',
          R"({"v":)" + deep + '}'}) {
        CHECK_THROWS_AS(result_in(answer(service, Uid::root, request)), Error);
    }
}
