# sandbox:
# one suite is enough
# The policy's limits, blocks and exceptions for users, and users who have two names or none.

load helpers

teardown() {
    empty_queue
    with_policy ''
}

limit_is() { [[ $(sacctmgr -nP show associations user="$1" format="$2") == "$3" ]]; }
is_listed() { burroctl member list --json | jq -e --arg name "$1" 'any(.. | strings; . == $name)'; }
is_unlisted() { ! is_listed "$1"; }

@test "a class's limits hold for each user, and for running jobs together" {
    with_policy 'limits: {external: {gpus: 1, cpus: 4}, member: {jobs: 1}}'
    eventually limit_is member2 MaxJobs 1
    refused_job 'Use at most --gres=gpu:1' guest1 --gres=gpu:2
    refused_job 'may hold 4 CPUs at a time' guest1 -n5
    started "$(submit guest1 --gres=gpu)" "$(submit member1)"
    waits "$(submit guest1 --gres=gpu)" AssocGrpGRES
    waits "$(submit member1)" AssocMaxJobsLimit
    started "$(submit guest2 --gres=gpu)" "$(submit member2)"
    grep "refused a job of uid $(id -u guest1): your jobs may hold 1 GPU" /var/log/slurm/slurmctld.log
}

@test "an exception holds for one user until its last day" {
    with_policy "limits: {external: {gpus: 1}}\nusers:\n  guest1: {gpus: 2, max_time: 5d, until: $(date +%F)}
  guest2: {gpus: 2, max_time: 5d, until: $(date +%F -d yesterday)}"
    eventually limit_is guest1 MaxWall 5-00:00:00
    started "$(submit guest1 --gres=gpu:2 -t 4-0)"
    refused_job 'Use at most --gres=gpu:1' guest2 --gres=gpu:2
    refused_job '2 days' guest2 -t 4-0
}

@test "a block keeps running jobs, and ends with its entry" {
    job=$(submit guest1)
    started "$job"
    with_policy 'users: {guest1: {blocked: true}}'
    eventually limit_is guest1 MaxSubmit 0
    refused_job blocked guest1
    in_state "$job" R
    with_policy ''
    eventually as guest1 sbatch --test-only --wrap true
}

@test "a lower limit that would strand a pending job is refused" {
    job=$(submit guest1 -H -t 1-0)
    run -1 with_policy 'batch: {max_time: 1h, default_time: 1h}'
    has "$output" "job $job could never start"
}

@test "the journal says who enrolled whom, and a second name for a uid changes nothing" {
    useradd --non-unique --uid "$(id -u newcomer)" --no-create-home second-name
    mkdir /home/second-name
    as second-name slurm_addme
    grep -E '(newcomer|second-name) was added to burro-external, as .* asked' /var/log/burrod-control.log
    systemctl restart burrod-control
    eventually burroctl check tasks
    started "$(submit newcomer)"
}

@test "a deleted user leaves" {
    useradd --create-home --groups project leaver
    as leaver slurm_addme
    is_listed leaver
    userdel leaver
    eventually is_unlisted leaver
    burroctl member remove leaver
    same "$(sacctmgr -nP show associations user=leaver)" ''
}
