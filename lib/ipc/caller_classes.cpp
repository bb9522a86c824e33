#include "burro/ipc/caller_classes.hpp"

#include "burro/ipc/control_requests.hpp"

namespace burro {

CallerClasses::CallerClasses() {
    try {
        m_classes = control::ask(control::who_am_i, {}, Seconds{2});
    } catch (const Error&) {
        m_classes.reset();
    }
}

std::optional<UserClass> CallerClasses::operator()(const Pool& pool) const {
    return m_classes && m_classes->contains(pool.policy.pool) ? std::optional(m_classes->at(pool.policy.pool))
                                                              : std::nullopt;
}

} // namespace burro
