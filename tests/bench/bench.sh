# shellcheck shell=bash
# What the benchmarks share. Each gets the build folder, and runs in a folder of its own.
set -euo pipefail
PATH=$1:$1/tests:$1/tests/workloads:$PATH
export GSETTINGS_SCHEMA_DIR=$1/data DBUS_SYSTEM_BUS_ADDRESS=unix:path=/nonexistent LC_ALL=C
# shellcheck disable=SC2034
tests=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
work=$(mktemp -d -p /var/tmp)
trap 'jobs -rp | xargs -r kill; rm -rf "$work"' EXIT
cd "$work"
HOME=$work
lines=0

# A prefix for a command, which appends its seconds and peak kilobytes to the file NAME.
timed() {
  local name=$1
  shift
  /usr/bin/time -a -o "$name" -f '%e %M' "$@"
}

# column FILE N
column() {
  awk -v n="$2" '{print $n}' "$1"
}

# ratios EXPRESSION FILE...: the expression of each round's first columns, called a, b and c.
ratios() {
  local expression=$1
  shift
  paste "$@" | awk -F'\t' "{a = \$1 + 0; b = \$2 + 0; c = \$3 + 0; print $expression}"
}

# report TITLE TARGET < VALUES: the median and its spread, as a line of TAP. TARGET is such as "<= 5".
report() {
  lines=$((lines + 1))
  sort -g | awk -v title="$1" -v target="$2" -v n=$lines "{v[NR] = \$1} END {
    m = v[int((NR + 1) / 2)]
    printf \"%s %d %s: %.4g (%.4g to %.4g; target %s)\\n\", (m $2) ? \"ok\" : \"not ok\", n, title, m, v[1], v[NR], target}"
}

finish() {
  echo "1..$lines"
}

rounds() {
  seq "${BENCH_ROUNDS:-5}"
}

# The recorder that process PID starts.
recorder_of() {
  until pgrep -P "$(pgrep -d, -P "$1")" flamewatch-reco 2>/dev/null; do
    sleep 0.1
  done
}

# Its peak megabytes.
recorder_peak() {
  local recorder peak=0 now
  recorder=$(recorder_of "$1")
  while now=$(awk '/VmHWM/ {print $2}' "/proc/$recorder/status" 2>/dev/null) && [ -n "$now" ]; do
    peak=$now
    sleep 0.1
  done
  echo $((peak / 1024))
}

median() {
  sort -g | awk '{v[NR] = $1} END {printf "%.4g", v[int((NR + 1) / 2)]}'
}

samples() {
  sqlite3 "$1" 'SELECT kept FROM events'
}

megabytes() {
  awk '{print $2 / 1024}' "$1"
}

start_display() {
  Xvfb -displayfd 3 -nolisten tcp -screen 0 1200x780x24 3>display 2>/dev/null &
  until [ -s display ]; do sleep 0.1; done
  DISPLAY=:$(<display)
  export DISPLAY GSK_RENDERER=cairo GTK_A11Y=none GSETTINGS_BACKEND=memory DBUS_SESSION_BUS_ADDRESS=unix:path=/nonexistent
  unset XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME
  mkdir -p .local/share
}

# ready NAME COMMAND...: appends a window's seconds until it is ready, and its peak kilobytes.
ready() {
  bench-ready "${@:2}" >>"$1" 2>/dev/null
}

# use_window SESSION VIEW MILLISECONDS FILTER...: the last is the target for a filter.
use_window() {
  local title
  title="$2 of $(sqlite3 "$1" 'SELECT printf("%.0f", sum(kept) / 1e6) FROM events') million"
  bench-window "$1" "$2" "${@:4}" >used 2>/dev/null
  report "$title, ms from a filter to the drawing" "<= $3" < <(sed -n 's/^filter //p' used)
  for frame in hover zoom pan; do
    ! grep -q $frame used || report "$title, ms for a frame of $frame" '<= 16' < <(sed -n "s/^$frame //p" used)
  done
  report "$title, most ms that the main thread was busy" '< 50' < <(sed -n 's/^blocked //p' used)
}
