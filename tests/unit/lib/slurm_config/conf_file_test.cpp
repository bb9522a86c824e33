#include "burro/slurm_config/conf_file.hpp"
#include "catch.hpp"

using namespace burro;

TEST_CASE("a backslash at the end of slurm.conf does not swallow the line that we add") {
    for (const char* site : {"SlurmUser=slurm \\\n", "SlurmUser=slurm\\", "SlurmUser=slurm \\ # more?\r\n"}) {
        CAPTURE(site);
        auto edited = slurm_config::with_line(site, "KillWait=7");
        const slurm_config::ConfFile conf("slurm.conf", [&](const auto&) { return edited; });
        CHECK(conf.lines().back()->settings == slurm_config::Settings{{"KillWait", "7"}});
        CHECK(slurm_config::without_our_edits(edited) == site);
    }
}
