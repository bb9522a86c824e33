# shellcheck shell=bash
# Helpers for tests on live daemons. They run as root inside a sandbox.

bats_require_minimum_version 1.5.0

# Usage: as USER COMMAND...   Runs in the user's home.
as() {
    local user=$1
    shift
    setpriv --reuid "$user" --regid "$user" --init-groups \
        env -C "/home/$user" -i PATH="$PATH" LANG=C.UTF-8 HOME="/home/$user" USER="$user" SHELL=/bin/bash "$@"
}

# Usage: submit USER SBATCH_OPTION...   Prints the job's id. It sleeps unless there is a --wrap.
submit() {
    local user=$1
    shift
    as "$user" sbatch --parsable --wrap 'exec sleep 3600' "$@"
}

# Usage: field JOB NAME   Prints one of scontrol's fields.
field() {
    scontrol -o show job "$1" | grep -oP "(^| )$2=\K\S*" | head -n 1
}

# Usage: state JOB   Prints squeue's short state, of a finished job too.
state() {
    squeue -h -t all -j "$1" -o %t
}

# Usage: in_state JOB STATE...
in_state() {
    [[ " ${*:2} " == *" $(state "$1") "* ]]
}

# Usage: [patience=SECONDS] eventually COMMAND...   Fails, showing the queue, if the command never succeeds.
eventually() {
    local deadline=$((SECONDS + ${patience:-60}))
    until "$@" >/dev/null 2>&1; do
        if ((SECONDS >= deadline)); then
            echo "never true: $*"
            squeue -t all -o '%6i %22P %9u %18q %3t %3C %7m %12b %11Q %r' | tail -n 30
            return 1
        fi
        sleep 0.2
    done
}

# Usage: await JOB STATE...
await() {
    eventually in_state "$@"
}

# Usage: has TEXT PART   Fails, showing both, unless TEXT contains PART.
has() {
    [[ $1 == *"$2"* ]] || {
        printf 'expected: %s\nin: %s\n' "$2" "$1"
        return 1
    }
}

# Usage: same ACTUAL EXPECTED
same() {
    [[ $1 == "$2" ]] || {
        printf 'expected: %s\ngot: %s\n' "$2" "$1"
        return 1
    }
}

queue_is_empty() {
    [[ -z $(squeue -h) ]]
}

empty_queue() {
    squeue -h -o %F | sort -u | xargs -r scancel
    eventually queue_is_empty
}
