# shellcheck shell=bash disable=SC2154  # burro-sandbox sets the variables
# Packs the suite's root into what QEMU boots: root.img, vmlinuz and initrd in $cache/SUITE/vm.

pack_vm() {
    local kernel
    kernel=$(find "$root/usr/lib/modules" -mindepth 1 -maxdepth 1 -printf '%f\n' | sort -V | tail -n 1)
    local enter=(in_root "$root" --mount "$image" /mnt rw)
    "${enter[@]}" mktirfs -o /mnt/initrd.new -m no -M no --include-modules=virtio_pci,virtio_blk,crc32c_generic,ext4 \
        "$kernel"
    rm -f "$image/root.new"
    "${enter[@]}" --mount "$root" /srv ro mke2fs -q -t ext4 -O ^has_journal,^metadata_csum -d /srv /mnt/root.new 16G
    cp "$root/boot/vmlinuz-$kernel" "$image/vmlinuz.new"
    # A machine that is running keeps the old files.
    mv "$image/vmlinuz.new" "$image/vmlinuz"
    mv "$image/initrd.new" "$image/initrd"
    mv "$image/root.new" "$image/root.img"
}

ensure_vm_image() {
    local lock
    mkdir -p "$image"
    exec {lock}>"$root.lock"
    flock "$lock"
    [[ $image/root.img -nt $root.packages ]] || logged "Packing $root for QEMU" "$image.log" pack_vm
    exec {lock}>&-
}
