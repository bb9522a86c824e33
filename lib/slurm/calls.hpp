#pragma once

#include "burro/base/error.hpp"
#include "burro/base/ids.hpp"
#include "burro/base/text.hpp"
#include "burro/base/units.hpp"
#include "burro/slurm/session.hpp"

#include <slurm/slurm.h>

#include <memory>

// What every request to slurmctld needs.
namespace burro::slurm {

template <typename Message>
using Owned = std::unique_ptr<Message, void (*)(Message*)>;

inline void check(int status, std::string_view action) {
    if (status != SLURM_SUCCESS) {
        throw Error("slurmctld could not {}: {}", action, slurm_strerror(status == SLURM_ERROR ? errno : status));
    }
}

/// A job id as this release's calls take it.
inline auto slurm_id(JobId job) {
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(26, 5, 0)
    slurm_step_id_t id{};
    id.job_id = raw(job);
    id.step_id = NO_VAL;
    id.step_het_comp = NO_VAL;
    return id;
#else
    return raw(job);
#endif
}

/// The value of one resource in a list such as "cpu=2,mem=4G,gres/gpu=1", or "".
inline std::string_view resource_in(const char* list, std::string_view name) {
    for (const auto item : split(or_empty(list), ',')) {
        if (item.substr(0, item.find('=')) == name) {
            return item.substr(item.find('=') + 1);
        }
    }
    return {};
}

/// A size in such a list. A held job can be given any, and must not keep the others from being read.
inline Bytes size_in(std::string_view text) {
    try {
        return parse_size(text);
    } catch (const Error&) {
        return Bytes::from_mib(std::uint64_t{1} << 40U);
    }
}

} // namespace burro::slurm
