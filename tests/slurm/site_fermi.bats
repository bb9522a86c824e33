# sandbox: --policy etc/examples/fermi.yaml
# one suite is enough

load helpers

teardown() { empty_queue; }

@test "one GPU is admitted in every spelling" {
    started "$(submit guest1 --gres=gpu)" "$(submit guest1 --gpus=1 -n 4)" "$(submit guest1 --gpus-per-task=1 -n 1)" \
        "$(submit guest1 --gpus-per-node=1)"
    as guest1 sinter --gres=gpu -- true
}

@test "no GPU, two GPUs and two nodes are refused, with what to ask for" {
    refused_job "Add --gres=gpu:1" guest1
    refused_job "Add --gres=gpu:1" guest1 --gres=gpu:0
    refused "Add --gres=gpu:1" guest1 sinter -- true
    refused_job "Use at most --gpus=1" guest1 --gres=gpu:2
    refused_job "Use at most --gpus=1" guest1 --gpus-per-task=1 -n 2
    refused_job "Use at most -N 1" guest1 --gres=gpu -N 2
    refused_job "Use at most -n 8" guest1 --gres=gpu -n 9
    refused_job "--exclusive would take" guest1 --gres=gpu --exclusive
    refused_job slurm_addme newcomer --gres=gpu
}

@test "an update cannot get round the rules" {
    local job change
    job=$(submit guest1 --gres=gpu --hold)
    for change in Gres=gpu:2 Gres=gpu:0 NumNodes=2; do run ! as guest1 scontrol update job "$job" "$change"; done
    as guest1 scontrol update job "$job" TimeLimit=5
}

@test "a changed limit reaches the QOS, and Slurm holds it without the plugin" {
    sed -i 's/max_gpus: 1/max_jobs_per_user: 9/' /etc/slurm/burro.yaml
    burroctl apply
    started "$(submit guest1 --gres=gpu:2)"
    sed -i 's/max_jobs_per_user: 9/max_gpus: 1/' /etc/slurm/burro.yaml
    burroctl apply
    same "$(burroctl apply --json | jq .changed)" false
    sed -i '/^JobSubmitPlugins/d' /etc/slurm/burro.conf
    systemctl restart slurmctld
    eventually scontrol ping
    refused_job QOSMinGRES guest1
    refused_job QOSMaxGRESPerJob guest1 --gres=gpu:2
}
