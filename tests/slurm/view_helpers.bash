# shellcheck shell=bash
# Helpers for tests and benchmarks of status, why, the page and the metrics.

# Usage: status_of USER JQ_FILTER
status_of() {
    as "$1" burroctl status --json | jq -r "$2"
}

# Usage: why USER JQ_FILTER ARGUMENT...
why() {
    as "$1" burroctl why --json "${@:3}" | jq -r "$2"
}

# Usage: words USER ARGUMENT...   Prints what `why` says, on one line.
words() (
    set -o pipefail
    as "$1" burroctl why "${@:2}" | tr -s '\n' ' '
)

# Usage: set_private_data LIST
set_private_data() {
    sed -i '/^PrivateData=/d' /etc/slurm/slurm.conf /etc/slurm/slurmdbd.conf
    echo "PrivateData=$1" >>/etc/slurm/slurm.conf
    echo PrivateData=jobs >>/etc/slurm/slurmdbd.conf
    systemctl stop slurmdbd
    start_slurmdbd
    systemctl restart slurmctld
    eventually sinfo
}

# Usage: serve_all [YAML]   Turns the page and the metrics on.
serve_all() {
    (umask 077 && printf 's3cret\r\n' >/etc/slurm/metrics.token)
    with_policy "web: {enable: true}\nmetrics: {enable: true, token_file: /etc/slurm/metrics.token}\n${1:-}"
    eventually says 'burro_up{source="slurmctld"} 1' scrape
}

scrape() {
    curl -fsS -H 'Authorization: Bearer s3cret' http://127.0.0.1:9306/metrics
}

# Usage: page_of USER JQ_FILTER [CURL_OPTION...]
page_of() {
    as "$1" curl -fsS "${@:3}" http://127.0.0.1:9310/state.json | jq -r "$2"
}

# Usage: burn FOLDER PERCENT_OF_A_CPU   Keeps the stand-in's CPU time growing, for five minutes at most.
burn() {
    local start=${EPOCHREALTIME/./}
    for _ in {1..3000}; do
        printf 'user_usec %d\nsystem_usec 0\n' $(((${EPOCHREALTIME/./} - start) * $2 / 100)) 1<>"$1/cpu.stat" || return 0
        read -rt 0.1 <>/tmp/never || true
    done
}

# Usage: [GPU=MINOR] measure JOB PERCENT_OF_A_CPU ANON_MIB [SHARED_MIB]   Has burrod follow a stand-in for the job.
measure() {
    [[ -p /tmp/never ]] || mkfifo /tmp/never
    stand_in_cgroup "/dev/shm/cgroups/$1" "${@:3}"
    OWNER=$(squeue -h -j "$1" -o %U) /build/tests/support/announce "$1" "/dev/shm/cgroups/$1"
    burn "/dev/shm/cgroups/$1" "$2" >/dev/null 2>&1 3>&- &
}

use_stand_in_gpus() {
    install /build/tests/support/libnvidia-ml.so.1 /usr/lib/
    mkdir -p /run/nvml
}

# Usage: browse USER CHROMIUM_OPTION...
browse() {
    as "$1" timeout 120 chromium --headless --no-sandbox --disable-gpu --disable-dev-shm-usage \
        --disable-background-networking --hide-scrollbars --virtual-time-budget=2000 "${@:2}" \
        http://127.0.0.1:9310/ 2>/dev/null
}
