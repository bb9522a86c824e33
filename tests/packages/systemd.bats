# The package under systemd and cgroups, on a machine with no Slurm configuration. tests/packages/run starts it,
# with the package in $PACKAGES.

load ../slurm/helpers
load ../slurm/package_helpers

@test "the package, init and apply make a working machine from nothing" {
    mariadb -e 'DROP DATABASE slurm_acct_db; DROP USER slurm@localhost'
    systemctl disable --now slurmd slurmctld slurmdbd mariadb munge
    rm -rf /etc/slurm/{slurm,slurmdbd,gres}.conf /var/lib/slurm/*/*
    remove_staged_files
    dpkg -i "$PACKAGES"/*.deb
    burroctl init
    burroctl apply --yes
    as member1 slurm_addme
    job_ends_with_report member1
    systemctl is-active burrod-control burrod-node burro-machine
}

@test "systemd runs the guard before slurmctld" {
    build_for_another_release job_submit_burro.so 0
    restart_controller
    has "$(journalctl -u slurmctld)" "TOOK OUT"
    dpkg -i "$PACKAGES"/*.deb
    eventually scontrol ping
    refused_job "burro: " member1 -t 30-0
}

@test "Slurm runs after a removal, and our daemons come back with the package" {
    dpkg -r slurm-burro
    eventually as member1 srun true
    dpkg -i "$PACKAGES"/*.deb
    systemctl is-active burrod-control burrod-node burro-machine
}
