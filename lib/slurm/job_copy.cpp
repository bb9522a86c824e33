#include "burro/slurm/job_copy.hpp"

// slurmctld exports these, with the same meaning in every release from 22.05 to 26.05.
extern "C" job_desc_msg_t* copy_job_record_to_job_desc(job_record* job);
extern "C" void slurm_free_job_desc_msg(job_desc_msg_t* job);
extern "C" void slurm_xfree(void** pointer);

namespace burro::slurm {
namespace {

void free_copy(job_desc_msg_t* copy) {
    // Unlike in a message, all of the environment's strings are in one block.
    if (copy->environment != nullptr) {
        slurm_xfree(reinterpret_cast<void**>(copy->environment));
        slurm_xfree(reinterpret_cast<void**>(&copy->environment));
    }
    slurm_free_job_desc_msg(copy);
}

} // namespace

JobCopy copy_of(job_record* job) {
    JobCopy copy(copy_job_record_to_job_desc(job), free_copy);
    // The copy leaves the first at 0, and takes the second from the partition rather than from the user.
    copy->het_job_offset = NO_VAL;
    copy->shared = NO_VAL16;
    return copy;
}

} // namespace burro::slurm
