# sandbox: --vm --suite trixie
# The page and the metrics under their hardened unit, on a real job's cgroup.

load ../slurm/helpers
load ../slurm/report_helpers
load ../slurm/view_helpers

# Usage: metric_between SERIES LOW HIGH
metric_between() {
    between "$(scrape | awk -v series="$1" '$1 == series { print $2 }')" "$2" "$3"
}

@test "a job's memory, its card and its viewer reach a server that has no privilege" {
    install /build/tests/support/workload /usr/local/bin/
    serve_all
    job=$(submit member1 -p interactive --mem=300M --wrap 'head -c 30M /dev/zero >/dev/shm/held; workload truth hold 100 sleep 600')
    eventually metric_between "cgroup_memory_rss_bytes{jobid=\"$job\"}" '100 * 1048576' '110 * 1048576'
    metric_between "cgroup_memory_shmem_bytes{jobid=\"$job\"}" '30 * 1048576' '31 * 1048576'
    metric_between "cgroup_memory_total_bytes{jobid=\"$job\"}" 314572800 314572800
    metric_between "cgroup_cpu_total_seconds{jobid=\"$job\"}" 0.01 60
    between "$(status_of guest1 '.pools[0].running[0].efficiency.memory')" 43 48

    burroctl card red "$job"
    eventually says red page_of guest1 '.running[0].card'
    eventually metric_between 'burro_cards_given_total{colour="red"}' 1 1
    has "$(as guest1 curl -si http://127.0.0.1:9310/state.json)" "Burro-Viewer: $(id -u guest1)"
    (($(ps -o uid= -p "$(systemctl show -P MainPID burrod-web)") > 60000))
    run as guest1 find /run/burro* /var/lib/burro -name "${job}[.-]*" -o -name "$job"
    [[ $output != */"$job"* ]]
    scancel "$job"
}
