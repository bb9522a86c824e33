# sandbox: --policy etc/examples/pools.yaml
# one suite is enough
# Two open-project pools and an ordinary partition, on four nodes, from a login host.

load helpers
load cluster_helpers

setup_file() {
    gpasswd -a guest1 users >/dev/null # the members of genomes
    burroctl apply >/dev/null
    eventually in_account guest1 genomes-members
}

teardown() { empty_queue; }

in_account() { sacctmgr -nP show association "user=$1" format=account | grep -qx "$2"; }
where() { squeue -h -j "$1" -o '%P %a %N'; }

@test "a second apply changes nothing on any host, and every check passes" {
    local host
    for host in burro ws1 ws2 node1 node2 login; do
        same "$host $(on "$host" burroctl apply --json | jq .changed)" "$host false"
        on "$host" burroctl check
    done
}

@test "each duty runs where it belongs" {
    running_on() { for unit in burrod-control burrod-node; do on "$1" systemctl is-active "$unit" || true; done | xargs; }
    same "$(running_on burro)" "active inactive"
    same "$(running_on ws1)" "active active"
    same "$(running_on node1)" "inactive active"
    same "$(running_on login)" "inactive inactive"
}

@test "a job with no partition goes to its owner's pool, and in the other pool they are external" {
    local own other theirs
    own=$(submit member1) other=$(submit member1 -p genomes) theirs=$(submit guest1)
    started "$own" "$other" "$theirs"
    same "$(where "$own")" "optics optics-members ws1"
    same "$(where "$other")" "genomes-ext genomes-external ws2"
    same "$(where "$theirs")" "genomes genomes-members ws2"
}

@test "each pool and partition has its own default memory and limits" {
    same "$(field "$(submit guest2 -p optics)" MinMemoryCPU)" 1000M
    same "$(field "$(submit guest2 -p genomes)" MinMemoryCPU)" 500M
    same "$(field "$(submit guest2 -p compute)" MinMemoryCPU)" 2000M
    submit guest2 -p optics --mem=7G
    refused_job "may hold at most 6000M" guest2 -p genomes --mem=7G
    refused_job "a job in 'compute' may run for at most 3 days" guest2 -p compute -t 4-0
    refused_job "neither can be listed with another" guest2 -p compute,optics
}

@test "a job cannot be moved from one pool or partition to another" {
    local job target
    job=$(submit guest2 -p compute --hold)
    run ! as guest2 scontrol update job "$job" Partition=optics
    job=$(submit member1 --hold)
    for target in genomes compute; do run ! as member1 scontrol update job "$job" "Partition=$target"; done
    same "$(field "$job" Partition)" optics
}

@test "work on the ordinary partition uses up no pool's limits" {
    local wide
    wide=$(submit guest2 -p compute -N 2 -n 20 --mem-per-cpu=2000)
    started "$wide"
    same "$(where "$wide")" "compute burro-cluster node[1-2]"
    started "$(submit guest2 -p optics --mem=12000M)" "$(submit guest2 -p genomes --mem=6000M)"
}

@test "a full pool holds up no other, and members share its threads with external jobs" {
    local external member waiting
    external=$(submit guest2 -p optics -n 8)
    started "$external"
    member=$(submit member1 -n 8)
    started "$member"
    waiting=$(submit member2 -n 8)
    waits "$waiting" QOSGrpBilling Resources
    same "$(common_cores "$member" "$external")" 8
    started "$(submit guest2 -p genomes -n 8)" "$(submit guest2 -p compute)"
}

@test "a GPU is reclaimed in the member's own pool only, and a paused victim gets SIGTERM" {
    local victim bystander claimant
    with_policy 'sharing: timeslice\ntimeslice: 12s' # so that the reclaim falls within one turn
    for host in ws1 ws2; do on "$host" burroctl apply >/dev/null; done
    victim=$(submit guest2 -p optics -n 8 --gres=gpu:2 --wrap 'trap "echo got SIGTERM; exit 1" TERM; echo up
        while :; do sleep 3600 & wait; done') # or it could end with its sleep, before its own signal
    bystander=$(submit guest2 -p genomes --gres=gpu:2)
    eventually grep -q up "/home/guest2/slurm-$victim.out"
    started "$bystander" "$(submit member2 -n 4)"
    claimant=$(submit member1 --gres=gpu --hold)
    await "$victim" S
    eventually pgrep -u guest2 -r T sleep
    as member1 scontrol release "$claimant"
    started "$claimant"
    same "$(field "$victim" Restarts) $(field "$bystander" Restarts)" "1 0"
    has "$(<"/home/guest2/slurm-$victim.out")" "got SIGTERM"
}

@test "a pool reclaims its GPUs while the controller's burrod is down" {
    local victim
    victim=$(submit guest2 -p optics --gres=gpu:2)
    started "$victim"
    systemctl stop burrod-control
    run started "$(submit member1 --gres=gpu)"
    systemctl start burrod-control
    same "$status $(field "$victim" Restarts)" "0 1"
    eventually burroctl member list
}

@test "from the login host, a newcomer enrols in every pool and sinter finds the user's place" {
    run at login newcomer slurm_addme
    has "$output" "optics-external"
    has "$output" "genomes-external"
    same "$(at login member1 sinter -- hostname)" ws1
    same "$(at login guest1 sinter -- hostname)" ws2
    has "$(at login newcomer sinter -- hostname)" node1
}

@test "a pool's reboot is told to its jobs and to sinter, wherever they come from" {
    local name
    name=optics-reboot-$(date -d '75 minutes' +%s) # as burro-machine makes it on ws1
    scontrol create reservation "Reservation=$name" StartTime=now+1hour Duration=30 Nodes=ws1 Users=root Flags=MAINT
    is_told() { as member1 sbatch --test-only --wrap true "$@" 2>&1 | grep 'the machine reboots'; }
    eventually is_told -p optics
    run ! is_told -p genomes
    run at login member1 sinter --immediate -- true
    scontrol delete "Reservation=$name"
    has "$output" "sinter: the machine reboots"
}

@test "external users cannot fill the controller's table of jobs" {
    submit guest2 -p optics --hold --array=1-1000
    refused_job "so that members can always submit" guest2 -p optics --hold --array=1-1000
    submit member1 --hold --array=1-1000
}

@test "in projects' pools, a head adds members to their own, and root names one" {
    sed -i 's/^profile: .*/profile: project/; /^sharing/d; /^timeslice/d; s/groups: \[users\]/heads: [guest1]/' /etc/slurm/burro.yaml
    burroctl apply --yes
    same "$(at login guest1 burroctl member add guest2)" "guest2 is now a member."
    in_account guest2 genomes-members
    run -1 at login guest1 burroctl member add optics/guest2
    run -1 burroctl member add guest2
    has "$output" "as in optics/guest2"
    run ! in_account guest2 optics-members
    burroctl member add optics/guest2
    in_account guest2 optics-members
}
