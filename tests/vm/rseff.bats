# sandbox: --vm --suite trixie
# rseff on jobs that burrod node measures.

load ../slurm/helpers

@test "a job has figures from its cgroup while it runs, while it is suspended, and after it is killed" {
    local job
    systemctl start burrod-node
    job=$(submit member1 --mem 200M --wrap 'sha1sum /dev/zero & wait')
    measured() {
        as member1 rseff --json --format +source "$job" | jq -e --arg state "$1" \
            '.[0] | .State == $state and .CPUEff > 10 and .MemEff > 0 and .Source == "cgroup"'
    }
    eventually measured RUNNING
    scontrol suspend "$job"
    eventually measured SUSPENDED
    scontrol resume "$job"
    scancel "$job"
    eventually measured CANCELLED
}
