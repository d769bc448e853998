# shellcheck shell=bash
# What the benchmarks share. Each gets the build folder, and runs in a folder of its own.
set -euo pipefail
PATH=$1:$1/tests/workloads:$PATH
export DBUS_SYSTEM_BUS_ADDRESS=unix:path=/nonexistent LC_ALL=C
work=$(mktemp -d -p /var/tmp)
trap 'rm -rf "$work"' EXIT
cd "$work"
HOME=$work
lines=0

# A prefix for a command, which appends its seconds and peak megabytes to the file NAME.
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
    printf \"%s %d %s: %.3g (%.3g to %.3g; target %s)\\n\", (m $2) ? \"ok\" : \"not ok\", n, title, m, v[1], v[NR], target}"
}

finish() {
  echo "1..$lines"
}

rounds() {
  seq "${BENCH_ROUNDS:-5}"
}

# The peak megabytes of the recorder that process PID starts.
recorder_peak() {
  local recorder='' peak=0 now
  until [ -n "$recorder" ]; do
    sleep 0.1
    recorder=$(pgrep -P "$(pgrep -d, -P "$1")" flamewatch-reco || true)
  done
  while now=$(awk '/VmHWM/ {print $2}' "/proc/$recorder/status" 2>/dev/null) && [ -n "$now" ]; do
    peak=$now
    sleep 0.25
  done
  echo $((peak / 1024))
}
