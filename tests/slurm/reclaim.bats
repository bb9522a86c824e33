# sandbox: --sharing timeslice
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

@test "P5: a member within a limit on GPUs reclaims one, however they ask" {
    local request
    sacctmgr -i modify user member2 set GrpTRES=gres/gpu=1
    for request in --gpus=1 "-n 1 --gpus-per-task=1"; do
        started "$(submit guest1 --gres=gpu:2)"
        # shellcheck disable=SC2086  # several options
        as member2 timeout 60 sinter $request -- true
    done
    sacctmgr -i modify user member2 set GrpTRES=gres/gpu=-1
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
    waits "$(submit member2 --gres=gpu -n 4)" Resources QOSGrpBilling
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

@test "P6: nor for a job that would lack the CPUs or memory that Slurm derives, or a licence" {
    local victim request job
    echo Licenses=matlab:1 >>/etc/slurm/slurm.conf
    scontrol reconfigure
    eventually says matlab scontrol show licenses
    victim=$(submit guest1 --gres=gpu:2 --mem=100)
    started "$victim" "$(submit member2 -n 4 --mem=19000 -L matlab)"
    for request in --cpus-per-gpu=6 --mincpus=6 --ntasks-per-gpu=5 --mem-per-gpu=6000 "-L matlab" "-p interactive --mincpus=6"; do
        # shellcheck disable=SC2086  # several options
        job=$(submit member1 --gpus=1 $request)
        untouched "$victim"
        scancel "$job"
    done
}

@test "P6: a job that does not start after all costs one set of victims, also across a restart" {
    local array job
    # burrod goes by the snapshot, which here promises memory that Slurm does not have.
    cp /var/lib/burro/cluster.json /tmp/cluster.json
    array=$(submit guest1 --gres=gpu --mem=1000 --array=1-9)
    started "${array}_1" "${array}_2" "$(submit member2 --mem=20000)"
    jq '.pools[0].machine.memory *= 2' /tmp/cluster.json >/var/lib/burro/cluster.json
    job=$(submit member1 --gres=gpu --mem=8000)
    eventually says 1 field "${array}_2" Restarts
    systemctl restart burrod-control
    scontrol hold "$job"
    started "${array}_3"
    scontrol release "$job"
    waits "$job" Resources
    untouched "${array}_1" "${array}_3"
    settle
    cp /tmp/cluster.json /var/lib/burro/cluster.json
    same "$(squeue -h -r -u guest1 -O RestartCnt | grep -c 1) $(state "$job")" "1 PD"
}

@test "P5: a victim gets its own signal and time to act on it, and is requeued however it then ends" {
    local quits stays member
    quits=$(submit guest1 --gres=gpu --signal=B:USR1@300 --comment=mine \
        --wrap 'trap "sleep 2; echo saved; exit" USR1; echo up; while :; do sleep 3600 & wait; done')
    stays=$(submit guest2 --gres=gpu --signal=USR2@8 \
        --wrap "srun sh -c 'trap \"echo saved\" USR2; echo up; while :; do sleep 3600 & wait; done'")
    eventually output_has guest1 "$quits" up
    eventually output_has guest2 "$stays" up
    member=$(submit member1 --gres=gpu:2)
    started "$member"
    await "$quits" PD
    same "$(field "$quits" Restarts) $(field "$quits" Comment) $(field "$stays" Restarts)" "1 mine 1"
    output_has guest1 "$quits" "will be stopped in 1 minute and requeued"
    output_has guest1 "$quits" saved
    output_has guest2 "$stays" "gets its own signal 8 seconds before"
    output_has guest2 "$stays" saved
}

@test "P6: the next run appends to its steps' output too, and a GPU that is only implied counts" {
    local victim
    # shellcheck disable=SC2016  # for the job's shell
    victim=$(submit guest1 -n 1 --ntasks-per-gpu=1 --wrap 'echo run; srun -n 1 -o step.out sh -c "echo run \${SLURM_RESTART_COUNT:-0}; sleep 3600"')
    eventually grep 'run 0' /home/guest1/step.out
    as member1 timeout 60 srun --gres=gpu:2 true
    restart_now "$victim"
    eventually grep 'run 1' /home/guest1/step.out
    same "$(grep -h ^run /home/guest1/{step,"slurm-$victim"}.out | xargs)" "run 0 run 1 run run"
}

@test "memory is reclaimed where the policy asks for it" {
    local small large member
    small=$(submit guest1 --mem=3000) large=$(submit guest2 --mem=8000)
    started "$small" "$large"
    member=$(submit member1 --mem=20000)
    untouched "$small" "$large"
    with_policy 'memory: {reclaim: true}'
    started "$member"
    with_policy ''
    untouched "$small"
    output_has guest2 "$large" "needs this job's memory"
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
