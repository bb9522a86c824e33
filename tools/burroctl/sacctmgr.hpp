#pragma once

#include "burro/setup/accounting.hpp"

// QOS and accounts go through sacctmgr: its words are the same in every release, and admins can read the plan.
namespace burro {

setup::Accounting read_accounting(const std::string& cluster);

/// The QOS and accounts with a limit on time used, which ends running jobs once it is spent.
Strings holders_of_budgets();

void run_sacctmgr(const Strings& arguments);

} // namespace burro
