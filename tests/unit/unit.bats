# sandbox: --bare

@test "the Catch2 unit tests pass, without root" {
    ASAN_OPTIONS=detect_leaks=1 runuser -u guest1 -- /build/tests/unit/unit_tests
}
