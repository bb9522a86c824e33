# sandbox: --vm --nodes 3 --suite trixie
# Jobs on two nodes, on real cgroups, and a host that has no pool.
# shellcheck disable=SC2016,SC2154  # jobs and jq expand their own variables, and machine.bash sets some

# bats file_tags=slow

load machine
load ../slurm/report_helpers
load ../slurm/cluster_helpers

setup_file() { install /build/tests/support/workload /usr/local/bin/; }
teardown() { empty_queue; }

@test "each node's row has what its tasks used, over all steps, live and in the summary" {
    job=$(submit member1 -p compute -N2 --mem=500M --wrap '
        srun bash -c "exec workload first.\$SLURMD_NODENAME hold \${SLURMD_NODENAME#node}00 burn 2"
        srun bash -c "exec workload second.\$SLURMD_NODENAME hold 50 burn \${SLURMD_NODENAME#node}"
        touch ready; until [ -e enough ]; do sleep 2; done')
    eventually test -e /home/member1/ready
    same "$(at login member1 promseff --json "$job" | jq '.nodes[].peak_memory_bytes / 1048576 / 100 | round' | xargs)" '1 2'
    touch /home/member1/enough
    eventually has_summaries "$job"
    rows_are "$job" 'has("held_time") or has("measured_time")' 'false false'
    # The first node also ran the script and srun.
    read -r _ cpu < <(row_figures "$job" .total_time)
    read -r _ mib < <(row_figures "$job" '.used_memory / 1048576')
    between "$cpu - $(awk '{ sum += $1 } END { print sum }' /home/member1/{first,second}.node2) | fabs" 0 0.5
    between "$mib" 200 216
    has "$(row "$(<"/home/member1/slurm-$job.out")" 'Node node2')" 'of 500.00 MB'
}

@test "a node that is given back counts only while it was held" {
    job=$(submit member1 -p compute -N2 --mem=500M --wrap 'srun workload truth burn 1
        scontrol update JobId=$SLURM_JOB_ID NumNodes=1 >/dev/null; until [ -e done ]; do sleep 2; done')
    eventually says node1 field "$job" NodeList
    touch /home/member1/done
    eventually has_summaries "$job"
    rows_are "$job" 'has("held_time")' 'false true'
    has "$(prose "$(promseff "$job")")" 'given back after'
}

@test "with no pool, every user still gets the quota, and logins are left alone" {
    printf '%s\n' 'partitions: {compute: {nodes: all}}' 'disks: {quotas: {/scratch: 20M}}' >"$policy"
    burroctl apply --yes
    fill guest1 /scratch/first 1
    eventually quota_is guest1 /scratch 20
    run ! fill guest1 /scratch/second 30
    has "$output" 'Disk quota exceeded'
    same "$(login guest1 "$cpu_limit")" none
    burroctl check quotas
}
