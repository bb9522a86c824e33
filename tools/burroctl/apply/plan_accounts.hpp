// The part of a plan that is slurmdbd's.
#pragma once

#include "burro/policy/enrolment.hpp"
#include "plan.hpp"

namespace burro {

/// Plans the QOS, the accounts and who is in them. Returns all that are ours then, also of an earlier policy.
slurm_config::QosAndAccounts plan_accounts(const Cluster& cluster, const People& everyone, Plan& plan);

/// Whether another cluster on this slurmdbd has a QOS that this one would need.
bool another_cluster_has_our_names(const Cluster& cluster, const std::string& name);

/// Takes the users out of our accounts, and then removes the accounts and the QOS.
void plan_removal_of_accounts(const People& everyone, Plan& plan);

} // namespace burro
