# sandbox: --bare --nodes 3
# P10: what jobs in the site's own partitions experience is the same with a pool on another node, and the pool keeps
# its promises under the site's settings.

load helpers

conf=/etc/slurm/slurm.conf

setup_file() {
    sed -i 's/^PartitionName=main Nodes=ALL/PartitionName=main Nodes=node[1-2]/' $conf
    echo 'SchedulerParameters=bf_interval=1,batch_sched_delay=0' >>$conf
    cp $conf /tmp/plain.conf
    printf 'profile: open-project\nnode: {name: burro}\nproject: {groups: [project]}\n' >/etc/slurm/burro.yaml
}

teardown() {
    empty_queue
    burroctl revert >/dev/null
    cp /tmp/plain.conf $conf
}

site() {
    printf '%s\n' "$@" >>$conf
    restart_slurm
}

apply_everywhere() {
    local host
    burroctl apply --yes >/tmp/applied
    for host in node1 node2; do on "$host" burroctl apply >/dev/null; done
    eventually nodes_are_up
}

# What any job outside the pool can tell of its surroundings.
everyday() {
    local job
    job=$(submit guest1 -n 3 --wrap 'srun -n 1 env')
    await "$job" CD
    for key in Partition Account QOS NumCPUs TimeLimit; do field "$job" "$key"; done |
        sed 's/^365-00:00:00$/UNLIMITED/' # which a job gets if it happens to be started by Slurm's backfill
    grep -oE '^SLURM_(MPI|PMIX|CPU)[A-Z_]*' "/home/guest1/slurm-$job.out" | sort
    as guest1 sbatch --test-only -N 3 --wrap true 2>&1 | grep -c 'to start' || true
    scontrol show config | grep -E '^(SchedulerType|Preempt|Priority|MpiDefault|MailProg|LaunchParameters|EnforcePartLimits)'
    scontrol -o show node 'node[1-2]' | grep -oE '(Sockets|ThreadsPerCore|Weight|Partitions)=\S+'
}

# Usage: is_unchanged SCENARIO   It prints what it sees, and fails if a job does not do what the site means it to.
is_unchanged() {
    { everyday && "$1"; } >/tmp/before || { cat /tmp/before && false; }
    empty_queue
    apply_everywhere
    { everyday && "$1"; } >/tmp/after || { cat /tmp/after && false; }
    diff /tmp/before /tmp/after
    empty_queue
    pool_keeps_its_promises
}

pool_keeps_its_promises() {
    local external member early waiting
    external=$(submit guest1 -p batch -n 8 --gres=gpu --mem=1000)
    started "$external"
    member=$(submit member1 -p batch -n 6 --mem=22000)
    started "$member" "$(submit member1 -p interactive -n 5 --mem=100)" "$(submit member2 -p interactive -n 5 --mem=100)"
    early=$(submit guest2 -p batch --mem=12000 --gres=gpu --hold)
    waiting=$(submit member2 -p batch -n 4 --mem=20000 --nice=1000)
    as guest2 scontrol release "$early"
    started "$(submit member2 -p batch -n 2 --mem=100 -t 7-0 --nice=2000)"
    same "$(squeue -h -t S) $(field "$external" Restarts)" " 0"
    started "$(submit member1 -p interactive --gres=gpu:2 --mem=100)"
    systemctl restart slurmctld
    eventually nodes_are_up
    scancel -p interactive
    scancel "$member"
    started "$waiting"
    same "$(state "$early")" PD
}

owner_preempts() {
    local low
    low=$(submit guest1 -w node1 -n 8)
    started "$low" && started "$(submit member1 "${owner[@]}" -w node1 -n 8)" && await "$low" "$fate"
}

@test "a site that preempts by partition" {
    site PreemptType=preempt/partition_prio PreemptMode=REQUEUE 'PartitionName=owner Nodes=node1 PriorityTier=10'
    owner=(-p owner) fate=PD
    is_unchanged owner_preempts
}

@test "a site that suspends by partition" {
    site PreemptType=preempt/partition_prio PreemptMode=SUSPEND,GANG 'PartitionName=owner Nodes=node1 PriorityTier=10'
    owner=(-p owner) fate=S
    is_unchanged owner_preempts
}

@test "a site that preempts by QOS, and lets nobody new into its partitions" {
    sacctmgr -i add qos urgent Preempt=normal
    sacctmgr -i modify user member1 set QOS+=urgent
    site PreemptType=preempt/qos PreemptMode=CANCEL AccountingStorageEnforce=qos
    owner=(--qos=urgent) fate=PR
    is_unchanged owner_preempts
    as newcomer slurm_addme
    as newcomer timeout 60 srun -p batch true
    refused_job "only for the pools" newcomer
    refused_job "only for the partitions 'batch' and 'interactive'" guest1 -A burro-external
}

priorities() {
    local job
    for request in "-n 1" "-n 16" "-n 1 --qos=urgent" "-n 4 --nice=50"; do
        # shellcheck disable=SC2086  # several options
        field "$(submit member1 --begin=now+1hour $request)" Priority
    done
}

@test "a site with priority weights of its own" {
    sacctmgr -i add qos urgent || true
    sacctmgr -i modify qos urgent set Priority=10
    sacctmgr -i modify user member1 set QOS+=urgent || true
    site PriorityType=priority/multifactor PriorityWeightJobSize=50000000 PriorityWeightQOS=1000000000 PriorityWeightPartition=7000
    is_unchanged priorities
    same "$(sort -u /tmp/after | grep -cE '^[0-9]{6,}$')" 4
}

jobs_share_a_node() {
    started "$(submit guest1 -w node1)" "$(submit guest2 -w node1)" "$(submit guest2 -w node1 -n 6)"
}

@test "a site that counts no memory and has no accounts is told, and its jobs still share nodes" {
    sed -i 's/CR_Core_Memory/CR_Core/; /^DefMemPerCPU/d' $conf
    site PriorityType=priority/basic
    as newcomer timeout 60 srun true
    run -1 burroctl apply
    has "$output" "Slurm counts memory: a job in main waits"
    has "$output" "gets 3000M a CPU instead of any amount"
    has "$output" "have none: newcomer."
    is_unchanged jobs_share_a_node
    refused_job slurm_addme newcomer
    as newcomer slurm_addme
    as newcomer timeout 60 srun true
}

@test "time slicing names gang scheduling, and goes by the settings that slurmctld has" {
    site PreemptType=preempt/partition_prio PreemptMode=REQUEUE
    sed -i /^Preempt/d $conf
    sed '$a sharing: timeslice' /etc/slurm/burro.yaml >/tmp/timeslice.yaml
    run -1 burroctl apply -f /tmp/timeslice.yaml
    has "$output" "Gang scheduling is on: jobs in main"
    has "$output" "Until now they were preempted for partitions of a higher PriorityTier."
    [[ $output != *"can crash"* ]]
}
