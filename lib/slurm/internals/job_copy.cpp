#include "burro/slurm/job_copy.hpp"

#include "burro/base/error.hpp"
#include "burro/slurm/job_description.hpp"
#include "checked_releases.hpp"

// slurmctld exports these; compare with src/slurmctld/job_mgr.c and src/common. They are weak, so that one which is
// missing costs a request, and not the dynamic linker's end to slurmctld.
extern "C" {
[[gnu::weak]] job_desc_msg_t* copy_job_record_to_job_desc(job_record* job);
[[gnu::weak]] void slurm_free_job_desc_msg(job_desc_msg_t* job);
[[gnu::weak]] char* slurm_xstrdup(const char* text);
[[gnu::weak]] void slurm_xfree(void** pointer);
}

namespace burro::slurm {
namespace {

template <typename... Function>
void require(Function*... functions) {
    if (((functions == nullptr) || ...)) {
        throw Error(
            "this slurmctld lacks a function that slurm-burro needs; it has not been checked with this release");
    }
}

void free_copy(job_desc_msg_t* copy) {
    // Unlike in a message, all of the environment's strings are in one block.
    if (copy->environment != nullptr) {
        slurm_xfree(reinterpret_cast<void**>(copy->environment));
        slurm_xfree(reinterpret_cast<void**>(&copy->environment));
    }
    slurm_free_job_desc_msg(copy);
}

} // namespace

void assign(char*& field, const char* text) {
    require(slurm_xfree, slurm_xstrdup);
    slurm_xfree(reinterpret_cast<void**>(&field));
    field = slurm_xstrdup(text);
}

JobCopy copy_of(job_record* job) {
    require(copy_job_record_to_job_desc, slurm_free_job_desc_msg, slurm_xfree);
    JobCopy copy(copy_job_record_to_job_desc(job), free_copy);
    // The copy leaves the first at 0, and takes the second from the partition rather than from the user.
    copy->het_job_offset = NO_VAL;
    copy->shared = NO_VAL16;
    return copy;
}

} // namespace burro::slurm
