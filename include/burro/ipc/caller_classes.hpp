#pragma once

#include "burro/policy/routing.hpp"

namespace burro {

/// What the caller is in each pool, as `burrod control` knows it.
class CallerClasses {
public:
    CallerClasses();

    /// False if burrod is away. Slurm then has the last word.
    [[nodiscard]] bool is_known() const { return m_classes.has_value(); }
    [[nodiscard]] bool has_account() const { return m_classes && !m_classes->empty(); }
    /// So that it serves as a UserClassLookup.
    std::optional<UserClass> operator()(const Pool& pool) const;

private:
    std::optional<std::map<std::string, UserClass>> m_classes;
};

} // namespace burro
