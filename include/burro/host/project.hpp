#pragma once

#include "burro/policy/enrolment.hpp"

namespace burro {

/// Fills in each person's uid and whether they belong to the project, from the name service.
/// People whom it does not know are dropped. Throws Error if one of the project's groups cannot be found:
/// that is how a broken name service looks, and it must not turn members into external users.
void look_up_people(const Policy::Project& project, std::map<std::string, Person>& people);

} // namespace burro
