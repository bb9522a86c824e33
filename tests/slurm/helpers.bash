# shellcheck shell=bash
# Helpers for tests on live daemons. They run as root inside a sandbox.

bats_require_minimum_version 1.8.0

# In an emulated machine, asking more often would keep a core busy, and on a busy host a job can take minutes to start and end.
if [[ -d /run/systemd/system ]]; then poll_pause=0.8 patience=300; else poll_pause=0.2; fi

# Usage: as USER COMMAND...   Runs in the user's home.
as() {
    local user=$1
    shift
    setpriv --reuid "$user" --regid "$user" --init-groups \
        env -C "/home/$user" -i PATH="$PATH" LANG=C.UTF-8 HOME="/home/$user" USER="$user" SHELL=/bin/bash "$@"
}

# Usage: submit USER SBATCH_OPTION...   Prints the job's id. It sleeps unless there is a --wrap.
submit() {
    local user=$1
    shift
    as "$user" sbatch --parsable --wrap 'exec sleep 3600' "$@"
}

# Usage: field JOB NAME   Prints one of scontrol's fields.
field() {
    scontrol -o show job "$1" | grep -oP "(^| )$2=\K\S*" | head -n 1
}

# Usage: job_cgroup JOB   Only with --vm. Slurm 26.05 names the folder by the job's SLUID.
job_cgroup() {
    local scope=(/sys/fs/cgroup/system.slice/*slurmstepd.scope) sluid=''
    [[ -d ${scope[0]}/job_$1 ]] || sluid=$(scontrol -d show job "$1" | sed -n 's/^ *SLUID=//p')
    echo "${scope[0]}/${sluid:-job_$1}"
}

# Usage: cpu_microseconds JOB   Only with --vm.
cpu_microseconds() {
    awk '/^usage_usec/ { print $2 }' "$(job_cgroup "$1")/cpu.stat"
}

# Usage: state JOB   Prints squeue's short state, of a finished job too.
state() {
    squeue -h -t all -j "$1" -o %t
}

# Usage: in_state JOB STATE...
in_state() {
    [[ " ${*:2} " == *" $(state "$1") "* ]]
}

# Usage: [patience=SECONDS] eventually COMMAND...   Fails, showing the queue, if the command never succeeds.
eventually() {
    local deadline=$((SECONDS + ${patience:-60}))
    until "$@" >/dev/null 2>&1; do
        if ((SECONDS >= deadline)); then
            echo "never true: $*"
            squeue -o '%6i %22P %9u %18q %3t %3C %7m %12b %11Q %r' | tail -n 30
            return 1
        fi
        sleep "$poll_pause"
    done
}

# Usage: await JOB STATE...
await() {
    eventually in_state "$@"
}

# Usage: has TEXT PART   Fails, showing both, unless TEXT contains PART.
has() {
    [[ $1 == *"$2"* ]] || {
        printf 'expected: %s\nin: %s\n' "$2" "$1"
        return 1
    }
}

# Usage: says TEXT COMMAND...
says() {
    has "$("${@:2}")" "$1"
}

# Usage: same ACTUAL EXPECTED
same() {
    [[ $1 == "$2" ]] || {
        printf 'expected: %s\ngot: %s\n' "$2" "$1"
        return 1
    }
}

queue_is_empty() {
    local jobs
    jobs=$(squeue -h) && [[ -z $jobs ]]
}

empty_queue() {
    squeue -h -o %F | sort -u | xargs -r scancel
    eventually queue_is_empty
}

sharing() {
    jq -r .policy.sharing /var/lib/burro/cluster.json
}

# Usage: started JOB...   A time-sliced job may start in state S.
started() {
    local job
    for job; do await "$job" R S; done
}

# Usage: waits JOB REASON...   Slurm has looked at the job, and left it waiting for one of these reasons.
waits() {
    eventually has_reason "$@"
}

has_reason() {
    # Behind a job of another partition, Slurm words the reason Resources differently.
    [[ $(state "$1") == PD && " ${*:2} " == *" $(field "$1" Reason | sed 's/^Nodes_required.*/Resources/') "* ]]
}

# No job has the priority that burrod lends to those that it lets pass.
no_rank_is_lent() {
    local priorities
    priorities=$(squeue -h -o %Q) && ! grep -qE '^(1[5-9]|2.)[0-9]{8}$' <<<"$priorities"
}

scheduler_rounds() {
    sdiag | awk '/Total cycles/ { print $3; exit }'
}

# Usage: rounds_reach COUNTER NUMBER
rounds_reach() {
    (($("$1") >= $2)) || {
        # Slurm looks at the queue again only after a change, or once a minute.
        scontrol update "PartitionName=$(sinfo -h -o %R | head -n 1)" Hidden=NO
        false
    }
}

# Waits for two rounds of the scheduler. What has not happened by then is not going to.
settle() {
    eventually rounds_reach scheduler_rounds $(($(scheduler_rounds) + 2))
}

# Slurm's own backfill runs every 30 s by default, and most tests would be over before it could do any harm.
backfill_often() {
    echo SchedulerParameters=bf_interval=1 >>/etc/slurm/slurm.conf
    burroctl apply --yes >/dev/null
    eventually nodes_are_up
}

# Like submit. With backfill_often, Slurm's backfill could come to the job before burrod has seen it.
submit_seen() {
    submit "$@" --begin=now+3
}

backfill_rounds() {
    sdiag | awk '/Total cycles/ { rounds = $3 } END { print rounds }'
}

# Needs backfill_often, and a waiting job.
backfill_has_run() {
    settle
    eventually rounds_reach backfill_rounds $(($(backfill_rounds) + 2))
}

clock_passed() {
    (($(date +%s) > $1))
}

# Usage: restart_now JOB   Spares a requeued job its two minutes' wait.
# slurmd fails a job that comes back within the second in which its last run was revoked.
restart_now() {
    await "$1" PD
    eventually clock_passed "$(date +%s)"
    scontrol update job "$1" StartTime=now
}

nodes_are_up() {
    local states
    states=$(sinfo -h -N -o %t) && [[ $states != *unk* && $states != *\** ]]
}

# slurmdbd may end when it has lost MariaDB, so each try starts it.
accounting_works() {
    systemctl start slurmdbd
    [[ $(sacctmgr -nP show cluster format=cluster) == burro ]]
}

# systemctl returns before slurmdbd listens.
start_slurmdbd() { eventually accounting_works; }

# Restarts Slurm on every host, to read files that a test has changed.
restart_slurm() {
    local host
    systemctl restart slurmctld slurmd
    for host in $(sinfo -h -N -o %N | sort -u); do [[ $host == burro ]] || on "$host" systemctl restart slurmd; done
    eventually nodes_are_up
}

# Usage: cores JOB   Prints the ids of the job's CPUs, one a line.
cores() {
    local range
    for range in $(scontrol -d show job "$1" | grep -oP 'CPU_IDs=\K\S+' | tr , ' '); do
        seq "${range%-*}" "${range#*-}"
    done
}

# Usage: common_cores JOB JOB   Prints how many CPUs the two share.
common_cores() {
    cat <(cores "$1") <(cores "$2") | sort | uniq -d | wc -l
}

# Usage: refused TEXT USER COMMAND...   The command fails and says TEXT.
refused() {
    local output
    if output=$(as "${@:2}" 2>&1); then
        echo "accepted: ${*:2}"
        return 1
    fi
    has "$output" "$1"
}

# Usage: refused_job TEXT USER SBATCH_OPTION...
refused_job() {
    refused "$1" "$2" sbatch --wrap true "${@:3}"
}

# Usage: refused_update USER JOB CHANGE...   By the plugin, whose reason Slurm 22.05 only logs, or for lack of rights.
refused_update() {
    local before output
    refusals() { grep -c 'job_submit/burro: refused an update' /var/log/slurm/slurmctld.log || true; }
    before=$(refusals)
    if output=$(as "$1" scontrol update job "${@:2}" 2>&1); then
        echo "accepted: ${*:2}"
        return 1
    fi
    (($(refusals) > before)) || has "$output" "Access/permission denied"
}

# Usage: with_policy YAML   Applies the sandbox's first policy with these lines added.
with_policy() {
    [[ -f /tmp/first-policy ]] || cp /etc/slurm/burro.yaml /tmp/first-policy
    printf '%s\n%b\n' "$(</tmp/first-policy)" "$1" >/etc/slurm/burro.yaml
    burroctl apply --yes >/dev/null
}

# Usage: [cpu_seconds=N] stand_in_cgroup FOLDER ANON_MIB [SHARED_MIB]   Plain files stand in for a job's cgroup.
stand_in_cgroup() {
    local anon=$(($2 << 20)) shared=$((${3:-0} << 20))
    mkdir -p "$1"
    echo 'populated 1' >"$1/cgroup.events"
    [[ -f $1/cpu.stat ]] || printf 'user_usec %d\nsystem_usec 0\n' $((${cpu_seconds:-0} * 1000000)) >"$1/cpu.stat"
    printf 'anon %d\nfile %d\nshmem %d\n' "$anon" "$shared" "$shared" >"$1/memory.stat"
    echo $((anon + shared)) >"$1/memory.current"
}

# Usage: empty_stand_in FOLDER   Shows burrod that the run is over.
empty_stand_in() {
    echo 'populated 0' >"$1/cgroup.events"
    : >"$1/memory.current"
}

# Usage: request OPERATION [JSON]   Prints a request to one of our daemons.
request() {
    printf '{"v":1,"op":"%s","args":%s}' "$1" "${2:-null}"
}
