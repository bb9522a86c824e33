# shellcheck shell=bash disable=SC2154  # burro-sandbox sets the variables
# Makes and updates the cached Debian root of a suite.

# Prints the packages of SUITE, one a line.
suite_packages() {
    local suite=$1
    sed 's/#.*//' "$sandbox_dir/packages" | tr -s ' \n' '\n' |
        sed -n "${tests:+s/^tests://;} s/^$suite://; ${vm:+s/^vm://;} /^[^:]\+\$/p" | sort -u
}

# Runs a command in ROOT with private mounts. It keeps the host's network, to download packages.
in_root() {
    local root=$1
    shift
    unshare --mount --pid --fork --kill-child "$sandbox_dir/host/enter-root" "$root" "$@"
}

bootstrap_root() {
    local suite=$1 root=$2
    if ! command -v debootstrap >/dev/null; then
        apt-get update
        apt-get install -y --no-install-recommends debootstrap debian-archive-keyring
    fi
    rm -rf --one-file-system "$root"
    unshare --mount --pid --fork --kill-child --mount-proc \
        debootstrap --variant=minbase "$suite" "$root" "${BURRO_SANDBOX_MIRROR:-http://deb.debian.org/debian}"
    printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d"
    chmod +x "$root/usr/sbin/policy-rc.d"
    echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/sandbox"
    echo 'man-db man-db/auto-update boolean false' | in_root "$root" debconf-set-selections
    touch "$root.packages"
}

install_packages() {
    local suite=$1 root=$2
    shift 2
    [[ -f $root.packages ]] || bootstrap_root "$suite" "$root"
    cp -L /etc/resolv.conf "$root/etc/resolv.conf"
    in_root "$root" dpkg --configure -a
    in_root "$root" apt-get update
    in_root "$root" apt-get install -y --no-install-recommends "$@"
    in_root "$root" apt-get clean
    printf '%s\n' "$@" >>"$root.packages"
}

# Leaves a root with every listed package in $cache/SUITE/root.
ensure_root() {
    local suite=$1 root=$cache/$1/root lock missing
    mkdir -p "$cache/$suite"
    exec {lock}>"$root.lock"
    flock "$lock"
    mapfile -t missing < <(comm -23 <(suite_packages "$suite") <(sort -u "$root.packages" 2>/dev/null))
    if ((${#missing[@]})); then
        logged "Installing Debian $suite with Slurm in $root" "$root.log" \
            install_packages "$suite" "$root" "${missing[@]}"
    fi
    exec {lock}>&-
}
