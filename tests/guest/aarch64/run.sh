#!/bin/sh
# run.sh BUILD: cross-compiles for aarch64, and boots Debian's kernel for it in QEMU, with init.sh as all there is to the system.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
top=$(cd "$here/../../.." && pwd)
debian=$1/aarch64-root
build=$1/aarch64
guest=$1/aarch64-guest
# shellcheck source=tests/guest/aarch64/cross.sh
. "$here/cross.sh"
make_root "$top" "$debian" >&2
cross_compile "$top" "$debian" "$build" >&2

rm -rf "$guest"
mkdir -p "$guest"
cd "$guest"
mkdir root root/bin root/proc root/sys root/dev root/tmp
cp "$debian/bin/busybox" "$debian/usr/bin/sqlite3" root/bin
# Emulation is slow, and there is less to unpack and to read without debug information.
for program in cli helper recorder; do
  aarch64-linux-gnu-strip -o "root/bin/flamewatch-$program" "$build/flamewatch-$program"
done
for workload in split pages race phases places pointers; do
  aarch64-linux-gnu-gcc -D_GNU_SOURCE -O2 -g -fomit-frame-pointer -pthread -o "root/bin/$workload" "$top/tests/workloads/$workload.c"
done
aarch64-linux-gnu-gcc -O2 -g -march=armv8.1-a -o root/bin/stores "$here/stores.c"
grep -n '^WAY(rogue' "$here/stores.c" | cut -d: -f1 >root/rogue-line

loader=/lib/ld-linux-aarch64.so.1
for program in root/bin/flamewatch-* root/bin/sqlite3; do
  qemu-aarch64 -L "$debian" "$debian$loader" --list "$program"
done | sed -n 's|.* => /\([^ ]*\) .*|\1|p' | grep -v ld-linux | sort -u >libraries
(cd "$debian" && xargs cp -L --parents -t "$guest/root" ".$loader" <"$guest/libraries")

known=$top/tests/session/formats/1/combined
cp "$known.flamewatch" root/known.flamewatch
cp "$known.folded" root/known.folded
cp "$here/init.sh" root/init
(cd root && find . | cpio --quiet -o -H newc) >initrd

# This CPU has a PMU, and the atomics of Armv8.1. With a thread for each CPU, QEMU 7.2 lets those pass a watchpoint.
timeout 900 qemu-system-aarch64 -M virt -cpu neoverse-n1,pmu=on -accel tcg,thread=single -m 1024 -smp 2 \
  -nographic -no-reboot -nic none \
  -kernel "$debian"/boot/vmlinuz-* -initrd initrd -append 'console=ttyAMA0 panic=-1 quiet' </dev/null |
  tr -d '\r' | tee console.log | grep -aE '^(ok |not ok |1\.\.|#)'
grep -q '^1\.\.' console.log
