# sandbox: --nodes 5
# Jobs on the four nodes of the partition compute: real steps without cgroups, and plain files in place of cgroups.
# shellcheck disable=SC2016  # jobs and jq expand their own variables

load helpers
load report_helpers
load cluster_helpers

nodes=(node1 node2 node3 node4)
plugstack=/etc/slurm/plugstack.conf

setup_file() {
    with_policy 'mail: {program: burro}'
    eventually nodes_are_up
    install /build/tests/support/workload /usr/local/bin/
    cp "$plugstack" /tmp/plugstack
    for node in "${nodes[@]}"; do eventually polls_for_requests "$node"; done
}

teardown() {
    local node
    cp /tmp/plugstack "$plugstack"
    for node in $(sinfo -h -N -t down -o %N); do revive "$node"; done
    empty_queue
}

submit_wide() { submit member1 -p compute -N4 --mem=400 "$@"; }

# Usage: measured_wide SBATCH_OPTION...   Prints the id of a running job that has used N CPU-seconds and N0 MiB on nodeN.
measured_wide() {
    local job n folder
    : >"$plugstack"
    job=$(submit_wide "$@")
    started "$job" >&2
    for n in 1 2 3 4; do
        folder=/tmp/cgroups/$job/node$n
        cpu_seconds=$n stand_in_cgroup "$folder" $((n * 10))
        cp "$folder"/memory.{current,peak}
        on "node$n" env SEVERAL_NODES=1 OWNER="$(id -u member1)" /build/tests/support/announce "$job" "$folder"
    done
    echo "$job"
}

# Usage: end_on JOB NODE...
end_on() {
    local node
    for node in "${@:2}"; do empty_stand_in "/tmp/cgroups/$1/$node"; done
}

# Usage: seen_by USER JOB EXPECTED   The CPU-seconds of each node, as the user gets them on the login host.
seen_by() {
    same "$(at login "$1" promseff --json "$2" | jq -r '[.nodes[].cpu_seconds | round | tostring] | join(" ")')" "$3"
}

