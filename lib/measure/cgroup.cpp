#include "burro/measure/cgroup.hpp"

#include "burro/base/error.hpp"
#include "burro/base/text.hpp"
#include "burro/host/kernel_files.hpp"

#include <libcgroup.h>

#include <array>
#include <memory>

namespace burro {
namespace {

/// libcgroup finds a group through a controller. In cgroup v2, all lead to the same one.
constexpr const char* any_controller = "cpu";

/// Empty on a host without cgroups.
const Path& mount_point() {
    static const Path folder = [] {
        char* found = nullptr;
        const bool is_mounted = ::cgroup_init() == 0 && ::cgroup_get_subsys_mount_point(any_controller, &found) == 0;
        const std::unique_ptr<char, decltype(&std::free)> owned(found, std::free);
        return is_mounted ? Path(found) : Path();
    }();
    return folder;
}

std::string name_of(const Path& folder) {
    return folder.lexically_relative(mount_point());
}

std::string read_cgroup_file(const Path& folder, std::string file) {
    std::string text;
    std::array<char, 4096> line{};
    void* handle = nullptr;
    for (int status = ::cgroup_read_value_begin(any_controller, name_of(folder).c_str(), file.data(), &handle,
                                                line.data(), line.size());
         status == 0; status = ::cgroup_read_value_next(&handle, line.data(), line.size())) {
        text += line.data();
    }
    if (handle != nullptr) {
        ::cgroup_read_value_end(&handle);
    }
    return text;
}

/// With the folder itself. A `depth` of 0 has no limit.
std::vector<Path> folders_within(const Path& folder, int depth) {
    std::vector<Path> folders;
    void* handle = nullptr;
    cgroup_file_info entry{};
    int level = 0;
    if (::cgroup_walk_tree_begin(any_controller, name_of(folder).c_str(), depth, &handle, &entry, &level) != 0) {
        return folders;
    }
    do {
        if (entry.type == CGROUP_FILE_TYPE_DIR) {
            folders.push_back(Path(entry.full_path).lexically_normal());
        }
    } while (::cgroup_walk_tree_next(depth, &handle, &entry, level) == 0);
    ::cgroup_walk_tree_end(&handle);
    return folders;
}

std::vector<pid_t> ids_within(const Path& folder, const char* file) {
    std::vector<pid_t> ids;
    for (const auto& each : folders_within(folder, 0)) {
        for (const auto& line : split_list(read_cgroup_file(each, file), '\n')) {
            ids.push_back(parse_number<pid_t>(line).value_or(0));
        }
    }
    return ids;
}

} // namespace

std::optional<Cgroup> Cgroup::named(const std::string& name) {
    return mount_point().empty() ? std::nullopt : open(mount_point() / name);
}

std::vector<Cgroup> Cgroup::children() const {
    std::vector<Cgroup> groups;
    const auto folders = folders_within(m_path, 1);
    for (std::size_t i = 1; i < folders.size(); ++i) {
        if (auto child = open(folders[i])) {
            groups.push_back(std::move(*child));
        }
    }
    return groups;
}

std::vector<pid_t> Cgroup::processes() const {
    return ids_within(m_path, "cgroup.procs");
}

std::vector<pid_t> Cgroup::threads() const {
    return ids_within(m_path, "cgroup.threads");
}

std::string Cgroup::text(const std::string& file) const {
    return read_cgroup_file(m_path, file);
}

std::optional<std::uint64_t> Cgroup::number(const std::string& file, std::string_view key) const {
    return number_in(text(file), key);
}

void Cgroup::write(const std::string& file, std::uint64_t value) const {
    const auto release = [](cgroup* group) { ::cgroup_free(&group); };
    const std::unique_ptr<cgroup, decltype(release)> group(::cgroup_new_cgroup(name_of(m_path).c_str()));
    ::cgroup_set_value_uint64(::cgroup_add_controller(group.get(), file.substr(0, file.find('.')).c_str()),
                              file.c_str(), value);
    // The group may have ended meanwhile.
    if (const int status = ::cgroup_modify_cgroup(group.get()); status != 0 && !text(file).empty()) {
        throw Error("cannot write {} to {}: {}", value, (m_path / file).string(), ::cgroup_strerror(status));
    }
}

} // namespace burro
