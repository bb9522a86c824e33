#pragma once

#include "burro/efficiency/job_record.hpp"

// Jobs as slurmctld sees them now, for the caller's uid. A failed request throws Error.
// slurmstepd calls these too, so outside it the caller runs initialise() first.
namespace burro::slurm {

/// The job, or all of an array or a heterogeneous job. Empty once slurmctld has forgotten it.
/// A run that is being requeued has the state REQUEUED.
std::vector<accounting::JobRecord> load_job_records(JobId id);
std::vector<accounting::JobRecord> load_job_records_of(Uid owner);

/// Slurm may leave patterns such as %N in the names.
struct JobFiles {
    std::string work_dir;
    std::string output;
    std::string error;
};

/// Of a batch job, until slurmctld forgets it.
std::optional<JobFiles> load_job_files(JobId id);

struct ClusterSettings {
    Uid slurm_user{};
    bool private_jobs = false;
    bool tracks_with_cgroups = false;
    bool has_backfill = false;
    std::string mail_domain; ///< Slurm adds it to a bare user name.
};

/// From slurm.conf, as initialise() read it.
ClusterSettings local_settings();
/// From slurmctld, which has the latest.
ClusterSettings current_settings();

} // namespace burro::slurm
