# shellcheck shell=bash
# Helpers for tests that break things.

# Usage: measured USER SBATCH_OPTION...   Prints the id of a running job that burrod follows. Plain files stand in for
# its cgroup, and say that it has used as many CPU-seconds as its id. With GPU=MINOR it has that card.
measured() {
    local job folder
    job=$(submit "$@")
    started "$job" >&2
    folder=/tmp/cgroups/$job
    cpu_seconds=$job stand_in_cgroup "$folder" 1
    cp "$folder"/memory.{current,peak}
    /build/tests/support/announce "$job" "$folder"
    eventually is_measured "$job" >&2
    echo "$job"
}

is_measured() { [[ $(figure "$1" '"\(.source) \(.cpu_seconds | round)"') == "cgroup $1" ]]; }

empty_cgroup() { empty_stand_in "/tmp/cgroups/$1"; }

end_measured() {
    local job
    for job; do
        scancel "$job"
        finish "$job"
        empty_cgroup "$job"
    done
}

# Usage: summarised JOB...   Each measured job gets its own summary in Slurm's accounting.
summarised() {
    local job
    for job; do
        patience=120 eventually has_summaries "$job"
        same "$(unpack "$(comments "$job")" | jq '.nodes.burro.user_time | round')" "$job"
    done
}

is_spooled() { compgen -G "/var/lib/burro/node/spool/$1.*"; }
spool_is_empty() { [[ -z $(ls -A /var/lib/burro/node/spool) ]]; }

# Usage: unharmed JOB...   Each still has its first run, and the node takes jobs.
unharmed() {
    local job
    for job; do same "$(state "$job" | tr S R) $(field "$job" Restarts)" "R 0"; done
    # A job may be completing, and a minus says that backfill has plans for the node.
    has " idle mix alloc comp " " $(sinfo -h -N -o %t | sort -u | tr -d -) "
}

# Usage: is_restricted [USER]   The limits of an external user hold, and jobs within them run.
is_restricted() {
    local user=${1:-guest1}
    refused_job "" "$user" -t 3-0
    refused_job "" "$user" --mem=13000
    refused_job "" "$user" -p interactive
    refused_job "" "$user" --qos=burro-member
    refused_job "" "$user" -A burro-members
    as "$user" srun true
    as member1 srun -t 7-0 true
}

is_down() { ! systemctl is-active --quiet "$1"; }

# Usage: crash UNIT...
crash() {
    local unit
    for unit; do
        systemctl kill -s KILL "$unit"
        eventually is_down "$unit"
    done
}

# Starts whatever is down, and waits until it works.
recover() {
    systemctl start munge mariadb burrod-node burrod-control
    eventually mariadb -e 'SELECT 1'
    start_slurmdbd
    systemctl start slurmctld slurmd
    eventually sinfo
    eventually test -S /run/burrod-control/socket
}

# Usage: database_has CONDITION   Prints the id of each of MariaDB's connections that meets it; fails without any.
database_has() {
    mariadb -Ne "SELECT id FROM information_schema.processlist WHERE $1" | grep .
}

# Usage: hold_writes TABLE   Whoever writes to the table now stops half-way, until release_writes.
hold_writes() {
    mariadb slurm_acct_db -e "LOCK TABLES $1 READ; SELECT SLEEP(600)" >/dev/null 2>&1 3>&- &
    eventually database_has "state = 'User sleep'"
}

await_held_write() { eventually database_has "state LIKE 'Waiting for table%'"; }

release_writes() {
    local id
    for id in $(database_has "state = 'User sleep'" 2>/dev/null); do mariadb -e "KILL $id"; done
}
