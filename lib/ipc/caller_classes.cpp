#include "burro/ipc/caller_classes.hpp"

#include "burro/ipc/control_client.hpp"

namespace burro {

CallerClasses::CallerClasses() {
    try {
        const Strings lines = split_list(control::ask(control::who_am_i, std::chrono::seconds{2}), '\n');
        m_classes.emplace();
        for (const auto& line : lines) {
            (*m_classes)[line.substr(0, line.find(' '))] =
                line.ends_with(control::is_member) ? UserClass::member : UserClass::external;
        }
    } catch (const Unreachable&) {
        m_classes.reset();
    }
}

std::optional<UserClass> CallerClasses::operator()(const Pool& pool) const {
    return m_classes && m_classes->contains(pool.policy.pool) ? std::optional(m_classes->at(pool.policy.pool))
                                                              : std::nullopt;
}

} // namespace burro
