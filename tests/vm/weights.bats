# sandbox: --vm --sharing weighted --suite trixie
# Weighted sharing by its effect: the kernel's split of the cores, and the time that jobs get back.

load ../slurm/helpers

teardown() { empty_queue; }

cgroup() { echo /sys/fs/cgroup/system.slice/*slurmstepd.scope/job_"$1"; }
used() { awk '/^usage_usec/ { print $2 }' "$(cgroup "$1")/cpu.stat"; }
has_used() { (($(used "$1") >= $2)); }
weighs() { (($(<"$(cgroup "$1")/cpu.weight") >= $2 && $(<"$(cgroup "$1")/cpu.weight") <= $3)); }
limit_is() { [[ $(field "$1" TimeLimit) == "$2" ]]; }

# Usage: busy USER THREADS SBATCH_OPTION...   Prints the id of a job that has begun to compute.
busy() {
    local job
    job=$(submit "$1" --wrap "for i in \$(seq $2); do (while :; do :; done) & done; wait" "${@:3}")
    patience=200 eventually has_used "$job" 1000000 >&2
    echo "$job"
}

# Usage: gets_share JOB OTHER LEAST MOST   JOB's percentage of the CPU time of the two, while it uses 8 s.
# An emulated machine charges time coarsely, so the bounds are wide and the weights are checked as well.
gets_share() {
    local ours theirs share
    ours=$(used "$1") theirs=$(used "$2")
    patience=200 eventually has_used "$1" $((ours + 8000000))
    ours=$(($(used "$1") - ours)) theirs=$(($(used "$2") - theirs))
    share=$((100 * ours / (ours + theirs)))
    echo "# share: $share%, against a weight of $(<"$(cgroup "$2")/cpu.weight")" >&3
    ((share >= $3 && share <= $4))
}

@test "a member gets 90% of contended cores, both limits grow, and a requeue starts afresh" {
    local external member
    external=$(busy guest1 2 -n 2 -t 30)
    member=$(busy member1 2 -n 2 -t 30)
    eventually limit_is "$external" 00:31:00
    eventually weighs "$member" 10000 10000
    eventually weighs "$external" 556 1111 # for one to two busy CPUs, as measured
    gets_share "$member" "$external" 72 98
    same "$(squeue -h -o %t | xargs)" "R R"
    patience=200 eventually limit_is "$member" 00:31:00
    systemctl restart burrod-node
    scontrol requeue "$external"
    eventually limit_is "$external" 00:30:00
}

@test "the policy sets the share, and a limit never grows into a reservation" {
    local external member
    with_policy 'weighted:\n  member_share: 70%'
    external=$(busy guest1 2 -n 2 -t 30)
    scontrol create reservation Reservation=reboot Nodes=ALL Users=root Flags=MAINT,IGNORE_JOBS Duration=30 \
        StartTime="$(date -d "$(field "$external" EndTime) 30 seconds" +%FT%T)"
    member=$(busy member1 2 -n 2 -t 10)
    eventually limit_is "$member" 00:11:00
    eventually weighs "$external" 2143 4286
    limit_is "$external" 00:30:00
    scontrol delete Reservation=reboot
    eventually limit_is "$external" 00:31:00
}
