# sandbox: --bare
# `profile: reports` gives the tools, and changes nobody's scheduling.

load helpers
load report_helpers

scheduling() {
    scontrol show partition
    scontrol show config | grep -E '^(Select|Priority|Preempt|Scheduler[TP]|AccountingStorageEnforce|JobSubmit|Mpi|DefMem)'
    sacctmgr -nP show qos
    sacctmgr -nP show associations
}

@test "sinter needs no policy" {
    same "$(as newcomer sinter -- printenv SLURM_JOB_PARTITION)" main
}

@test "apply leaves partitions, limits and scheduling as they are" {
    before=$(scheduling)
    burroctl init --profile reports
    says "What users will notice" burroctl plan
    burroctl apply --yes
    eventually nodes_are_up
    same "$(scheduling)" "$before"
    burroctl check slurm plugins configuration daemons submissions
    same "$(burroctl apply --json | jq .changed)" false
}

@test "a user without an account gets the report, mail, sinter and the views" {
    job=$(submit newcomer --mail-type=END --wrap 'echo hello')
    eventually has_mail newcomer 'Figures from'
    has "$(<"/home/newcomer/slurm-$job.out")" 'JOB EFFICIENCY REPORT'
    says COMPLETED as newcomer rseff "$job"
    says "Job $job" as newcomer burroctl why "$job"
    says '8 of 8 free' as newcomer burroctl status
    same "$(as newcomer sinter -- printenv SLURM_JOB_PARTITION)" main
}

@test "a key that would limit jobs is refused" {
    printf 'profile: reports\nbatch: {max_time: 1h}\n' >/tmp/limits.yaml
    run -1 burroctl plan -f /tmp/limits.yaml
    has "$output" 'changes no partition or limit'
}

@test "revert leaves no line behind" {
    burroctl revert
    run -1 grep -rliE 'burro[.+#-]' /etc/slurm --include='*.conf'
}
