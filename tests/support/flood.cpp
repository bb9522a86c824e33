// Usage: flood COUNT CPUS MINUTES   Submits that many jobs, one after the other, and prints how many were accepted.
// Starting sbatch for each would take ten times as long as Slurm does.

#include "burro/base/error.hpp"
#include "burro/base/text.hpp"
#include "burro/host/command.hpp"
#include "burro/slurm/session.hpp"

#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <unistd.h>

#include <array>

using namespace burro;

int main(int argc, char** argv) {
    return guarded_main("flood", [&] {
        const Strings words(argv + 1, argv + argc);
        const auto number = [&](std::size_t place) { return parse_number<std::uint32_t>(words.at(place)).value(); };
        slurm::initialise();
        std::array<char*, 2> environment{const_cast<char*>("PATH=/usr/bin"), nullptr};
        job_desc_msg_t job;
        slurm_init_job_desc_msg(&job);
        job.name = const_cast<char*>("flood");
        job.script = const_cast<char*>("#!/bin/sh\nexec sleep 3600\n");
        job.work_dir = const_cast<char*>("/tmp");
        job.std_out = const_cast<char*>("/dev/null");
        job.environment = environment.data();
        job.env_size = 1;
        job.user_id = ::getuid();
        job.group_id = ::getgid();
        job.num_tasks = job.min_cpus = number(1);
        job.time_limit = number(2);

        unsigned accepted = 0;
        for (auto left = number(0); left > 0; --left) {
            submit_response_msg_t* response = nullptr;
            if (slurm_submit_batch_job(&job, &response) == SLURM_SUCCESS) {
                slurm_free_submit_response_response_msg(response);
                ++accepted;
            } else if (errno != ESLURM_ACCOUNTING_POLICY) {
                throw Error("after {} jobs: {}", accepted, slurm_strerror(errno));
            }
        }
        fmt::print("{}\n", accepted);
        return 0;
    });
}
