# sandbox: --policy etc/examples/htcc.yaml
# one suite is enough
# Quotas need a real filesystem, and are tested in tests/vm.

load helpers

setup() { [[ ! -e /usr/lib/libsanitizer-options.so ]] || skip "a sanitizer maps more than the limit on a process"; }
teardown() { empty_queue; }

jobs_in() { squeue -h -p "$1" -t "$2" | wc -l; }
has_jobs() { (($(jobs_in "$1" "$2") == $3)); }

@test "ten thousand jobs go in one submission" {
    submit guest1 --array=1-10000 --hold
    same "$(squeue -h -r | wc -l)" 10000
}

@test "no process gets more than 32G, and a job cannot lift the limit" {
    refused_job "Use at most --mem=32G" guest1 --mem=33G
    refused_job "Use at most --mem-per-cpu=32G" guest1 -n 2 --mem-per-cpu=33G
    as guest1 sbatch --wait -o limit.out -n 2 --mem=60G --wrap 'ulimit -d unlimited; ulimit -Hd; srun -n 1 sh -c "ulimit -d"'
    same "$(grep -c "^$((32 << 20))$" /home/guest1/limit.out)" 2
    run ! as guest1 srun dd if=/dev/null bs=33G iflag=fullblock count=1
    has "$output" "memory exhausted"
}

@test "interactive jobs go to the submit node, and batch jobs do not" {
    local job
    same "$(as guest1 sinter -- hostname) $(as guest1 srun hostname)" "submit submit"
    job=$(submit guest1)
    started "$job"
    same "$(field "$job" Partition)" batch
    refused "Use -p interactive" guest1 srun -p batch true
    refused_job "Use -p batch" guest1 -p interactive
    job=$(submit guest1 --hold)
    run ! as guest1 scontrol update job "$job" Partition=interactive
    as guest1 scontrol update job "$job" TimeLimit=5
}

@test "a user's fourth interactive job waits, and another user's does not" {
    for _ in 1 2 3 4; do as guest1 srun sleep 3600 >/dev/null 2>&1 3>&- & done
    eventually has_jobs interactive R 3
    eventually has_jobs interactive PD 1
    waits "$(squeue -h -t PD -o %i)" QOSMaxJobsPerUserLimit
    as guest2 sinter -- true
}

@test "the dry run lists what systemd-tmpfiles then removes, and nothing outside the folder" {
    local listed
    mkdir -p /public/guest1/deep /public/guest2 /srv/elsewhere
    touch /public/README /public/guest1/deep/{old,'two words'} /public/guest1/pinned /srv/elsewhere/kept
    chmod +t /public/guest1/pinned
    ln -s /srv/elsewhere /public/guest1/link
    # Unpacked today with an old date, so it has not lain unused.
    touch -d '1 year ago' /public/guest1/unpacked
    same "$(burroctl expired)" ""
    systemd-tmpfiles --clean burro.conf
    find /public /srv/elsewhere ! -type d | sort >/tmp/before
    same "$(wc -l </tmp/before)" 7

    listed=$(burroctl expired --within 31d | sort)
    same "$(wc -l <<<"$listed")" 4
    has "$(</etc/tmpfiles.d/burro.conf)" "~$((30 * 86400))s"
    sed 's/~[0-9]*s/~1us/' /etc/tmpfiles.d/burro.conf | systemd-tmpfiles --clean -
    same "$(find /public /srv/elsewhere ! -type d | sort | comm -23 /tmp/before -)" "$listed"
    [[ -d /public/guest2 ]]
}
