# shellcheck shell=bash
# Helpers for the benchmarks, on top of those for the tests. They run as root inside a sandbox.

bats_require_minimum_version() { :; }
# shellcheck source=../slurm/helpers.bash
. /src/tests/slurm/helpers.bash
# shellcheck source=../slurm/view_helpers.bash
. /src/tests/slurm/view_helpers.bash
PATH+=:/build/tests/vm
ln -sfT /root /home/root

# Usage: summary LABEL [UNIT]   Reads one number a line.
summary() {
    sort -g | awk -v label="$1" -v unit="${2:-ms}" '{ value[NR] = $1 }
        END { printf "%-56s median %8.1f %s, 95th percentile %8.1f, of %d\n", label, value[int((NR + 1) / 2)], unit,
              value[int(NR * 0.95 + 0.5)], NR }'
}

# Usage: interval START END   Prints the milliseconds between two times in seconds.
interval() { awk -v start="$1" -v end="$2" 'BEGIN { print (end - start) * 1000 }'; }

# Usage: milliseconds COMMAND...
milliseconds() {
    local start=$EPOCHREALTIME
    "$@" >/dev/null 2>&1 </dev/null
    interval "$start" "$EPOCHREALTIME"
}

# Usage: [rounds=N] race USER COMMAND [PEER]   Runs them in turns, after a round to warm up.
race() {
    local round commands=() command
    for ((round = 0; round <= ${rounds:-31}; round++)); do commands+=("${@:2}"); done
    as "$1" hyperfine --shell=none --runs 1 --export-json "/tmp/$1.json" "${commands[@]}" >/dev/null
    for command in "${@:2}"; do
        jq --arg command "$command" '[.results[] | select(.command == $command)][1:][].mean * 1000' "/tmp/$1.json" |
            summary "$command"
    done
}

# Usage: cost_of LABEL PID COMMAND...   Prints what the process used while the command ran.
cost_of() {
    local before start=$SECONDS
    before=$(awk '{ print $14 + $15 }' "/proc/$2/stat")
    "${@:3}"
    awk -v label="$1" -v before="$before" -v seconds=$((SECONDS - start)) 'NR == 1 { ticks = $14 + $15 - before }
        /^VmHWM/ { printf "%s: %.2f%% of a core, at most %.1f MiB\n", label, ticks / seconds, $2 / 1024 }' "/proc/$2"/{stat,status}
}
