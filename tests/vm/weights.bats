# sandbox: --vm --sharing weighted --suite trixie
# Weighted sharing by its effect: the kernel's split of the cores, and the time that jobs get back.

load ../slurm/helpers

teardown() { empty_queue; }

has_used() { (($(cpu_microseconds "$1") >= $2)); }
weighs() { (($(<"$(job_cgroup "$1")/cpu.weight") >= $2 && $(<"$(job_cgroup "$1")/cpu.weight") <= $3)); }
limit_is() { [[ $(field "$1" TimeLimit) == "$2" ]]; }

# Usage: busy USER THREADS SBATCH_OPTION...   Prints the id of a job that has begun to compute.
busy() {
    local job
    job=$(submit "$1" --wrap "for i in \$(seq $2); do (while :; do :; done) & done; wait" "${@:3}")
    eventually has_used "$job" 1000000 >&2
    echo "$job"
}

# Usage: spread JOB   Binds its two busy processes to a CPU each.
spread() {
    local cpu=0 process
    for process in $(sort -n "$(job_cgroup "$1")"/step_batch/user/task_0/cgroup.procs | tail -n 2); do
        taskset -pc $((cpu++)) "$process" >/dev/null
    done
}

# Usage: gets_share JOB OTHER LEAST MOST   JOB's percentage of the CPU time of the two, while it uses 8 s.
# Weights split only a contended core, and on a machine this slow the kernel leaves one job alone on a CPU for long.
gets_share() {
    local ours theirs share
    spread "$1"
    spread "$2"
    ours=$(cpu_microseconds "$1") theirs=$(cpu_microseconds "$2")
    eventually has_used "$1" $((ours + 8000000))
    ours=$(($(cpu_microseconds "$1") - ours)) theirs=$(($(cpu_microseconds "$2") - theirs))
    share=$((100 * ours / (ours + theirs)))
    echo "# share: $share%, against a weight of $(<"$(job_cgroup "$2")/cpu.weight")" >&3
    ((share >= $3 && share <= $4))
}

@test "a member gets 90% of contended cores, both limits grow, and a requeue starts afresh" {
    local external member
    external=$(busy guest1 2 -n 2 -t 30)
    member=$(busy member1 2 -n 2 -t 30)
    eventually limit_is "$external" 00:31:00
    eventually weighs "$member" 10000 10000
    eventually weighs "$external" 1050 1111
    gets_share "$member" "$external" 82 94
    same "$(squeue -h -o %t | xargs)" "R R"
    eventually limit_is "$member" 00:31:00
    systemctl restart burrod-node
    scontrol requeue "$external"
    eventually limit_is "$external" 00:30:00
}

@test "an external job weighs as many CPUs as it has work for, and threads bound to one CPU count once" {
    local external member
    external=$(submit guest1 -n 2 -t 30 --wrap "taskset -c 0 sh -c 'while :; do :; done & while :; do :; done'")
    eventually has_used "$external" 1000000
    member=$(busy member1 2 -n 2 -t 30)
    eventually limit_is "$external" 00:31:00
    eventually has_used "$member" $(($(cpu_microseconds "$member") + 8000000))
    eventually weighs "$external" 556 600
}

@test "an external job's limit does not grow while a member waits for its memory" {
    local external member waiting
    external=$(busy guest1 2 -n 2 -t 30 --mem=1400)
    waiting=$(submit member2 -p interactive --mem=2500)
    waits "$waiting" Resources
    member=$(busy member1 2 -n 2 -t 10 --mem=100)
    eventually limit_is "$member" 00:11:00
    limit_is "$external" 00:30:00
    scancel "$waiting"
    eventually limit_is "$external" 00:31:00
}

@test "the policy sets the share, and a limit never grows into a reservation" {
    local external member
    with_policy 'weighted:\n  member_share: 70%'
    external=$(busy guest1 2 -n 2 -t 30)
    scontrol create reservation Reservation=reboot Nodes=ALL Users=root Flags=MAINT,IGNORE_JOBS Duration=30 \
        StartTime="$(date -d "$(field "$external" EndTime) 30 seconds" +%FT%T)"
    member=$(busy member1 2 -n 2 -t 10)
    eventually limit_is "$member" 00:11:00
    eventually weighs "$external" 4050 4286
    limit_is "$external" 00:30:00
    scontrol delete Reservation=reboot
    eventually limit_is "$external" 00:31:00
}
