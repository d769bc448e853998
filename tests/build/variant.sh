#!/bin/sh
# variant.sh BUILD NAME: builds in another way, and runs the tests that this could break.
set -eu
top=$(cd "$(dirname "$0")/../.." && pwd)
build=$1/$2
name=$2
stop='-fno-sanitize-recover=all'
export G_SLICE=always-malloc

case $name in
address)
  set -- -Db_sanitize=address,undefined -Dc_args="$stop"
  tests='--no-suite slow'
  export LSAN_OPTIONS="suppressions=$top/tests/build/leaks.txt:print_suppressions=0"
  ;;
thread)
  set -- -Db_sanitize=thread -Dgui=false
  tests='session scale heatmap crew import record'
  export TSAN_OPTIONS=halt_on_error=1
  ;;
current-gtk)
  if ! command -v micromamba >/dev/null; then
    printf 'ok 1 %s # SKIP micromamba is not installed\n1..1\n' "$name"
    exit
  fi
  toolkit=$build-prefix
  [ -d "$toolkit" ] || micromamba create -q -y -p "$toolkit" -c conda-forge gtk4 libadwaita glib expat zlib >&2
  set -- -Dpkg_config_path="$toolkit/lib/pkgconfig:$toolkit/share/pkgconfig" -Dc_link_args="-Wl,-rpath,$toolkit/lib"
  tests='builder access window'
  ;;
esac

[ -e "$build/build.ninja" ] || meson setup "$build" "$top" -Dwerror=true "$@" >&2
ninja -C "$build" >&2
# shellcheck disable=SC2086
meson test -C "$build" --print-errorlogs --timeout-multiplier 3 $tests >&2
printf 'ok 1 %s\n1..1\n' "$name"
