# sandbox: --profile open-project
# A full disk, and things that do not answer: no job is harmed, no limit lifted and no summary lost.

load helpers
load report_helpers
load fault_helpers

setup_file() {
    install /build/tests/support/libnvidia-ml.so.1 /build/tests/support/libnss_hang.so.2 /usr/lib/
    mkdir -m 777 /run/nvml /run/nss-hang
    sed -i -E 's/^(passwd|group):/& hang/' /etc/nsswitch.conf
    systemctl stop burrod-node burrod-control slurmctld
    cp -a /var/lib/burro /tmp/state
    mount -t tmpfs -o size=2m tmpfs /var/lib/burro
    cp -a /tmp/state/. /var/lib/burro
    recover
}

setup() { bystander=$(submit guest2) && started "$bystander"; }

teardown() {
    rm -f /var/lib/burro/filler /run/nss-hang/* /run/nvml/*
    pkill -CONT -F /run/slurmdbd.unit || true
    recover
    empty_queue
}

fill_disk() { ! cat /dev/zero >/var/lib/burro/filler 2>/dev/null; }

reclaims_a_gpu() {
    local victim claimant
    victim=$(submit guest1 --gres=gpu:2)
    started "$victim"
    claimant=$(submit member1 --gres=gpu)
    started "$claimant"
    same "$(field "$victim" Restarts)" 1
    scancel "$victim" "$claimant"
}

@test "a full disk: summaries arrive, GPUs are reclaimed, and a new policy is refused whole" {
    noted=$(measured member1)
    scontrol update job "$noted" AdminComment='ticket 7'
    job=$(measured member1)
    fill_disk
    end_measured "$noted" "$job"
    summarised "$job"
    is_measured "$noted"
    reclaims_a_gpu

    before=$(cat /etc/slurm/*.conf /var/lib/burro/*.json; sacctmgr -nP show qos)
    run -1 with_policy 'batch:\n  max_time: 5d'
    has "$output" 'No space left on device'
    same "$(cat /etc/slurm/*.conf /var/lib/burro/*.json; sacctmgr -nP show qos)" "$before"
    cp /tmp/first-policy /etc/slurm/burro.yaml
    is_restricted
    unharmed "$bystander"
}

@test "a full disk: a summary that waits for slurmdbd is saved once there is room" {
    job=$(measured member1)
    systemctl stop slurmdbd
    fill_disk
    end_measured "$job"
    eventually grep -q "job $job .*No space left" /var/log/burrod-node.log
    rm /var/lib/burro/filler
    eventually is_spooled "$job"
    crash burrod-node
    rm -r /run/burrod-node
    recover
    summarised "$job"
}

@test "a full disk: a new user gets no more than an external user, and is whole once there is room" {
    fill_disk
    run -1 as newcomer slurm_addme
    has "$output" 'No space left on device'
    refused_job "an external job may run for at most 2 days" newcomer -t 3-0
    refused_job "is for members" newcomer -p interactive
    rm /var/lib/burro/filler
    has "$(as newcomer slurm_addme)" "enrolled as an external user"
    is_restricted newcomer
}

@test "a hung name service holds up enrolment, and nothing else" {
    useradd -m latecomer
    job=$(measured member1)
    touch /run/nss-hang/burrod
    as latecomer slurm_addme 3>&- &
    enrolment=$!
    eventually test -e /run/nss-hang/waiting
    reclaims_a_gpu
    is_measured "$job"
    end_measured "$job"
    summarised "$job"
    as member1 sinter -- true
    is_restricted
    rm /run/nss-hang/burrod
    wait "$enrolment"
    is_restricted latecomer
    unharmed "$bystander"
}

@test "a hung slurmdbd holds up no job, reclaim or live report" {
    [[ $(scontrol --version) != *' 2'[23].* ]] || skip "this slurmctld can itself stop answering then"
    job=$(measured member1)
    pkill -STOP -F /run/slurmdbd.unit
    reclaims_a_gpu
    is_measured "$job"
    is_restricted
    end_measured "$job"
    eventually is_spooled "$job"
    pkill -CONT -F /run/slurmdbd.unit
    summarised "$job"
    unharmed "$bystander"
}

@test "a hung NVML costs only the GPU's figures, and only while it hangs" {
    echo hang >/run/nvml/0
    job=$(GPU=0 measured member1 --gres=gpu)
    other=$(measured member1)
    end_measured "$other"
    summarised "$other"
    same "$(figure "$job" '.gpus[0].utilization_percent')" null
    eventually grep -q 'NVML has not answered' /var/log/burrod-node.log
    echo 'busy 100' >/run/nvml/0
    patience=120 eventually figure_between "$job" '.gpus[0].utilization_percent' 99 100
    unharmed "$job" "$bystander"
    end_measured "$job"
    summarised "$job"
}

# Usage: send SOCKET   Sends standard input as guest1, and prints the reply.
send() {
    # shellcheck disable=SC2016  # Perl's variables
    as guest1 perl -MIO::Socket::UNIX -e '$SIG{PIPE} = "IGNORE"; undef $/; $s = IO::Socket::UNIX->new(shift) or die;
        print $s scalar <STDIN>; shutdown $s, 1; print <$s>' "$1"
}

@test "one user's silent, endless or senseless requests hold up nobody else" {
    job=$(measured member1)
    for socket in /run/burrod-{node,control}/socket; do
        has "$(head -c 2M /dev/zero | send "$socket")" 'larger than the limit of 1024 KiB'
        for request in '' ' ' 'text' 'add \0' 'settle' 'list' '\xff\xfe'; do
            same "$(printf %b "$request" | send "$socket" | jq 'has("error")')" true
        done
        # shellcheck disable=SC2016
        as guest1 perl -MIO::Socket::UNIX -e '
            for (1 .. 60) { push @all, map { IO::Socket::UNIX->new($ARGV[0]) } 1 .. 200; sleep 1; splice @all, 0, -400;
                last if -e "/tmp/enough" }' "$socket" 3>&- &
        floods+=($!)
    done
    for _ in 1 2 3; do
        is_measured "$job"
        has "$(as member2 slurm_addme)" "already enrolled"
    done
    touch /tmp/enough
    wait "${floods[@]}"
}
