# sandbox: --vm --sharing timeslice --suite bookworm
# Figures against workloads that measure themselves. Each test prints its row of the table in docs/efficiency.md.

load ../slurm/helpers
load ../slurm/report_helpers

# Usage: launch NAME USER SCRIPT [SBATCH_OPTION...]   Prints the job's id.
# The shell's own start counts too, and `times` tells it.
launch() {
    mkdir -m 777 "/tmp/$1"
    submit "$2" -J "$1" -D "/tmp/$1" -o out --mem=600M "${@:4}" --wrap "times >times; $3"
}

# Usage: truth NAME COLUMN   Adds up what the workloads say of themselves: 1 is CPU-seconds, 2 is peak MiB.
truth() {
    {
        cat "/tmp/$1"/truth*
        awk -F '[ms ]' '{ print $2 + $5, 0 }' "/tmp/$1/times"
    } | awk -v column="$2" '{ sum += $column } END { print sum + 0 }'
}

# For a job that will be killed. What a killed process's exit costs is known only to the cgroup, and is much under
# emulation, so it gives its memory back first.
until_killed='workload truth hold 200 free burn 2 write ready 0 burn 3600'

# Usage: check NAME JOB STATE   Compares the first run's summary and the appended report with the truth.
check() {
    local name=$1 job=$2 summary cpu mib true_cpu true_mib report
    eventually grep -q 'Figures from' "/tmp/$name/out"
    eventually has_summaries "$job"
    summary=$(unpack "$(comments "$job" | head -n 1)")
    read -r cpu mib < <(jq -r '.nodes.burro | "\(.total_time) \(.used_memory / 1048576 | round)"' <<<"$summary")
    true_cpu=$(truth "$name" 1) true_mib=$(truth "$name" 2) report=$(<"/tmp/$name/out")
    echo "# | $name | $true_cpu | $cpu | $(sacct -nPD -j "$job" -o TotalCPU | head -n 1) | $true_mib | $mib" \
        "| $(sacct -nPD --units=M -j "$job" -o MaxRSS | sort -g | tail -n 1) |" >&3
    between "$cpu - $true_cpu | fabs" 0 "([0.5, $(truth pace 1) / 2, $true_cpu * 0.02] | max)"
    between "$mib - $true_mib | fabs" 0 "([16, $true_mib * 0.05] | max)"

    same "$(grep -c 'JOB EFFICIENCY REPORT' <<<"$report")" 1
    same "$(row "$report" State)" "$3"
    between "$(row "$report" 'Memory Utilized' | cut -d' ' -f1) - $mib | fabs" 0 1
    between "$(row "$report" 'User-CPU Utilized' | grep -oP '\(\K[\d.]+') - $(jq .nodes.burro.user_time <<<"$summary") | fabs" 0 0.3
}

setup_file() {
    install /build/tests/support/workload /usr/local/bin/
    # No process can measure its own last moments, and the slower the emulation, the more they cost.
    mkdir /tmp/pace && touch /tmp/pace/times && workload /tmp/pace/truth hold 100
    # It sits out its minute beside the other tests.
    launch timeout member2 'workload truth hold 200 free burn 2 sleep 3600; echo never' -p interactive -t 1 --mem=300M >/tmp/timeout.id
}

teardown() {
    scancel -p batch
}

@test "a normal end" {
    check normal "$(launch normal member1 'workload truth hold 200 burn 4')" COMPLETED
}

# bats test_tags=slow
@test "a job of 3 seconds" {
    check short "$(launch short member1 'workload truth hold 100 burn 1 sleep 1.5')" COMPLETED
}

@test "scancel" {
    job=$(launch scancel member1 "$until_killed; echo never")
    eventually test -e /tmp/scancel/ready
    scancel "$job"
    check scancel "$job" CANCELLED
}

@test "out of memory: the job is killed, and told what to ask for" {
    job=$(launch oom member1 'workload truth burn 1 hold 2000' --mem=200M)
    check oom "$job" OUT_OF_MEMORY
    same "$(state "$job")" OOM
    has "$(prose "$(</tmp/oom/out)")" 'ran out of memory at 200M and a process was killed. Ask for more, such as --mem=400M.'
}

# bats test_tags=slow
@test "steps at once" {
    # shellcheck disable=SC2016  # the job expands it
    job=$(launch steps member1 'for step in 1 2; do
            srun --exact -n1 --mem=280M workload truth.$step hold 100 write ready.$step 0 await weighed burn 2 &
        done
        until [ -e ready.1 ] && [ -e ready.2 ]; do sleep 0.5; done
        # The srun commands are part of the job too.
        for pid in $(pgrep -x srun); do cat /proc/$pid/smaps_rollup; done |
            awk "/^Pss_Anon/ { sum += \$2 } END { print 0, sum / 1024 }" >truth.srun
        touch weighed
        wait
        times >times # now with the srun commands' -n 2)
    check steps "$job" COMPLETED
}

@test "children left in the background" {
    check background "$(launch background member1 "$until_killed & workload truth2 await ready")" COMPLETED
}

# bats test_tags=slow
@test "a large file is not memory" {
    check file "$(launch file member1 'workload truth hold 100 write big 400 burn 1')" COMPLETED
    rm /tmp/file/big
}

@test "/dev/shm is memory" {
    check shm "$(launch shm member1 'workload truth hold 50 write /dev/shm/data 150 burn 1')" COMPLETED
    rm /dev/shm/data
}

# bats test_tags=slow
@test "a time-sliced job, whose suspension is not idleness" {
    job=$(launch sliced guest1 'workload truth hold 100 write ready 0 burn 2 await enough' -n 2)
    eventually test -e /tmp/sliced/ready
    member=$(submit member1 -n 2 --mem=100M)
    await "$job" S
    eventually figure_between "$job" .suspended_seconds 2 1e9
    scancel "$member"
    touch /tmp/sliced/enough
    check sliced "$job" COMPLETED
    has "$(</tmp/sliced/out)" 'Suspended time:'
    # Slurm's clock for a suspension starts first, and for the job too.
    IFS='|' read -r elapsed suspended < <(sacct -nPX -j "$job" -o ElapsedRaw,Suspended)
    suspended=$(date -ud "1970-01-01 $suspended" +%s)
    figure_between "$job" .suspended_seconds 2 "$suspended + 3"
    figure_between "$job" '.running_seconds + .suspended_seconds' 4 "$elapsed + $suspended + 1"
}

@test "GPU reclaim" {
    job=$(launch reclaim guest1 "$until_killed; echo never" --gres=gpu:2)
    eventually test -e /tmp/reclaim/ready
    submit member1 --gres=gpu:1 --mem=100M
    check reclaim "$job" REQUEUED
}

# bats test_tags=slow
@test "a spike that no sample saw is counted, and the advised limit is enough" {
    job=$(launch spike member1 'workload truth write ready 0 await go hold 300 free write over 0 sleep 10' --mem=2000M)
    eventually test -e /tmp/spike/ready
    systemctl kill -s STOP burrod-node
    touch /tmp/spike/go
    eventually test -e /tmp/spike/over
    systemctl kill -s CONT burrod-node
    eventually has_summaries "$job"
    between "$(figure "$job" .peak_memory_bytes) / 1048576" 284 316
    advised=$(grep -o -- '--mem=[0-9]*[MG]' /tmp/spike/out)
    check again "$(launch again member1 'workload truth hold 300 free' "$advised")" COMPLETED
}

@test "a timeout" {
    check timeout "$(</tmp/timeout.id)" TIMEOUT
    has "$(prose "$(</tmp/timeout/out)")" 'Ask for more, such as -t 00:02:00.'
}
