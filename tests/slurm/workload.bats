# sandbox: --sharing timeslice
# sandbox: --sharing weighted
# A seeded random workload against a checker of the promises.

load helpers

@test "300 random submissions, updates and cancellations break no promise but the gang scheduler's known exceptions" {
    local broken
    run -0 /build/tests/promises/random_workload 1 300
    grep -v '^#' <<<"$output" | sed 's/^/# /' >&3
    for event in "member starts" "external starts" "interactive starts" reclaims refusals updates; do
        has "$output" "seen $event"
    done
    broken=$(grep '^broken' <<<"$output" || true)
    if [[ $(sharing) == timeslice ]]; then
        broken=$(grep -Ev '^broken (P2|P3|P4 \(two members on one core\)):' <<<"$broken" || true)
    fi
    same "$broken" ""
}
