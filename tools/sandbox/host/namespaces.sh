# shellcheck shell=bash disable=SC2154  # burro-sandbox sets the variables
# Runs the sandbox in private namespaces. With --vm, all that runs in them is QEMU.

# Usage: lay_out_guest DIR   Adds the product, the guest's scripts and this run's settings to a root.
lay_out_guest() {
    local dir=$1
    # A copy, since its configuration and our plugins go in there.
    [[ -z $slurm ]] || { mkdir -p "$dir$slurm" && cp -a "$slurm"/{bin,sbin,lib*} "$dir$slurm/"; }
    cp -a "$build/stage/." "$dir/"
    mkdir -p "$dir/opt/sandbox"
    cp -a "$sandbox_dir/guest/." "$dir/opt/sandbox/"
    chmod -R a+rX "$dir/opt/sandbox"
    [[ -z $policy ]] || cp "$policy" "$dir/opt/sandbox/policy.yaml"
    [[ -z $script ]] || install -m 755 /dev/stdin "$dir/opt/sandbox/script" <"$script"
    declare -p mode profile sharing bare suite slurm threads vm emulation count nodes operands binds \
        >"$dir/opt/sandbox/settings"
}

mount_devices() {
    local dev=$1 name
    mount -t tmpfs -o mode=755 tmpfs "$dev"
    for name in null zero full random urandom tty; do cp -a "/dev/$name" "$dev/"; done
    mkdir "$dev/pts" "$dev/shm"
    mount -t devpts -o newinstance,ptmxmode=666,mode=620,gid=5 devpts "$dev/pts"
    mount -t tmpfs tmpfs "$dev/shm"
    ln -s pts/ptmx "$dev/ptmx"
    ln -s /proc/self/fd "$dev/fd"
    ln -s fd/0 "$dev/stdin"
    ln -s fd/1 "$dev/stdout"
    ln -s fd/2 "$dev/stderr"
}

# Usage: show_read_only HOST_DIR MOUNT_POINT
show_read_only() {
    mkdir -p "$2"
    mount --bind -o ro "$1" "$2"
}

# The first process of the new namespaces. All that it writes is in a tmpfs, which ends with it.
become_guest() {
    set -euo pipefail
    umask 022
    local scratch=$cache/mnt guest=$cache/mnt/root init=init dir
    mount -t tmpfs -o mode=755 tmpfs "$scratch"
    mkdir "$scratch/upper" "$scratch/work" "$guest"
    mount -t overlay -o "lowerdir=$root,upperdir=$scratch/upper,workdir=$scratch/work" overlay "$guest"
    mount -t proc proc "$guest/proc"
    mount -t sysfs -o ro sysfs "$guest/sys"
    mount_devices "$guest/dev"
    lay_out_guest "$guest"
    show_read_only "$checkout" "$guest/src"
    show_read_only "$build" "$guest/build"
    for dir in "${binds[@]}"; do show_read_only "$dir" "$guest$dir"; done
    if [[ -n $vm ]]; then
        init=vm/boot
        show_read_only "$image" "$guest/vm/image"
        show_read_only "$scratch/upper" "$guest/vm/changes"
        if grep -qwE 'vmx|svm' /proc/cpuinfo && [[ -c /dev/kvm ]]; then cp -a /dev/kvm "$guest/dev/"; fi
    fi
    cd "$guest"
    pivot_root . mnt
    hash -r
    umount -l /mnt
    exec env -i PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin LANG=C.UTF-8 HOME=/root \
        USER=root LOGNAME=root SHELL=/bin/bash TERM="${TERM:-dumb}" tini -- "/opt/sandbox/$init"
}

run_in_namespaces() {
    mkdir -p "$cache/mnt"
    # The two death signals chain, so even kill -9 of this script ends every process inside.
    setpriv --pdeathsig KILL unshare --mount --pid --net --uts --ipc --cgroup --fork --kill-child bash -c "
        $(declare -p cache root build image checkout sandbox_dir policy script binds mode profile sharing bare \
        suite slurm threads vm emulation count nodes operands)
        $(declare -f lay_out_guest mount_devices show_read_only become_guest)
        become_guest"
    exit
}
