// The resources that slurmdbd tracks.
#pragma once

#include "burro/slurm/database.hpp"

#include <slurm/slurmdb.h>

#include <map>

namespace burro::slurm {

using TrackedResources = OwnedList<slurmdb_tres_rec_t>;

inline TrackedResources fetch_resources(const Database& database) {
    slurmdb_tres_cond_t selection{.with_deleted = 1};
    return database.fetch<slurmdb_tres_rec_t>("the tracked resources",
                                              [&](void* handle) { return slurmdb_tres_get(handle, &selection); });
}

/// By names such as "cpu" and "gres/gpu".
inline std::map<std::string, std::uint32_t> resource_ids(const TrackedResources& resources) {
    std::map<std::string, std::uint32_t> ids;
    for (const auto* each : resources.items()) {
        ids[or_empty(each->name).empty() ? each->type : fmt::format("{}/{}", each->type, each->name)] = each->id;
    }
    return ids;
}

} // namespace burro::slurm
