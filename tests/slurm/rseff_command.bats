# sandbox: --bare
# rseff as people and scripts call it.
# shellcheck disable=SC2154  # the constants come from rseff_records

load helpers
load rseff_records

setup_file() {
    {
        job 101 && step "$BATCH" 1900 $((3 * G))
        job 102 state="$FAILED" job_name="'a longer name'" id_qos=9 && step "$BATCH" 200 $((5 * G))
        job 103 state="$TIMEOUT" account="'other'"
        job 2024 && job 12345
        for task in 2 9 10; do job $((118 + task)) id_array_job=128 id_array_task="$task"; done
        many_jobs 20000 30 "$T" 1
    } | load_sql
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

ids() {
    rseff --format jobid "$@" | paste -sd ' '
}

# Usage: on_terminal COMMAND
on_terminal() {
    TERM=xterm script -qec "$1" /dev/null </dev/null
}

@test "the table has reportseff's layout and colours" {
    same "$(rseff 101 102 103 | sed 's/ *$//')" \
        '  JobID    State       Elapsed  TimeEff   CPUEff   MemEff
    101  COMPLETED    00:16:40   27.8%    95.0%    75.0%
    102   FAILED      00:16:40   27.8%    10.0%    125.0%
    103   TIMEOUT     00:16:40   27.8%     ---      ---'
    same "$(rseff --color --format state,cpueff,memeff 102 | sed 1d)" \
        $'\e[31m FAILED \e[0m \e[31m 10.0%  \e[0m \e[35m 125.0% \e[0m'
    same "$(rseff --format 'jobname%<5,JOBNAME:>5e,qos%^9' 102)" $'JobNa bName    QOS   \na lon  name  Unknown'
    same "$(rseff --color -g -G --no-color 101)" "$(rseff 101)"
    same "$(rseff -p -d , --format +user 101 | sed 1d)" 101,COMPLETED,00:16:40,27.8,95.0,75.0,member1
}

@test "every field of sacct is a column" {
    local fields
    fields=$(sacct --helpformat | xargs | tr ' ' ,)
    same "$(rseff -p --format "$fields" 101 | head -n 1)" "${fields//,/|}"
    fields=JobID,AllocTRES,ReqMem,Start,CPUTime,ExitCode,Group,NodeList,QOS,Reason,Timelimit,TotalCPU
    same "$(rseff -p --format "$fields" 101 | sed 1d)" "$(sacct -nP -j 101 -o "$fields" | head -n 1)"
}

@test "output files are tried against accounting" {
    touch slurm-101.out 102.out run_2_12345.out 128_9.out a_103.err x-103.log slurm-77_103.out
    touch -d 2020-01-01 data_2024
    mkdir results_103
    same "$(ids)" 'slurm-101.out 102.out 128_9.out run_2_12345.out'
    same "$(ids --slurm-format '%x-%5j.log' .)" x-103.log
    same "$(ids --slurm-format '%x%A.%a' gone128.10)" gone128.10
    same "$(ids a/slurm-127.out 120)" '128_2 a/slurm-127.out'
    same "$(rseff --json --format jobid 102.out | jq -c .)" '[{"JobID":"102","File":"102.out"}]'
}

@test "rows sort by id, file or any column" {
    touch -d '-2 min' long-name-101.out
    touch b-102.out
    same "$(ids 128 101)" '101 128_2 128_9 128_10'
    same "$(ids --sorting mtime 128 long-name-101.out b-102.out)" 'b-102.out long-name-101.out 128_10 128_9 128_2'
    same "$(ids --sorting filename 103 long-name-101.out b-102.out)" 'b-102.out long-name-101.out 103'
    same "$(ids --sorting cpueff 101 102 103)" '102 101 103'
    same "$(ids --sorting cpueff -r 101 102 103)" '101 102 103'
}

@test "states and sacct's filters choose jobs" {
    same "$(ids -s 'cd, Timeout' 101 102 103)" '101 103'
    same "$(ids -S F,nonsense 101 102 103)" '101 103'
    same "$(ids --extra-args "--name 'a longer name'" 101 102 103)" 102
    same "$(ids --extra-args '-A other -q normal' --since 2024-01-01 -M burro)" 103
    same "$(ids --partition other 101)" ''
}

@test "bad usage has status 2 and names its cause" {
    local case
    for case in '--format cpuef:did you mean CPUEff' '--format jobid%x:jobid%x' '--format jobid%:jobid%' \
        '--since x=3:x=3' '--since soon:soon' '--since d=1 --until d=2:starts after it ends' '-u nobody7:nobody7' \
        '--slurm-format %x.out:no job id' '--extra-args=--bogus:--bogus' '--extra-args=-qnone:QOS' '-M nowhere:nowhere' \
        '--group-by colour:colour' '--bogus:--bogus'; do
        read -ra words <<<"${case%%:*}"
        run -2 rseff "${words[@]}" 101
        has "$output" "${case#*:}"
    done
    run -2 rseff notes.txt
    run -1 rseff
    has "$output" 'no valid output files'
}

@test "a job that does not exist has status 3" {
    run -3 rseff 99999
    has "$output" "no such job in Slurm's accounting: 99999"
    run -3 rseff 128_3
    run -0 --separate-stderr rseff 99999 101
    has "$stderr" 99999
    run -0 rseff -s R 101
}

@test "a terminal gets colour and a pager" {
    local many='--since 2024-01-09'
    unset NO_COLOR
    has "$(on_terminal 'rseff 101')" $'\e[32m'
    [[ $(NO_COLOR=1 on_terminal 'rseff 101') != *$'\e'* ]]
    has "$(NO_COLOR=1 on_terminal 'rseff --color 101')" $'\e[32m'
    export PAGER="sed 's/^/paged /'"
    has "$(on_terminal "rseff $many")" paged
    [[ $(on_terminal "rseff 101; rseff --no-pager $many; rseff $many | cat") != *paged* ]]
    has "$(PAGER=missing on_terminal "rseff $many")" 20029
}

@test "running, suspended and finished jobs have figures" {
    local job
    job=$(submit member1 --array 0-1 --mem 200M --wrap 'exec sha1sum /dev/zero')
    scancel "${job}_0"
    busy() {
        as member1 rseff --json --format +source "${job}_1" | jq -e --arg state "$1" \
            '.[0] | .State == $state and .CPUEff > 0 and .CPUEff < 200 and .MemEff > 0 and .Source == "slurm"'
    }
    eventually busy RUNNING
    same "$(as guest1 rseff --format cpueff "${job}_1")" ---
    scontrol suspend "${job}_1"
    eventually busy SUSPENDED
    has "$(rseff "${job}_1" 2>&1)" 'suspended for now'
    scontrol resume "${job}_1"
    scancel "$job"
    eventually busy CANCELLED
}

@test "tasks that wait for their array's limit are listed" {
    local job
    job=$(submit member2 --array 1-9%2)
    listed() { [[ $(ids -u member2) == "${job}_[3-9%2] ${job}_1 ${job}_2" ]]; }
    eventually listed
    scancel "$job"
}

@test "slices do not get around MaxQueryTimeRange" {
    echo MaxQueryTimeRange=5-0 >>/etc/slurm/slurmdbd.conf
    systemctl restart slurmdbd
    eventually as member1 rseff --since d=4
    run -1 as member1 rseff --since d=6
    has "$output" 'slurmdbd refused'
}

@test "a slow query shows progress; a database that drops has status 5, and one that is down 4" {
    local reader status=0
    mariadb slurm_acct_db -e 'LOCK TABLES burro_step_table WRITE; SELECT SLEEP(100)' >/dev/null 2>&1 3>&- &
    has_query() { mariadb -e 'SHOW PROCESSLIST' | grep -q "$1"; }
    eventually has_query 'User sleep'
    on_terminal 'rseff 101' >screen 3>&- &
    reader=$!
    eventually grep -q 'rseff: 1 job read' screen
    kill -9 "$(</run/slurmdbd/slurmdbd.pid)"
    wait "$reader" || status=$?
    same "$status" 5
    has "$(<screen)" 'connection to slurmdbd broke'
    run -4 rseff 101
    has "$output" 'cannot reach slurmdbd'
}
