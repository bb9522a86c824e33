# sandbox: --bare --threads 2
# A machine that was set up with sched/builtin, time slicing and threads as sockets. The folder `earlier` has what that
# release wrote. The tests follow on from each other.

load helpers

earlier=$BATS_TEST_DIRNAME/earlier

fingerprint() {
    find /etc/slurm/ -type f ! -name burro.yaml -exec sha256sum {} + | sort
    sacctmgr -nP show qos format=name
    sacctmgr -nP show association format=account,user,qos
}

setup_file() {
    local command
    fingerprint >/tmp/original
    printf 'profile: open-project\nproject:\n  groups: [project]\n' >/etc/slurm/burro.yaml
    sed -i -E 's/^(SelectTypeParameters|DefMemPerCPU|NodeName)=/#burro# &/
        /NodeName=/a NodeName=burro RealMemory=24000 Gres=gpu:2 CPUs=8 Sockets=8 CoresPerSocket=1 ThreadsPerCore=1 #burro+
        $a Include burro.conf #burro+' /etc/slurm/slurm.conf
    install -Dm 644 -t /etc/slurm "$earlier/burro.conf"
    install -Dm 644 -t /var/lib/burro "$earlier"/{cluster.json,inventory}
    while read -r command; do xargs sacctmgr -i <<<"$command"; done <"$earlier/accounting"
    sacctmgr -i add user member1 member2 root account=burro-members
    sacctmgr -i add user guest1 guest2 account=burro-external
    restart_slurm
    systemctl start burrod-control burrod-node
    eventually as member1 sbatch --test-only --wrap true
}

@test "one apply moves it over, with every job and account" {
    local running waiting accounts
    running=("$(submit guest1 -n 8 --gres=gpu:2)")
    started "${running[@]}"
    running+=("$(submit member1 -n 7)" "$(submit member1 -p interactive -n 8 --mem=100)" "$(submit member2 -p interactive -n 8 --mem=100)")
    started "${running[@]}"
    waiting=("$(submit guest2 -n 2)" "$(submit member2 -n 4)")
    accounts=$(sacctmgr -nP show association format=account,user)

    run -0 burroctl apply --yes
    has "$output" "keeps its threads declared as sockets"
    for job in "${running[@]}"; do await "$job" R; done
    same "$(squeue -h -t PD -o %i | sort | xargs)" "${waiting[*]}"
    same "$(sacctmgr -nP show association format=account,user | grep -v ^burro-cluster)" "$accounts"
    same "$(scontrol show config | awk '/^(SchedulerType|PreemptMode)/ { print $3 }' | xargs)" "OFF sched/backfill"
    same "$(sacctmgr -nP show qos burro-member burro-external format=GrpTRES,GrpSubmit,MinPrioThreshold | sort | xargs)" "billing=1000000000|| ||"

    scancel "${running[@]::2}"
    started "${waiting[1]}"
    scancel "${running[@]:2}"
    started "${waiting[0]}"
    empty_queue
}

@test "once the node is idle, it gets its real cores back" {
    burroctl apply --yes
    same "$(sinfo -h -p batch -o %z) $(sinfo -h -o %R | xargs)" "1:4:2 main batch batch-ext interactive"
    as guest1 timeout 60 srun true
    same "$(burroctl plan --json | jq .changed)" false
}

@test "revert leaves Slurm as it was before either release" {
    empty_queue
    burroctl revert
    same "$(fingerprint)" "$(</tmp/original)"
}
