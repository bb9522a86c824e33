# sandbox: --bare
# burroctl on a Slurm that is already in use. The tests follow on from each other.

load helpers

fingerprint() {
    find /etc/slurm/ -type f ! -name burro.yaml -exec sha256sum {} + | sort
    sacctmgr -nP show qos format=name,maxwall,grptres
    sacctmgr -nP show association format=account,user,qos
    sacctmgr -nP show user withcoord format=user,defaultaccount,adminlevel,coordinators
}

setup_file() {
    sacctmgr -i modify user member2 set AdminLevel=Operator
    sacctmgr -i add coordinator account=site names=guest2
    fingerprint >/tmp/original
}

hook=/usr/lib/systemd/system/slurmctld.service.d/hook.conf
teardown() {
    rm -f "$hook"
    empty_queue
}
policy() { printf '%b\n' "$1" >/etc/slurm/burro.yaml; }
open_project='profile: open-project\nproject:\n  groups: [project]'

@test "init writes a policy once, and plan shows the changes without making them" {
    run -0 burroctl init
    has "$(</etc/slurm/burro.yaml)" "8 CPUs, 24000M of memory, 2 GPUs"
    run -1 burroctl init --profile public
    run -0 as guest1 burroctl plan
    has "$output" "+Include burro.conf"
    has "$output" "sacctmgr add qos burro-external"
    has "$output" "burro is also in your partition main"
    refused "only root" guest1 burroctl apply --yes
    same "$(fingerprint)" "$(</tmp/original)"
}

@test "a bad policy gets file, line and cause, and changes nothing" {
    policy "$open_project\nbatch:\n  max_tme: 2d"
    run -1 burroctl apply --yes
    has "$output" "$(realpath /etc/slurm)/burro.yaml:5: unknown key 'batch.max_tme'; did you mean 'max_time'?"
    policy 'profile: open-project\nproject:\n  groups: [porject]'
    run -1 burroctl apply --yes
    has "$output" "'porject', and there is no such Unix group"
    same "$(fingerprint)" "$(</tmp/original)"
}

@test "apply refuses to drop the job of a user who has no account" {
    local job
    policy "$open_project"
    job=$(submit newcomer --hold)
    run -1 burroctl apply --yes
    has "$output" "Slurm would drop job $job"
    same "$(fingerprint)" "$(</tmp/original)"
    scancel "$job"
}

@test "apply refuses when a budget that nothing enforces now could kill a running job" {
    local job
    job=$(submit guest1)
    await "$job" R
    sacctmgr -i modify account site set GrpWall=1
    run -1 burroctl apply --yes
    sacctmgr -i modify account site set GrpWall=-1
    has "$output" "MaxTRESMins of site could kill job $job"
}

@test "apply refuses to lose the job of a partition that is in no file" {
    local job
    scontrol create PartitionName=adhoc Nodes=burro
    job=$(submit guest1 -p adhoc --hold)
    run -1 burroctl apply --yes
    has "$output" "The partition of job $job would be gone"
    empty_queue
    scontrol delete PartitionName=adhoc
}

@test "apply judges harm by what slurmctld runs with, and not by an edit that it has yet to read" {
    local job
    job=$(submit guest1)
    await "$job" R
    sed -i s,proctrack/linuxproc,proctrack/pgid, /etc/slurm/slurm.conf
    run -1 burroctl apply --yes
    sed -i s,proctrack/pgid,proctrack/linuxproc, /etc/slurm/slurm.conf
    has "$output" "Changing ProctrackType would kill job $job"
}

# Usage: before_controller_starts SCRIPT   It runs at each start, until the test ends.
before_controller_starts() {
    printf '#!/bin/bash\n%s\n' "$1" | install /dev/stdin /tmp/hook
    echo ExecStartPre=/tmp/hook >"$hook"
}

