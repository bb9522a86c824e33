#include "boards.hpp"

#include "burro/link/published.hpp"

namespace burro {

std::string Boards::encoded(const std::string& node) {
    using Clock = std::chrono::steady_clock;
    const std::scoped_lock lock(m_mutex);
    if (const auto start = Clock::now(); start >= m_fresh_until) {
        m_boards = load_boards(applied_cluster());
        m_fresh_until = Clock::now() + Seconds{1} + 10 * (Clock::now() - start);
    }
    return encode_board(m_boards.at(m_boards.contains(node) ? node : ""));
}

} // namespace burro
