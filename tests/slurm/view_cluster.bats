# sandbox: --policy etc/examples/pools.yaml --suite bookworm
# `burroctl status` and `burroctl why` on a login host, with two pools and an ordinary partition.

load helpers
load cluster_helpers
load view_helpers

# Usage: from_login JQ_FILTER ARGUMENT...
from_login() {
    at login member1 burroctl "$2" --json "${@:3}" | jq -r "$1"
}

@test "status has each pool, the user's class in it, and the use of jobs on other hosts" {
    read -ra batch <<<"$(from_login '[.pools[].could_start[0].partition // empty] | join(" ")' status)"
    own=$(submit member1 -n 2 --mem=1000M) plain=$(submit guest1 -p compute -n 3 --mem=1G)
    started "$own" "$plain"
    stand_in_cgroup /tmp/cgroup 250
    OWNER=$(id -u member1) on ws1 /build/tests/support/announce "$own" /tmp/cgroup
    eventually says 25 from_login '.pools[] | select(.pool == "optics").users[0].efficiency.memory' status
    same "$(from_login '[.pools[] | "\(.pool) \(.free.cpus) \(.could_start | length)"] | sort | join(",")' status)" \
        'genomes 8 1,null 17 0,optics 6 2'
    run -0 at login member1 burroctl status
    has "$output" '2 other nodes'
    has "$output" "sbatch -p ${batch[0]} -n"

    same "$(from_login .state why -- -n 7)" WOULD_WAIT
    same "$(from_login .state why -- -p compute -n 2)" ACCEPTED
    has "$(from_login '.details[0]' why -- -p compute -t 4-0)" 'at most 3 days'
    has "$(from_login .summary why "$plain")" 'is running on node'
    has "$(from_login '.advice[0]' why "$(submit member1 -p compute -H)")" 'scontrol release'
}

@test "a node's page and metrics show only its own jobs" {
    empty_queue
    serve_all
    on node2 burroctl apply
    wide=$(submit guest1 -p compute -N 2 --ntasks-per-node=2 --mem=1G)
    started "$wide" "$(submit member1)"
    eventually says 'burro_jobs{state="running"} 1' \
        on node2 curl -fsS -H 'Authorization: Bearer s3cret' http://127.0.0.1:9306/metrics
    page_shows() { same "$(on node2 curl -fsS http://127.0.0.1:9310/state.json | jq -c '[.running[] | .id, .size.cpus, .size.mib]')" "$1"; }
    eventually page_shows "[\"$wide\",4,2048]"
}
