#!/bin/sh
# run.sh BUILD LOAD_PROBES: boots Debian's own kernel in QEMU, with init.sh as all there is to the system.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
guest=$1/guest
load_probes=$(realpath "$2")
mkdir -p "$guest"
cd "$guest"

rm -rf root
mkdir -p root/bin root/proc root/sys root/dev root/tmp
cp /bin/busybox /usr/bin/sqlite3 "$load_probes" "$1"/flamewatch-cli "$1"/flamewatch-helper "$1"/flamewatch-recorder root/bin
find "$1/tests/workloads" -maxdepth 1 -type f -executable ! -name '*watched*' -exec cp {} root/bin \;
ldd root/bin/* 2>/dev/null | grep -o '/[^ :]*\.so[^ :]* ' | sort -u | xargs cp -L --parents -t root
cp "$here/init.sh" root/init
cp "$here/checks.sh" root
(cd root && find . | cpio --quiet -o -H newc) >initrd
# shellcheck source=tests/guest/boot.sh
. "$here/boot.sh"
boot "$1" "" -initrd initrd
