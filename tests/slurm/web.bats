# sandbox: --suite trixie
# needs this suite's Chromium and Prometheus
# The page in Chromium, and the metrics in Prometheus. Stand-ins give the jobs' figures; tests/vm/node.bats has real ones.
# shellcheck disable=SC2016,SC2154  # the job's name is not for this shell, and setup_file exports the jobs

load helpers
load report_helpers
load view_helpers

hostile='<img src=x onerror="document.title=1337">"}$(id)'

setup_file() {
    use_stand_in_gpus
    echo 'busy 4096' >/run/nvml/1
    serve_all
    export busy idle
    busy=$(submit member1 -J "$hostile"$'\e[2J\xff' -n 2 --mem=1000M --gres=gpu:1)
    idle=$(submit guest1 -J hush --mem=1000M)
    started "$busy" "$idle"
    GPU=1 measure "$busy" 150 200 50
    measure "$idle" 0 100
}

teardown_file() {
    mv /dev/shm/cgroups{,.ended} # in one step, since their writers end only when the folders are gone
}

code_of() {
    curl -s -o /dev/null -w '%{http_code}' "$@"
}

# Usage: query PROMQL   Prints the first value.
query() {
    curl -fsS -u reader:open-sesame http://127.0.0.1:9090/api/v1/query --data-urlencode "query=$1" |
        jq -er '.data.result[0].value[1]'
}

# Usage: within LOW HIGH COMMAND...
within() {
    between "$("${@:3}")" "$1" "$2"
}

@test "the page shows each job's live use, and a hostile name as text" {
    eventually within 65 85 page_of guest2 ".running[] | select(.id == \"$busy\").cpu.now"
    eventually says '25 100' page_of guest2 ".running[] | select(.id == \"$busy\") | \"\(.memory.now) \(.gpu.now)\""
    same "$(page_of guest2 '[.cards[] | "\(.load.now) \(.holder.user)"] | join(",")')" '0 null,100 member1'
    dom=$(browse guest2 --dump-dom)
    has "$dom" '&lt;img src=x onerror="document.title=1337"&gt;"}$(id)\x1b[2J\xff'
    has "$dom" '<title>burro · slurm-burro</title>'
    has "$dom" 'class="curve"'
    [[ $dom != *'<img src=x'* && $dom != *'//'[a-z]* ]]
    has "$(curl -sI http://127.0.0.1:9310/)" "default-src 'none'"
    has "$(as guest2 burroctl status)" "100% busy, 4.0G of 16.0G; job $busy of member1"
    within 60 90 status_of guest2 '.pools[0].users[0].efficiency.cpu'
}

@test "the server takes only what it should, and not as root" {
    (($(ps -o uid= -p "$(pgrep -x burrod-web)") > 0))
    same "$(code_of http://127.0.0.1:9306/metrics)" 401
    same "$(code_of -H 'Authorization: Bearer s3cre' http://127.0.0.1:9306/metrics)" 401
    same "$(code_of http://127.0.0.1:9310/metrics)" 404
    same "$(code_of --path-as-is http://127.0.0.1:9310/../../../../etc/passwd)" 404
    same "$(code_of -d x http://127.0.0.1:9310/)" 405
    same "$(code_of -H 'Host: elsewhere.example' http://127.0.0.1:9310/state.json)" 403
    same "$(code_of -H 'Range: bytes=999999-' http://127.0.0.1:9310/)" 200
    same "$(code_of http://127.0.0.2:9310/)" 000
    chmod o+r /etc/slurm/metrics.token
    eventually says 503 code_of http://127.0.0.1:9306/metrics
    eventually grep 'every user may read the token' /var/log/burrod-web.log
    chmod o-r /etc/slurm/metrics.token
    eventually scrape
}

@test "promtool accepts the metrics, but for one name that is jobstats'" {
    eventually says nvidia_gpu_duty_cycle scrape
    run promtool check metrics <<<"$(scrape)"
    same "$(cut -d ' ' -f 1 <<<"$output" | sort -u | xargs)" nvidia_gpu_jobId
}

@test "the metrics say when reclaim last succeeded" {
    is_recent() { scrape | awk -v now="$(date +%s)" '/^burro_task_last_success.*task="reclaim"/ { time = $2 } END { exit time < now - 60 }'; }
    eventually is_recent
}

@test "silent clients hold up neither others nor GPU reclaim, which is counted with the refusals" {
    victim=$(submit guest2 --gres=gpu:1)
    started "$victim"
    for _ in {1..150}; do
        exec {page}<>/dev/tcp/127.0.0.1/9310 {metrics}<>/dev/tcp/127.0.0.1/9306
        printf 'GET / HTTP/1.1\r\nHost: ' >&"$page"
        printf 'GET /metrics' >&"$metrics"
    done
    same "$(page_of guest2 .name --max-time 5)" burro
    claimant=$(submit member2 --gres=gpu:1)
    started "$claimant"
    refused_job 'at most 8 CPUs' member1 -n 9
    run -1 words member1 -- -n 9
    eventually says 'burro_gpu_reclaims_total{outcome="requeued"} 1' scrape
    eventually says 'burro_refusals_total{request="submit"} 1' scrape
    scancel "$victim" "$claimant"
}

