#pragma once

#include "burro/policy/enrolment.hpp"
#include "burro/slurm/database.hpp"

// This cluster's users in slurmdbd.
namespace burro::slurm {

/// Fills in name, accounts, default account and limits, of the users named or else of all.
People load_people(const Database& database, const Strings& names = {});

/// The number by which limits name GPUs.
std::optional<std::uint32_t> gpu_resource(const Database& database);

/// Gives one of the person's associations these limits, and commits.
void change_limits(const Database& database, const Person& person, const std::string& account,
                   const UserLimits& limits);

/// Makes and commits the change. It needs an operator's rights, and never changes a user's admin level.
/// False if the old accounts stay, because slurmdbd takes a job in one of them to be running.
[[nodiscard]] bool change_enrolment(const Database& database, const std::string& user, const EnrolmentChange& change);

} // namespace burro::slurm
