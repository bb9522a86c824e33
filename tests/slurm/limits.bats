# sandbox: --sharing timeslice
# sandbox: --sharing weighted
# The open-project column of the profile table, and P8.

load helpers

teardown() { empty_queue; }

held() { submit "$1" --hold "${@:2}"; }
update() { as "$1" scontrol update job "${@:2}"; }

@test "Slurm's own commands tell the truth" {
    has "$(scontrol show config | grep DefMemPerCPU)" "= 1000"
    run sinfo -h -p batch,interactive -O Partition,Maxcpuspernode,time
    same "$(xargs <<<"$output")" "batch* 8 7-00:00:00 interactive 8 8:00:00"
    submit member1 -p interactive -n 8
    submit member2 -p interactive -n 8
    submit guest1
    same "$(as guest2 squeue -h | wc -l)" 3
}

@test "defaults: 2 days, a third of the memory, the class's account, and nothing extra printed" {
    local job
    run as guest1 sbatch --hold -n 2 --wrap true
    [[ $output =~ ^Submitted\ batch\ job\ ([0-9]+)$ ]]
    job=${BASH_REMATCH[1]}
    same "$(field "$job" TimeLimit) $(field "$job" MinMemoryCPU) $(field "$job" Account)" "2-00:00:00 1000M burro-external"
    job=$(held member1)
    same "$(field "$job" TimeLimit) $(field "$job" Account) $(field "$job" Partition)" "2-00:00:00 burro-members batch"
    same "$(field "$(held member1 -p interactive)" TimeLimit)" 02:00:00
}

@test "N serial jobs run at once" {
    local jobs=()
    for _ in {1..8}; do jobs+=("$(submit member1)"); done
    started "${jobs[@]}"
    same "$(squeue -h -t R -o %C | xargs)" "1 1 1 1 1 1 1 1"
}

@test "time limits, however they are asked for" {
    held member1 -t 7-0
    held member1 -t 7-0 --qos=long
    held member1 -p interactive -t 8:00:00
    held guest1 -t 2-0
    refused_job "at most 7 days" member1 -t 7-0:1
    refused_job "Use at most -t 08:00:00" member1 -p interactive -t 8:01:00
    refused_job "an external job may run for at most 2 days, and this one asks for 3 days. Use at most -t 2-00:00:00" guest1 -t 3-0
    refused_job "asks for no limit" guest1 -t 0
    refused_job "at most 2 days" guest1 --time-min=3-0
    refused_job "--qos=long is for members" guest1 --qos=long
    refused "at most 2 days" guest1 env SBATCH_TIMELIMIT=3-0 sbatch --wrap true
    refused "at most 2 days" guest1 salloc -t 3-0 true
    refused "at most 2 days" guest1 srun -t 3-0 true
    same "$(field "$(held guest1 -t 9-0 --time-min=1:00:00)" TimeLimit)" 2-00:00:00
    same "$(field "$(held guest1 --deadline=now+30days)" TimeLimit)" 2-00:00:00
}

@test "external users cannot reach members' partitions, accounts or QOS" {
    refused_job "sinter -p batch" guest1 -p interactive
    refused_job "sinter -p batch" guest1 -p interactive2
    refused_job "neither can be listed" guest1 -p batch,interactive
    refused_job "Leave out --account" guest1 -A Burro-Members
    refused_job "Leave out --qos" guest1 --qos=burro-member
    refused_job "Leave out --qos" member1 --qos=burro-interactive
}

@test "nobody can lock the machine or ask for what can never run" {
    for user in member1 guest1; do
        refused_job "-n 8 is every CPU" "$user" --exclusive
        refused_job "lock everyone else out" "$user" --exclusive=user
        refused_job "take the whole machine" "$user" --core-spec=1
        refused_job "Use at most -n 2 -c 3" "$user" -n 3 -c 3
        refused_job "Use at most -n 8" "$user" --gpus=2 --cpus-per-gpu=5
        refused_job "Use at most --gres=gpu:2" "$user" -n 3 --gpus-per-task=1
        refused_job "there is 1 node" "$user" -N 2
        refused_job "burro: " "$user" -n 1 : -n 1
        refused_job "Batch job submission failed" "$user" --exclude=burro
        refused_job "Invalid feature" "$user" --constraint=none-such
    done
    refused_job "Use at most --mem=24000M" member1 --mem=24001
    held member1 -n 20 --overcommit
}

@test "all external jobs together get half of the memory" {
    local first second
    for memory in --mem=12001 --mem=0 "-n4 --mem-per-cpu=3001" "--gpus=2 --mem-per-gpu=6001"; do
        # shellcheck disable=SC2086  # several options
        refused_job "Use at most --mem=12000M" guest1 $memory
    done
    first=$(submit guest1 --mem=7000)
    started "$first"
    second=$(submit guest2 --mem=7000)
    waits "$second" AssocGrpMemLimit
    started "$(submit member1 --mem=17000)"
}

