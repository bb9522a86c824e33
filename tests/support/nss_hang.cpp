// A name service that knows nobody. While /run/nss-hang/PROGRAM exists, it does not answer that program, and says so
// by making /run/nss-hang/waiting. System accounts are spared, as they are in local files on a real machine.

#include <fcntl.h>
#include <nss.h>
#include <unistd.h>

#include <cerrno>
#include <string>

namespace {

nss_status answer(bool is_system_account) {
    const std::string order = std::string("/run/nss-hang/") + program_invocation_short_name;
    while (!is_system_account && ::access(order.c_str(), F_OK) == 0) {
        ::close(::creat("/run/nss-hang/waiting", 0644));
        ::usleep(100'000);
    }
    return NSS_STATUS_NOTFOUND;
}

nss_status by_name(std::string_view name) {
    return answer(name == "root" || name == "slurm");
}

nss_status by_id(unsigned id) {
    return answer(id < 1000 || id > 60000);
}

} // namespace

// The caller's further arguments are for an entry, which there never is.
extern "C" {
nss_status _nss_hang_getpwnam_r(const char* name) {
    return by_name(name);
}
nss_status _nss_hang_getgrnam_r(const char* name) {
    return by_name(name);
}
nss_status _nss_hang_initgroups_dyn(const char* name) {
    return by_name(name);
}
nss_status _nss_hang_getpwuid_r(uid_t id) {
    return by_id(id);
}
nss_status _nss_hang_getgrgid_r(gid_t id) {
    return by_id(id);
}
}
