# shellcheck shell=bash
# Helpers for tests on several hosts.

# Usage: at HOST USER COMMAND...   Runs in the user's home, on that host.
at() {
    on "$1" bash -c "$(declare -f as); as \"\$@\"" as "${@:2}"
}

# Usage: row_figures JOB JQ_EXPRESSION   Prints the expression for each node of the job's summary, on one line.
row_figures() {
    unpack "$(comments "$1" | grep -m1 ^JS1)" | jq -r "[.nodes[] | $2 | tostring] | join(\" \")"
}

# Usage: rows_are JOB JQ_EXPRESSION EXPECTED
rows_are() {
    same "$(row_figures "$1" "$2")" "$3"
}

# Usage: polls_for_requests NODE   burrod control can reach the node.
polls_for_requests() {
    local request
    request=$(jq -nc --arg node "$1" --arg ask "$(request measurements '[]')" '{($node): $ask}')
    [[ $(request forward "$request" | ask_control | jq -r '.result[] | fromjson | .result') == '[]' ]]
}

# Sends its input to burrod control's local socket, and prints the reply.
ask_control() {
    perl -MIO::Socket::UNIX -e 'undef $/; $s = IO::Socket::UNIX->new("/run/burrod-control/socket") or die;
        print $s <STDIN>; shutdown $s, 1; print <$s>'
}

# Usage: revive NODE
revive() {
    power on "$1"
    scontrol update NodeName="$1" State=RESUME
    eventually is_idle "$1"
    eventually polls_for_requests "$1"
}

is_idle() { [[ $(sinfo -h -N -n "$1" -o %t | sort -u) == idle ]]; }
