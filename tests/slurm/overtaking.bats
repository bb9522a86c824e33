# sandbox: --sharing timeslice
# sandbox: --sharing weighted
# Cores do not sit idle behind a job that waits for something else.

load helpers

teardown() {
    empty_queue
    eventually gates_are_closed
}

@test "CPU jobs use the idle cores while a member waits for a GPU, and do not delay that job" {
    local holder waiting member external
    holder=$(submit member1 --gres=gpu:2)
    started "$holder"
    waiting=$(submit member2 -n 2 --gres=gpu)
    waits "$waiting" Resources
    member=$(submit member1 -n 2)
    external=$(submit guest1 -n 5)
    started "$member" "$external"
    same "$(burroctl plan --json | jq .changed)" false
    scancel "$holder"
    started "$waiting"
}

@test "no job overtakes if it would take memory, a member's cores or a GPU that the waiting job needs" {
    local holder waiting job
    holder=$(submit member1 --gres=gpu)
    started "$holder"
    waiting=$(submit member2 -n 6 --gres=gpu:2 --mem=20000)
    waits "$waiting" Resources
    for request in "guest1 --mem=5000" "member1 -n 3" "guest1 --gres=gpu"; do
        # shellcheck disable=SC2086  # a user and options
        job=$(submit $request)
        settle
        same "$(state "$job")" PD
        scancel "$job"
    done
    started "$(submit guest1 --mem=2000)"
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
    waits "$second" QOSGrpCpuLimit
    external=$(submit guest1 -n 2)
    if [[ $(sharing) == weighted ]]; then
        started "$external"
    else
        settle
        same "$(state "$external")" PD
    fi
    scancel "$first"
    started "$second"
}

@test "a gate that a crash left open defers new external jobs, and is closed at the next start" {
    systemctl stop burrod-control
    sacctmgr -i modify qos burro-member set MinPrioThresh=2000000000
    touch /var/lib/burro/control/gate-open.burro
    local job
    job=$(submit guest1)
    [[ $(field "$job" EligibleTime) > $(field "$job" SubmitTime) ]]
    systemctl start burrod-control
    eventually gates_are_closed
}
