# sandbox: --sharing timeslice
# sandbox: --sharing weighted --suite trixie
# sandbox: --profile public --suite bookworm
# `burroctl status` and `burroctl why`, held against what Slurm then does.

load helpers
load view_helpers

teardown() {
    empty_queue
    scontrol update NodeName=burro State=resume 2>/dev/null || true
}

only_open_project() {
    [[ $(jq -r .policy.profile /var/lib/burro/cluster.json) == open-project ]] || skip 'nobody is external here'
}

@test "status shows who holds what, and its offer is the most that starts" {
    started "$(submit member1 -n 3 --mem=4G --gres=gpu:1)" "$(submit guest1 -n 2 --mem=2G)"
    run -0 as member2 burroctl status
    has "$output" '3 of 8 free'
    has "$(tr -s ' ' <<<"$output")" 'member1 1 3 - 4.0G - 1 -'
    ((${#lines[@]} < 24))
    same "$(status_of guest2 '.pools[0].free | "\(.cpus) \(.memory_bytes / 1048576) \(.gpus)"')" '3 17856 1'

    for user in member2 guest2; do
        read -ra most <<<"$(status_of "$user" '.pools[0].could_start[0].options')"
        has "$(as "$user" burroctl status)" "sbatch ${most[*]}"
        same "$(why "$user" .state -- "${most[@]}")" WOULD_START
        same "$(why "$user" .state -- "${most[@]}" -n $((most[1] + 1)))" WOULD_WAIT
        job=$(submit "$user" "${most[@]}" -n $((most[1] + 1)))
        waits "$job" Resources QOSGrpBilling
        scancel "$job"
        job=$(submit "$user" "${most[@]}")
        started "$job"
        scancel "$job"
        await "$job" CA
    done
    has "$(as newcomer burroctl status)" slurm_addme
}

@test "why names what a job lacks, who holds it, and what would fit" {
    holder=$(submit member1 --mem=20G -t 120)
    started "$holder"
    job=$(submit member2 --mem=8G -t 60)
    waits "$job" Resources
    behind=$(submit guest1 --nice=1000000 --mem=8G)
    run -0 words member2 "$job"
    has "$output" "It needs 8G of memory, and could have 3520M now. In its way: job $holder of member1 (20G)."
    has "$output" 'it starts in 2 hours'
    has "$output" 'room now for a job with -n 1 --mem=3520M -t 01:00:00'
    same "$(why guest1 '.in_the_way[-1]' "$behind")" "$job"
    has "$(as guest1 burroctl status)" "1. $job of member2 is waiting for 8G of memory"
    has "$(words member1 "$holder")" 'is running on burro with 1 CPU and 20G of memory'
}

@test "why explains holds, dependencies, arrays, reservations and a drained node" {
    held=$(submit member1 -H)
    has "$(words member1 "$held")" "scontrol release $held"
    job=$(submit member1 -d "afterok:$held")
    waits "$job" Dependency
    has "$(words member1 "$job")" "It needs job $held to succeed"
    has "$(words member1 "$(submit member1 --begin=now+2hours)")" 'It may start in 2 hours'
    array=$(submit member1 -a 1-5%1)
    started "${array}_1"
    eventually says 'may run at most 1 task at once' words member1 "${array}_4"
    has "$(words member1 "${array}_1")" "Job ${array}_1 is running"

    scontrol create reservation=tuning start=now+3hours duration=60 nodes=ALL users=root flags=maint,ignore_jobs
    job=$(submit member1 -t 10:00:00)
    has "$(words member1 "$job")" "reserved as 'tuning'"
    has "$(words member1 -- -t 10:00:00)" 'would wait'
    eval "as member1 $(why member1 '.advice[0] | split("`")[1]' "$job")"
    started "$job"
    scontrol delete reservation=tuning

    scontrol update NodeName=burro State=drain Reason='new disk'
    has "$(words member1 -- -n 1)" 'burro starts no job now: it is closed to new jobs (new disk)'
    has "$(as member1 burroctl status)" 'new disk'
}

@test "why tells how a job ended" {
    failed=$(submit member1 --wrap 'exit 3')
    own=$(submit member1) other=$(submit member1) late=$(submit member1)
    started "$own" "$other" "$late"
    as member1 scancel "$own"
    scancel "$other"
    eventually says 'failed with exit status 3' words member1 "$failed"
    eventually says 'was cancelled by its owner' words member1 "$own"
    eventually says 'was cancelled by root' words member1 "$other"
    scontrol suspend "$late"
    has "$(words member1 "$late")" 'paused by an admin'
    run -3 as member1 burroctl why 999999
    run -2 as member1 burroctl why 12x
    run -2 as member1 burroctl why 1 -- -n 1
    run -2 as member1 burroctl why 1 -- -n 1
}

@test "why tells of shared cores and of a reclaimed GPU" {
    only_open_project
    again=$(submit guest1 -n 4 --gres=gpu:1) lost=$(submit guest1 -n 4 --gres=gpu:1 --no-requeue)
    started "$again" "$lost"
    member=$(submit member1 -n 8)
    started "$member"
    eventually says "shares cores with job $member of member1" words guest1 "$again"
    scancel "$member"
    has "$(words member1 -- -G 2)" 'External jobs have borrowed GPUs that it needs'
    started "$(submit member1 -G 2)"
    has "$(words guest1 "$again")" 'requeued because a member of the project needed its GPU'
    eventually says 'cancelled because a member of the project needed its GPU' words guest1 "$lost"
}

@test "why judges a request as the plugin does, script and environment included, and submits nothing" {
    run -1 words member1 -- -n 9
    has "$output" 'This job would be refused. A job may use at most 8 CPUs, and this one asks for 9.'
    printf '#!/bin/sh\n#SBATCH -c 2 --ntasks=3 --mem-per-cpu=1G\n' >/tmp/job.sh
    has "$(words member1 -- --export=NONE --gpus=1 /tmp/job.sh)" 'get 6 CPUs, 1 GPU and 6G of memory for at most 2 days'
    has "$(as member1 env SBATCH_TIMELIMIT=90 burroctl why --)" 'at most 1 hour 30 minutes'
    run -1 words member1 -- --no-such-option
    has "$output" --no-such-option
    run -1 words member1 -- -C nothing
    has "$output" 'Invalid feature'
    run -1 words newcomer -- -n 1
    has "$output" slurm_addme
    queue_is_empty
}

@test "under PrivateData, neither tells of another user's job" {
    set_private_data jobs
    secret=$(submit member1 -J hush -n 6 --mem=20G)
    started "$secret"
    job=$(submit member2 --mem=8G)
    waits "$job" Resources
    for output in "$(as member2 burroctl status)" "$(status_of member2 .)" "$(words member2 "$job")" \
        "$(words member2 -- -n 8 --mem=8G)"; do
        [[ $output == *private* && $output != *member1* && $output != *hush* ]]
    done
    has "$(words member2 "$job")" 'could have 3520M now'
    run -3 as member2 burroctl why "$secret"
    set_private_data jobs,nodes,reservations
    has "$(as member2 burroctl status)" 'What is free is private'
    has "$(words member2 "$job")" 'is waiting'
    has "$(burroctl status)" member1
}
