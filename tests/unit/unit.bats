# sandbox: --bare

@test "the Catch2 unit tests pass" {
    /build/tests/unit/unit_tests
}
