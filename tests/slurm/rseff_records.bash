# shellcheck shell=bash
# Prints SQL that puts job records straight into slurmdbd's database, for histories that no test could wait for.

K=1024 M=$((1024 * 1024)) G=$((1024 * 1024 * 1024))
# shellcheck disable=SC2034  # for the callers
declare -g K M G PENDING=0 RUNNING=1 SUSPENDED=2 COMPLETED=3 CANCELLED=4 FAILED=5 TIMEOUT=6 NODE_FAIL=7 OOM=11 \
    REQUEUED=1024 REVOKED=524288 NO_VAL=4294967294 INFINITE=4294967295 BATCH=-5 EXTERN=-4
# Jobs start at T unless told otherwise: 2024-01-10T00:00:00 UTC.
declare -g T=1704844800

load_sql() {
    mariadb --init-command="SET sql_mode=''" slurm_acct_db
}

# Usage: insert TABLE COLUMN=SQL...   A later value for a column wins.
insert() {
    local table=$1 pair column row=''
    local -A values
    for pair in "${@:2}"; do values[${pair%%=*}]=${pair#*=}; done
    for column in "${!values[@]}"; do row+="${row:+,}\`$column\`=${values[$column]}"; done
    echo "INSERT INTO $table SET $row;"
}

# Usage: [cpus=2] [mib=4096] [start=T] [seconds=1000] job ID COLUMN=SQL...   member1's, with an hour's limit.
job() {
    local tres="'1=${cpus:-2},2=${mib:-4096},4=1'" from=${start:-$T}
    insert burro_job_table id_job="$1" job_name="'work'" account="'site'" partition="'main'" state=$COMPLETED \
        id_user=1000 id_group=1000 id_qos=1 het_job_offset=$NO_VAL timelimit=60 nodelist="'burro'" nodes_alloc=1 \
        cpus_req="${cpus:-2}" tres_req="$tres" tres_alloc="$tres" time_submit=$((from - 10)) \
        time_eligible=$((from - 10)) time_start="$from" time_end=$((from + ${seconds:-1000})) "${@:2}"
    echo "SELECT job_db_inx, time_start, time_end INTO @job, @start, @end FROM burro_job_table
        WHERE job_db_inx = LAST_INSERT_ID();"
}

# Usage: waiting_job ID COLUMN=SQL...
waiting_job() {
    job "$1" state=$PENDING time_start=0 time_end=0 tres_alloc="''" nodes_alloc=0 nodelist="'None assigned'" "${@:2}"
}

# Usage: step ID CPU_SECONDS BYTES COLUMN=SQL...   One task, for the whole of the last job.
step() {
    local usage="'1=${2}000,2=$3'"
    insert burro_step_table job_db_inx=@job id_step="$1" step_name="'step'" state=$COMPLETED nodelist="'burro'" \
        nodes_alloc=1 task_cnt=1 time_start=@start time_end=@end user_sec="$2" tres_usage_in_max="$usage" \
        tres_usage_in_ave="$usage" tres_usage_in_tot="$usage" tres_usage_in_max_nodeid="'1=0,2=0'" \
        tres_usage_in_max_taskid="'1=0,2=0'" "${@:4}"
}

# Usage: js1 JSON   A summary as jobstats writes it, as an SQL string.
js1() {
    echo "'JS1:$(printf %s "$1" | gzip | base64 -w0)'"
}

# Usage: many_jobs FIRST_ID COUNT END SPACING   Plain jobs of three steps, one ending every SPACING seconds up to END.
# They are of 211 kinds, and the table `kinds` has a summary for each.
many_jobs() {
    local first=$1 count=$2 end=$3 spacing=$4 kind cpus seconds mib cpu used
    echo "CREATE OR REPLACE TABLE kinds (kind INT PRIMARY KEY, cpus INT, seconds INT, mib INT, cpu INT, used BIGINT,
        summary TEXT);"
    for ((kind = 0; kind < 211; kind++)); do
        cpus=$((1 << kind % 5)) seconds=$((61 + kind * 977 % 7000)) mib=$((1000 * (1 + kind % 7)))
        cpu=$((cpus * seconds * (3 + kind * 37 % 97) / 100)) used=$((mib * 10 * (1 + kind * 53 % 101) * K))
        echo "INSERT INTO kinds VALUES ($kind, $cpus, $seconds, $mib, $cpu, $used, $(js1 "$(printf \
            '{"gpus":0,"nodes":{"burro":{"cpus":%d,"total_memory":%d,"total_time":%d.0,"used_memory":%d}},"total_time":%d}' \
            $cpus $((mib * M)) $cpu $used $seconds)"));"
    done
    cat <<END
INSERT INTO burro_job_table (id_job, job_name, account, \`partition\`, state, id_user, id_group, id_qos, het_job_offset,
    timelimit, nodelist, nodes_alloc, cpus_req, tres_req, tres_alloc, time_submit, time_eligible, time_start, time_end,
    work_dir, submit_line)
SELECT $first + seq, CONCAT('run', seq % 40), 'site', 'main', ELT(1 + seq % 9, 3, 3, 3, 4, 3, 5, 3, 6, 3), 1000 + seq % 4,
    1000, 1, $NO_VAL, 120, 'burro', 1, cpus, CONCAT('1=', cpus, ',2=', mib, ',4=1,5=', cpus),
    CONCAT('1=', cpus, ',2=', mib, ',4=1,5=', cpus), ended - seconds - 30, ended - seconds - 30, ended - seconds, ended,
    '/home/member1/project/runs', 'sbatch --time=2:00:00 run.sh'
FROM (SELECT seq, FLOOR($end - ($count - 1 - seq) * $spacing) AS ended FROM seq_0_to_$((count - 1))) AS ends
    STRAIGHT_JOIN kinds ON kind = ($first + seq) % 211;
INSERT INTO burro_step_table (job_db_inx, id_step, step_name, state, nodelist, nodes_alloc, task_cnt, time_start, time_end,
    user_sec, tres_alloc, tres_usage_in_ave, tres_usage_in_max, tres_usage_in_min, tres_usage_in_tot,
    tres_usage_in_max_nodeid, tres_usage_in_max_taskid, tres_usage_in_min_nodeid, tres_usage_in_min_taskid,
    tres_usage_out_ave, tres_usage_out_max, tres_usage_out_min, tres_usage_out_tot)
SELECT job_db_inx, step, name, 3, 'burro', 1, 1, time_start, time_end, spent, tres_alloc, figures, figures, figures, figures,
    places, places, places, places, written, written, written, written
FROM (SELECT job_db_inx, step, name, time_start, time_end, tres_alloc, IF(step = 0, cpu, 0) AS spent,
        CONCAT('1=', IF(step = 0, cpu, 0) * 1000, ',2=', IF(step = 0, used, 921600), ',3=0,6=81920,7=9437184,8=0') AS figures,
        '1=0,2=0,3=0,6=0,7=0,8=0' AS places, '3=0,6=4096' AS written
    FROM burro_job_table STRAIGHT_JOIN kinds ON kind = id_job % 211 STRAIGHT_JOIN
        (SELECT $BATCH AS step, 'batch' AS name UNION SELECT $EXTERN, 'extern' UNION SELECT 0, 'solve') AS steps
    WHERE id_job BETWEEN $first AND $((first + count - 1))) AS all_steps;
END
}

# Usage: give_summaries SQL_CONDITION   To those of many_jobs' jobs; the others lose theirs.
give_summaries() {
    echo "UPDATE burro_job_table JOIN kinds ON kind = id_job % 211 SET admin_comment = IF($1, summary, NULL);"
}
