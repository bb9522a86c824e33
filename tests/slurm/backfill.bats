# sandbox: --sharing timeslice
# sandbox: --sharing weighted
# P9: cores do not sit idle behind a job that waits for something else, and nobody starves.

load helpers
load view_helpers

setup_file() { backfill_often; }
teardown() {
    sacctmgr -i modify qos burro-member set MaxTRESPerUser=gres/gpu=-1 >/dev/null || true
    empty_queue
}

stays_waiting() {
    local job
    backfill_has_run
    for job; do same "$(state "$job")" PD || { scontrol show job "$job" && false; }; done
}

# Under time slicing, an external job passes a member's only if it ends before that is due, as on stock Slurm.
passing_external() {
    local limit=2-0
    [[ $(sharing) == weighted ]] || limit=1:00:00
    submit "$@" -t "$limit"
}

@test "external users who submit and cancel cannot fill the controller's table of jobs" {
    with_policy 'queue: {max_jobs: 2000}'
    eventually nodes_are_up
    submit guest1 --hold --array=1-700
    empty_queue
    refused_job "so that members can always submit" guest1 --hold --array=1-700
    submit member1 --hold --array=1-300
    with_policy ''
    eventually nodes_are_up
}

@test "a job with any limit passes a waiting one if it leaves it its cores, and gets its own priority back" {
    local holder large small larger advice
    holder=$(submit member1 -n 4)
    started "$holder"
    large=$(submit member2 -n 6)
    waits "$large" Resources QOSGrpBilling
    larger=$(submit member2 -n 3 -t 7-0)
    stays_waiting "$larger"
    has "$(words member2 "$larger")" "It fits now, but would still hold what job $large of member2 needs"
    advice=$(why member2 '.advice[0] | split("`")[1]' "$larger")
    small=$(submit member2 -n 1 -t 7-0 --array=1-5)
    started "${small}_1" "${small}_2"
    stays_waiting "$larger" "${small}_3"
    eventually no_rank_is_lent
    eval "as member2 $advice"
    scancel "$small"
    started "$larger"
    same "$(burroctl plan --json | jq .changed)" false
}

@test "a job that passes keeps its size, however it asks for its tasks" {
    local request job usual
    size_of() { echo "$(field "$1" NumTasks) $(field "$1" NumCPUs)"; }
    for request in "--gpus=2 --ntasks-per-gpu=1" "-N1 -n2 --ntasks-per-node=4"; do
        # shellcheck disable=SC2086  # several options
        job=$(submit member1 $request)
        started "$job" "$(submit member1 -n 4)"
        usual=$(size_of "$job")
        waits "$(submit member2 -n 8 --gres=gpu)" Resources QOSGrpBilling
        scancel "$job"
        # shellcheck disable=SC2086  # several options
        job=$(submit member1 --nice=900000 -t 60 $request)
        started "$job"
        eventually no_rank_is_lent
        same "$(size_of "$job")" "$usual"
        empty_queue
    done
}

@test "CPU jobs use the idle cores while a member waits for a GPU, and do not delay that job" {
    local holder waiting member external
    holder=$(submit member1 --gres=gpu:2)
    started "$holder"
    waiting=$(submit member2 -n 2 --gres=gpu)
    waits "$waiting" Resources
    member=$(submit member1 -n 2)
    external=$(passing_external guest1 -n 4)
    started "$member" "$external"
    scancel "$holder"
    started "$waiting"
}

@test "no job passes if it would take memory, a member's cores or a GPU that the waiting job needs" {
    local holder waiting
    holder=$(submit member1 --gres=gpu)
    started "$holder"
    waiting=$(submit member2 -n 6 --gres=gpu:2 --mem=20000)
    waits "$waiting" Resources
    stays_waiting "$(submit guest1 --mem=5000)" "$(submit member1 -n 3)" "$(submit guest1 --gres=gpu)"
    started "$(passing_external guest1 --mem=2000)"
    scancel "$holder"
    started "$waiting"
}

@test "an external job at the memory cap, or short of a GPU, does not block smaller ones" {
    local first large gpu
    first=$(submit guest1 --mem=7000 --gres=gpu:2)
    started "$first"
    gpu=$(submit guest1 --gres=gpu)
    large=$(submit guest1 --mem=7000)
    started "$(submit guest2 --nice=90000)"
    scancel "$first"
    started "$gpu" "$large"
}

