#!/bin/sh
# package.sh BUILD: builds the Debian package from a clone, installs it in a bare Debian, and boots
# that in QEMU with systemd, where installed.sh runs.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d -p /var/tmp)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
cd "$work"

git -c safe.directory='*' clone -q "file://$here/../.." clone
clone/build-aux/deb . >&2
rm -rf clone
lintian --fail-on error --suppress-tags bogus-mail-host ./flamewatch_*.deb >&2
mmdebstrap --variant=apt --hook-dir=/usr/share/mmdebstrap/hooks/file-mirror-automount --aptopt='Acquire::Check-Valid-Until "false"' \
  --include="systemd-sysv,udev,procps,sqlite3,$(echo "$PWD"/flamewatch_*.deb)" bookworm root >&2
cp "$here/installed.sh" "$1/tests/workloads/split" root/usr/local/bin
mkfs.ext4 -q -d root disk 2G >&2

# shellcheck source=tests/guest/boot.sh
. "$here/../guest/boot.sh"
boot "$1" 'root=/dev/nvme0n1 rw systemd.show_status=no systemd.run=/usr/local/bin/installed.sh systemd.run_success_action=poweroff-immediate systemd.run_failure_action=poweroff-immediate systemd.wants=basic.target' \
  -drive file=disk,format=raw,if=none,id=disk -device nvme,drive=disk,serial=1
