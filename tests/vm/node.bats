# sandbox: --vm --suite trixie
# Enforcement, summaries, GPUs, rseff, the page and privacy, on real cgroups. They share a file to share a boot.
# shellcheck disable=SC2016  # jobs expand their own variables

load ../slurm/helpers
load ../slurm/report_helpers
load ../slurm/view_helpers
load ../slurm/browser_helpers

setup_file() {
    install /build/tests/support/workload /usr/local/bin/
    install /build/tests/support/libnvidia-ml.so.1 /usr/lib/
    mkdir /run/nvml
}

teardown() {
    scancel -u member1
    systemctl start slurmdbd burrod-node # so that one failure does not cause the next
}

spool_holds() {
    (($(find /var/lib/burro/node/spool -name '[0-9]*' | wc -l) == $1))
}

# Usage: metric_between SERIES LOW HIGH
metric_between() {
    between "$(scrape | awk -v series="$1" '$1 == series { print $2 }')" "$2" "$3"
}

# Usage: await_measure JOB [SECONDS]
await_measure() {
    eventually figure_between "$1" 'select(.source == "cgroup").running_seconds' "${2:-0}" 1e9
}

@test "a job gets only its cores and GPUs, and END mail has its summary's figures" {
    job=$(submit member1 --gres=gpu:1 --mail-type=END --wrap \
        'nproc; for n in 0 1; do (: </dev/nvidia$n) 2>/dev/null && echo $n; done; workload truth hold 100 burn 1')
    eventually has_mail member1 'Figures from'
    same "$(head -n 3 "/home/member1/slurm-$job.out" | xargs)" '1 0'
    eventually has_summaries "$job"
    same "$(mail_to member1 | grep '^#' | grep -vE '^# (Name|User|Group|Exit code):')" "$(promseff "$job")"
    same "$(figure "$job" .source)" cgroup
}

@test "the report is written within the user's quota, not root's" {
    setquota -u member1 0 8 0 0 /scratch
    job=$(submit member1 -o /scratch/out --wrap 'head -c 8192 /dev/zero')
    finish "$job"
    same "$(state "$job") $(stat -c %s /scratch/out)" 'CD 8192'
}

@test "each array task and an interactive job get their own summary" {
    array=$(submit member1 --array=1-3 --wrap 'workload truth hold ${SLURM_ARRAY_TASK_ID}00')
    interactive=$(as member1 sinter -- sh -c 'workload truth hold 50; printenv SLURM_JOB_ID' | tr -dc 0-9)
    eventually has_summaries "$array" 3
    same "$(figure "$array" '.peak_memory_bytes / 1048576 / 100 | round' | xargs)" '1 2 3'
    eventually has_summaries "$interactive"
    figure_between "$interactive" '.peak_memory_bytes / 1048576' 50 66
    eventually spool_holds 0
}

@test "summaries wait out slurmdbd and a restart, keep to their run, and spare a foreign comment" {
    noted=$(submit member1 --wrap 'workload truth hold 60 sleep 3600')
    scontrol update job "$noted" AdminComment='ticket 7'
    job=$(submit member1 --wrap 'workload truth hold $((100 + 100 * ${SLURM_RESTART_COUNT:-0})) sleep 3600')
    eventually figure_between "$job" '.peak_memory_bytes / 1048576' 100 120
    systemctl stop slurmdbd
    scontrol requeue "$job"
    await "$job" PD
    restart_now "$job"
    eventually figure_between "$job" '.peak_memory_bytes / 1048576' 200 220
    scancel "$job" "$noted"
    eventually spool_holds 3
    systemctl restart burrod-node
    start_slurmdbd
    eventually has_summaries "$job" 2
    same "$(for run in $(comments "$job"); do unpack "$run"; done | jq '.nodes.burro.used_memory / 1048576 / 100 | round' | xargs)" '1 2'
    eventually spool_holds 0
    same "$(comments "$noted")" 'ticket 7'
    figure_between "$noted" 'select(.source == "cgroup").peak_memory_bytes / 1048576' 60 76
}

@test "a job that runs while burrod is down still gets its report, and later its summary" {
    systemctl stop burrod-node
    job=$(submit member1 --wrap 'workload truth hold 200 burn 1')
    finish "$job"
    systemctl start burrod-node
    between "$(row "$(<"/home/member1/slurm-$job.out")" 'Memory Utilized' | cut -d' ' -f1)" 190 216
    eventually has_summaries "$job"
}

@test "each GPU has its own mean and peak, whatever the load's rhythm, and an idle one earns advice" {
    echo 'pulse 4096' >/run/nvml/0
    echo 'idle 0' >/run/nvml/1
    job=$(submit member1 --gres=gpu:2 --wrap 'until [ -e enough ]; do sleep 1; done')
    eventually figure_between "$job" '.gpus[0].peak_memory_bytes' 1 1e12
    echo 'pulse 1024' >/run/nvml/0
    await_measure "$job" 15
    touch /home/member1/enough
    eventually has_summaries "$job"
    figure_between "$job" '.gpus[0].utilization_percent' 26 41
    report=$(<"/home/member1/slurm-$job.out")
    same "$(row "$report" 'GPU 0 Memory')" '4.00 GB, 25.00% of 16.00 GB'
    same "$(row "$report" 'GPU 1 Efficiency')" 0.00%
    has "$(prose "$report")" 'Ask for --gres=gpu:1.'
}

