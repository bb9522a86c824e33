#include "burro/host/access_list.hpp"
#include "catch.hpp"

#include <unistd.h>

TEST_CASE("an access list reads back in the kernel's order, and a bad one changes nothing") {
    const auto folder = std::filesystem::path("/dev/shm") / ("access-list-" + std::to_string(::getpid()));
    std::filesystem::create_directory(folder);
    burro::write_access_list(folder, "group:1234:r-x,group::---,mask::r-x,other::---,user::rwx");
    CHECK_THROWS(burro::write_access_list(folder, "user::rwx,group:1234:rwx"));
    CHECK(burro::read_access_list(folder) == "user::rwx,group::---,group:1234:r-x,mask::r-x,other::---");
    std::filesystem::remove(folder);
}
