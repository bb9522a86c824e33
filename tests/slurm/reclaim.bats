# sandbox: --sharing timeslice
# sandbox: --sharing timeslice --threads 2
# sandbox: --sharing weighted
# P5 and P6: when an external job loses its GPU, and when it does not.

load helpers

teardown() { empty_queue; }

# shellcheck disable=SC2016  # for the job's shell
trapping='trap "echo got SIGTERM; exit 1" TERM; echo "run ${SLURM_RESTART_COUNT:-0}"; while :; do sleep 3600 & wait; done'

output_has() { grep -q "$3" "/home/$1/slurm-$2.out"; }
untouched() {
    local job
    settle
    for job; do same "$(state "$job" | tr S R) $(field "$job" Restarts)" "R 0"; done
}

@test "P5, P6: the victim is told, gets SIGTERM, is requeued and then appends" {
    local victim member
    victim=$(submit guest1 --gpus=2 --open-mode=truncate --wrap "$trapping")
    eventually output_has guest1 "$victim" "run 0"
    member=$(submit member1 --gres=gpu)
    started "$member"
    same "$(state "$victim") $(field "$victim" Restarts)" "PD 1"
    scancel "$member"
    restart_now "$victim"
    eventually output_has guest1 "$victim" "run 1"
    run cat "/home/guest1/slurm-$victim.out"
    has "$output" "run 0"
    has "$output" "a member of the project needs this job's GPU"
    has "$output" "got SIGTERM"
}

@test "P5: a victim that is paused gets SIGTERM too" {
    [[ $(sharing) == timeslice ]] || skip "nothing is paused"
    local victim claimant
    with_policy 'timeslice: 12s'
    victim=$(submit guest1 -n 8 --gres=gpu:2 --wrap "$trapping")
    eventually output_has guest1 "$victim" "run 0"
    started "$(submit member1 -n 4)"
    claimant=$(submit member2 --gres=gpu --hold)
    await "$victim" S
    eventually pgrep -u guest1 -r T sleep
    as member2 scontrol release "$claimant"
    started "$claimant"
    output_has guest1 "$victim" "got SIGTERM"
    output_has guest1 "$victim" "needs this job's GPU"
    with_policy 'timeslice: 5s'
}

@test "P5: only as many are killed as needed, whatever else is running" {
    local cpu old young member
    cpu=$(submit guest1 -n 4)
    old=$(submit guest1 -n 2 --gres=gpu)
    started "$cpu" "$old"
    young=$(submit guest2 -n 2 --gpus-per-node=1)
    started "$young"
    started "$(submit member2 -n 2)" "$(submit member2 -p interactive -n 3)"
    member=$(submit member1 -n 2 --gpus=1)
    started "$member"
    same "$(field "$young" Restarts)" 1
    untouched "$cpu" "$old"
}

@test "P5: a job that cannot be requeued is cancelled, and an interactive request reclaims too" {
    local stubborn
    stubborn=$(submit guest1 --gres=gpu --no-requeue --wrap 'trap "" TERM; sleep 3600')
    as guest2 srun --gres=gpu sh -c 'echo running; sleep 3600' >"$BATS_TEST_TMPDIR/srun" 2>&1 3>&- &
    started "$stubborn"
    eventually grep -q running "$BATS_TEST_TMPDIR/srun"
    as member1 timeout 60 sinter --gres=gpu:2 -- true
    same "$(state "$stubborn")" CA
    output_has guest1 "$stubborn" "cannot be requeued"
    eventually grep -q "cannot be requeued" "$BATS_TEST_TMPDIR/srun"
}

@test "P6: nothing is killed for a job that is held, dependent, not due or behind another" {
    local victim running
    victim=$(submit guest1 --gres=gpu:2)
    running=$(submit member1 -n 6)
    started "$victim" "$running"
    submit member2 --gres=gpu --hold
    submit member2 --gres=gpu --dependency="afterany:$running"
    submit member2 --gres=gpu --begin=now+1hour
    untouched "$victim"
    waits "$(submit member2 --gres=gpu -n 4)" QOSGrpCpuLimit
    submit member2 --gres=gpu --nice=900000
    untouched "$victim"
}

@test "P6: nor for a job that would still be short of memory, or of a member's GPU" {
    local victim other short
    victim=$(submit guest1 --gres=gpu --mem=1000)
    other=$(submit guest2 --mem=10000)
    started "$victim" "$other" "$(submit member1 --gres=gpu)"
    short=$(submit member2 --gres=gpu --mem=15000)
    waits "$short" Resources
    untouched "$victim" "$other"
    scancel "$short"
    waits "$(submit member2 --gres=gpu:2)" Resources
    untouched "$victim" "$other"
}

@test "P6: nor for a job that a reservation, a limit or a drained node blocks" {
    local victim job
    victim=$(submit guest1 --gres=gpu:2 -t 10)
    started "$victim"

    scontrol create reservation Reservation=works StartTime=now+2hours Duration=30 Nodes=ALL Users=root Flags=MAINT
    job=$(submit member1 --gres=gpu -t 3:00:00)
    untouched "$victim"
    scancel "$job"
    scontrol delete Reservation=works

    sacctmgr -i modify user member1 set GrpTRES=mem=1500
    started "$(submit member1)"
    job=$(submit member1 --gres=gpu)
    waits "$job" AssocGrpMemLimit
    untouched "$victim"
    scancel "$job"
    sacctmgr -i modify user member1 set GrpTRES=mem=-1

    scontrol update node=burro state=drain reason=test
    job=$(submit member1 --gres=gpu)
    untouched "$victim"
    scontrol update node=burro state=resume
    started "$job"
}

@test "P5: with a grace, the victim is warned and runs on until it is over" {
    local victim member
    with_policy 'gpu:\n  reclaim_grace: 1h'
    victim=$(submit guest1 --gres=gpu:2)
    started "$victim"
    member=$(submit member1 --gres=gpu)
    eventually output_has guest1 "$victim" "will be stopped in 1 hour"
    untouched "$victim"
    with_policy 'gpu:\n  reclaim_grace: 2s'
    started "$member"
    with_policy ''
}
