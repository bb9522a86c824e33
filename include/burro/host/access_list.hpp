#pragma once

#include "burro/host/file.hpp"

// POSIX access lists, as text such as "user::rwx,group:1001:r-x,other::---". Failures throw.
namespace burro {

std::string read_access_list(const Path& path);
void write_access_list(const Path& path, const std::string& entries);

} // namespace burro
