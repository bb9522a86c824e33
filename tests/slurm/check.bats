# sandbox:
# one suite is enough
# shellcheck disable=SC2154  # bats sets $stderr

load helpers

# Usage: verdict_of CHECK
verdict_of() {
    { burroctl check --json || true; } | jq -r ".checks[] | select(.name == \"$1\") | .status"
}

@test "without systemd, apply says what it leaves out and check skips it" {
    run -0 burroctl apply
    has "$output" 'does not run systemd with cgroup v2, so login limits'
    has "$output" 'Nothing to change.'
    run -0 burroctl check
    same "${lines[0]}" 'burro ok'
    same "$(verdict_of logins)" skipped
}

@test "what keeps check from testing gives status 3" {
    run -3 as member1 burroctl check
    run -3 burroctl check plugin
    has "$output" "did you mean 'plugins'?"
}

@test "a misspelt admin, or a project folder that the system needs, stops the plan" {
    { cat /etc/slurm/burro.yaml && echo 'disks: {project: [/u*]}'; } >/tmp/policy.yaml
    run -1 burroctl plan -f /tmp/policy.yaml
    has "$output" 'takes in /usr'
    { cat /etc/slurm/burro.yaml && echo 'admins: [project]'; } >/tmp/policy.yaml
    run -1 burroctl plan -f /tmp/policy.yaml
    has "$output" "there is no such user; a group is written '@name'"
}

@test "check finds changed files, accounts and partitions" {
    sed -i 's/^EnforcePartLimits=ALL/EnforcePartLimits=NO/' /etc/slurm/burro.conf
    sacctmgr -i modify qos burro-interactive set Priority=1
    scontrol update PartitionName=batch MaxTime=UNLIMITED
    run -2 burroctl check
    same "${lines[0]}" 'burro failure: configuration, partitions, accounts'
    has "$output" "$(realpath /etc/slurm/burro.conf)"
    has "$output" 'batch lacks MaxTime=7-00:00:00'
    burroctl apply
    eventually burroctl check
}

@test "check finds a plugin that is for another Slurm, or is missing" {
    plugin=$(awk '/^optional/ { print $2 }' /var/lib/burro/spank/burro.conf)
    mv "$plugin" /tmp/good.so
    run -2 burroctl check plugins
    has "$output" 'spank_burro.so is missing'
    echo 'const unsigned plugin_version = 21 << 16 | 8 << 8 | 5;' | gcc -shared -fPIC -x c -o "$plugin" -
    run -2 burroctl check plugins
    mv /tmp/good.so "$plugin"
    has "$output" 'spank_burro.so was built for Slurm 21.08.5'
}

@test "a submission that would run into a reboot is told so, on standard error only" {
    mkdir /run/burro-machine
    start=$(($(date +%s) + 3600))
    printf 'format 1\ntime %s\nstart %s\nend %s\n' $((start + 900)) $start $((start + 1800)) >/run/burro-machine/reboot
    run -0 --separate-stderr as member1 sbatch --parsable --wrap true
    [[ $output =~ ^[0-9]+$ ]]
    has "$stderr" "the machine reboots on $(date -d "@$((start + 900))" '+%a %F %R')"
    [[ $stderr == *'With -t 00:5'[89]':00 or less'* ]]
    for fits in '-t 55' '--time-min=30' '--begin=now+3hours'; do
        # shellcheck disable=SC2086
        run -0 --separate-stderr as member1 sbatch $fits --wrap true
        same "$stderr" ''
    done
    run -0 as member1 sinter -t 0:55:00 -- true
    # A busy scheduler may make it wait for a moment, which it then says.
    same "$(sed '/^sinter: job [0-9]* is waiting for /d' <<<"$output")" ''
    run -0 as member1 sinter --time=1-0 -p interactive -t 3:00:00 -- true </dev/null
    has "$output" 'sinter: the machine reboots on'
    rm -r /run/burro-machine
}

@test "check finds a controller without the plugin, a drained node and a stopped controller" {
    sed -i '/^JobSubmitPlugins/d' /etc/slurm/burro.conf
    systemctl restart slurmctld
    eventually scontrol update NodeName=burro State=DRAIN Reason=test
    run -2 burroctl check plugins
    has "$output" 'does not ask the plugin'
    run -1 burroctl check slurm
    echo MessageTimeout=1 >>/etc/slurm/slurm.conf
    systemctl stop slurmctld
    run -2 burroctl check slurm
    has "$output" 'slurmctld does not answer'
}

@test "check finds a periodic task that keeps failing, and a daemon that stops leaves none behind" {
    burroctl check tasks
    systemctl stop slurmctld
    eventually bash -c '! burroctl check tasks'
    run -2 burroctl check tasks
    has "$output" "The task 'queue' of burrod-control has not succeeded for"
    systemctl start slurmctld
    eventually burroctl check tasks
    systemctl stop burrod-node
    [[ ! -e /run/burrod-node/tasks.json ]]
    systemctl start burrod-node
    eventually test -e /run/burrod-node/tasks.json
}
