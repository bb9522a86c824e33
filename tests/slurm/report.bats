# sandbox:
# The appended report and promseff, here from Slurm's own figures. tests/vm has what needs cgroups.
# shellcheck disable=SC2030,SC2031  # run_job sets job within each test

load helpers
load report_helpers

title='JOB EFFICIENCY REPORT'

setup_file() {
    install /build/tests/support/workload /usr/local/bin/
}

teardown() {
    empty_queue
}

# Usage: run_job SCRIPT [SBATCH_OPTION...]   Sets job and out.
run_job() {
    job=$(submit member1 "${@:2}" --wrap "$1")
    out=/home/member1/slurm-$job.out
    finish "$job"
}

@test "the report ends the output, once, with every row and its source" {
    run_job 'printf last; srun workload truth hold 100 burn 1' --mem=1000M -t 10 -e err
    report=$(<"$out")
    same "$(head -n 1 "$out")" last
    same "$(grep -c "$title" "$out")" 1
    same "$(</home/member1/err)" ''
    same "$(grep -oP '^# \K[\w -]+(?=:)' "$out" | paste -sd,)" "JobID,Cluster,Cores,Wall-clock time,\
User-CPU Utilized,User-CPU Efficiency,System-CPU Utilized,System-CPU Load,Memory Utilized,Memory Efficiency,\
State,Time Efficiency,Figures from"
    same "$(row "$report" JobID) $(row "$report" Cluster) $(row "$report" State)" "$job burro COMPLETED"
    between "$(row "$report" 'User-CPU Utilized' | grep -oP '\(\K[\d.]+')" 0.8 1.5
    between "$(row "$report" 'Memory Utilized' | cut -d' ' -f1)" 100 116
    has "$(row "$report" 'Memory Efficiency')" '% of 1000.00 MB'
    has "$report" "Slurm's own accounting"
    same "$(ls /run/burrod-node/runs)" ''
}

@test "a failed, a cancelled and a requeued run each say so, and what Slurm lost is left out" {
    run_job 'exit 3'
    same "$(row "$(<"$out")" State)" FAILED
    for action in scancel:CANCELLED 'scontrol requeue:REQUEUED'; do
        job=$(submit member1 --wrap 'workload truth burn 3600; echo never')
        eventually test -e "/home/member1/slurm-$job.out"
        eventually pgrep -x workload
        ${action%:*} "$job"
        eventually grep -q "$title" "/home/member1/slurm-$job.out"
        report=$(<"/home/member1/slurm-$job.out")
        same "$(row "$report" State)" "${action#*:}"
        same "$(row "$report" 'User-CPU Efficiency')" ''
    done
}

@test "a job opts out by option, by #SBATCH or by its environment" {
    run_job 'echo alone' --no-efficiency-report
    same "$(<"$out")" alone
    run_job 'echo alone' --export=ALL,BURRO_NO_REPORT=1
    same "$(<"$out")" alone
    job=$(printf '#!/bin/sh\n#SBATCH --no-efficiency-report\necho alone\n' | as member1 sbatch --parsable)
    finish "$job"
    same "$(<"/home/member1/slurm-$job.out")" alone
}

@test "pipes, /dev/null, srun and sinter are left alone" {
    as member1 mkfifo pipe
    cat /home/member1/pipe >"$BATS_TEST_TMPDIR/read" 3>&- &
    run_job 'echo alone' -o pipe
    wait $!
    same "$(<"$BATS_TEST_TMPDIR/read")" alone
    run_job 'echo alone' -o /dev/null
    same "$(state "$job")" CD
    as member1 srun -o step.out echo alone
    same "$(</home/member1/step.out)" alone
    [[ $(as member1 sinter -- echo alone 2>&1) != *"$title"* ]]
}

@test "the report follows the file that Slurm opened, not its path" {
    echo secret >/root/secret
    run_job 'mv swapped moved; ln -s /root/secret swapped' -o swapped
    same "$(</root/secret)" secret
    grep -q "$title" /home/member1/moved
}

@test "a full disk, a size limit or a deleted file fails no job and drains no node" {
    mkdir /small
    mount -t tmpfs -o size=4k tmpfs /small
    run_job 'head -c 4096 /dev/zero' -o /small/out
    same "$(state "$job")" CD
    run_job 'rm gone' -o gone
    same "$(state "$job")" CD
    job=$(as member1 prlimit --fsize=4096 sbatch --parsable --wrap 'head -c 4096 /dev/zero')
    finish "$job"
    same "$(state "$job")" CD
    same "$(sinfo -h -N -o %t | sort -u)" idle
}

@test "promseff shows a running job, by -j, by a bare id and with no argument" {
    run -0 as member2 promseff
    has "$output" 'no running job'
    job=$(submit member2 --wrap 'workload truth hold 100 burn 2 sleep 3600')
    submit member1
    eventually figure_between "$job" .cpu_seconds 1 3
    for arguments in "-j $job" "$job" "--job=$job.batch" ''; do
        # shellcheck disable=SC2086
        report=$(as member2 promseff $arguments)
        same "$(row "$report" JobID) $(row "$report" State)" "$job RUNNING"
        between "$(row "$report" 'Memory Utilized' | cut -d' ' -f1)" 100 116
        has "$report" "Slurm's own accounting"
    done
}

@test "promseff --watch follows a job to its end" {
    job=$(submit member1 -J $'a\e[31mb' --wrap 'workload truth burn 1 sleep 2; exit 7')
    run -0 timeout 60 promseff --watch --json "$job"
    ((${#lines[@]} > 1))
    same "$(jq -c '[.state, .exit_code, .source, .name]' <<<"${lines[-1]}")" '["FAILED",7,"slurm","a\u001b[31mb"]'
    between "$(jq .cpu_seconds <<<"${lines[-1]}")" 0.9 1.5
}

@test "promseff sums up an array, and shows one task by its name" {
    # shellcheck disable=SC2016  # the job expands it
    run_job 'exit $((SLURM_ARRAY_TASK_ID == 2))' --array=1-3
    same "$(row "$(<"/home/member1/slurm-${job}_2.out")" JobID)" "${job}_2"
    report=$(promseff "$job")
    same "$(row "$report" JobID): $(row "$report" State)" "${job}_*: 2 COMPLETED, 1 FAILED"
    same "$(row "$report" 'Did not complete')" "${job}_2"
    same "$(figure "$job" .job_id | xargs)" "${job}_1 ${job}_2 ${job}_3"
    same "$(figure "${job}_3,${job}_2" .state | xargs)" 'COMPLETED FAILED'
}

@test "promseff tells a waiting job, a missing job, a bad id and a dead slurmdbd apart" {
    job=$(submit member1 --hold)
    same "$(figure "$job" '[.state, .cpu_seconds] | @csv')" '"PENDING",'
    run -3 promseff 999999
    has "$output" 'no job 999999'
    run -2 promseff '12;x'
    has "$output" "'12;x' is not a job id"
    systemctl stop slurmdbd
    run promseff 999999
    waiting=$(figure "$job" .state)
    start_slurmdbd
    same "$status $waiting" '4 PENDING'
}

@test "the policy gives the help address, and can turn the report off" {
    echo 'help: ask help@example.org' >>/etc/slurm/burro.yaml
    burroctl apply
    run_job true
    has "$(tail -n 2 "$out")" '# Help: ask help@example.org'
    printf 'report:\n  append: false\n' >>/etc/slurm/burro.yaml
    burroctl apply
    run_job 'echo alone'
    same "$(<"$out")" alone
}