@test "apply rolls back by itself when slurmctld does not come up" {
    before_controller_starts "sed -i s,^JobSubmitPlugins=.*,JobSubmitPlugins=absent, /etc/slurm/burro.conf"
    run -1 burroctl apply --yes
    [[ $output == *"slurmctld did not come up. It said: "*absent*"fatal: "* ]]
    same "$(fingerprint | grep /etc)" "$(grep /etc /tmp/original)"
    as member1 srun true
}

@test "apply rolls back when it is interrupted, and again on the way back, and the running job lives" {
    local job
    job=$(submit guest1)
    await "$job" R
    before_controller_starts 'xargs kill -TERM </tmp/pid'
    run -1 bash -c 'echo $$ >/tmp/pid && exec burroctl apply --yes'
    has "$output" "interrupted"
    same "$(fingerprint | grep /etc) $(state "$job")" "$(grep /etc /tmp/original) R"
}

@test "apply rolls back when the node turns invalid, and leaves it in service" {
    before_controller_starts "grep -q ^Include /etc/slurm/slurm.conf && exec sed -i 's/^NodeName=.*Gres=gpu:2/& Gres=gpu:3/' /etc/slurm/slurm.conf"
    run -1 burroctl apply --yes
    has "$output" "takes the node burro to be invalid: gres/gpu count reported lower"
    same "$(fingerprint | grep /etc)" "$(grep /etc /tmp/original)"
    as member1 timeout 60 srun true
}

@test "plan opens with what changes outside the pool, and apply needs consent to that" {
    as newcomer srun true
    eventually says newcomer sacct -anX -o user
    run -0 burroctl plan
    same "${lines[0]}" "What changes outside the pool"
    has "$output" "These have had a job in the last 30 days, and have none: newcomer."
    [[ $output != *"start to hold"* ]]
    has "$output" "A job in main that asks for no memory gets 1000M a CPU instead of 500M a CPU"
    has "$output" "A job that names no partition goes to batch instead of main."
    run -1 burroctl apply </dev/null
    has "$output" "add --yes"
    run -1 script -qec 'burroctl apply' /dev/null <<<n
    has "$output" "Go on? [y/N]"
    same "$(fingerprint | grep /etc)" "$(grep /etc /tmp/original)"
}

@test "apply keeps running jobs, backs up, and a second apply changes nothing" {
    local job before
    job=$(submit guest1)
    await "$job" R
    same "$(burroctl apply --yes --json | jq .changed)" true
    same "$(state "$job")" R
    before=$(fingerprint && cat /run/slurmctld.unit)
    same "$(burroctl apply --yes --json | jq .changed)" false
    same "$(fingerprint && cat /run/slurmctld.unit)" "$before"
    has "$(</tmp/original)" "$(find /var/lib/burro/backups -name slurm.conf | sort | tail -n 1 | xargs sha256sum | cut -c1-64)"
    has "$(</var/lib/burro/inventory)" "lines-in $(realpath /etc/slurm)/slurm.conf"
    empty_queue
}

@test "users keep their default account, admin level and the accounts that they coordinate" {
    has "$(fingerprint)" "member2|site|Operator|"
    has "$(fingerprint)" "guest2|site|None|site"
}

@test "after a template has dropped our lines, apply puts them back with jobs running" {
    local job
    job=$(submit member1)
    await "$job" R
    sed -i '/#burro+/d; s/^#burro# //' /etc/slurm/slurm.conf
    burroctl apply --yes
    same "$(state "$job") $(burroctl plan --json | jq .changed)" "R false"
}

@test "jobs in the site's own partition pass untouched" {
    local job
    job=$(submit guest1 -p main --exclusive -t 30-0 --hold)
    as guest1 scontrol update job "$job" Gres=gpu:1 TimeLimit=40-0
    same "$(field "$job" Account) $(field "$job" QOS) $(field "$job" TimeLimit)" "site normal 40-00:00:00"
    refused_update guest1 "$job" Partition=batch Account=burro-external QOS=burro-external TimeLimit=5
    refused_job "neither can be listed" guest1 -p main,batch
    empty_queue
}

