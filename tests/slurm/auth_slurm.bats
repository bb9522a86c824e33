# sandbox: --bare --nodes 2 --suite trixie
# A cluster without munge.

load helpers
load cluster_helpers

@test "under auth/slurm, users enrol from a login host and nodes reach the controller" {
    plugins=$(scontrol show config | sed -n 's/^PluginDir *= //p')
    [[ $plugins == /usr/lib/* || (-e $plugins/auth_slurm.so && -e $plugins/serializer_json.so) ]] ||
        skip "this Slurm is not Debian's, and was built without libjwt or json-c"
    on node1 systemctl stop slurmd
    systemctl stop slurmd slurmctld slurmdbd
    for host in burro node1 login; do on $host systemctl stop munge; done
    head -c 1024 /dev/urandom | install -m 600 -o slurm /dev/stdin /etc/slurm/slurm.key
    sed -i '/^AuthType=/d' /etc/slurm/slurm{,dbd}.conf
    printf '%s\n' AuthType=auth/slurm CredType=cred/slurm >>/etc/slurm/slurm.conf
    echo AuthType=auth/slurm >>/etc/slurm/slurmdbd.conf
    install -d -o slurm /run/slurm{,ctld,dbd}
    start_slurmdbd
    systemctl start slurmctld slurmd
    on node1 systemctl start slurmd
    eventually nodes_are_up
    on login systemctl start sackd
    eventually on login scontrol ping
    burroctl init --group project
    burroctl apply --yes
    for host in node1 login; do eventually on $host burroctl apply; done
    has "$(at login newcomer slurm_addme)" 'now enrolled'
    eventually polls_for_requests node1
    run -1 at login guest1 burroctl member list
}
