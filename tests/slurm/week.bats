# sandbox: --sharing weighted
# one suite is enough
# What researchers do in an ordinary week, and what they are told.
# shellcheck disable=SC2016  # the variables are for the jobs

load helpers
load report_helpers
load view_helpers

teardown() { empty_queue; }

has_report() { grep -qa 'JOB EFFICIENCY REPORT' "/home/member1/$1"; }

# Usage: follow USER SBATCH_OPTION...   The request is refused, and with the options that the refusal names it is not.
follow() {
    local said advice
    said=$(as "$1" sbatch --wrap true "${@:2}" 2>&1) && return 1
    read -ra advice <<<"$(grep -oP '[Uu]se (at most )?\K-.*?(?=\.?$|, or)' <<<"$said")"
    submit "$@" "${advice[@]}" --hold || { echo "$said" && false; }
}

@test "output that is data stays as it is, and the report goes to a log" {
    as member1 sbatch -QW -o a.json -e a.err --wrap 'echo {}' &
    as member1 sbatch -QW -o b.out --wrap 'echo hello | gzip' &
    as member1 sbatch -QW -o c.csv --wrap 'echo a,b' &
    as member1 sbatch -QW -o result -e d.err --wrap 'echo 42' &
    as member1 sbatch -QW -o e.out -e e.err --wrap 'echo 42' &
    as member1 sbatch -QW -o /dev/null -e f.err --wrap 'echo 42' &
    wait
    cd /home/member1
    same "$(cat a.json c.csv result e.err | xargs) $(zcat <b.out)" '{} a,b 42 hello'
    gzip -t <b.out
    for log in a.err d.err e.out f.err; do has_report $log; done
}

@test "the opt-out holds whatever is exported, and is not passed on to another job" {
    as member1 sbatch -QW -o 1.out --export=NONE --no-efficiency-report --wrap 'echo 42' &
    as member1 env BURRO_NO_REPORT=1 sbatch -QW -o 2.out --export=A=1 --wrap 'echo 42' &
    as member1 sbatch -QW -o 3.out --no-efficiency-report --wrap 'sbatch -QW -o 4.out --wrap true' &
    wait
    same "$(cat /home/member1/[123].out | xargs)" '42 42'
    has_report 4.out
}

@test "a refusal's advice is accepted" {
    follow member1 -c 16
    follow member1 -c 16 -n 8
    follow member1 -c 3 -n 8
    follow member1 -n 9
    follow member1 --gres=gpu:3
    follow guest1 --mem=20G
    follow guest1 -t 5-0
    refused_job 'use --gres=gpu:1.' member1 --gres=gpu:a100:1
    refused heterogeneous member1 sbatch -c 2 : -c 1 --wrap true
}

@test "why gives a failure's cause, its last lines and the tasks to run again" {
    local job array lost
    as member1 mkdir logs
    job=$(submit member1 -o 'logs/%x-%j.out' --wrap 'echo loading; no-such-program')
    array=$(submit member1 -a 1-6 --wrap 'case $SLURM_ARRAY_TASK_ID in 2|3|6) exit 1; esac')
    lost=$(submit member1 -o /nowhere/x.out --wrap true)
    eventually queue_is_empty
    has "$(words member1 "$job")" "exit status 127 (a command or library was not found). Its output is in /home/member1/logs/wrap-$job.out"
    has "$(why member1 '.last_lines[-1]' "$job")" 'no-such-program: not found'
    has "$(row "$(<"/home/member1/logs/wrap-$job.out")" 'Exit status')" 127
    same "$(burroctl why --json "$job" | jq -c .last_lines)" '[]'
    eventually says '`--array=2-3,6`' words member1 "$array"
    has "$(words member1 "$lost")" 'the folder /nowhere does not exist'

    has "$(words member1 "$(submit member1 -d "afterok:$job")")" "It needs job $job to succeed"
    same "$(why member1 length)" 4
    has "$(words member2)" 'You have no job'
}

@test "a job that is cancelled while it waits to run again has been cancelled" {
    local job
    job=$(submit guest1)
    await "$job" R
    scontrol requeue "$job"
    await "$job" PD
    as guest1 scancel "$job"
    eventually says CANCELLED sacct -nXj "$job" -o state
    same "$(promseff --json "$job" | jq -r .state) $(why guest1 .state "$job")" 'CANCELLED CANCELLED'
}

@test "a job is extended up to its limit, but not into a pending job or a reservation" {
    local job pending
    job=$(submit member1 -n 8 -t 60)
    await "$job" R
    refused "no running job $job" member2 burroctl extend "$job" 1h
    refused 'not a time' member1 burroctl extend "$job"
    says '3 hours in all' as member1 burroctl extend 2h
    refused "at most 7 days. It can have 6 days 21 hours more" member1 burroctl extend 7d
    pending=$(submit member2 -n 8)
    waits "$pending" Resources QOSGrpBillingLimit QOSGrpBilling
    refused 'would delay a job' member1 burroctl extend 1h
    scancel "$pending"
    scontrol create reservation=works start=now+5hours duration=60 nodes=all users=root
    refused 'the node is reserved then. It can have 2 hours' member1 burroctl extend 4h
    scontrol delete reservation=works
    same "$(field "$job" TimeLimit)" 03:00:00
}

@test "status says what one is, and what one may have" {
    with_policy 'limits: {external: {gpus: 1}}'
    says 'You are a member. A batch job may run for 7 days, and a session for 8 hours.' as member1 burroctl status
    says 'At one time you may have 1 GPU.' as guest1 burroctl status
    same "$(status_of guest1 '.pools[0].you | "\(.class) \(.gpus) \(.time_limit_seconds)"')" 'external 1 172800'
}
