#pragma once

#include "options.hpp"

#include <atomic>
#include <thread>

namespace burro::rseff {

bool wants_colour(const Options& options);

/// One line on standard error.
void warn(std::string_view message);

/// "a, b, c and 4 more", for a warning.
std::string some_of(const Strings& items);

/// Prints the text. On a terminal, the text of many rows replaces this process with the user's pager.
void show(std::string_view text, std::size_t rows, const Options& options);

/// Counts jobs on the terminal while it exists, once a query has taken a second.
class Progress {
public:
    Progress();
    void count_job() { m_jobs.fetch_add(1, std::memory_order_relaxed); }

private:
    std::atomic<std::size_t> m_jobs = 0;
    std::jthread m_printer;
};

} // namespace burro::rseff
