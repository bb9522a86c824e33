# sandbox:
# one suite is enough
# burroctl statement, over jobs that really ran.

load helpers
load report_helpers

@test "it finds a reclaim, what that cost, and the member's wait for it" {
    with_policy 'gpu: {reclaim_grace: 4s}'
    victim=$(submit guest1 -n2 --gres=gpu:2)
    started "$victim"
    finish "$(submit member1 --gres=gpu --wrap true)"
    empty_queue
    reclaims() { burroctl statement --json | jq -e '.reclaims.count == 1 and .waits.runs == 1'; }
    eventually reclaims
    json=$(as member2 burroctl statement --since d=1 --json)
    ran=$(sacct -nPXD -j "$victim" -o ElapsedRaw | head -n 1)
    same "$(jq '.reclaims.lost.gpu_hours * 3600 | round' <<<"$json")" $((2 * ran))
    between "$(jq '.waits.for_external_jobs_hours * 3600' <<<"$json")" 3.9 "$ran + 0.1"
    same "$(jq -c '[.members.users, .external.users]' <<<"$json")" '[1,1]'
    says 'External jobs were preempted for a member once.' burroctl statement
    page=$(burroctl statement --since 1h --html)
    same "$(grep -c '<svg' <<<"$page")" 3
    run -1 grep -E 'src=|href=|<script' <<<"$page"
}

@test "a period that is none is refused" {
    run -2 burroctl statement --since 1d --until 2d
    run -2 burroctl statement --since lately
    has "$output" "'lately' is not a time"
}
