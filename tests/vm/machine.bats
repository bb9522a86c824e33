#!/usr/bin/env bats
# sandbox: --vm --suite bookworm
# shellcheck disable=SC2154,SC2016  # machine.bash sets the variables; logins expand their own commands

load machine

setup_file() {
    # Under emulation these two would take most of each login's time.
    systemctl mask --runtime --no-reload user@.service
    echo 'KexAlgorithms curve25519-sha256' >/etc/ssh/ssh_config.d/quick.conf
    apply_policy
}

teardown() {
    [[ $(systemctl is-system-running) != stopping ]] || return 0
    [[ ! -e /run/systemd/shutdown/scheduled ]] || shutdown -c
    empty_queue
    end_logins
    systemctl start burro-machine
}

@test "a healthy machine passes every check, and a second apply changes nothing" {
    run -0 burroctl check --json
    same "$(jq -c '[.status, (.checks | map(.status) | unique)]' <<<"$output")" '["ok",["ok"]]'
    same "$(burroctl apply --json | jq .changed)" false
}

@test "each daemon feeds systemd's watchdog" {
    local unit before
    fed_at() { systemctl show --value -p WatchdogTimestampMonotonic "$unit"; }
    is_fed_again() { (($(fed_at) > before)); }
    for unit in burrod-control burrod-node burro-machine; do
        before=$(fed_at)
        eventually is_fed_again
    done
}

@test "logins: a user gets 0.75 of a core; root, admins, system accounts and sinter have no cap" {
    share=$(login member1 "$spin")
    echo "share: $share"
    # A busy host can only make it less.
    ((share > 10 && share <= 82))
    same "$(login member1 "$cpu_limit")" '75000 100000'
    same "$(login root "$cpu_limit")" none
    same "$(login member2 "$cpu_limit")" none
    same "$(systemd-run -q --scope --slice="user-$(id -u www-data).slice" sh -c "$cpu_limit")" none
    same "$(login member1 "sinter -- sh -c '$cpu_limit'")" none
}

# bats test_tags=slow
@test "logins: Slurm's GPUs cannot be opened, while a display's GPU, FUSE and the rest can" {
    modprobe -a fuse tun
    chmod 666 /dev/fuse /dev/net/tun
    run -1 login member1 ': </dev/nvidia0'
    has "$output" 'Operation not permitted'
    run -1 login guest1 ': </dev/nvidia1'
    login member1 ': <>/dev/fuse && : <>/dev/net/tun && : <>/dev/ptmx && : </dev/urandom'
    login member2 ': </dev/nvidia0'
    login member1 'sinter --gres=gpu:1 -- sh -c ": </dev/nvidia0"'

    # A change reaches a login that is already open.
    open_terminal shell member1 bash
    apply_policy 'logins: {open_gpus: [/dev/nvidia1]}'
    type_in shell ': </dev/nvidia1 && echo one-$?; : </dev/nvidia0 || echo zero-$?'
    eventually shows shell zero-1
    shows shell one-0
}

# bats test_tags=slow
@test "logins: check finds a lifted cap, an open GPU, and sshd without slices" {
    open_terminal shell member1 bash
    slice=user-$(id -u member1).slice
    eventually systemctl is-active "$slice"
    mkdir "/etc/systemd/system/$slice.d"
    printf '[Slice]\nCPUQuota=\nDeviceAllow=/dev/nvidia0\n' >"/etc/systemd/system/$slice.d/99-site.conf"
    systemctl daemon-reload
    check_finds 2 logins 'CPU cap is not in force for member1'
    check_finds 2 gpus '/dev/nvidia0 can be opened outside a job by member1'
    systemctl revert "$slice"

    sed -i.good '/pam_systemd/d' /etc/pam.d/common-session
    run -2 burroctl check logins
    mv /etc/pam.d/common-session{.good,}
    has "$output" 'Logins through sshd get no slice'
}

# bats test_tags=slow
@test "logins: one hint for a user who keeps hitting the cap" {
    apply_policy 'logins: {hint_after: 2s}'
    open_terminal hog member1 'yes >/dev/null'
    eventually shows hog 'run `sinter -n CORES`'
    sleep 6
    same "$(screen_of hog | grep -c 'slowed down')" 1
}

