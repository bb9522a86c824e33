# shellcheck shell=bash
# Helpers for tests of the package and the guard.

plugins=$(echo /usr/lib/*/slurm-wlm)

# The sandbox comes with the product's files, but with no package.
remove_staged_files() {
    find /build/stage ! -type d -printf '/%P\n' | xargs rm -f
}

restart_controller() {
    systemctl restart slurmctld
    eventually scontrol ping
}

# Usage: job_ends_with_report USER SBATCH_OPTION...
job_ends_with_report() {
    local job
    job=$(as "$1" sbatch --parsable -t 5 --wrap true "${@:2}")
    eventually grep -q 'JOB EFFICIENCY REPORT' "/home/$1/slurm-$job.out"
}

# Usage: build_for_another_release PLUGIN BYTE   Changes the micro (0) or minor (1) part of its plugin_version.
build_for_another_release() {
    local address
    address=$(nm -D "$plugins/$1" | awk '$3 == "plugin_version" { print $1 }')
    cp "$plugins/$1" "$plugins/new"
    printf '\x63' | dd of="$plugins/new" bs=1 seek=$((0x$address + $2)) conv=notrunc status=none
    mv "$plugins/new" "$plugins/$1"
}
