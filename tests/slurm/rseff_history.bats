# sandbox: --bare
# rseff on the kinds of record that accounting holds. Each test has job ids of its own.
# shellcheck disable=SC2154  # the constants come from rseff_records

load helpers
load rseff_records

# Usage: shows EXPECTED COLUMNS ARGUMENT...   Compares the rows, joined by spaces.
shows() {
    local rows
    rows=$(rseff -p --format "JobID,$2" "${@:3}")
    same "$(sed 1d <<<"$rows" | paste -sd ' ')" "$1"
}

# Usage: summary NODE_JSON [SECONDS]
summary() {
    js1 '{"gpus":1,"nodes":{'"$1"'},"total_time":'"${2:-1000}"'}'
}

@test "memory comes from all tasks, and from steps that run at once" {
    {
        mib=16384 job 101 && step 0 1 $((8 * G)) task_cnt=8 tres_usage_in_tot="'2=$((11776 * M))'"
        mib=16384 job 102 && step "$BATCH" 0 "$M" && for id in 0 1 2 3; do step $id 1 $((3 * G)); done
        mib=32768 job 103 && for id in 0 1 2; do
            step $id 1 $((8074500 * K - id)) time_start="@start+$id*100" time_end="@start+$id*100+100"
        done
        mib=16000 job 104 && step 0 1 $((1947276 * K)) task_cnt=8 tres_usage_in_tot="''"
        cpus=20 mib=8192 job 105 && step "$BATCH" 1 $((4 * G))
        mib=$((3 * M)) job 106 && step "$BATCH" 1 $((1536 * G))
        job 107 tres_req="'1=2,2=1024'" && step "$BATCH" 1 "$G"
    } | load_sql
    shows '101|71.9 102|75.0 103|24.1 104|95.1 105|50.0 106|50.0 107|25.0' MemEff {101..107}
}

@test "CPU time is taken from Slurm's samples where the total missed it" {
    {
        job 111 && step "$BATCH" 1500 "$G" user_sec=0
        job 112 state="$TIMEOUT" && step "$BATCH" 1000 "$G" user_sec=2
        job 113 && step "$BATCH" 0 "$G"
    } | load_sql
    shows '111|75.0 112|50.0 113|0.0' CPUEff 111 112 113
    has "$(rseff --color 113)" $'\e[31m  0.0%'
}

@test "what was not recorded is unknown, not zero" {
    {
        job 121 && step "$BATCH" 500 0 tres_usage_in_max="''" tres_usage_in_tot="''"
        waiting_job 122 state="$CANCELLED" time_end="$T" flags=16
        job 123
        job 124 tres_alloc="'1=2'" tres_req="'1=2'" && step "$BATCH" 500 "$G"
        seconds=0 job 125 timelimit=0 && step "$BATCH" 0 "$G"
    } | load_sql
    shows '121|25.0|---|---|--- 122|---|---|---|--- 123|---|---|---|--- 124|25.0|---|1G|--- 125|---|25.0|1G|---' \
        CPUEff,MemEff,MaxRSS,Energy {121..125}
    same "$(rseff --json 123 | jq -c '.[0]')" \
        '{"JobID":"123","State":"COMPLETED","Elapsed":1000,"TimeEff":27.8,"CPUEff":null,"MemEff":null}'
}

@test "peaks keep their precision, node and task; totals add; energy is in joules" {
    {
        job 131 tres_alloc="'1=2,2=4096,3=5400'"
        step "$BATCH" 0 $((6044 * K)) tres_usage_out_ave="'3=250'"
        step 0 0 $((39538757 * K)) nodelist="'n[1-3]'" tres_usage_in_max_nodeid="'2=2'" tres_usage_in_max_taskid="'2=1'"
        step 1 0 $((1536 * M)) tres_usage_in_max_taskid="'2=7'"
        job 132 && step 0 0 $((1536 * K * G)) consumed_energy=70 && step 1 0 0 consumed_energy=30
    } | load_sql
    shows '131|37.7G|n3|1|39.2G|00:50:00|5400 132|1.5P|burro|0|1.5P|00:33:20|70' \
        MaxRSS,MaxRSSNode,MaxRSSTask,TotalMaxRSS,TotalElapsed,Energy 131 132
    shows '131|38612.07M|4096M' MaxRSS,ReqMem 131 --extra-args=--units=M
}

