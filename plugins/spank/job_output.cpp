#include "job_output.hpp"

#include "burro/base/error.hpp"
#include "burro/report/log_file.hpp"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fcntl.h>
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

void send_file(const Fd& socket, int file) {
    Envelope envelope;
    const cmsghdr header{.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    std::memcpy(envelope.room.data(), &header, sizeof header);
    std::memcpy(envelope.room.data() + CMSG_LEN(0), &file, sizeof file);
    // Holding a pipe open would keep its reader waiting.
    if (struct stat status{}; ::fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) {
        envelope.message.msg_controllen = 0;
    }
    if (::sendmsg(socket.get(), &envelope.message, MSG_NOSIGNAL) < 0) {
        throw_errno("cannot hand over the job's output");
    }
}

Fd receive_file(const Fd& socket) {
    Envelope envelope;
    int file = -1;
    if (::recvmsg(socket.get(), &envelope.message, MSG_CMSG_CLOEXEC) >= 0 && envelope.message.msg_controllen > 0) {
        std::memcpy(&file, envelope.room.data() + CMSG_LEN(0), sizeof file);
    }
    return Fd(file);
}

Path link_to(const Fd& file) {
    return fmt::format("/proc/self/fd/{}", file.get());
}

OutputKind kind_of(const Fd& file) {
    if (!file) {
        return OutputKind::data;
    }
    // Slurm opened it only for writing.
    const Fd readable(::open(link_to(file).c_str(), O_RDONLY | O_CLOEXEC));
    constexpr off_t sample = 4096;
    const auto part_at = [&](off_t offset) {
        std::string text(sample, '\0');
        text.resize(static_cast<std::size_t>(std::max(::pread(readable.get(), text.data(), text.size(), offset), 0L)));
        return text;
    };
    return kind_of_output(read_symlink(link_to(file)).filename().native(), part_at(0),
                          part_at(std::max(::lseek(file.get(), 0, SEEK_END) - sample, off_t{})));
}

const Fd* log_among(const JobOutput::Files& files) {
    const OutputKind output = kind_of(files.output);
    std::error_code none;
    const bool is_separate = files.error && !equivalent(link_to(files.output), link_to(files.error), none);
    if (output != OutputKind::log && is_separate && kind_of(files.error) != OutputKind::data) {
        return &files.error;
    }
    // A file that takes the errors too is hardly meant as data.
    return output == OutputKind::log || (output == OutputKind::unknown && files.error && !is_separate) ? &files.output
                                                                                                       : nullptr;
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
    send_file(m_sender, STDOUT_FILENO);
    send_file(m_sender, STDERR_FILENO);
}

JobOutput::Files JobOutput::receive() const {
    return {receive_file(m_receiver), receive_file(m_receiver)};
}

void append_to_log(Uid user, Gid group, JobOutput::Files files, std::string text) {
    std::packaged_task<void()> append([user, group, files = std::move(files), text = std::move(text)]() mutable {
        // Closed in this thread too, since that is when a network file system sends the data.
        const JobOutput::Files own = std::move(files);
        become_in_this_thread(user, group);
        if (const Fd* log = log_among(own)) {
            ::lseek(log->get(), 0, SEEK_END);
            write_all(log->get(), text);
        }
    });
    auto done = append.get_future();
    std::thread(std::move(append)).detach();
    if (done.wait_for(std::chrono::seconds{10}) == std::future_status::timeout) {
        throw Error("the file system does not answer");
    }
    done.get();
}

} // namespace burro
