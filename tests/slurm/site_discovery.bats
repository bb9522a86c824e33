# sandbox: --policy etc/examples/discovery.yaml
# one suite is enough

load helpers

teardown() { empty_queue; }

@test "every job gets whole nodes and their GPUs, even one that offers to share" {
    local first second third job
    first=$(submit guest1) second=$(submit guest1 --oversubscribe -n 2) third=$(submit guest2 --gres=gpu)
    started "$first" "$second" "$third"
    for job in "$first" "$second" "$third"; do
        same "$(field "$job" NumCPUs)" 32
        has "$(squeue -h -j "$job" -O tres-alloc:200)" gres/gpu=1
    done
    waits "$(submit guest2)" Resources
}

@test "an interactive job gets a whole node and sees its GPU" {
    # shellcheck disable=SC2016  # for the job's shell
    same "$(as guest1 sinter -- sh -c 'echo $SLURM_JOB_CPUS_PER_NODE $CUDA_VISIBLE_DEVICES')" "32 0"
}

@test "a job may run for 24 hours at most" {
    local job
    job=$(submit guest1 --hold)
    same "$(field "$job" TimeLimit)" 1-00:00:00
    refused_job "Use at most -t 1-00:00:00" guest1 -t 25:00:00
    run ! as guest1 scontrol update job "$job" TimeLimit=2-0
    as guest1 scontrol update job "$job" TimeLimit=60
}