@test "a summary wins over steps, and weighs nodes by size" {
    {
        job 141 admin_comment="$(summary '"a":{"cpus":1,"total_time":1000,"total_memory":10,"used_memory":10},
            "b":{"cpus":31,"total_time":0,"total_memory":90,"used_memory":0}')" && step 0 2000 "$G"
        job 142 time_suspended=500 admin_comment="$(summary '"a":{"cpus":2,"total_time":900,"total_memory":-1,
            "used_memory":'"$G"'}')"
    } | load_sql
    shows '141|3.1|10.0|jobstats   a|100.0|100.0|   b|0.0|0.0| 142|90.0|25.0|jobstats' CPUEff,MemEff,Source -n 141 142
}

@test "GPUs: idle is zero, unmeasured is unknown, and Slurm's peaks are marked" {
    local node='"cpus":2,"total_time":1,"gpu_total_memory":{"3":100},"gpu_used_memory":{"3":25}'
    {
        echo "INSERT INTO tres_table (id, type, name, creation_time) VALUES (1001, 'gres', 'gpu', 1),
            (1002, 'gres', 'gpuutil', 1), (1003, 'gres', 'gpumem', 1);"
        job 151 admin_comment="$(summary '"a":{'"$node"',"gpu_utilization":{"3":0}}')"
        job 152 admin_comment="$(summary '"a":{'"$node"'}')"
        job 153 tres_alloc="'1=2,2=4096,1001=2'" && step 0 1 "$G" tres_usage_in_tot="'1002=150,1003=$((12 * G))'"
    } | load_sql
    shows '151|0.0|25.0   a|0.0|25.0     3|0.0|25.0 152|---|25.0   a|---|25.0     3|---|25.0' GPU -g 151 152
    run -0 rseff --format +GPU 153
    has "$output" '75.0% peak   12G peak'
    has "$output" 'high-water marks'
    same "$(rseff --json -g 151 | jq -c '.[2] | [.JobID, .Node, .Device, .GPUMem + 0]')" '["151","a","3",25]'
}

@test "a damaged record costs only its own summary" {
    local whole
    whole=$(summary '"a":{"cpus":2,"total_time":2000}')
    {
        job 161 admin_comment="'JSON is the format of this comment'" && step 0 500 "$G"
        job 162 admin_comment="${whole:0:40}'" && step 0 500 "$G"
        job 163 admin_comment="$(summary '"a":{"cpus":2,"total_memory":4,"used_memory":2}')" && step 0 500 "$G"
        job 164 admin_comment="'JS1:Short'" && step 0 500 "$G"
        job 165 admin_comment="$(js1 '[1]')" tres_alloc="'1=x,=,2'" state=77 && step 0 500 "$G" tres_usage_in_tot="'='"
    } | load_sql
    shows '161|25.0|25.0 162|25.0|25.0 163|25.0|50.0 164|25.0|25.0 165|---|25.0' CPUEff,MemEff {161..165}
    run -0 --separate-stderr rseff {161..165}
    has "$stderr" 'jobs 162, 163, 165: the JS1 summary'
}

@test "waiting ranges and heterogeneous jobs are listed, and arrays are counted by task" {
    local mine=(id_user=1003 time_eligible=$((T - 10))) week=(-u guest2 --since 2024-01-09)
    {
        waiting_job 171 "${mine[@]}" id_array_job=171 array_task_str="'0x3FC'" array_max_tasks=2
        job 172 "${mine[@]}" id_array_job=171 id_array_task=1
        waiting_job 173 "${mine[@]}" id_array_job=173 array_task_str="'0xA'"
        job 175 "${mine[@]}" het_job_id=175 het_job_offset=0
        job 176 "${mine[@]}" het_job_id=175 het_job_offset=1
        job 177 "${mine[@]}" state="$REVOKED"
    } | load_sql
    same "$(rseff --format jobid "${week[@]}" | paste -sd ' ')" '171_[2-9%2] 171_1 173_[1,3] 175+0 175+1'
    same "$(rseff --format jobid "${week[@]}" --array-min-size 9 | paste -sd ' ')" '171_[2-9%2] 171_1 175+0 175+1'
    same "$(rseff --format jobid 171 --array-min-size 10)" ''
    shows '171_[2-9%2]|PENDING 171_1|COMPLETED 175+1|COMPLETED' State 171_5,172 175+1
}