@test "a client that sends a byte at a time, or headers without end, is cut off" {
    drip() { exec 5<>/dev/tcp/127.0.0.1/9310 && while printf G >&5; do sleep 1; done; }
    flood() { { printf 'GET / HTTP/1.1\r\n' && yes $'A: b\r'; } >/dev/tcp/127.0.0.1/9310; }
    for client in drip flood; do
        run timeout 60 bash -c "$(declare -f "$client"); $client"
        ((status != 124))
    done
    same "$(page_of guest2 .name)" burro
}

@test "Prometheus answers jobstats' queries, and promseff takes a job's past from it" {
    cat >/tmp/prometheus.yml <<'END'
scrape_configs:
  - job_name: burro
    scrape_interval: 1s
    authorization: {credentials_file: /etc/slurm/metrics.token}
    static_configs: [{targets: ['burro:9306'], labels: {cluster: burro}}]
END
    echo "basic_auth_users: {reader: '$(perl -e 'print crypt("open-sesame", q($2b$04$) . "a" x 21 . "e")')'}" >/tmp/web.yml
    prometheus --config.file=/tmp/prometheus.yml --web.config.file=/tmp/web.yml --storage.tsdb.path=/tmp/tsdb \
        --web.listen-address=127.0.0.1:9090 >/tmp/prometheus.log 2>&1 3>&- &
    job="{cluster='burro',jobid='$busy',step='',task=''}"
    eventually within 4 1000 query "count_over_time(cgroup_cpu_total_seconds${job}[5m])"
    within 1.3 1.7 query "rate(cgroup_cpu_total_seconds${job}[5m]) / rate(burro_job_running_seconds${job}[5m])"
    same "$(query "max_over_time((cgroup_memory_rss_bytes$job + cgroup_memory_shmem_bytes$job)[60s:1s])")" 262144000
    same "$(query "max_over_time(cgroup_memory_total_bytes${job}[60s]) / cgroup_cpus$job")" 524288000
    same "$(query "nvidia_gpu_duty_cycle{minor_number='1'} and nvidia_gpu_jobId == $busy")" 100

    install -o slurm -m 600 /dev/stdin /etc/slurm/prometheus.token <<<reader:open-sesame
    serve_all 'prometheus: {url: "http://127.0.0.1:9090/", token_file: /etc/slurm/prometheus.token}'
    run -0 as guest2 promseff --history "$busy"
    [[ $output =~ Memory\ +(▃)+\ up\ to\ 25% ]]
    # With the node's own figures out of reach, as from another host.
    mv /run/burrod-node/socket{,.away}
    report=$(as guest2 promseff --json --history "$busy")
    mv /run/burrod-node/socket{.away,}
    same "$(jq -r '"\(.source) \(.history.gpu[-1])"' <<<"$report")" 'prometheus 100.0'
    within 65 85 jq .cpu_efficiency_percent <<<"$report"

    kill $!
    wait $!
    run -1 as guest2 promseff --history "$busy"
    has "$output" 'does not answer'
    has "$output" 'JOB EFFICIENCY REPORT'
}

@test "under PrivateData, each user of loopback sees only their own jobs" {
    set_private_data jobs
    eventually says true page_of guest1 .private
    same "$(page_of guest1 '[.running[].name, .cards[], .node.cpu.now] | join(",")')" 'hush,'
    same "$(page_of guest2 '.running + .cards | length')" 0
    same "$(page_of member1 '.cards[].holder.id')" "$busy"
    same "$(curl -s http://127.0.0.1:9310/state.json | jq '.running | length')" 2
    same "$(curl -s -H 'X-Forwarded-For: somebody' http://127.0.0.1:9310/state.json | jq '.running | length')" 0
    sacctmgr -i modify user member2 set AdminLevel=Operator >/dev/null
    eventually says hush page_of member2 .running

    # Usage: ask USER SOCKET REQUEST
    ask() {
        as "$1" perl -MIO::Socket::UNIX -e '$s = IO::Socket::UNIX->new(shift); print $s shift; $s->shutdown(1); print <$s>' "${@:2}"
    }
    for operation in queue-view all-readings metrics-token sees-all-jobs job-cgroups; do
        has "$(ask guest2 /run/burrod-node/socket "$(request "$operation")")" '"error":"only '
    done
    has "$(ask guest2 /run/burrod-node/socket "$(request readings "[$busy,$idle]")")" ',[],[],0]'
    has "$(ask member1 /run/burrod-node/socket "$(request readings "[$busy,$idle]")")" "[[$busy,"
    has "$(ask guest2 /run/burrod-control/socket "$(request history "$busy")")" 'that you may see'
    run as guest2 grep -rsP "hush|member1|(?<!PerCPU=)\b$(id -u member1)\b" /run/burro* /var/lib/burro
    same "$output" ''
    run as guest2 find /run/burro* /var/lib/burro -name "$busy*"
    [[ $output != */"$busy"* ]]
}

@test "both follow the policy to another address, and end with it" {
    with_policy 'web: {enable: true, listen: "[::1]:9400"}\nmetrics: {enable: true, listen: "[::1]:9400", token_file: /etc/slurm/metrics.token}'
    eventually says hush as guest1 curl -s 'http://[::1]:9400/state.json'
    same "$(code_of 'http://[::1]:9400/metrics')" 401
    same "$(code_of http://127.0.0.1:9310/)" 000
    with_policy ''
    same "$(code_of 'http://[::1]:9400/')" 000
}
