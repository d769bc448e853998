# shellcheck shell=sh
# The version of Debian's current kernel, as its packages and `uname -r` have it.
kernel_version() {
  apt-cache depends linux-image-cloud-amd64 | sed -n 's/ *Depends: linux-image-//p'
}

# boot BUILD KERNEL_ARGUMENTS QEMU_OPTION...: boots Debian's own kernel, and prints the guest's TAP.
boot() {
  kernel=$1/vmlinuz-$(kernel_version) arguments=$2
  shift 2
  if [ ! -s "$kernel" ]; then
    apt-get download "linux-image-$(kernel_version)" >&2
    dpkg-deb --fsys-tarfile linux-image-*.deb | tar -xO --wildcards './boot/vmlinuz-*' >"$kernel"
    rm linux-image-*.deb
  fi
  timeout 900 qemu-system-x86_64 -m 1024 -smp 2 -nographic -no-reboot -nic none -kernel "$kernel" "$@" \
    -append "console=ttyS0 panic=-1 quiet $arguments" </dev/null | tr -d '\r' | tee console.log | grep -aE '^(ok |not ok |1\.\.|#)'
  grep -q '^1\.\.' console.log
}
