# sandbox: --bare
# Two clusters on one slurmdbd, where QOS are common to both.

load helpers

qos_of_first() { sacctmgr -nP show qos burro-member burro-external burro-cores format=Name,MaxWall,GrpTRES,Description; }

@test "the second cluster's apply and revert leave the first one's QOS alone" {
    burroctl init --group project
    burroctl apply --yes
    # The host now plays the second cluster's controller, with nothing of the first's.
    first=$(qos_of_first)
    systemctl stop slurmd slurmctld burrod-control burrod-node
    rm -rf /var/lib/burro/* /var/lib/slurm/slurm{ctld,d}/* /etc/slurm/burro.conf /etc/slurm/plugstack.conf.d/burro.conf
    sed -i -e '/#burro+$/d' -e 's/^#burro# //' -e 's/^ClusterName=.*/ClusterName=second/' /etc/slurm/*.conf
    sacctmgr -i add cluster second
    systemctl start slurmctld slurmd
    eventually nodes_are_up

    echo 'batch: {max_time: 1h, default_time: 1h}' >>/etc/slurm/burro.yaml
    burroctl apply --yes
    same "$(qos_of_first)" "$first"
    same "$(burroctl apply --json | jq .changed)" false
    as guest1 slurm_addme
    job=$(submit guest1 -p batch)
    started "$job"
    same "$(field "$job" QOS) $(field "$job" TimeLimit)" 'burro-external-second 01:00:00'
    empty_queue
    burroctl revert
    same "$(qos_of_first)" "$first"
    says burro-members sacctmgr -nP show associations cluster=burro user=member1
}