@test "a requeued job shows its attempts and the time that it lost" {
    {
        job 181 state="$REQUEUED" admin_comment="$(summary '"a":{"cpus":2,"total_time":400}' 200)" && step 0 500 "$G"
        start=$((T + 2000)) seconds=200 job 181 admin_comment="$(summary '"a":{"cpus":2,"total_time":400}' 200)"
        start=$((T - 9000000)) job 182 job_name="'an older job with this id'"
        job 182 state="$FAILED"
    } | load_sql
    shows '181|REQUEUED|25.0|1|00:16:40 181|COMPLETED|100.0|2|00:16:40 182|FAILED|---|1|00:00:00' \
        State,CPUEff,Attempt,LostTime 181 182
    same "$(rseff --format jobid 181)" 181
    shows '182|FAILED' State -S CD 181 182
    shows '181|2' Attempt -s CD 181
    shows '181|1' Attempt -s RQ 181
    same "$(rseff --summary --json 181 | jq -c '.[0] | [.Jobs, .CoreHours, .Lost]')" '[1,0.6667,0.5556]'
}

@test "a job that straddles the period keeps all its steps" {
    {
        start=$((T - 5000000)) seconds=5001000 job 191 id_user=1002
        step 0 5001000 $((3 * G)) time_end=@start+100 && step 1 0 "$G" time_start=@end-100
    } | load_sql
    shows '191|50.0|75.0' CPUEff,MemEff -u guest1 --since 2024-01-10
}

@test "users' text stays text" {
    job 201 job_name="CONCAT('=a|\"b', CHAR(27), '[2J')" submit_line="'one\ntwo'" | load_sql
    shows '201|"=a|""b\x1b[2J"|one\ntwo' JobName,SubmitLine 201
    has "$(rseff --format +jobname 201)" '=a|"b\x1b[2J'
    same "$(rseff --csv --format jobname,comment 201 | sed 1d)" "\"'=a|\"\"b\\x1b[2J\","
    same "$(rseff --json --format jobname 201 | jq -r '.[0].JobName')" $'=a|"b\e[2J'
}

@test "a whole core for a serial job is explained" {
    { job 211 cpus_req=1 && step 0 1000 "$G"; } | load_sql
    run -0 --separate-stderr rseff 211
    has "$stderr" 'job 211: got more CPUs than requested'
    run -0 --separate-stderr rseff -p 211
    same "$stderr" ''
}

@test "groups are weighted by size and cut to the period" {
    local from=$((T - 40000000))
    {
        start=$from cpus=1 seconds=3600 job 221 account="'p-members'" && step 0 3600 "$G"
        start=$from cpus=3 seconds=3600 job 222 account="'p-members'" && step 0 0 $((3 * G))
        start=$((from - 1800)) cpus=2 seconds=3600 job 223 account="'p-external'" && step 0 3600 "$G"
    } | load_sql
    local hour=(--since "$(date -d @$from +%FT%T)" --until "$(date -d @$((from + 3600)) +%FT%T)")
    same "$(rseff --csv --group-by account "${hour[@]}")" \
        'Account,Jobs,CoreHours,Share,OfMachine,Wasted,Lost,TimeEff,CPUEff,MemEff,GPUHours,GPUEff
p-members,2,4,80.0,50.0,3,0,100.0,25.0,50.0,0,
p-external,1,1,20.0,12.5,0.5,0,100.0,50.0,25.0,0,'
    run -0 rseff --summary "${hour[@]}"
    has "$output" '3 COMPLETED'
    has "$output" ' 40% to  60%  1 ####'
    same "$(rseff -p --group-by account --sort cpueff -r "${hour[@]}" | cut -d'|' -f1 | xargs)" 'Account p-external p-members'
}