# bats test_tags=slow
@test "logins: together they stay out of the jobs' memory, and apply cuts into none that is in use" {
    apply_policy 'logins: {memory: off, cpu: off}'
    login member1 'fallocate -l 300M /dev/shm/held; setsid -f sleep 600 >/dev/null 2>&1'
    run -0 apply_policy 'logins: {memory: 256M, cpu: off}'
    has "$output" 'their limit of 256M is not set yet'
    same "$(<"/sys/fs/cgroup/user.slice/user-$(id -u member1).slice/memory.max")" max
    check_finds 1 completeness 'is not set yet'

    apply_policy 'logins: {memory: 500M, cpu: off}'
    job=$(submit member1 --mem=500M)
    await "$job" R
    open_terminal other guest1 bash
    limit=/sys/fs/cgroup/user.slice/user-$(id -u guest1).slice/memory.max
    eventually awk '{ exit !($1 + 0 > 0 && $1 <= 200 * 2^20) }' "$limit"
    run login guest1 'dd if=/dev/zero of=/dev/null bs=250M count=1'
    ((status != 0))
    login member2 'dd if=/dev/zero of=/dev/null bs=550M count=1'
    same "$(state "$job")" R
    rm /dev/shm/held
}

# bats test_tags=slow
@test "logins: cron escapes and check says so, until the policy lets PAM change" {
    # cron itself would take a minute to come round. This opens its PAM session from a system service, as it does.
    from_cron() {
        systemd-run -q --collect --unit="cron-$RANDOM" --uid=guest1 -p PAMName=cron "$@"
    }
    apply_policy
    from_cron sleep 600
    eventually pgrep -u guest1 -x sleep
    check_finds 1 escapes 'guest1 runs outside any limit'
    has "$output" 'cron: true'
    systemctl stop 'cron-*'

    apply_policy 'logins: {cron: true}'
    same "$(from_cron --wait --pipe sh -c "${cpu_limit//$/\$\$}")" '75000 100000'
    burroctl check escapes
}

@test "check finds users with container rights, but not admins" {
    groupadd docker
    usermod -aG docker member2
    burroctl check containers
    usermod -aG docker guest2
    check_finds 1 containers 'run containers outside all limits: guest2.'
    groupdel docker
}

@test "disks: project folders are for members, and keep their owners" {
    install -d -m 1777 -o guest2 -g root /project
    mkdir /project2
    setfacl -d -m u:guest2:r /project2
    touch /project2/data
    check_finds 2 access /project2
    apply_policy
    as member1 touch /project/mine
    as member1 cat /project2/data
    run -1 as member1 touch /project2/mine
    run -1 as guest1 cat /project2/data
    has "$output" 'Permission denied'
    run -2 as guest1 ls /project
    same "$(stat -c '%U %G %A' /project | sed 's/ .*\(.\)$/ \1/')" 'guest2 T'
    has "$(getfacl -p /project2)" default:user:guest2:r
    same "$(burroctl apply --json | jq .changed)" false

    chmod o+rx /project2
    check_finds 2 access /project2
    burroctl apply
    run -1 as guest1 cat /project2/data
}

@test "disks: external users share a limit and members do not, on ext4 and XFS" {
    mkfs.xfs -q /dev/vdd
    mkdir /scratch2
    mount /dev/vdd /scratch2
    run -0 apply_policy 'disks: {external_share: 20M}'
    has "$output" 'Add uquota'
    check_finds 2 quotas '/scratch2 enforces no user quotas'
    umount /scratch2
    mount -o uquota /dev/vdd /scratch2
    chmod 1777 /scratch2

    for disk in /scratch /scratch2; do
        eventually quota_is guest1 "$disk" 20
        fill guest1 "$disk/one" 12
        eventually quota_is guest2 "$disk" 8
        run -1 fill guest2 "$disk/two" 12
        has "$output" 'Disk quota exceeded'
        fill member1 "$disk/three" 40
        rm "$disk"/{one,two,three}
        eventually quota_is guest2 "$disk" 20
    done
    burroctl check quotas
}

# bats test_tags=slow
@test "disks: a quota for each user, under which the site's own lower one stays" {
    setquota -u guest2 0 3072 0 0 /scratch
    apply_policy 'disks: {external_share: 20M, quotas: {/scratch*: 10M}}'
    for disk in /scratch /scratch2; do
        eventually quota_is member1 "$disk" 10
        run -1 fill member1 "$disk/one" 12
        has "$output" 'Disk quota exceeded'
        fill member2 "$disk/two" 12
        rm "$disk"/{one,two}
    done
    quota_is guest2 /scratch 3

    # The name service forgets a user, who keeps the quota.
    uid=$(id -u guest1)
    fill guest1 /scratch/kept 1
    sed -i.good '/^guest1:/d' /etc/passwd
    setquota -u member1 0 0 0 0 /scratch
    systemctl restart burro-machine
    eventually quota_is member1 /scratch 10
    run quota -v --show-mntpoint --hide-device -w -u "$uid"
    mv /etc/passwd{.good,}
    grep -E '/scratch .* 10240 ' <<<"$output"

    systemctl stop burro-machine
    setquota -u guest1 0 0 0 0 /scratch
    check_finds 2 quotas 'than the policy allows: guest1.'
    check_finds 2 daemons burro-machine
    check_finds 2 cards 'does not answer'
}

# bats test_tags=slow
@test "cards: yellow for unattended heavy use; none for typing, compiling or a graphical program; a GPU reminder" {
    apply_policy 'cards: {yellow_after: 20s, gpu_reminder: 10s, cpu: 0.3}'
    cp /usr/bin/yes /tmp/cc1plus
    systemd-run -q --unit=display Xvfb :7 -ac -noreset
    eventually env DISPLAY=:7 xprintidle
    systemd-run -q --unit=hands -E DISPLAY=:7 xdotool key --repeat 1000 --repeat-delay 1000 a
    tmux new-session -d 'while sleep 1; do echo; done |
        ssh -tt member1@localhost "sinter -J typist -- sh -c \"yes >/dev/null\""' 3>&- >/dev/null 2>&1
    open_terminal builder member1 'sinter -J builder -- sh -c "/tmp/cc1plus >/dev/null"'
    open_terminal artist member1 'DISPLAY=:7 sinter -J artist -- sh -c "xprop -root -spy >/dev/null & yes >/dev/null"'
    all_run() { (($(pgrep -cx 'yes|cc1plus') == 3)); }
    eventually all_run
    # It starts last, so the others have been heavy for longer by the time of its card.
    open_terminal hog member2 'sinter -J hog -- sh -c "yes >/dev/null"'
    eventually shows hog 'YELLOW CARD'
    same "$(burroctl card list --json | jq -c 'map([.job, .user, .card])')" "[[$(job_named hog),\"member2\",\"yellow\"]]"
    scancel "$(job_named hog)" "$(job_named typist)" "$(job_named builder)"
    systemctl stop hands
    open_terminal idler member1 'sinter -J idler --gres=gpu:1'
    eventually shows idler 'holds 1 GPU that nobody else can use'
    has "$(as guest1 burroctl card list)" 'No job has a card'

    # The window stays open, but its user has gone.
    eventually shows artist 'YELLOW CARD'
    systemctl stop display
}

# bats test_tags=slow
@test "cards: a red one lowers the job's share until it calms down" {
    apply_policy 'cards: {yellow_after: 10s, red_after: 2s, calm_after: 4s, cpu: 0.3}'
    open_terminal hog member1 'sinter -J hog -n 2 -- sh -c "yes >/dev/null & yes >/dev/null; sleep 600"'
    # Under emulation, a session takes too long to start beside a busy job.
    eventually pgrep -x yes
    rival=$(submit member1 -n 2 --wrap 'yes >/dev/null & yes >/dev/null')
    eventually job_named hog
    job=$(job_named hog)
    await "$rival" R
    run -1 as member1 burroctl card clear "$job"
    run -1 burroctl card red "$rival"
    has "$output" "is not running in 'interactive'"
    eventually shows hog 'RED CARD'

    before=("$(cpu_microseconds "$job")" "$(cpu_microseconds "$rival")")
    systemctl restart burro-machine
    sleep 5
    after=("$(cpu_microseconds "$job")" "$(cpu_microseconds "$rival")")
    echo "carded: $((after[0] - before[0])) us, rival: $((after[1] - before[1])) us"
    ((10 * (after[0] - before[0]) < after[1] - before[1]))
    has_card "$job" red
    scancel "$rival"

    echo 100 >"$(job_cgroup "$job")/cpu.weight"
    check_finds 2 cards 'CPU weight is not lowered'
    systemctl restart burrod-node
    eventually burroctl check cards

    pkill -u member1 -x yes
    eventually shows hog 'no longer has a card'
    has_usual_weight() { (($(<"$(job_cgroup "$job")/cpu.weight") >= 100)); }
    eventually has_usual_weight
    same "$(state "$job")" R
}

@test "check finds a job without its summary" {
    apply_policy
    touch -d '1 hour ago' /var/lib/burro/cluster.json
    job=$(submit member1 --wrap true)
    has_summary() { [[ $(sacct -nX -j "$job" -o admincomment%3) == *JS* ]]; }
    eventually has_summary
    # As if it had ended just over a minute ago, and the others before it.
    mariadb slurm_acct_db -e "UPDATE burro_job_table SET time_submit = time_submit - 70,
        time_eligible = time_eligible - 70, time_start = time_start - 70, time_end = time_end - 70"
    burroctl check summaries
    mariadb slurm_acct_db -e "UPDATE burro_job_table SET admin_comment = '' WHERE id_job = $job"
    check_finds 2 summaries "Job $job has ended, and has no summary"
}

@test "reboots: the reservation comes, moves and goes, and holds only the jobs that would not end" {
    shutdown -r +120
    eventually reservation_fits
    eventually test -e /run/burro-machine/reboot
    run -0 --separate-stderr as member1 sbatch --parsable -t 3:00:00 --wrap 'sleep 600'
    long=$output
    [[ $stderr =~ With\ -t\ (01:4[34]:00)\ or\ less ]]
    run -0 --separate-stderr as member1 sbatch --parsable -t "${BASH_REMATCH[1]}" --wrap 'sleep 600'
    same "$stderr" ''
    await "$output" R
    same "$(state "$long")" PD

    open_terminal shell member1 'sinter -J short -t 4:00:00'
    eventually shows shell '[Y/n]'
    type_in shell y
    eventually job_named short
    [[ $(field "$(job_named short)" TimeLimit) == 01:4[234]:00 ]]

    shutdown -r +150
    eventually reservation_fits
    same "$(state "$long")" PD
    systemctl stop burro-machine
    shutdown -r +170
    check_finds 2 reboots 'has no reservation'
    systemctl start burro-machine
    eventually reservation_fits
    shutdown -c
    eventually no_reservation
    await "$long" R
}

# bats test_tags=slow
@test "reboots: the admin hears of the jobs at risk, and --when-idle waits for them" {
    job=$(submit member1 -t 3:00:00)
    await "$job" R
    shutdown -r +60
    eventually has_mail member2 "job $job of member1 may run until"
    has "$(burroctl reboot)" 'would be requeued'
    check_finds 1 reboots "job $job of member1"

    run -1 as member1 burroctl reboot --when-idle
    run -0 burroctl reboot --when-idle
    [[ $output != *'would be'* ]]
    reservation_fits
    margin=$(($(sed -n 's/^USEC=//p' /run/systemd/shutdown/scheduled) / 1000000 - $(date -d "$(field "$job" EndTime)" +%s)))
    ((margin >= 60 && margin <= 125))
    burroctl check reboots
}

@test "revert takes it all away" {
    setquota -u guest2 0 3072 0 0 /scratch
    apply_policy 'logins: {cron: true}' 'disks: {external_share: 20M}'
    eventually quota_is guest1 /scratch 20
    shutdown -r +120
    eventually reservation_fits
    open_terminal shell member1 bash
    eventually systemctl is-active "user-$(id -u member1).slice"
    echo 'PartitionName=main Nodes=burro' >>/etc/slurm/slurm.conf
    burroctl revert

    same "$(find /etc/systemd/system -name 'user-*' -o -name 'burro*')" ''
    run -1 grep -q pam_systemd /etc/pam.d/cron
    same "$(login member1 ": </dev/nvidia0 && $cpu_limit")" none
    same "$(stat -c %a /project /project2 | xargs)" '1777 755'
    same "$(getfacl -pas /project /project2)" ''
    fill guest1 /scratch/big 30
    fill guest1 /scratch2/big 30
    quota_is guest2 /scratch 3
    no_reservation
    same "$(burroctl revert --json | jq .changed)" false
    apply_policy
}

@test "reboots: jobs that still run are requeued where they allow it, and their owners are told" {
    as member1 slurm_addme
    again=$(submit member1 -o /tmp/again.out)
    once=$(submit member1 --no-requeue)
    await "$again" R
    await "$once" R
    systemctl restart burro-machine
    same "$(state "$again") $(state "$once")" 'R R'

    # A real shutdown, which this unit stalls once burro-machine has stopped. The test itself must outlive it.
    mkdir /run/systemd/system/sandbox.service.d
    printf '[Unit]\nDefaultDependencies=no\n' >/run/systemd/system/sandbox.service.d/stay.conf
    systemctl daemon-reload
    systemd-run -q --unit=stall -p RemainAfterExit=yes -p 'ExecStop=/bin/sleep 600' -p TimeoutStopSec=600 \
        -p Before=burro-machine.service -p 'After=slurmctld.service slurmd.service munge.service' true
    systemctl reboot
    has_stopped() { [[ $(systemctl is-active burro-machine) == inactive ]]; }
    eventually has_stopped
    await "$again" PD
    await "$once" CA
    has "$(</tmp/again.out)" 'the machine is going down. The job is requeued'
    has_mail member1 "Job $again was requeued"
    has_mail member1 "Job $once cannot be requeued"
}
