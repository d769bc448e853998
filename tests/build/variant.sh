#!/bin/sh
# variant.sh BUILD NAME: builds in another way, and runs the tests that this could break.
set -eu
top=$(cd "$(dirname "$0")/../.." && pwd)
build=$1/$2
name=$2
stop='-fno-sanitize-recover=all'
export G_SLICE=always-malloc

# TSan sees GLib's locks only if GLib is built with it.
build_glib() (
  mkdir -p "$1/lists/partial" "$1/sources"
  cd "$1"
  sed 's/^Types: deb$/Types: deb-src/' /etc/apt/sources.list.d/debian.sources >sources/debian.sources
  set -- -qq -o Dir::Etc::SourceList=- -o Dir::Etc::SourceParts="$1/sources" -o Dir::State::Lists="$1/lists" -o Dir::Cache="$1"
  apt-get "$@" update
  apt-get "$@" source glib2.0
  meson setup build glib2.0-*/ -Db_sanitize=thread -Dtests=false -Dbuildtype=debugoptimized
  ninja -C build -t targets all | sed -n 's|^\(g[a-z]*/libg[a-z]*-2.0.so.0.[0-9.]*\): c_LINKER|\1|p' | xargs ninja -C build
  mkdir -p lib
  cp -a build/g*/libg*.so* lib
)

case $name in
address)
  set -- -Db_sanitize=address,undefined -Dc_args="$stop"
  tests='--no-suite slow'
  export LSAN_OPTIONS="suppressions=$top/tests/build/leaks.txt:print_suppressions=0"
  # The system's libraries have no frame pointers, and one test preloads a library of its own.
  export ASAN_OPTIONS=fast_unwind_on_malloc=0:malloc_context_size=8:verify_asan_link_order=0
  ;;
thread)
  [ -e "$build-glib/lib" ] || build_glib "$build-glib" >&2
  set -- -Db_sanitize=thread -Dgui=false -Dc_link_args="-Wl,--disable-new-dtags,-rpath,$build-glib/lib"
  tests='session scale heatmap parallel-unwind record-queue import record'
  export TSAN_OPTIONS="halt_on_error=1:suppressions=$top/tests/build/races.txt"
  ;;
current-gtk)
  if ! command -v micromamba >/dev/null; then
    printf 'ok 1 %s # SKIP micromamba is not installed\n1..1\n' "$name"
    exit
  fi
  toolkit=$build-prefix
  [ -d "$toolkit" ] || micromamba create -q -y -p "$toolkit" -c conda-forge gtk4 libadwaita gtksourceview glib expat zlib >&2
  set -- -Dpkg_config_path="$toolkit/lib/pkgconfig:$toolkit/share/pkgconfig" -Dc_link_args="-Wl,--disable-new-dtags,-rpath,$toolkit/lib"
  # GTK 4.22's own file chooser logs a critical when a path is typed into it.
  tests='builder access window --test-args=-s=/window/record-save-reopen'
  glib-compile-schemas "$toolkit/share/glib-2.0/schemas"
  export XDG_DATA_DIRS="$toolkit/share:/usr/share"
  ;;
esac

[ -e "$build/build.ninja" ] || meson setup "$build" "$top" -Dwerror=true "$@" >&2
ninja -C "$build" >&2
# shellcheck disable=SC2086
meson test -C "$build" --print-errorlogs --timeout-multiplier 3 $tests >&2
printf 'ok 1 %s\n1..1\n' "$name"
