#!/bin/sh
# hardware.sh BUILD LATCHED: boots Debian's own kernel with the test PMU and a real polkitd, where
# hardware-init.sh records. The guest's last session is left in BUILD/hardware/levels.flamewatch.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
top=$here/../..
guest=$1/hardware
latched=$(realpath "$2")
# shellcheck source=tests/guest/boot.sh
. "$here/boot.sh"
mkdir -p "$guest/module"
cd "$guest"

cp -p "$here/module/pmu.c" "$here/latch.h" module
echo 'obj-m := pmu.o' >module/Kbuild
make -s -C "/usr/src/linux-headers-$(kernel_version)" M="$PWD/module" modules >&2

rm -rf root
mkdir -p root/bin root/proc root/sys root/dev root/tmp root/etc/polkit-1/rules.d root/run/dbus root/services
cp /bin/busybox /usr/bin/sqlite3 /usr/bin/dbus-daemon /usr/lib/polkit-1/polkitd "$latched" module/pmu.ko root/bin
cp /usr/bin/setpriv root/bin/as-user
install -D /usr/bin/setarch root/usr/bin/setarch
for program in cli helper recorder known; do
  cp "$1/flamewatch-$program" root/bin
done
ldd root/bin/* 2>/dev/null | grep -o '/[^ :]*\.so[^ :]* ' | sort -u | xargs cp -L --parents -t root
install -D -t root/usr/share/polkit-1/actions "$1/data/org.flamewatch.policy"
install -D -t root/policies "$top/data/org.flamewatch.Helper1.conf" \
  /usr/share/dbus-1/system.d/org.freedesktop.PolicyKit1.conf
sed 's|^Exec=.*/|Exec=/bin/|' "$1/data/org.flamewatch.Helper1.service" >root/services/org.flamewatch.Helper1.service
cp "$here/hardware-init.sh" root/init
cp "$here/checks.sh" root
chmod -R a+rX root
(cd root && find . | cpio --quiet -o -H newc) >initrd
boot "$1" "" -initrd initrd -serial mon:stdio -serial file:levels.base64
base64 -d -i levels.base64 | gunzip >levels.flamewatch
