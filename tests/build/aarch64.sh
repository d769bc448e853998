#!/bin/sh
# aarch64.sh BUILD: cross-compiles all but the window, and has its command line read a session.
set -eu
top=$(cd "$(dirname "$0")/../.." && pwd)
root=$1/aarch64-root
build=$1/aarch64

if [ ! -e "$root/ready" ]; then
  rm -rf "$root"
  mmdebstrap --quiet --variant=extract --arch=arm64 --skip=check/qemu --aptopt='Acquire::Check-Valid-Until "false"' \
    --include="libc6-dev $(grep -oE '\b(lib|zlib)[a-z0-9.-]*-dev' "$top/build-aux/debian/control" | grep -v 'gtk\|adwaita' | xargs) libpango1.0-dev" \
    bookworm "$root" >&2
  # Absolute links would lead out of it.
  find "$root" -lname '/*' -exec sh -c 'ln -sfn "$1$(readlink "$2")" "$2"' sh "$root" {} \;
  touch "$root/ready"
fi
libraries=$root/usr/lib/aarch64-linux-gnu:$root/lib/aarch64-linux-gnu
cat >"$root/cross.ini" <<END
[binaries]
c = ['aarch64-linux-gnu-gcc', '--sysroot=$root', '-Wl,-rpath-link,$libraries']
ar = 'aarch64-linux-gnu-ar'
pkgconfig = 'pkg-config'
[properties]
sys_root = '$root'
pkg_config_libdir = ['$root/usr/lib/aarch64-linux-gnu/pkgconfig', '$root/usr/share/pkgconfig']
[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
END
[ -e "$build/build.ninja" ] || meson setup "$build" "$top" --cross-file "$root/cross.ini" -Dgui=false -Dtests=false -Dwerror=true >&2
ninja -C "$build" >&2
known=$top/tests/session/formats/1/combined
qemu-aarch64 -L "$root" "$build/flamewatch-cli" export "$known.flamewatch" --format folded -o - | diff "$known.folded" - >&2
printf 'ok 1 aarch64\n1..1\n'
