# shellcheck shell=sh
# Cross-compiles for aarch64, against Debian's packages for it.

# make_root SOURCE ROOT: unpacks the libraries, the guest's tools and its kernel. A root is kept for as
# long as the same packages are wanted.
make_root() {
  packages="libc6-dev libpango1.0-dev busybox-static sqlite3 linux-image-cloud-arm64
    $(grep -oE '\b(lib|zlib)[a-z0-9.-]*-dev' "$1/build-aux/debian/control" | grep -v 'gtk\|adwaita' | xargs)"
  if [ -e "$2/packages" ] && [ "$(cat "$2/packages")" = "$packages" ]; then
    return
  fi
  rm -rf "$2"
  mmdebstrap --quiet --variant=extract --arch=arm64 --skip=check/qemu --aptopt='Acquire::Check-Valid-Until "false"' \
    --include="$(echo "$packages" | xargs)" bookworm "$2"
  # Absolute links would lead out of it.
  find "$2" -lname '/*' -exec sh -c 'ln -sfn "$1$(readlink "$2")" "$2"' sh "$2" {} \;
  echo "$packages" >"$2/packages"
}

# cross_compile SOURCE ROOT BUILD: builds all but the window.
cross_compile() {
  cat >"$2/cross.ini" <<END
[binaries]
c = ['aarch64-linux-gnu-gcc', '--sysroot=$2', '-Wl,-rpath-link,$2/usr/lib/aarch64-linux-gnu:$2/lib/aarch64-linux-gnu']
ar = 'aarch64-linux-gnu-ar'
pkgconfig = 'pkg-config'
[properties]
sys_root = '$2'
pkg_config_libdir = ['$2/usr/lib/aarch64-linux-gnu/pkgconfig', '$2/usr/share/pkgconfig']
[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
END
  if [ ! -e "$3/build.ninja" ]; then
    meson setup "$3" "$1" --cross-file "$2/cross.ini" -Dgui=false -Dtests=false -Dwerror=true
  fi
  ninja -C "$3"
}
