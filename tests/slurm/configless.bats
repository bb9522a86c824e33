# sandbox: --bare --nodes 3
# Nodes that fetch Slurm's files from the controller, one of which slurm.conf does not name.

load helpers
load report_helpers
load cluster_helpers

setup_file() {
    sed -i -e '/^NodeName=node/s/node\[1-2\]/node1/' -e '/^NodeName=node2 /d' /etc/slurm/slurm.conf
    printf '%s\n' SlurmctldParameters=enable_configless MaxNodeCount=5 TreeWidth=65533 >>/etc/slurm/slurm.conf
    for host in node1 node2; do
        on $host systemctl stop slurmd
        on $host mount -t tmpfs tmpfs /etc/slurm
    done
    systemctl restart slurmctld slurmd
    eventually scontrol show slurmd
    on node1 sh -c 'echo SLURMD_OPTIONS=--conf-server burro >/etc/systemd/system/slurmd.options'
    on node2 sh -c 'echo SLURMD_OPTIONS=--conf-server burro -Z >/etc/systemd/system/slurmd.options'
    for host in node1 node2; do on $host systemctl start slurmd; done
    eventually is_idle node1
    eventually is_idle node2
    burroctl init --group project
    burroctl apply --yes
}

@test "a configless node and a dynamic one apply without a policy file, and their jobs get the report" {
    for host in node1 node2; do
        eventually on $host test -e /run/slurm/conf/burro.conf
        on $host burroctl apply
        eventually is_idle $host
        job=$(submit member1 -p main -w $host --wrap true)
        finish "$job"
        has "$(<"/home/member1/slurm-$job.out")" 'JOB EFFICIENCY REPORT'
        eventually polls_for_requests $host
        on $host burroctl check configuration plugins
    done
}