@test "memory is enforced" {
    local job
    job=$(submit guest1 --mem=20 --acctg-freq=task=1 --wrap 'head -c 200M /dev/zero | tail | sleep 3600')
    await "$job" CA F OOM
    grep -q 'exceeded memory limit' "/home/guest1/slurm-$job.out"
}

@test "GPU jobs outrank CPU jobs of their class in every spelling, and members outrank all external jobs" {
    local later=(--begin=now+1hour) cpu gpu member
    cpu=$(field "$(submit guest1 "${later[@]}")" Priority)
    member=$(field "$(submit member1 "${later[@]}")" Priority)
    for spelling in --gres=gpu --gres=gpu:2 --gpus=1 --gpus-per-node=1 "-n1 --gpus-per-task=1" \
        "--sockets-per-node=1 --gpus-per-socket=1"; do
        # shellcheck disable=SC2086  # several options
        gpu=$(field "$(submit guest1 "${later[@]}" $spelling)" Priority)
        ((gpu > 4 * cpu && member > 4 * gpu))
    done
    (($(field "$(submit guest1 "${later[@]}" --gres=gpu:0)" Priority) < 2 * cpu))
    (($(field "$(submit member1 "${later[@]}" --gres=gpu)" Priority) > 4 * member))
}

@test "a GPU is exclusive to its job" {
    started "$(submit member1 --gres=gpu)" "$(submit member1 -p interactive --gres=gpu)"
    waits "$(submit member2 --gres=gpu --oversubscribe)" Resources
}

@test "P8: updates cannot pass the limits" {
    local job gpu_job
    job=$(held guest1 -t 1:00:00)
    gpu_job=$(held guest1 --gres=gpu)
    for change in TimeLimit=3-0 TimeLimit=UNLIMITED TimeMin=3-0 Partition=interactive Partition=batch,interactive \
        QOS=burro-member QOS=long Account=burro-members Gres=gpu:1 TresPerJob=gres:gpu:1 MinMemoryNode=12001 \
        NumCPUs=9 NumTasks=9 CPUsPerTask=9 NumNodes=2 OverSubscribe=NO CoreSpec=1; do
        refused_update guest1 "$job" "$change"
    done
    refused_update guest1 "$job" NumCPUs=4 MinMemoryCPU=4000
    refused_update guest1 "$gpu_job" Gres=gpu:0
    refused_update guest1 "$gpu_job" Gres=gpu:3
    refused_update member1 "$(held member1)" Partition=interactive
    same "$(field "$job" TimeLimit) $(field "$job" QOS) $(field "$job" NumCPUs)" "01:00:00 burro-external 1"
}

@test "P8: harmless changes work" {
    local job
    job=$(held guest1 -t 1:00:00 --gres=gpu)
    for change in JobName=other Comment=note TimeLimit=2-0 TimeLimit=30 MinMemoryNode=2000 NumCPUs=2 Gres=gpu:2 \
        Nice=100 MailType=END Partition=batch Requeue=0 ReqNodeList=burro; do
        update guest1 "$job" "$change"
    done
    as guest1 scontrol release "$job"
    started "$job"
    update guest1 "$job" TimeLimit=20
    same "$(field "$job" JobName) $(field "$job" TimeLimit) $(field "$job" NumCPUs)" "other 00:20:00 2"
    update member1 "$(held member1)" QOS=long TimeLimit=7-0
}

@test "P8: a requeued job is still external, and an admin may grant more" {
    local job
    job=$(submit guest1)
    started "$job"
    as guest1 scontrol requeuehold "$job"
    await "$job" PD
    refused_update guest1 "$job" TimeLimit=3-0
    refused_update guest1 "$job" Gres=gpu:1
    scontrol update job "$job" TimeLimit=4-0
    update guest1 "$job" TimeLimit=3-0
    same "$(field "$job" QOS)" burro-external
}

@test "updates of arrays, of srun's jobs and of finished jobs leave the controller up" {
    local array finished
    array=$(held guest1 --array=1-5)
    update guest1 "${array}_2" TimeLimit=10
    refused_update guest1 "$array" TimeLimit=3-0
    as guest1 salloc sh -c "scontrol update job \$SLURM_JOB_ID TimeLimit=5"
    finished=$(submit guest1 --wrap true)
    await "$finished" CD
    systemctl restart slurmctld
    eventually scontrol ping
    # Slurm first wants the job's index from slurmdbd.
    eventually refused "already finished" guest1 scontrol update job "$finished" TimeLimit=5
    scontrol ping
}