@test "every number can change, with no restart" {
    local controller
    controller=$(</run/slurmctld.unit)
    policy "$open_project\nbatch: {max_time: 12h, long_time: 3d}\ninteractive: {max_time: 1h}\nmemory: {external_share: 25%, default_per_cpu: 200M}"
    burroctl apply --yes
    same "$(</run/slurmctld.unit)" "$controller"
    same "$(burroctl plan --json | jq .changed)" false
    refused_job "at most 12 hours" guest1 -t 13:00:00
    refused_job "at most 3 days" member1 -t 4-0
    refused_job "--mem=6000M" guest1 --mem=7000
    same "$(as member1 sinter -- squeue -h -o '%l %m')" "1:00:00 200M"
}

@test "limits that were changed by hand are put back, and the admin's own stay" {
    local before
    sacctmgr -i modify qos burro-external set GrpTRES=node=7 MaxSubmitJobs=9
    before=$(fingerprint && sacctmgr -nP show qos)
    sacctmgr -i modify qos burro-external set MaxWall=-1 GrpTRES=mem=1,cpu=1 Flags+=OverPartQOS Preempt=normal \
        PreemptMode=cancel Priority=7 GrpSubmit=3
    sacctmgr -i modify qos burro-member set Preempt= Flags=-1
    sacctmgr -i modify account burro-external set QOS+=burro-member DefaultQOS=burro-member GrpTRES=mem=-1
    run -2 burroctl check accounts
    has "$output" "modify qos burro-external set"
    burroctl apply --yes
    same "$(fingerprint && sacctmgr -nP show qos)" "$before"
    refused_job "Leave out --qos" guest1 --qos=burro-member -t 3-0
}

@test "the sharing changes both ways without losing a job" {
    local jobs=() waiting
    policy "$open_project\nsharing: timeslice"
    script -qec 'burroctl apply' /dev/null <<<y
    for mode in weighted timeslice; do
        jobs=("$(submit guest1 -n 8)")
        started "${jobs[@]}"
        jobs+=("$(submit member1 -n 8)" "$(submit member1 -p interactive -n 8 --mem=100)" "$(submit member2 -p interactive -n 8 --mem=100)")
        started "${jobs[@]}"
        waiting=$(submit guest2)
        policy "$open_project\nsharing: $mode"
        burroctl apply --yes
        for job in "${jobs[@]}"; do await "$job" R; done
        same "$(squeue -h -o %i | wc -l)" 5
        moved() { [[ $(field "$waiting" Partition) == "$1" ]]; }
        eventually moved "$([[ $mode == weighted ]] && echo batch-ext || echo batch)"
        scancel "${jobs[@]}"
        await "$waiting" R
        empty_queue
        burroctl apply
        same "$(sinfo -h -o %R | xargs)" "main batch $([[ $mode == weighted ]] && echo batch-ext interactive || echo interactive interactive2)"
    done
}

@test "a change of profile that is rolled back costs nobody their account" {
    local before
    before=$(fingerprint)
    policy 'profile: project\nproject:\n  groups: [project]'
    before_controller_starts "grep -q burro-long /etc/slurm/burro.conf && echo JobSubmitPlugins=absent >>/etc/slurm/burro.conf"
    run -1 burroctl apply --yes
    has "$output" "rolled back"
    same "$(fingerprint | grep '|guest')" "$(grep '|guest' <<<"$before")"
}

@test "the profile can change" {
    for profile in public project open-project; do
        policy "profile: $profile\nproject:\n  groups: [project]"
        burroctl apply --yes
        same "$(burroctl plan --json | jq .changed)" false
        as member1 sinter -- true
        as member1 srun --qos=long -t 7-0 true
    done
}

@test "revert waits for the pool's jobs, then leaves Slurm as it was, with its history" {
    local job
    job=$(submit member1 --hold)
    run -1 burroctl revert
    has "$output" "The partition of job $job would be gone"
    empty_queue
    burroctl revert
    same "$(fingerprint)" "$(</tmp/original)"
    same "$(sacct -nX -j "$job" -o account%13 | xargs)" burro-members
    as guest1 srun true
    same "$(burroctl revert --json | jq .changed)" false
}
