#include "job_output.hpp"

#include "burro/base/error.hpp"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <future>
#include <thread>

namespace burro {
namespace {

/// An empty datagram with room for one descriptor.
struct Envelope {
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> room{};
    msghdr message{.msg_control = room.data(), .msg_controllen = room.size()};
};

/// The C library's calls would change every thread of slurmstepd; the kernel's change only this one.
void become_in_this_thread(Uid user, Gid group) {
    // A file over the job's size limit would otherwise kill slurmstepd with SIGXFSZ.
    sigset_t all;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
    if (::syscall(SYS_setgroups, 0, nullptr) != 0 || ::syscall(SYS_setresgid, -1, raw(group), -1) != 0 ||
        ::syscall(SYS_setresuid, -1, raw(user), -1) != 0) {
        throw_errno("cannot take on the user's rights");
    }
}

} // namespace

JobOutput::JobOutput() {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends.data()) != 0) {
        throw_errno("cannot make a socket pair");
    }
    m_sender = Fd(ends[0]);
    m_receiver = Fd(ends[1]);
}

void JobOutput::hand_over() const {
    // Holding a pipe open would keep its reader waiting.
    struct stat status{};
    if (::fstat(STDOUT_FILENO, &status) != 0 || !S_ISREG(status.st_mode)) {
        return;
    }
    Envelope envelope;
    const cmsghdr header{.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    const int output = STDOUT_FILENO;
    std::memcpy(envelope.room.data(), &header, sizeof header);
    std::memcpy(envelope.room.data() + CMSG_LEN(0), &output, sizeof output);
    if (::sendmsg(m_sender.get(), &envelope.message, MSG_NOSIGNAL) < 0) {
        throw_errno("cannot hand over the job's output");
    }
}

std::optional<Fd> JobOutput::receive() const {
    Envelope envelope;
    if (::recvmsg(m_receiver.get(), &envelope.message, MSG_CMSG_CLOEXEC) < 0 || envelope.message.msg_controllen == 0) {
        return std::nullopt;
    }
    int output = -1;
    std::memcpy(&output, envelope.room.data() + CMSG_LEN(0), sizeof output);
    return Fd(output);
}

void append_as(Uid user, Gid group, Fd file, std::string text) {
    std::packaged_task<void()> append([user, group, file = std::move(file), text = std::move(text)]() mutable {
        // Closed in this thread too, since that is when a network file system sends the data.
        const Fd output = std::move(file);
        become_in_this_thread(user, group);
        ::lseek(output.get(), 0, SEEK_END);
        write_all(output.get(), text);
    });
    auto done = append.get_future();
    std::thread(std::move(append)).detach();
    if (done.wait_for(std::chrono::seconds{10}) == std::future_status::timeout) {
        throw Error("the file system does not answer");
    }
    done.get();
}

} // namespace burro
