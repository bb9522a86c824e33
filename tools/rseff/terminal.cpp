#include "terminal.hpp"

#include "burro/host/file.hpp"
#include "burro/host/log.hpp"
#include "burro/host/process.hpp"
#include "words.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <condition_variable>
#include <mutex>

namespace burro::rseff {
namespace {

constexpr std::size_t most_rows_unpaged = 20;

bool is_terminal(int fd) {
    return isatty(fd) == 1 && or_empty(std::getenv("TERM")) != "dumb";
}

/// Returns only if there is no pager to run.
void page(std::string_view text) {
    try {
        auto pager = shell_words(or_empty(std::getenv("PAGER")));
        if (pager.empty()) {
            pager = {"less"};
        }
        // less needs -R to show colour, whatever else the user has set.
        const char* settings = std::getenv("LESS");
        setenv("LESS", fmt::format("-R {}", settings == nullptr ? "-FX" : settings).c_str(), 1);
        const Fd input(memfd_create("rseff", MFD_CLOEXEC));
        write_all(input.get(), text);
        lseek(input.get(), 0, SEEK_SET);
        dup2(input.get(), STDIN_FILENO);
        exec_process(pager);
    } catch (const std::runtime_error&) {
        return;
    }
}

} // namespace

bool wants_colour(const Options& options) {
    return options.colour.value_or(is_terminal(STDOUT_FILENO) && or_empty(std::getenv("NO_COLOR")).empty());
}

void warn(std::string_view message) {
    log_line(fmt::format("rseff: {}", message));
}

std::string some_of(const Strings& items) {
    return printable(burro::some_of(items, 3));
}

void show(std::string_view text, std::size_t rows, const Options& options) {
    if (options.pager && rows > most_rows_unpaged && is_terminal(STDOUT_FILENO) && is_terminal(STDIN_FILENO)) {
        page(text);
    }
    write_all(STDOUT_FILENO, text);
}

Progress::Progress() {
    if (!is_terminal(STDERR_FILENO)) {
        return;
    }
    m_printer = std::jthread([this](const std::stop_token& stop) {
        std::mutex mutex;
        std::condition_variable_any stopped;
        std::unique_lock lock(mutex);
        const auto still_running_after = [&](std::chrono::milliseconds pause) {
            return !stopped.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); });
        };
        if (still_running_after(Seconds{1})) {
            do {
                std::fputs(fmt::format("\rrseff: {} read\x1b[K", pluralise(m_jobs, "job")).c_str(), stderr);
            } while (still_running_after(std::chrono::milliseconds{200}));
            std::fputs("\r\x1b[K", stderr);
        }
    });
}

} // namespace burro::rseff
