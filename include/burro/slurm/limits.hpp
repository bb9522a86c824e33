// QOS and accounts in slurmdbd. These throw what Database does.
#pragma once

#include "burro/slurm_config/accounting.hpp"

namespace burro::slurm {

/// Every QOS and account, with the settings that we ever set. One of ours that this cluster lacks is left out.
slurm_config::QosAndAccounts load_entities();

/// Changes to what exists take effect together. It needs an administrator's rights.
void change_entities(const slurm_config::AccountingChanges& changes);

/// The users, accounts and QOS with a limit on time used, which ends running jobs once it is spent.
Strings holders_of_budgets();

/// The users, accounts and QOS that have any limit on jobs.
Strings holders_of_limits();

/// Those of the accounts that no other cluster has.
Strings accounts_only_here(Strings accounts);

} // namespace burro::slurm
