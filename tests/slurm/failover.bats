# sandbox: --nodes 2 --suite trixie
# A backup controller, on the login host. That of Slurm 22.05 runs no main scheduler, with or without us.

load helpers
load cluster_helpers

setup_file() {
    systemctl stop slurmctld
    cp -a /var/lib/slurm/slurmctld /srv/state
    sed -i 's,^StateSaveLocation=.*,StateSaveLocation=/srv/state,; /^SlurmctldHost=/a SlurmctldHost=login' /etc/slurm/slurm.conf
    echo SlurmctldTimeout=10 >>/etc/slurm/slurm.conf
    systemctl start slurmctld
    on login systemctl start slurmctld
    for host in burro node1; do on "$host" systemctl restart slurmd; done
    eventually is_idle burro
    for host in burro login node1; do on "$host" burroctl apply; done
}

@test "each host has nothing left to do, and only the primary has a port" {
    for host in burro login node1; do
        same "$host $(on "$host" burroctl apply --json | jq .changed)" "$host false"
        on "$host" burroctl check
    done
    same "$(on login ss -Hltn 'sport = :6821')" ""
}

@test "a backup that still has the last policy moves no user back" {
    cp /etc/slurm/burro.yaml /tmp/policy
    sed -i 's/groups: .project./groups: [project, guest2]/' /etc/slurm/burro.yaml
    burroctl apply --yes
    backup_knows() { on login jq -e ".pools.burro.members | index($(id -u guest2))" /var/lib/burro/control/roster.json; }
    eventually backup_knows
    run ! on login grep guest2 /var/log/burrod-control.log
    cp /tmp/policy /etc/slurm/burro.yaml
    burroctl apply --yes
}

@test "after a takeover, the rules hold, a newcomer is known and GPUs are reclaimed" {
    as newcomer slurm_addme
    victim=$(submit guest1 -p batch --gres=gpu:2)
    started "$victim"
    scontrol takeover
    eventually says 'Slurmctld(primary) at burro is DOWN' scontrol ping
    eventually squeue
    refused_job "an external job may run for at most 2 days" guest1 -p batch -t 3-0
    eventually submit newcomer -p batch
    started "$(submit member1 --gres=gpu)"
    same "$(field "$victim" Restarts)" 1
}
