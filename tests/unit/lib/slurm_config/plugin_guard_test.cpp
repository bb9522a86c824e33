#include "burro/slurm_config/plugin_guard.hpp"
#include "burro/slurm_config/slurm_files.hpp"
#include "catch.hpp"
#include "file_reader.hpp"

using namespace burro;
using namespace burro::slurm_config;

namespace {

const std::filesystem::path guarded_file = "/etc/slurm/slurm.conf";

} // namespace

TEST_CASE("the guard takes out only what is ours, and puts back the same bytes") {
    const FileTexts applied{{guarded_file, "#burro# MailProg=/opt/mail\r\n#burro# JobSubmitPlugins=lua\r\n"
                                           "Include burro.conf #burro+\n"},
                            {"/etc/slurm/burro.conf", "JobSubmitPlugins=lua,burro\nMailProg=/x/burro-mail\nA=1\n"}};
    const FileTexts out = guard_controller(guarded_file, reader(applied), false);
    CHECK(to_line(ConfFile(guarded_file, reader(out)).globals()) == "JobSubmitPlugins=lua MailProg=/opt/mail A=1");
    CHECK(guard_controller(guarded_file, reader(out), false) == out);
    CHECK(guard_controller(guarded_file, reader(out), true) == applied);
    CHECK(site_files(guarded_file, reader(out)) == site_files(guarded_file, reader(applied)));
}

TEST_CASE("the guard also finds a plugin that the site has listed itself") {
    const FileTexts own{{guarded_file, "jobsubmitplugins=job_submit/burro\n"}};
    CHECK(ConfFile(guarded_file, reader(guard_controller(guarded_file, reader(own), false))).globals().empty());
}

TEST_CASE("the guard takes the SPANK plugin out of this host's own file, and of no other") {
    const char* own = "/var/lib/burro/spank/burro.conf";
    const FileTexts applied{{own, spank_config({}, {.spank_plugin = "/x/spank_burro.so"})}};
    const FileTexts out = guard_spank(own, reader(applied), false);
    CHECK(out == FileTexts{{own, std::string(banner) + "#burro# optional /x/spank_burro.so\n"}});
    CHECK(guard_spank(own, reader(out), true) == applied);
}

TEST_CASE("only a host that slurm.conf names is a controller") {
    const Settings globals{{"SlurmctldHost", "Head.example.org(10.0.0.1)"}, {"slurmctldhost", "spare"}};
    CHECK(is_controller(globals, "head"));
    CHECK(is_controller(globals, "spare"));
    CHECK_FALSE(is_controller(globals, "node1"));
    CHECK(is_controller({{"ControlMachine", "localhost"}}, "node1"));
}

TEST_CASE("includes are found as either Slurm release finds them, and a loop ends") {
    const FileTexts files{{guarded_file, "Include d/a.conf\nInclude d/a.conf\n"},
                          {"/etc/slurm/d/a.conf", "Include b.conf\n"},
                          {"/etc/slurm/d/b.conf", "B=1\nInclude /etc/slurm/slurm.conf\n"}};
    CHECK(to_line(ConfFile(guarded_file, reader(files)).globals()) == "B=1");
    CHECK_THROWS_WITH(ConfFile(guarded_file, reader({{guarded_file, "Include d/*.conf"}})),
                      "/etc/slurm/slurm.conf includes /etc/slurm/d/*.conf, which does not exist; Slurm takes no * "
                      "there, so list each file");
}
