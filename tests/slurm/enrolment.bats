# sandbox: --profile open-project
# one suite is enough
# Who is what, and what holds when a part is broken.

load helpers
load fault_helpers

teardown() { empty_queue; }

accounts_of() { sacctmgr -nP show association user="$1" format=account | sort | xargs; }
only_in() { [[ $(accounts_of "$1") == "$2" ]]; }
submits_as() { [[ $(field "$(submit "$1" --hold)" Account) == "$2" ]]; }

@test "slurm_addme enrols the caller only, and twice is harmless" {
    refused_job "Run \`slurm_addme\`" newcomer
    run -2 as newcomer slurm_addme guest1
    has "$(as newcomer env USER=member1 LOGNAME=member1 slurm_addme)" "newcomer is now enrolled as an external user"
    as newcomer srun true
    has "$(as newcomer slurm_addme)" "already enrolled"
    same "$(accounts_of newcomer)" burro-external
}

@test "a primary group counts, and an admin level survives enrolment" {
    useradd -m -g project primary
    sacctmgr -i add account site
    sacctmgr -i add user primary account=site adminlevel=operator
    has "$(runuser -u primary slurm_addme)" "as a member"
    same "$(sacctmgr -nP show user primary format=adminlevel,defaultaccount)" "Operator|site"
}

@test "a hundred enrolments at once, beside a silent client" {
    local pids=()
    for i in {1..100}; do echo "crowd$i:x:$((3000 + i)):100::/tmp:/bin/sh"; done >>/etc/passwd
    perl -MIO::Socket::UNIX -e '@s = map { IO::Socket::UNIX->new("/run/burrod-control/socket") } 1..50; sleep 20' 3>&- &
    for i in {1..100}; do
        setpriv --reuid $((3000 + i)) --regid 100 --clear-groups slurm_addme &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do wait "$pid"; done
    kill %1 || true
    same "$(sacctmgr -nP show association account=burro-external format=user | grep -c crowd)" 100
}

@test "group changes count within a minute, and a job keeps its class and its association" {
    local old
    old=$(submit member2)
    started "$old"
    gpasswd -d member2 project
    gpasswd -a guest2 project
    eventually submits_as guest2 burro-members
    eventually submits_as member2 burro-external
    refused_job "Leave out --account" member2 -A burro-members
    refused_update member2 "$(submit member2 --hold)" Account=burro-members
    burroctl apply
    same "$(state "$old") $(field "$old" Account) $(accounts_of member2)" "R burro-members burro-external burro-members"
    empty_queue
    eventually only_in member2 burro-external
    eventually only_in guest2 burro-members
}

@test "a failed group look-up keeps the last answer" {
    cp /etc/group /tmp/group
    sed -i /^project:/d /etc/group
    systemctl restart burrod-control
    eventually grep -q "no such Unix group" /var/log/burrod-control.log
    submits_as member1 burro-members
    cp /tmp/group /etc/group
}

@test "fair share lets another user's job past a long array" {
    local other
    submit guest1 -n 8 --array=1-100
    other=$(submit newcomer -n 8)
    outranks() { (($(field "$other" Priority) > $(squeue -h -t PD -u guest1 -o %Q))); }
    patience=150 eventually outranks
    scancel --state=RUNNING -u guest1
    started "$other"
}

@test "with the policy broken, burrod dead, the snapshots damaged or the plugin out, the limits hold" {
    echo 'profile: [' >/etc/slurm/burro.yaml
    systemctl kill -s KILL burrod-control
    systemctl restart slurmctld
    eventually scontrol ping
    is_restricted
    refused "burrod does not answer" guest1 slurm_addme

    echo '{"format":' | tee /var/lib/burro/cluster.json /var/lib/burro/control/roster.json
    refused_job "Use at most -t" guest1 -t 3-0
    systemctl restart slurmctld
    eventually scontrol ping
    is_restricted

    sed -i /JobSubmitPlugins/d /etc/slurm/burro.conf
    systemctl restart slurmctld
    eventually scontrol ping
    is_restricted
}
