# sandbox: --profile open-project
# 10,000 submissions in a burst, on top of a queue of 50,000. It reports times, and judges only outcomes.

load ../slurm/helpers
load ../slurm/report_helpers
load ../slurm/fault_helpers

# shellcheck disable=SC2034  # for eventually
patience=300

# Usage: flood USER COUNT CPUS MINUTES   Submits from ten processes at once, and prints how many jobs were accepted.
flood() {
    for _ in {1..10}; do as "$1" /build/tests/support/flood $(($2 / 10)) "${@:3}" & done | awk '{ sum += $1 } END { print sum }'
}

note() { echo "# $*" >&3; }

# Usage: cpu_seconds UNIT
cpu_seconds() { ps -o times= -p "$(<"/run/$1.unit")" | xargs; }

@test "in a burst, limits hold, GPUs are reclaimed, users enrol and summaries arrive" {
    # On a busy test machine, a submission can wait longer than the default 10 s.
    printf "%s\n" MaxJobCount=200000 MessageTimeout=100 >>/etc/slurm/slurm.conf
    systemctl restart slurmctld
    recover
    burroctl apply
    victim=$(submit guest1 --gres=gpu:2)
    bystander=$(submit member1 -n 5)
    ending=$(measured member1)
    started "$victim" "$bystander"
    SECONDS=0
    # With nothing walking the queue meanwhile, it fills in a fraction of the time.
    cp /etc/slurm/burro.conf /tmp/
    sed -i 's/sched_interval=2/sched_interval=-1,defer/' /etc/slurm/burro.conf
    systemctl stop burrod-control
    systemctl restart slurmctld
    eventually sinfo
    same "$(flood member1 25000 8 60) $(flood guest1 25000 4 60)" "25000 25000"
    cp /tmp/burro.conf /etc/slurm/
    systemctl stop slurmctld
    recover
    note "50,000 jobs were queued in $SECONDS s"

    SECONDS=0
    control=$(cpu_seconds burrod-control)
    bursts=()
    for user in guest1 guest2 member1 member2; do
        flood "$user" 2500 8 60 >"/tmp/$user.accepted" 3>&- &
        bursts+=($!)
    done
    flood guest2 500 1 $((3 * 24 * 60)) >/tmp/overlong.accepted 3>&- &
    bursts+=($!)

    claimant=$(submit member2 --gres=gpu)
    asked=$SECONDS
    started "$claimant"
    note "the member's GPU job started after $((SECONDS - asked)) s"
    has "$(as newcomer slurm_addme)" "is now enrolled"
    end_measured "$ending"
    for burst in "${bursts[@]}"; do wait "$burst"; done
    note "the burst took $SECONDS s, of which burrod control used $(($(cpu_seconds burrod-control) - control)) CPU-seconds"
    note "burrod control's peak memory: $(awk '/VmHWM/ { print int($2 / 1024) }' "/proc/$(</run/burrod-control.unit)/status") MiB"

    same "$(cat /tmp/{guest1,guest2,member1,member2,overlong}.accepted | xargs)" "2500 2500 2500 2500 0"
    same "$(squeue -h -n flood -o '%u %a %t' | sort | uniq -c | xargs)" \
        "27500 guest1 burro-external PD 2500 guest2 burro-external PD 27500 member1 burro-members PD 2500 member2 burro-members PD"
    same "$(field "$victim" Restarts)" 1
    patience=900 eventually has_summaries "$ending"
    summarised "$ending"
    unharmed "$bystander" "$claimant"
}
