#pragma once

#include "burro/ipc/paths.hpp"

#include <cstdlib>
#include <utility>

namespace burro::test {

/// While it lives, all of burro::paths lead into a new folder.
class ScratchRoot {
public:
    ScratchRoot() {
        std::string folder = std::filesystem::temp_directory_path() / "burro-test.XXXXXX";
        paths::root() = ::mkdtemp(folder.data());
        for (const Path& each : {paths::control_dir(), paths::extensions().parent_path(),
                                 paths::run_dir("burrod-control"), paths::run_dir("burrod-node")}) {
            std::filesystem::create_directories(each);
        }
    }
    ScratchRoot(const ScratchRoot&) = delete;
    ScratchRoot& operator=(const ScratchRoot&) = delete;
    ~ScratchRoot() {
        std::error_code ignored;
        std::filesystem::remove_all(std::exchange(paths::root(), "/"), ignored);
    }
};

} // namespace burro::test