@test "an old card is polled, a mute one is unknown, and a crash of NVML harms nothing" {
    echo 'old 10' >/run/nvml/0
    echo 'mute 20' >/run/nvml/1
    first=$(submit member1 --gres=gpu:1)
    second=$(submit member1 --gres=gpu:1)
    eventually figure_between "$second" '.gpus[0].peak_memory_bytes' 1 1e12
    same "$(figure "$first,$second" '.gpus | map(.minor, (.utilization_percent | numbers | round)) | @csv' | xargs)" '0,100 1'
    daemon=$(systemctl show -P MainPID burrod-node)
    echo crash >/run/nvml/0
    eventually bash -c "! pgrep -P $daemon"
    rm /run/nvml/0
    same "$(systemctl show -P MainPID burrod-node) $(figure "$first" .source)" "$daemon cgroup"
}

@test "a suspended interactive job, and jobs that share a core, are told apart from idle ones" {
    as member1 salloc -Q -p batch --no-shell -J shell
    shell=$(squeue -h -n shell -o %i)
    await_measure "$shell" 1
    scontrol suspend "$shell"
    eventually figure_between "$shell" .suspended_seconds 1 1e9
    same "$(figure "$shell" .state)" SUSPENDED
    scancel "$shell"
    job=$(submit member1 -n 2 --wrap 'workload truth burn 3600')
    submit member1 -p interactive -n 2 --wrap 'workload truth burn 3600 & workload truth burn 3600'
    eventually figure_between "$job" .core_wait_seconds 3 1e9
    has "$(promseff "$job")" 'Waiting for cores:'
}

@test "rseff has a job's figures from its cgroup while it runs, while it is suspended, and after it is killed" {
    job=$(submit member1 --mem 200M --wrap 'sha1sum /dev/zero & wait')
    measured() {
        as member1 rseff --json --format +source "$job" | jq -e --arg state "$1" \
            '.[0] | .State == $state and .CPUEff > 10 and .MemEff > 0 and .Source == "cgroup"'
    }
    eventually measured RUNNING
    scontrol suspend "$job"
    eventually measured SUSPENDED
    scontrol resume "$job"
    scancel "$job"
    eventually measured CANCELLED
}

@test "a job's memory, its card and its viewer reach a server that has no privilege" {
    serve_all
    job=$(submit member1 -p interactive --mem=300M --wrap 'head -c 30M /dev/zero >/dev/shm/held; workload truth hold 100 sleep 600')
    eventually metric_between "cgroup_memory_rss_bytes{jobid=\"$job\"}" '100 * 1048576' '110 * 1048576'
    metric_between "cgroup_memory_shmem_bytes{jobid=\"$job\"}" '30 * 1048576' '31 * 1048576'
    metric_between "cgroup_memory_total_bytes{jobid=\"$job\"}" 314572800 314572800
    metric_between "cgroup_cpu_total_seconds{jobid=\"$job\"}" 0.01 60
    memory_shown() { between "$(status_of guest1 '.pools[0].running[0].efficiency.memory')" 43 48; }
    eventually memory_shown

    burroctl card red "$job"
    eventually says red page_of guest1 '.running[0].card'
    eventually metric_between 'burro_cards_given_total{colour="red"}' 1 1
    has "$(as guest1 curl -si http://127.0.0.1:9310/state.json)" "Burro-Viewer: $(id -u guest1)"
    (($(ps -o uid= -p "$(systemctl show -P MainPID burrod-web)") > 60000))
    run as guest1 find /run/burro* /var/lib/burro -name "${job}[.-]*" -o -name "$job"
    [[ $output != */"$job"* ]]
}

@test "through ssh -L, a browser follows a job's real use, and knows whose job it is" {
    command -v chromedriver || skip "this suite has no Chromium"
    systemctl is-active burrod-web || serve_all
    as member1 ssh -L 9515:localhost:9515 desk \
        'ssh -fN -L 9310:localhost:9310 burro && chromedriver --port=9515' >/tmp/desk.log 2>&1 3>&- &
    open_browser
    open_page
    job=$(submit member1 --mem=300M --wrap 'workload truth hold 100 await grow hold 100 sleep 600')
    shown() { between "$(text_of "#job-$job.mine .$1 .figure" | tr -d %)" "$2" "$3"; }
    eventually shown memory 33 38
    as member1 touch grow
    eventually shown memory 66 72
    eventually shown cpu 0 5
    scancel "$job"
    eventually says 'No job is running' text_of '#running'
    close_browser
}

@test "PrivateData hides a running job from all but its owner and operators" {
    job=$(submit member1)
    await_measure "$job"
    same "$(as guest1 promseff --json "$job" | jq -r .source)" cgroup
    echo PrivateData=jobs | tee -a /etc/slurm/slurm.conf >>/etc/slurm/slurmdbd.conf
    systemctl restart slurmdbd
    eventually sacctmgr -i modify user member2 set adminlevel=operator
    systemctl restart slurmctld
    eventually squeue
    run -3 as guest1 promseff "$job"
    same "$(as member1 promseff --json | jq -r .source)" cgroup
    same "$(as member2 promseff --json "$job" | jq -r .source)" cgroup
}

@test "systemd's watchdog restarts a daemon that has frozen" {
    mkdir -p /run/systemd/system/burrod-node.service.d
    printf '[Service]\nWatchdogSec=10\nWatchdogSignal=SIGKILL\n' >/run/systemd/system/burrod-node.service.d/test.conf
    systemctl daemon-reload
    systemctl restart burrod-node
    frozen=$(systemctl show --value -p MainPID burrod-node)
    kill -STOP "$frozen"
    is_replaced() { [[ $(systemctl show --value -p MainPID burrod-node) != @(0|"$frozen") ]]; }
    eventually is_replaced
    eventually burroctl check tasks
}
