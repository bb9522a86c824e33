# only for the suite's own Slurm
# sandbox: --bare
# The .deb from installation to purge, on a Slurm that is in use. The tests follow on from each other.

load helpers
load package_helpers

fingerprint() { find /etc/slurm/ -type f ! -name burro.yaml -exec sha256sum {} + | sort; }
live() { scontrol show config | sed -n "s/^$1 *= //p"; }

# Usage: apt_accepts_slurm VERSION   Whether our package's dependencies would hold with it.
apt_accepts_slurm() {
    sed "s/$(dpkg-query -W -f '${Version}' slurmctld)/$1/g" /var/lib/dpkg/status >/tmp/status
    apt-get check -o Dir::State::status=/tmp/status -o Dir::State::Lists=/tmp/none
}

setup_file() {
    DPKG_DEB_COMPRESSOR_TYPE=none /src/packaging/in-sandbox | tar -xO >/tmp/burro.deb
    remove_staged_files
    echo 'JobSubmitPlugins=logging' >>/etc/slurm/slurm.conf
    restart_controller
    fingerprint >/tmp/original
}

@test "installing changes nothing and starts nothing" {
    local controller
    controller=$(</run/slurmctld.unit)
    dpkg -i /tmp/burro.deb
    same "$(fingerprint) $(</run/slurmctld.unit)" "$(</tmp/original) $controller"
    run ! systemctl is-active burrod-control
    restart_controller
    same "$(fingerprint)" "$(</tmp/original)"
}

@test "each command has a man page, and each with options a completion" {
    local command
    for command in $(dpkg -L slurm-burro | grep -E '^/usr/s?bin/.' | xargs -n 1 basename) burro-guard burro-mail; do
        man -w "$command"
        [[ $command =~ ^(burro[-d]|slurm_addme) || -s /usr/share/bash-completion/completions/$command ]]
    done
    same "$(dpkg -L slurm-burro | grep 'man/.*gz$' | xargs -n 1 man --warnings -l 2>&1 >/dev/null)" ""
}

@test "it is tied to Slurm's release, and not to Debian's revision of it" {
    local release
    release=$(dpkg-query -W -f '${source:Upstream-Version}' slurmctld)
    apt_accepts_slurm "$release-99"
    run ! apt_accepts_slurm "${release%.*}.$((${release##*.} + 1))-1"
    has "$output" "slurm-burro : Depends: slurm-wlm-basic-plugins (<"
}

@test "once applied, a job ends with its report" {
    burroctl init >/dev/null
    burroctl apply --yes >/dev/null
    fingerprint >/tmp/applied
    job_ends_with_report member1
    submit member1 -t 60 >/tmp/job
    await "$(</tmp/job)" R
}

@test "the commands of the researcher's page work as they stand" {
    local command count=0
    printf '#!/bin/sh\n' >/home/member1/job.sh
    printf 'all:\n' >/home/member1/Makefile
    while read -r command; do
        echo exit | as member1 bash -c "$command"
        count=$((count + 1))
    done < <(awk '/^```/ { inside = !inside; next } inside' /src/docs/users.md |
        grep -vE -- '--keep|--attach|extend') # These need a session, and have tests of their own.
    ((count > 0))
    scancel --name job.sh
}

@test "a controller of another release starts without the plugin, says so, and keeps the limits" {
    build_for_another_release job_submit_burro.so 0
    restart_controller
    has "$(</var/log/slurmctld.log)" "WARNING: Slurm runs without the job_submit plugin"
    same "$(live JobSubmitPlugins)" logging
    refused_job QOSMaxWall guest1 -A burro-external -t 3-0
    job_ends_with_report guest1 -A burro-external
    run -1 burroctl apply
    has "$output" "job_submit_burro.so was built for Slurm"
}

@test "a node of another major release starts without the SPANK plugin" {
    build_for_another_release spank_burro.so 1
    has "$(as member1 srun -p main -t 5 true 2>&1)" spank
    systemctl restart slurmd
    eventually scontrol show slurmd
    same "$(as member1 srun -Q -p main -t 5 true 2>&1)" ""
}

@test "an upgrade to a build that fits puts both back" {
    dpkg-deb -R /tmp/burro.deb /tmp/newer
    sed -i 's/^Version: /&1:/' /tmp/newer/DEBIAN/control
    dpkg-deb -Znone -b /tmp/newer /tmp/newer.deb
    dpkg -i /tmp/newer.deb
    eventually scontrol ping
    same "$(fingerprint)" "$(</tmp/applied)"
    refused_job "burro: " guest1 -t 3-0
    job_ends_with_report member1
}

@test "a removal leaves a Slurm that starts and runs jobs, and says what stays" {
    run -0 dpkg -r slurm-burro
    has "$output" "TOOK OUT"
    has "$output" "burroctl revert"
    run ! systemctl is-active burrod-control
    restart_controller
    same "$(live JobSubmitPlugins) $(basename "$(live MailProg)")" "logging mail"
    same "$(as member1 srun -Q -p main -t 5 true 2>&1)" ""
}

@test "installing it again brings all back, and the first job has run through it all" {
    dpkg -i /tmp/burro.deb
    eventually scontrol ping
    eventually as newcomer slurm_addme
    job_ends_with_report newcomer
    same "$(state "$(</tmp/job)")" R
    same "$(burroctl plan --json | jq .changed)" false
}

@test "revert and purge leave Slurm as it was" {
    empty_queue
    burroctl revert
    dpkg --purge slurm-burro
    same "$(fingerprint)" "$(</tmp/original)"
    restart_controller
    as guest1 srun -t 5 true
}
