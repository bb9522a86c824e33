# sandbox: --bare
# Two sockets with two threads a core, and a GPU on each.

load helpers
load report_helpers
load view_helpers

node='NodeName=burro CPUs=16 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=24000 Gres=gpu:2,fpga:2'

setup_file() {
    sed -i "s/^NodeName=.*/$node/; s/^GresTypes=gpu/&,fpga/; s/^PartitionName=main/PartitionName=batch/" /etc/slurm/slurm.conf
    printf 'Name=gpu File=/dev/nvidia0 Cores=0-3\nName=gpu File=/dev/nvidia1 Cores=4-7\nName=fpga Count=2\n' >/etc/slurm/gres.conf
    restart_slurm
    burroctl init >/dev/null
    burroctl apply >/dev/null
}

teardown() { empty_queue; }

@test "the node stays as it is, placement options work, and each GPU keeps its socket" {
    grep -qx "$node" /etc/slurm/slurm.conf
    has "$(scontrol show config | grep DefMemPerCPU)" "= 500"
    for options in '--gres=gpu:1 -c4 --gres-flags=enforce-binding' '-n8 --ntasks-per-socket=4' '-n4 --threads-per-core=2'; do
        # shellcheck disable=SC2086  # several options
        await "$(submit member1 $options --wrap true)" CD
    done
    first=$(submit member1 --gres=gpu) second=$(submit member1 --gres=gpu)
    started "$first" "$second"
    same "$(cores "$first" | xargs), $(cores "$second" | xargs)" "0 1, 8 9"
    refused_job "asks for 18, since it gets whole cores. Use at most -n 8" member1 -n 9 --hint=nomultithread
}

@test "status and why count whole cores, and an external job gets only those that are left" {
    for _ in 1 2 3; do started "$(submit member1 -n 3)"; done
    has "$(as member2 burroctl status)" "4 of 16 free"
    has "$(as guest1 burroctl status)" "sbatch -n 4 "
    has "$(words guest1 -- -n 1)" "It would get 2 CPUs and 1000M of memory for at most 2 days, in the partition batch."
    started "$(submit guest1)" "$(submit guest1)"
    late=$(submit guest1)
    waits "$late" QOSGrpBilling
    has "$(words guest1 "$late")" "It needs 2 CPUs, and could have 0 now."
    started "$(submit member2 -n 4)"
    same "$(status_of guest1 '[.pools[0].running[].partition] | unique[]')" batch
}

@test "no report blames a serial job for its core's second thread" {
    job=$(submit guest1 --wrap 'sh -c "ulimit -t 4; while :; do :; done"; true')
    await "$job" CD
    eventually says COMPLETED sacct -nj "$job.batch"
    same "$(row "$(<"/home/guest1/slurm-$job.out")" 'Cores asked for')" "1 (the rest are second threads)"
    promseff -j "$job" --json | jq -e '.cpus == 2 and (.cpu_efficiency_percent * .running_seconds / 100 / .cpu_seconds | . > 0.9 and . < 1.1)'
    run -0 rseff --partition batch --since d=1 --format JobID,CPUEff,TotalCPU,ElapsedRaw --parsable "$job"
    awk -F'|' 'NR == 2 { split($3, t, ":"); exit !($2 * $4 / 100 > 0.9 * int(t[2])) }' <<<"$output"
    has "$(rseff --since d=1 --group-by partition --parsable)" 'batch|'
    [[ $(rseff --since d=1 --group-by partition) != *batch-ext* ]]
}

@test "for random mixes of options, the plugin and the queue foresee what Slurm then allocates" {
    /build/tests/support/random_sizes 1 120 exactly
}

@test "nor does Slurm allocate more with the site's defaults for GPUs, its limit on memory a CPU, and one task a core" {
    printf 'DefCpuPerGPU=4\nDefMemPerGPU=700\nMaxMemPerCPU=1200\n' >>/etc/slurm/slurm.conf
    sed -i 's/CR_Core_Memory/&,CR_ONE_TASK_PER_CORE/' /etc/slurm/slurm.conf
    restart_slurm
    burroctl apply >/dev/null
    /build/tests/support/random_sizes 2 80 at-most
}

@test "where Slurm charges jobs for threads, an external job still gets no member's core" {
    sed -i 's/CR_Core_Memory.*/CR_CPU_Memory/; /PerGPU=/d; /^MaxMemPerCPU/d' /etc/slurm/slurm.conf
    restart_slurm
    burroctl apply >/dev/null
    array=$(submit member1 --array=1-8)
    started "${array}_8"
    waits "$(submit guest1)" QOSGrpBilling
}

@test "one job of an absurd size, in any partition, keeps nobody from reading the queue" {
    job=$(submit guest1 --hold)
    scontrol update job "$job" MinMemoryNode=2000000000000
    has "$(burroctl status)" "1 waiting job"
    started "$(submit guest1 --gres=gpu:2)"
    started "$(submit member1 --gres=gpu)"
}
