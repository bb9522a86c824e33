#include "burro/policy/enrolment.hpp"
#include "catch.hpp"
#include "pools.hpp"

using namespace burro;
using namespace std::chrono_literals;
using namespace burro::test;

TEST_CASE("a user's limits come along to a new account, and follow the site's") {
    const Cluster cluster{.pools = {test::open_pool()}};
    Person person{.limits = {{"physics", {{"MaxJobs", 2}, {"MaxSubmitJobs", 0}}}, {"optics", {{"MaxJobs", 5}}}}};
    CHECK(limits_to_carry(cluster, person, "burro-external") == UserLimits{{"MaxJobs", 5}});
    person.limits["burro-external"] = {{"GrpTRES=1", 4}};
    CHECK(limits_to_carry(cluster, person, "burro-members") == UserLimits{{"GrpTRES=1", 4}});

    const UserLimits ours{{"own", 1}, {"lifted", 2}, {"raised", 3}, {"overridden", 9}, {"stricter", 1}};
    CHECK(following(ours, {{"lifted", 2}, {"raised", 3}, {"overridden", 4}},
                    {{"raised", 6}, {"overridden", 4}, {"stricter", 7}, {"new", 8}}) ==
          UserLimits{{"own", 1}, {"raised", 6}, {"overridden", 9}, {"stricter", 1}, {"new", 8}});
}

TEST_CASE("enrolment follows the groups, and leaves the site's accounts and running jobs alone") {
    const Pool pool = test::open_pool();
    Person person{.uid = Uid{7}, .accounts = {"physics"}, .default_account = "physics"};
    CHECK_FALSE(enrolment_change(pool, person).changes_accounts());

    person.request = Person::Request::join;
    CHECK(enrolment_change(pool, person).add == "burro-external");
    CHECK(enrolment_change(pool, person).make_default.empty());

    person = {.uid = Uid{7}, .in_project = true, .accounts = {"burro-external"}, .default_account = "burro-external"};
    CHECK(enrolment_change(pool, person).make_default == "burro-members");
    CHECK(enrolment_change(pool, person).remove == Strings{"burro-external"});
    person.accounts_with_jobs = {"burro-external"};
    CHECK(enrolment_change(pool, person).remove.empty());
}
