# sandbox: --sharing timeslice
# sandbox: --sharing weighted
# A seeded random workload against a checker of the promises.

load helpers

@test "300 random submissions, updates and cancellations break no promise but the gang scheduler's known exceptions" {
    local broken known=none
    run -0 /build/tests/support/random_workload 1 300
    grep -v '^#' <<<"$output" | sed 's/^/# /' >&3
    for event in "member starts" "external starts" "interactive starts" "array tasks" sessions reclaims refusals updates; do
        grep -q "^seen $event: [1-9]" <<<"$output"
    done
    if [[ $(sharing) == timeslice ]]; then
        [[ $(sinfo -V) == *" 22.05"* ]] && known='(known: ' || known='(known: two members on one core'
    else
        # Under time slicing, a run may well have none.
        grep -q '^seen passes: [1-9]' <<<"$output"
    fi
    broken=$(grep '^broken' <<<"$output" | grep -vF "$known" || true)
    same "$broken" ""
}
