# only for the suite's own Slurm
# sandbox: --bare
# init and apply on a machine that has Slurm's packages, and no accounting or no configuration at all.

load helpers

# Leaves the machine as Debian's packages do. Its cgroup.conf only says that there are no cgroups here.
setup() {
    mariadb -e 'DROP DATABASE slurm_acct_db; DROP USER slurm@localhost'
    systemctl disable --now burrod-control burrod-node slurmd slurmctld slurmdbd
    rm -rf /etc/slurm/{slurmdbd.conf,burro.*,plugstack.conf.d/*} /var/lib/slurm/*/* /var/lib/burro
}

first_job_has_its_report() {
    as newcomer slurm_addme
    as newcomer sbatch --wait --output "$BATS_TEST_NUMBER" --wrap true
    has "$(<"/home/newcomer/$BATS_TEST_NUMBER")" "JOB EFFICIENCY REPORT"
    same "$(burroctl plan --json | jq .changed)" false
}

@test "a Slurm that has run without accounting gets it" {
    sed -i /^AccountingStorage/d /etc/slurm/slurm.conf
    systemctl start slurmctld slurmd
    eventually as guest1 srun true
    burroctl init >/dev/null
    run -1 burroctl apply
    has "$output" "Put AccountingStorageType=accounting_storage/slurmdbd in slurm.conf"
    echo AccountingStorageType=accounting_storage/slurmdbd >>/etc/slurm/slurm.conf
    eventually queue_is_empty
    burroctl apply --yes >/dev/null
    first_job_has_its_report
}

@test "with no configuration at all, init and apply make a working machine, also after a failed try" {
    systemctl stop mariadb munge
    rm /etc/slurm/{slurm,gres}.conf
    run -1 burroctl apply
    has "$output" "burroctl init"
    burroctl init >/dev/null
    run -0 as guest1 burroctl plan
    has "$output" "create the database slurm_acct_db"
    [[ ! -e /etc/slurm/slurmdbd.conf ]]

    chmod -x /usr/sbin/slurmctld
    run -1 burroctl apply
    chmod +x /usr/sbin/slurmctld
    has "$output" "slurmctld did not come up"

    burroctl apply >/dev/null
    first_job_has_its_report
    as member1 slurm_addme
    as member1 sinter --gres=gpu:2 -- true
    run ! as guest1 mariadb -u slurm -e 'SELECT 1'
    burroctl revert >/dev/null
    as guest1 srun true
}
