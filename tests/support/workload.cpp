// Usage: workload LOG ACTION...   A job that measures itself, without cgroups.
// LOG always holds "CPU_SECONDS PEAK_MIB", so the truth outlives a kill.
//   hold MIB | free | burn CPU_SECONDS | sleep SECONDS | write PATH MIB | await PATH

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr std::size_t mib = 1U << 20U;

int log_file = -1;
double peak_mib = 0;
double shared_mib = 0;
std::vector<char*> held;

double cpu_seconds() {
    return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

void record() {
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word;) {
        if (double kib = 0; word == "RssAnon:" && status >> kib) {
            peak_mib = std::max(peak_mib, kib / 1024 + shared_mib);
        }
    }
    ::lseek(log_file, 0, SEEK_SET);
    ::dprintf(log_file, "%12.3f %12.1f\n", cpu_seconds(), peak_mib);
}

void hold(int size) {
    for (int done = 0; done < size; done += 2) {
        auto* block =
            static_cast<char*>(::mmap(nullptr, 2 * mib, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
        for (std::size_t at = 0; at < 2 * mib; at += 4096) {
            block[at] = 1;
        }
        held.push_back(block);
        record();
    }
}

void burn(double seconds) {
    for (const double end = cpu_seconds() + seconds; cpu_seconds() < end; record()) {
        for (volatile int spin = 0; spin < 2'000'000;) {
            spin = spin + 1;
        }
    }
}

void write_file(const std::string& path, int size) {
    const std::string block(mib, 'x');
    std::ofstream file(path);
    for (int done = 0; done < size; ++done) {
        file << block << std::flush;
        shared_mib += path.starts_with("/dev/shm/") ? 1 : 0;
    }
}

int work(const std::vector<std::string>& words) {
    for (std::size_t at = 1; at < words.size(); record()) {
        const auto& action = words[at++];
        if (action == "hold") {
            hold(std::stoi(words.at(at++)));
        } else if (action == "free") {
            for (; !held.empty(); held.pop_back()) {
                ::munmap(held.back(), 2 * mib);
            }
        } else if (action == "burn") {
            burn(std::stod(words.at(at++)));
        } else if (action == "sleep") {
            std::this_thread::sleep_for(std::chrono::duration<double>(std::stod(words.at(at++))));
        } else if (action == "await") {
            for (const auto& path = words.at(at++); ::access(path.c_str(), F_OK) != 0;) {
                std::this_thread::sleep_for(std::chrono::milliseconds{200});
            }
        } else if (action == "write") {
            write_file(words.at(at), std::stoi(words.at(at + 1)));
            at += 2;
        } else {
            return 2;
        }
    }
    return 0;
}

} // namespace

int main(int argc, char** argv) {
    const std::vector<std::string> words(argv + 1, argv + argc);
    log_file = ::open(words.at(0).c_str(), O_WRONLY | O_CREAT, 0644);
    if (::fork() == 0) {
        return work(words);
    }
    // Only a parent can see what the worker's exit costs, which under emulation is much.
    std::signal(SIGTERM, SIG_IGN);
    int status = 0;
    rusage worker{};
    ::wait3(&status, 0, &worker);
    const auto seconds = [](timeval time) { return static_cast<double>(time.tv_sec * 1'000'000 + time.tv_usec) / 1e6; };
    ::dprintf(::open(words.at(0).c_str(), O_WRONLY), "%12.3f",
              cpu_seconds() + seconds(worker.ru_utime) + seconds(worker.ru_stime));
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
