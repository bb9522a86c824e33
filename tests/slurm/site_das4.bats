# sandbox: --policy etc/examples/das4.yaml
# one suite is enough

load helpers

teardown() { empty_queue; }

node_for() {
    local job
    job=$(submit guest1 "$@")
    started "$job" >&2
    field "$job" NodeList
}

@test "a GPU is asked for by model, or as any" {
    same "$(node_for --gres=gpu:c2050)" node2
    same "$(node_for --gres=gpu)" node1
    refused_job "no GPU of the model 'a100' (its models: c2050, gtx480)" guest1 --gres=gpu:a100
}

@test "status counts a job's GPUs on all of its nodes" {
    started "$(submit guest1 -N 2 --gres=gpu)"
    same "$(burroctl status --json | jq .pools[0].users[0].held.gpus)" 2
}

@test "a special node is asked for by feature" {
    same "$(node_for -C sixcore)" node6
    same "$(node_for -C 'bigmem&magnycours')" node7
    refused_job "its features: bigmem, magnycours, sixcore" guest1 -C hugemem
}

@test "plain jobs fill the plain nodes first, and the GPU nodes last" {
    local nodes=()
    for _ in 1 2 3 4 5 6; do nodes+=("$(node_for -N 1 -n 8 --mem=20G)"); done
    same "$(printf '%s\n' "${nodes[@]::3}" | sort | xargs) ${nodes[*]:3}" "node3 node4 node5 node6 node7 node7"
}

@test "nobody needs an account, and the site's scheduler stays" {
    has "$(as newcomer slurm_addme)" "needs no account"
    started "$(submit newcomer)"
    has "$(scontrol show config)" sched/backfill
}

@test "revert gives every host back as it was" {
    echo 'PartitionName=site Nodes=ALL' >>/etc/slurm/slurm.conf
    burroctl revert
    on node1 burroctl revert
    run ! grep -r 'burro[#+.]\|Weight\|gtx480' /etc/slurm/slurm.conf /etc/slurm/gres.conf
    run ! on node1 systemctl is-active burrod-node
    eventually on node1 scontrol show slurmd
}
