# shellcheck shell=bash disable=SC2154  # bats sets $output
# Helpers for the tests of the machine around the queue.

load ../slurm/helpers

policy=/etc/slurm/burro.yaml

# Usage: apply_policy [LINE...]   Applies the tests' policy with these lines added.
apply_policy() {
    printf '%s\n' 'profile: open-project' 'project: {groups: [project]}' 'admins: [member2]' "$@" >"$policy"
    burroctl apply --yes
}

# Usage: login USER COMMAND   Runs it in a real login.
login() {
    ssh -n "$1@localhost" "$2"
}

# Usage: open_terminal NAME USER COMMAND   A login in a terminal that `screen_of` reads and `type_in` types in.
open_terminal() {
    tmux new-session -d -s "$1" -x 400 -y 50 ssh -tt "$2@localhost" "$3" 3>&- >/dev/null 2>&1
}
screen_of() { tmux capture-pane -p -J -S - -t "=$1:"; }
type_in() { tmux send-keys -t "=$1:" "$2" Enter; }
shows() { screen_of "$1" | grep -qF -- "$2"; }

end_logins() {
    tmux kill-server 2>/dev/null || true
    systemctl stop 'user-*.slice'
}

# Spins for two seconds on each of two processes, and prints the percentage of a core that they got together.
# shellcheck disable=SC2016,SC2034
spin='TIMEFORMAT=%P; { time { timeout 2 yes >/dev/null & timeout 2 yes >/dev/null; wait; }; } 2>&1 | cut -d. -f1'

# Prints each cpu.max on the way from its own cgroup to the root, or "none".
# shellcheck disable=SC2016,SC2034
cpu_limit='d=/sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup); while [ -f $d/cgroup.type ]; do cat $d/cpu.max; d=${d%/*}; done 2>/dev/null | grep -v max || echo none'

# Usage: check_finds STATUS NAME TEXT   The check must exit with STATUS, and say TEXT and how to mend it.
check_finds() {
    run "-$1" burroctl check "$2"
    has "$output" "$3"
    has "$output" 'To mend: '
}

# Usage: fill USER FILE MIB
fill() {
    as "$1" dd if=/dev/zero of="$2" bs=1M count="$3" conv=fsync status=none
}

# Usage: quota_is USER MOUNT_POINT MIB
quota_is() {
    [[ $(repquota -uv -O csv "$2" | awk -F, -v user="$1" '$1 == user { print int($6 / 1024 + 0.5) }') == "$3" ]]
}

reservations() {
    SLURM_TIME_FORMAT=%s scontrol -o show reservation | grep '^ReservationName' || true
}

# The reservation must be the only one, last 30 minutes and hold the scheduled time.
reservation_fits() {
    local time line
    time=$(($(sed -n 's/^USEC=//p' /run/systemd/shutdown/scheduled) / 1000000))
    line=$(reservations)
    [[ $line != *$'\n'* && $line =~ StartTime=([0-9]+)\ EndTime=([0-9]+)\ Duration=00:30:00.*MAINT ]] &&
        ((BASH_REMATCH[1] <= time && time < BASH_REMATCH[2]))
}

no_reservation() { [[ -z $(reservations) ]]; }

# Usage: has_mail USER TEXT
has_mail() {
    exim4 -q
    grep -qF -- "$2" "/var/mail/$1"
}

# Usage: card_of JOB
card_of() { burroctl card list --json | jq -r ".[] | select(.job == $1) | .card"; }
has_card() { [[ $(card_of "$1") == "$2" ]]; }
job_named() { squeue -h -t R -n "$1" -o %i | grep .; }
