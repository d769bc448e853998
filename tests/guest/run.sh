#!/bin/sh
# run.sh BUILD: boots Debian's own kernel in QEMU, with init.sh as all there is to the system.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
guest=$1/guest
mkdir -p "$guest"
cd "$guest"
if [ ! -e vmlinuz ]; then
  apt-get download "$(apt-cache depends linux-image-cloud-amd64 | sed -n 's/ *Depends: //p')" >&2
  dpkg-deb --fsys-tarfile linux-image-*.deb | tar -xO --wildcards './boot/vmlinuz-*' >vmlinuz
  rm linux-image-*.deb
fi

rm -rf root
mkdir -p root/bin root/proc root/sys root/dev root/tmp
cp /bin/busybox /usr/bin/sqlite3 "$1"/flamewatch-cli "$1"/flamewatch-helper "$1"/flamewatch-recorder root/bin
find "$1/tests/workloads" -maxdepth 1 -type f -executable ! -name '*watched*' -exec cp {} root/bin \;
ldd root/bin/* 2>/dev/null | grep -o '/[^ :]*\.so[^ :]* ' | sort -u | xargs cp -L --parents -t root
cp "$here/init.sh" root/init
(cd root && find . | cpio --quiet -o -H newc) >initrd
qemu-system-x86_64 -m 1024 -smp 2 -nographic -no-reboot -nic none -kernel vmlinuz -initrd initrd \
  -append 'console=ttyS0 panic=-1 quiet' </dev/null | tr -d '\r' | tee console.log | grep -aE '^(ok |not ok |1\.\.|#)'
grep -q '^1\.\.' console.log