spools_are_empty() {
    [[ -z $(find /opt/sandbox/disks/*/{var/lib/burro/node/spool,run/burrod-node/runs} -type f 2>/dev/null) ]]
}

@test "a batch job has a row a node in its output, its summary, its mail, promseff and rseff" {
    job=$(submit_wide --mail-type=END -c 2 --wrap \
        'srun bash -c "workload truth.\$SLURMD_NODENAME burn 0.\$((2 * \${SLURMD_NODENAME#node}))"')
    eventually has_mail member1 'Figures from'
    same "$(comments "$job" | wc -l)" 1
    rows_are "$job" '"\(.cpus)/\(.total_memory / 1048576)"' "2/400 2/400 2/400 2/400"
    read -ra seconds < <(row_figures "$job" .total_time)
    for n in 1 2 3 4; do between "${seconds[n - 1]}" "0.$((2 * n)) - 0.02" "0.$((2 * n)) + 0.19"; done

    output=$(<"/home/member1/slurm-$job.out")
    same "$(grep -c 'JOB EFFICIENCY REPORT' <<<"$output")" 1
    for report in "$output" "$(mail_to member1)" "$(at login member1 promseff "$job")"; do
        for node in "${nodes[@]}"; do
            [[ $(row "$report" "Node $node") =~ ^2\ cores,\ CPU\ [0-9.]+%,\ largest\ process ]]
        done
    done
    figure_between "$job" .cpu_seconds 1.9 2.8
    same "$(at login member1 rseff --node "$job" | grep -o 'node[1-4]' | xargs)" "${nodes[*]}"
    eventually spools_are_empty
}

@test "steps on some of the nodes add up, with or without a batch script" {
    job=$(submit_wide --wrap 'for node in node2 node2 node3; do srun -N1 -n1 -w $node workload truth burn 0.3; done')
    eventually has_summaries "$job"
    rows_are "$job" '.total_time | if . then . / 0.3 | floor else . end' "0 2 1 null"
    has "$(row "$(promseff "$job")" "Node node4")" "1 core, CPU unknown, memory unknown of 400.00 MB"

    job=$(at login member1 srun -p compute -N4 printenv SLURM_JOB_ID | sort -u)
    eventually has_summaries "$job"
    rows_are "$job" 'has("total_time")' "true true true true"
    eventually spools_are_empty
}

@test "jobs that end together lose no row" {
    job=$(submit_wide -a 1-16 -o /dev/null --wrap 'srun true')
    patience=120 eventually has_summaries "$job" 16
    eventually spools_are_empty
    for comment in $(comments "$job"); do same "$(unpack "$comment" | jq '[.nodes[].total_time | numbers] | length')" 4; done
}

@test "promseff shows a running job from the login host, and its summary waits for the last node" {
    job=$(measured_wide)
    eventually seen_by guest1 "$job" "1 2 3 4"
    report=$(on node2 promseff "$job")
    same "$(row "$report" "Memory Efficiency")" "6.25% of 1.56 GB"
    has "$(row "$report" "Node node3")" "30.00 MB of 400.00 MB"
    # Without a job's id, promseff asks Slurm and the nodes itself.
    has "$(row "$(at login member1 promseff)" "Node node3")" "30.00 MB of 400.00 MB"
    scancel "$job"
    finish "$job"
    end_on "$job" node1 node2 node3
    settle
    same "$(comments "$job")" ""
    end_on "$job" node4
    eventually has_summaries "$job"
    rows_are "$job" '"\(.total_time | round)/\(.used_memory / 1048576)/\(.measured_time)"' "1/10/null 2/20/null 3/30/null 4/40/null"
}

@test "parts wait for burrod control, and a node whose daemon was down adds its row later" {
    job=$(measured_wide)
    eventually seen_by member1 "$job" "1 2 3 4"
    systemctl stop burrod-control
    on node2 systemctl stop burrod-node
    scancel "$job"
    finish "$job"
    end_on "$job" "${nodes[@]}"
    systemctl start burrod-control
    eventually has_summaries "$job"
    rows_are "$job" '.used_memory | if . then . / 1048576 else . end' "10 null 30 40"
    on node2 systemctl start burrod-node
    eventually rows_are "$job" '.used_memory / 1048576' "10 20 30 40"
    eventually spools_are_empty
}

@test "somebody else's comment stays, and promseff gets the figures from the nodes" {
    job=$(measured_wide)
    eventually seen_by member1 "$job" "1 2 3 4"
    scontrol update job "$job" AdminComment='ticket 7'
    scancel "$job"
    finish "$job"
    end_on "$job" "${nodes[@]}"
    eventually spools_are_empty
    same "$(comments "$job")" 'ticket 7'
    seen_by member1 "$job" "1 2 3 4"
}

@test "a node that dies keeps its row, with the last that it sent" {
    job=$(measured_wide --no-requeue)
    eventually seen_by member1 "$job" "1 2 3 4"
    eventually has_sent "$job" node3
    power off node3
    scontrol update NodeName=node3 State=DOWN Reason=off
    end_on "$job" node1 node2 node4
    eventually has_summaries "$job"
    rows_are "$job" '"\(.total_time | round)/\(has("measured_time"))"' "1/false 2/false 3/true 4/false"
    report=$(prose "$(at login member1 promseff "$job")")
    has "$report" "30.00 MB of 400.00 MB; lost after"
    has "$report" "the sums lack all or part of 1 node"
}

# Usage: has_sent JOB NODE   With the node's daemon paused, burrod control answers from what it was sent.
has_sent() {
    local reply
    on "$2" systemctl kill -s STOP burrod-node
    reply=$(printf 'figures\n%s:%s%s: %s' "${#2}" "$2" $((${#1} + 1)) "$1" | ask_control)
    on "$2" systemctl kill -s CONT burrod-node
    [[ $reply == *" lost"* ]]
}

@test "when the first node dies, the others still make the summary of the requeued run" {
    job=$(submit_wide --wrap 'srun workload truth burn 0.2; touch begun.$SLURM_JOB_ID; sleep 3600')
    eventually test -e "/home/member1/begun.$job"
    eventually has_sent "$job" node1
    power off node1
    scontrol update NodeName=node1 State=DOWN Reason=off
    eventually has_summaries "$job"
    rows_are "$job" '"\(.cpus // .lone_cpus)/\(.total_time > 0.15)"' "1/false 1/true 1/true 1/true"
    rows_are "$job" 'has("total_time")' "false true true true"
    scancel "$job"
}

@test "a job that outlives a node has one summary, with all four" {
    job=$(submit_wide --no-kill --wrap 'srun workload truth burn 0.2; touch begun.$SLURM_JOB_ID
        until [ -e go.$SLURM_JOB_ID ]; do sleep 0.2; done')
    eventually test -e "/home/member1/begun.$job"
    eventually has_sent "$job" node4
    power off node4
    scontrol update NodeName=node4 State=DOWN Reason=off
    touch "/home/member1/go.$job"
    eventually has_summaries "$job"
    same "$(comments "$job" | grep -c .)" 1
    same "$(figure "$job" '[.state, .nodes[].name] | join(" ")')" "COMPLETED ${nodes[*]}"
    has "$(row "$(<"/home/member1/slurm-$job.out")" "Node node2")" "1 core, CPU"
}

@test "a node that the job gives back counts only while it was held" {
    job=$(submit_wide --wrap 'srun workload truth burn 0.2; scontrol update JobId=$SLURM_JOB_ID NumNodes=3 >/dev/null
        until [ -e go.$SLURM_JOB_ID ]; do sleep 0.2; done')
    eventually says 3 field "$job" NumNodes
    touch "/home/member1/go.$job"
    eventually has_summaries "$job"
    rows_are "$job" 'has("held_time")' "false false false true"
    has "$(prose "$(at login member1 promseff "$job")")" "given back after"
}

@test "with PrivateData=jobs, only the owner and operators get figures from other hosts" {
    echo PrivateData=jobs >>/etc/slurm/slurm.conf
    systemctl restart slurmctld
    eventually squeue
    job=$(measured_wide)
    eventually seen_by member1 "$job" "1 2 3 4"
    forwarded=$(jq -nc --arg ask "$(request measurements "[$job]")" '{node1: $ask}')
    # The first is as a slurmstepd of release 0.1 asks.
    for request in "$(printf 'figures\n5:node1%s: %s' $((${#job} + 1)) "$job")" \
        "$(request measurements "{\"node1\":[$job]}")" "$(request forward "$forwarded")"; do
        has "$(printf %s "$request" | as member1 bash -c "$(declare -f ask_control); ask_control")" JS1:
        [[ $(printf %s "$request" | as guest1 bash -c "$(declare -f ask_control); ask_control") =~ ^\+$|result.*\[\] ]]
    done
    [[ $(at login guest1 promseff "$job" 2>&1) != *"30.00 MB"* ]]
    sacctmgr -i modify user guest2 set AdminLevel=Operator
    eventually seen_by guest2 "$job" "1 2 3 4"
}
