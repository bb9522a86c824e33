#include "catch.hpp"
#include "scratch_root.hpp"
#include "tools/burroctl/apply/file_changes.hpp"

using namespace burro;
using namespace burro::test;
using namespace std::chrono_literals;

TEST_CASE("files are backed up, changed through their links, and put back") {
    namespace fs = std::filesystem;
    const ScratchRoot root;
    const Path link = paths::root() / "slurm.conf";
    const Path added = paths::root() / "new/burro.conf";
    const Path removed = paths::root() / "old.conf";
    write_atomically(paths::root() / "real.conf", "site", 0640);
    fs::create_symlink("real.conf", link);
    write_atomically(removed, "old");
    const std::vector<FileChange> changes{{link, "site", "ours"}, {added, "", "added"}, {removed, "old", ""}};

    const Path backup = back_up(changes, Timestamp{0s});
    CHECK(backup == paths::backup_dir() / "19700101T000000Z");
    CHECK(read_file(backup / link.relative_path()) == "site");
    CHECK(back_up(changes, Timestamp{0s}) != backup);

    write_files(changes);
    CHECK(fs::is_symlink(link));
    CHECK(fs::status(link).permissions() == fs::perms{0640});
    CHECK(read_file(link) == "ours");
    CHECK(read_file(added) == "added");
    CHECK(!fs::exists(removed));

    write_files(reversed(changes));
    CHECK(read_file(link) == "site");
    CHECK(read_file(removed) == "old");
    CHECK(!fs::exists(added));
}