@test "while a member waits for another's cores, external jobs use the rest only under weighted sharing" {
    local first second external
    first=$(submit member1 -n 6)
    started "$first"
    second=$(submit member2 -n 8)
    waits "$second" Resources QOSGrpBilling
    external=$(submit guest1 -n 2)
    if [[ $(sharing) == weighted ]]; then started "$external"; else stays_waiting "$external"; fi
    scancel "$first"
    started "$second"
}

@test "a member who waits for external jobs' memory holds up only those who would take it" {
    local external large
    external=$(submit guest1 --mem=12000)
    started "$external"
    large=$(submit member1 --mem=13G)
    waits "$large" Resources
    started "$(submit member2 --mem=100 --nice=200000)"
    stays_waiting "$(submit_seen member2 --mem=11000 --nice=200000 -t 7-0)"
    scancel "$external"
    started "$large"
}

@test "a member at a limit of their own holds up no job and no reclaim, and goes on when their own job ends" {
    local external array
    sacctmgr -i modify qos burro-member set MaxTRESPerUser=gres/gpu=1
    external=$(submit guest1 --gres=gpu)
    started "$external"
    array=$(submit member1 --gres=gpu --array=1-3)
    started "${array}_1"
    started "$(submit member2 --nice=200000)" "$(passing_external guest2)"
    same "$(field "$external" Restarts)" 0
    has "$(words member1 "${array}_2")" "Its owner may have 1 GPU at once"
    started "$(submit member2 --gres=gpu --nice=200000)"
    scancel "${array}_1"
    started "${array}_2"
}

@test "a large CPU job lets a GPU array go first only for gpu.max_lead" {
    local large
    with_policy 'gpu: {max_lead: 10s}'
    # shellcheck disable=SC2016  # for the job's shell
    submit member1 --gres=gpu --array=1-900 --wrap 'sleep $((2 + SLURM_ARRAY_TASK_ID % 3))'
    large=$(submit member2 -n 8)
    started "$large"
    with_policy ''
    (($(date -d "$(field "$large" StartTime)" +%s) >= $(date -d "$(field "$large" SubmitTime)" +%s) + 10))
}

@test "why and status foresee the order and the times in which jobs then start" {
    local jobs job foreseen
    mapfile -t jobs < <(for size in "4 60" "6 120" "8 30" "3 300" "2 200"; do submit member1 -n "${size% *}" -t "${size#* }"; done)
    started "${jobs[0]}"
    settle
    foreseen=$(status_of member2 '.pools[0].waiting | sort_by(.expected_start)[].job' | xargs)
    same "$(why member2 .expected_start "${jobs[1]}")" "$(date -d "$(field "${jobs[0]}" EndTime)" +%s)"
    has "$(as member2 burroctl status)" "expected in 1 hour"
    for job in $foreseen; do
        until [[ $(state "$job") != PD ]]; do
            scancel "$(squeue -h -t R -S e -o %i | head -n 1)"
            settle
        done
        same "$(squeue -h -t PD -o %i | sort | xargs)" "$(xargs -n 1 <<<"${foreseen#*"$job"}" | sort | xargs)"
        foreseen=${foreseen#*"$job"}
    done
}

@test "however burrod stops, no external job passes a waiting member afterwards" {
    local signal holder large later
    for signal in TERM KILL; do
        started "$(submit member2 --gres=gpu:2)"
        waits "$(submit member1 --gres=gpu)" Resources
        passing_external guest1 --array=1-200 --wrap 'sleep 1'
        eventually bash -c 'sacct -nX -u guest1 -s CD -S now-10seconds -E now | grep .'
        systemctl kill -s "$signal" burrod-control
        eventually bash -c '! systemctl is-active burrod-control'
        [[ $signal == KILL ]] || no_rank_is_lent
        empty_queue
        holder=$(submit member2 -n 2)
        started "$holder"
        large=$(submit member1 -n 8 --mem=16G)
        later=$(submit guest1 -n 2 --mem=12000)
        stays_waiting "$later"
        scancel "$holder"
        started "$large"
        systemctl start burrod-control
        empty_queue
    done
}
