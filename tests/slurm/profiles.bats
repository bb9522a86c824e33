# sandbox: --profile public
# sandbox: --profile project
# The public and project columns of the profile table.

load helpers

teardown() { empty_queue; }

profile() { jq -r .policy.profile /var/lib/burro/cluster.json; }

@test "batch: 2 days, or 7 with --qos=long at a much lower priority" {
    local normal long
    normal=$(submit guest1 --begin=now+1hour)
    long=$(submit guest1 --begin=now+1hour --qos=long -t 7-0)
    same "$(field "$normal" TimeLimit)" 2-00:00:00
    (($(field "$normal" Priority) > 10 * $(field "$long" Priority)))
    (($(field "$(submit guest1 --begin=now+1hour --gres=gpu)" Priority) > 4 * $(field "$normal" Priority)))
    refused_job "or --qos=long for up to 7 days" guest1 -t 3-0
    refused_job "at most 7 days" guest1 --qos=long -t 8-0
    refused_update guest1 "$normal" TimeLimit=3-0
    refused_update guest1 "$long" QOS=normal
    as guest1 scontrol update job "$long" TimeLimit=6-0
    as guest1 scontrol update job "$normal" QOS=long TimeLimit=3-0
    same "$(field "$normal" QOS)" burro-long
}

@test "batch has N CPUs and interactive 2N on top, N a job, for 8 hours" {
    local jobs=() extra
    for _ in {1..8}; do jobs+=("$(submit guest1)"); done
    jobs+=("$(submit guest2 -p interactive -n 8 -t 8:00:00)" "$(submit member2 -p interactive -n 8)")
    for job in "${jobs[@]}"; do await "$job" R; done
    waits "$(submit guest2 -p interactive)" Resources
    extra=$(submit guest1)
    waits "$extra" Resources Priority
    scancel "${jobs[0]}"
    await "$extra" R
    refused_job "at most 8 hours" guest2 -p interactive -t 8:01:00
    refused_job "at most 8 CPUs" guest2 -p interactive -n 9
    refused_job "heterogeneous" guest2 -n 1 : -n 1
    refused_job "lock everyone else out" guest2 --exclusive
}

@test "memory is tracked on a public machine, and on a project's only if the policy asks" {
    if [[ $(profile) == project ]]; then
        [[ $(scontrol show config) != *DefMemPerCPU* ]]
        started "$(submit member1 --mem=20000)" "$(submit member1 --mem=20000)"
        empty_queue
        with_policy 'memory:\n  enforce: true'
    fi
    has "$(scontrol show config | grep DefMemPerCPU)" "= 1000"
    started "$(submit member1 --mem=20000)"
    waits "$(submit member1 --mem=20000)" Resources
}

@test "anyone may enrol on a public machine" {
    [[ $(profile) == public ]] || skip
    refused_job "slurm_addme" newcomer
    as newcomer slurm_addme
    as newcomer sinter -- true
    refused "public machine" member1 burroctl member add guest1
}

@test "on a project's machine a head adds and removes members, without root" {
    [[ $(profile) == project ]] || skip
    local job
    refused "Ask a head of the project (member1)" newcomer slurm_addme
    refused_job "Ask a head of the project (member1)" newcomer
    refused "only root and the project's heads (member1)" member2 burroctl member add newcomer
    refused "only root and the project's heads (member1)" newcomer burroctl member add newcomer
    refused "no user called 'nobody'; DROP'" member1 burroctl member add "nobody'; DROP"
    same "$(as member1 burroctl member add newcomer)" "newcomer is now a member."
    same "$(as member1 burroctl member list --json | jq -r '.[] | select(.user == "newcomer").class')" member
    job=$(submit newcomer --hold)
    refused "still has jobs" member1 burroctl member remove newcomer
    same "$(state "$job")" PD
    empty_queue
    eventually as member1 burroctl member remove newcomer
    refused_job "Ask a head" newcomer
    as member1 burroctl member add newcomer
    as newcomer srun true
}

@test "a job that only slurmdbd takes to be running keeps its account, and holds up no new one" {
    [[ $(profile) == project ]] || skip
    job=$(submit member2 --wait --wrap true)
    eventually says COMPLETED sacct -nX -j "$job"
    mariadb slurm_acct_db -e "UPDATE burro_job_table SET state = 1, time_end = 0 WHERE id_job = $job"
    refused "still has jobs" member1 burroctl member remove member2
    echo 'profile: public' >/etc/slurm/burro.yaml
    burroctl apply
    accounts=$(sacctmgr -nP show association user=member2 format=account | sort | xargs)
    # slurmctld 24.11 may end the job's record as it reconfigures.
    [[ $(sacct -nX -j "$job") != *RUNNING* ]] || same "$accounts" "burro-members burro-users"
    has "$accounts" burro-users
    as member2 srun true
}
