#include "burro/host/access_list.hpp"
#include "catch.hpp"
#include "pools.hpp"
#include "scratch_root.hpp"
#include "tools/burroctl/apply/machine_plan.hpp"

using namespace burro;
using namespace burro::test;

TEST_CASE("a project's folder is closed to others, stays as open to members, and opens again") {
    const ScratchRoot root;
    const Path folder = paths::root() / "project";
    std::filesystem::create_directory(folder);
    std::filesystem::permissions(folder, std::filesystem::perms{0705});
    const std::string before = read_access_list(folder);
    Pool pool = open_pool();
    pool.policy.project.groups = {"root"};
    pool.policy.disks.project = {folder};

    const auto apply = [&](const Pool* wanted) {
        slurm_config::FileTexts texts;
        Plan plan;
        plan_access(wanted, texts, plan);
        for (const auto& [path, text] : texts) {
            write_files({{path, "", text}});
        }
        for (const auto& change : plan.access) {
            write_access_list(change.path, change.after);
        }
        return plan.access.size();
    };
    CHECK(apply(&pool) == 1);
    CHECK(read_access_list(folder) == "user::rwx,group::---,group:0:r-x,mask::r-x,other::---");
    CHECK(apply(&pool) == 0);
    CHECK(apply(nullptr) == 1);
    CHECK(read_access_list(folder) == before);
}
