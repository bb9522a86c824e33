# sandbox: --bare

@test "the Catch2 unit tests pass" {
    ASAN_OPTIONS=detect_leaks=1 /build/tests/unit/unit_tests
}
