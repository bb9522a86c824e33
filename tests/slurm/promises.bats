# sandbox: --sharing timeslice
# sandbox: --sharing weighted
# P1 to P4 and P7: who starts, on which cores, and who is paused.

load helpers

setup_file() { backfill_often; }
teardown() { empty_queue; }

@test "P1: a member's waiting job goes before external ones that came first" {
    local holder early member
    holder=$(submit member1 --mem=24000)
    started "$holder"
    early=$(submit guest1 --mem=12000 --gres=gpu)
    member=$(submit member2 --mem=20000 --nice=2000000000)
    (($(field "$member" Priority) > $(field "$early" Priority)))
    scancel "$holder"
    started "$member"
    waits "$early" Resources
}

@test "P1: a large member's job does not starve behind small external ones" {
    local first=() large later
    for _ in 1 2 3; do first+=("$(submit guest1 --mem=3000 -t 60)"); done
    started "${first[@]}"
    large=$(submit member1 -n 8 --mem=23500)
    later=$(submit_seen guest2 --array=1-20 --mem=1000)
    for job in "${first[@]}"; do
        backfill_has_run
        same "$(squeue -h -t R,S -u guest2)" ""
        scancel "$job"
    done
    started "$large"
    same "$(squeue -h -j "$later" -o %t)" PD
}

@test "P2: a member's job shares cores with external CPU and GPU jobs at once" {
    local cpu gpu member
    cpu=$(submit guest1 -n 5)
    gpu=$(submit guest2 -n 3 --gres=gpu)
    started "$cpu" "$gpu"
    member=$(submit member1 -n 8 --gres=gpu)
    started "$member"
    if [[ $(sharing) == timeslice ]]; then
        await "$member" R
        await "$cpu" S
        await "$gpu" S
        await "$cpu" R
        await "$member" S
    else
        settle
        same "$(squeue -h -o %t | sort -u)" R
    fi
    same "$(field "$gpu" Restarts)" 0
}

@test "P3: an external job starts only on cores that members do not use" {
    local member fits too_many
    member=$(submit member1 -n 6)
    started "$member"
    fits=$(submit guest1 -n 2)
    started "$fits"
    same "$(common_cores "$member" "$fits")" 0
    too_many=$(submit guest2 -n 1)
    waits "$too_many" Resources QOSGrpBilling
}

@test "P3: nor does it start under a member who is sharing with another external job" {
    local left right member late
    left=$(submit guest1 -n 4)
    right=$(submit guest1 -n 4)
    started "$left" "$right"
    member=$(submit member1 -n 8)
    started "$member"
    scancel "$right"
    await "$right" CA
    late=$(submit guest2 -n 2)
    waits "$late" Resources QOSGrpBilling
    scancel "$member"
    started "$late"
}

@test "P4: a member waits for a member, with or without external jobs" {
    local external first second
    external=$(submit guest1 -n 8)
    started "$external"
    first=$(submit member1 -n 5)
    started "$first"
    second=$(submit member2 -n 4)
    waits "$second" Resources QOSGrpBilling
    scancel "$first"
    started "$second"
}

@test "P7: interactive jobs start on a full machine with a queue, and are never paused" {
    local external member one two
    external=$(submit guest1 -n 8 --mem=1000)
    started "$external"
    member=$(submit member1 -n 8 --mem=1000)
    started "$member"
    submit member1 -n 8 --gres=gpu --array=1-50
    submit guest1 --array=1-50
    one=$(submit member1 -p interactive -n 8)
    two=$(submit member2 -p interactive -n 8)
    await "$one" R
    await "$two" R
    if [[ $(sharing) == timeslice ]]; then
        await "$member" R
        await "$member" S
        await "$member" R
    fi
    settle
    for job in "$one" "$two"; do same "$(state "$job") $(field "$job" SuspendTime)" "R None"; done
}

@test "P7: no one member can fill interactive, and it takes no arrays" {
    started "$(submit member1 -p interactive -n 8)"
    second=$(submit member1 -p interactive -n 8)
    settle
    same "$(state "$second")" PD
    as member2 timeout 60 sinter -n 8 -- true
    refused_job "takes no arrays. Use -p batch" member1 -p interactive --array=1-2
}

@test "P1: external jobs do not starve a member's waiting session" {
    local first job
    mapfile -t first < <(for _ in 1 2 3 4; do submit guest1 --mem=3000 -t 60; done)
    started "${first[@]}"
    as member1 sinter --mem=22G -- true 3>&- &
    eventually says PD squeue -h -u member1 -o %t
    submit_seen guest2 --mem=3000 --array=1-20
    for job in "${first[@]::2}"; do
        scancel "$job"
        await "$job" CA
        backfill_has_run
        same "$(squeue -h -t R,S -u guest2)" ""
    done
    scancel "${first[@]:2}"
    wait $!
}

@test "P7: a waiting interactive request does not hold up batch, even if it names the node" {
    local third member external
    started "$(submit member1 -p interactive -n 5)" "$(submit member1 -p interactive -n 5)"
    third=$(submit member2 -p interactive -n 5 -w burro)
    waits "$third" Resources
    external=$(submit guest1 -n 1)
    [[ $(sharing) == weighted ]] || started "$external"
    member=$(submit member2 -n 4)
    started "$member"
    same "$(state "$third")" PD
}

@test "P8: a job that its owner holds after it has started keeps its turns" {
    [[ $(sharing) == timeslice ]] || skip "nothing is paused"
    local external
    external=$(submit guest1 -n 8)
    started "$external"
    started "$(submit member1 -n 8)"
    await "$external" S
    as guest1 scontrol hold "$external"
    await "$external" R
}
