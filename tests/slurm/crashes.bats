# sandbox: --profile open-project
# one suite is enough
# kill -9 of each daemon at the worst moment, and a reboot: no job is harmed, no limit lifted and no summary lost.

load helpers
load report_helpers
load fault_helpers

setup_file() {
    # MariaDB's own default. The sandbox trades it for speed.
    printf '[mysqld]\ninnodb_flush_log_at_trx_commit = 1\n' >/etc/mysql/mariadb.conf.d/99-durable.cnf
    mariadb -e 'SET GLOBAL innodb_flush_log_at_trx_commit = 1'
}

setup() { bystander=$(submit guest2) && started "$bystander"; }

teardown() {
    release_writes
    recover
    empty_queue
}

has_ended_in_accounting() { [[ $(sacct -nPX -j "$1" -o State) == CANCELLED* ]]; }

# Returns when slurmctld has saved all that has happened so far, which it does only every few seconds.
await_saved_state() {
    local name=saved-$EPOCHREALTIME
    submit member1 --hold -J "$name"
    eventually grep -qaF "$name" /var/lib/slurm/slurmctld/job_state
}

@test "a summary survives the death of burrod, slurmdbd or MariaDB while it is being written" {
    for unit in burrod-node slurmdbd mariadb; do
        job=$(measured member1)
        scancel "$job"
        patience=120 eventually has_ended_in_accounting "$job"
        hold_writes burro_job_table
        empty_cgroup "$job"
        await_held_write
        crash "$unit"
        release_writes
        recover
        summarised "$job"
    done
    eventually spool_is_empty
    unharmed "$bystander"
}

@test "an enrolment that burrod, slurmdbd or MariaDB dies in can be repeated, and lifts no limit" {
    for unit in burrod-control slurmdbd mariadb; do
        user=after-$unit
        useradd -m "$user"
        hold_writes burro_assoc_table
        as "$user" slurm_addme 3>&- &
        enrolment=$!
        await_held_write
        crash "$unit"
        is_restricted
        release_writes
        recover
        wait "$enrolment" || true
        has "$(as "$user" slurm_addme)" "enrolled as an external user"
        same "$(sacctmgr -nP show association user="$user" format=account)" burro-external
        is_restricted "$user"
    done
    unharmed "$bystander"
}

@test "a reclaim that burrod or slurmctld dies in is finished, and takes one job once" {
    with_policy 'gpu:\n  reclaim_grace: 8s'
    for unit in burrod-control slurmctld; do
        older=$(submit guest1 --gres=gpu)
        younger=$(submit guest1 --gres=gpu)
        started "$older" "$younger"
        claimant=$(submit member1 --gres=gpu --hold)
        await_saved_state
        scontrol release "$claimant"
        eventually grep -q 'is waiting for this job' "/home/guest1/slurm-"{"$older","$younger"}.out
        await_saved_state
        crash "$unit"
        recover
        started "$claimant"
        settle
        same "$(for job in "$older" "$younger"; do field "$job" Restarts; done | sort | xargs)" "0 1"
        scancel "$older" "$younger" "$claimant"
    done
    unharmed "$bystander"
}

@test "a job that ends while slurmctld is dead gets its report and its summary" {
    job=$(measured member1 --wrap 'until [ -e enough ]; do sleep 0.2; done')
    await_saved_state
    crash slurmctld
    touch /home/member1/enough
    empty_cgroup "$job"
    eventually is_spooled "$job"
    recover
    finish "$job"
    same "$(state "$job") $(row "$(<"/home/member1/slurm-$job.out")" State)" "CD COMPLETED"
    summarised "$job"
    is_restricted
    unharmed "$bystander"
}

@test "summaries that wait for slurmdbd survive a reboot" {
    empty_queue
    jobs=("$(measured member1)" "$(measured guest1)")
    systemctl stop slurmdbd
    end_measured "${jobs[@]}"
    for job in "${jobs[@]}"; do eventually is_spooled "$job"; done
    systemctl stop slurmd slurmctld mariadb munge
    crash burrod-node burrod-control
    rm -r /run/burrod-*
    # A write that the power cut short.
    echo '1 99' >/var/lib/burro/node/spool/.99.1800000000.AbCdEf
    recover
    summarised "${jobs[@]}"
    eventually spool_is_empty
    is_restricted
}