@test "any period gives the jobs that sacct gives, however it is sliced" {
    local end=$((T + 30000000)) since until round
    {
        many_jobs 10000 5000 "$end" 200
        give_summaries 'id_job % 50'
        # Cancelled before they became eligible, or while held; and still running.
        echo "UPDATE burro_job_table SET time_eligible = time_end + 90000 WHERE id_job >= 10000 AND id_job % 17 = 0;
            UPDATE burro_job_table SET time_eligible = 0 WHERE id_job >= 10000 AND id_job % 19 = 0;
            UPDATE burro_job_table SET time_end = 0, state = $RUNNING WHERE id_job >= 10000 AND id_job % 499 = 0;"
    } | load_sql
    RANDOM=4
    for round in 0 1 2 3 4 5; do
        since=$(date -d @$((end - 1000000 + RANDOM % 2500 * 200)) +%FT%T)
        until=$(date -d @$((end - round * 90000)) +%FT%T)
        diff <(sacct -anX -S "$since" -E "$until" -o jobid | tr -d ' ' | sort -n | grep '^.....$') \
            <(rseff --since "$since" --until "$until" --format jobid,cpueff -p | grep -oP '^\d{5}(?=\|)')
    done
    # Steps and summaries were made from the same figures.
    diff <(rseff -p {10001..10211} | cut -d'|' -f3-) <(rseff -p {10212..10422} | cut -d'|' -f3-)
}

@test "a slice that is too large for one message is split" {
    many_jobs 30000 2000 $((T + 60000000)) 1 | load_sql
    # slurmdbd's real limit is 3 GiB.
    gcc -shared -fPIC -x c -o /tmp/small-messages.so - <<'END'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <slurm/slurmdb.h>
struct xlist *slurmdb_jobs_get(void *connection, slurmdb_job_cond_t *condition) {
    __typeof__(slurmdb_jobs_get) *real = dlsym(RTLD_NEXT, "slurmdb_jobs_get");
    struct xlist *jobs = real(connection, condition);
    errno = ESLURM_RESULT_TOO_LARGE;
    return slurm_list_count(jobs) > 300 ? NULL : jobs;
}
END
    same "$(LD_PRELOAD=/tmp/small-messages.so rseff --format jobid --since 2025-12-01 | grep '^3....$')" "$(seq 30000 31999)"
}

@test "a partition's limit is resolved, and slurmctld may be down" {
    scontrol update partition=main maxtime=100
    job 231 timelimit="$NO_VAL" | load_sql
    shows '231|16.7|01:40:00' TimeEff,Timelimit 231
    systemctl stop slurmctld
    shows '231|---|Partition_Limit' TimeEff,Timelimit 231
}

@test "--advice gives #SBATCH lines that fit all of a name's runs, from one's own last days" {
    local id summary
    for id in {1..6}; do
        summary=$(printf '{"burro_format":1,"gpus":0,"total_time":600,"nodes":{"burro":{"cpus":8,"total_time":590,
            "total_memory":%d,"used_memory":%d,"memory_bound":%d}}}' $((16 * G)) $((900 * M)) $((1000 * M)))
        cpus=8 mib=16384 seconds=600 start=$(($(date +%s) - id * 3600)) job $((88000 + id)) id_user="$(id -u guest2)" \
            job_name="'sweep'" timelimit=2880 admin_comment="$(js1 "$summary")"
    done | load_sql
    same "$(as guest2 rseff --advice --since 2d | grep SBATCH | xargs)" \
        '#SBATCH --ntasks=1 #SBATCH --cpus-per-task=1 #SBATCH --mem=1400M #SBATCH --time=00:50:00'
    same "$(as guest2 rseff --advice --json | jq -r '.[] | "\(.JobName) \(.Runs) \(.SavedCPUHours)"')" 'sweep 6 7'
    same "$(as guest2 rseff --me --since 150m --format jobid | grep ^880 | xargs)" '88001 88002'
}
