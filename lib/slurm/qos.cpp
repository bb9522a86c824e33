#include "burro/slurm/qos.hpp"

#include "burro/slurm/database.hpp"

#include <slurm/slurmdb.h>

namespace burro::slurm {

void set_priority_thresholds(const std::map<std::string, std::optional<std::uint32_t>>& thresholds) {
    const Database database;
    for (const auto& [name, threshold] : thresholds) {
        const auto names = string_list({name});
        slurmdb_qos_cond_t selection{};
        selection.name_list = names.get();
        slurmdb_qos_rec_t change;
        slurmdb_init_qos_rec(&change, false, NO_VAL);
        change.min_prio_thresh = threshold.value_or(INFINITE);
        database.fetch<char>("a change of a QOS",
                             [&](void* handle) { return slurmdb_qos_modify(handle, &selection, &change); });
    }
    database.commit();
}

} // namespace burro::slurm
