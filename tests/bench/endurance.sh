#!/bin/bash
# Recording at 10 kHz on every core, a swarm of short processes, and a recording of ten minutes.
# shellcheck source=tests/bench/bench.sh
. "$(dirname "$0")/bench.sh"
start_display

# The whole machine's, because the helper's processes are nobody's children.
busy_ticks() {
  awk '/^cpu / {print $2 + $3 + $4 + $7 + $8}' /proc/stat
}

# measure NAME COMMAND...
measure() {
  local name=$1 before
  shift
  sync
  before=$(busy_ticks)
  "$@" /usr/bin/time -a -f %e -o "$name" on-every-core 1000 maze 1000000 2>/dev/null
  echo $(($(busy_ticks) - before)) >>"$name-cpu"
}

for _ in $(rounds); do
  measure ours flamewatch-cli record --force -o s -e cpu-clock -F 10000 --
  sqlite3 s 'SELECT lost FROM events' >>lost
  measure theirs perf record -q -o perf.data -e cpu-clock -F 10000 --call-graph dwarf,32768 --
  echo "$(stat -c %s s perf.data | xargs) $(sqlite3 s 'SELECT kept FROM events') $(perf report --stats | awk '/SAMPLE events/ {print $3; exit}')" >>sizes
  rm perf.data
done
echo "# samples kept: $(column sizes 3 | xargs); by perf: $(column sizes 4 | xargs)"
report 'at 10 kHz, samples lost' '== 0' < <(sort -g lost | tail -1)
report 'at 10 kHz, the workload against under perf' '<= 1' < <(ratios 'a / b' ours theirs)
report 'at 10 kHz, total CPU against perf' '<= 1' < <(ratios 'a / b' ours-cpu theirs-cpu)
report 'a sample, times smaller than in perf with dwarf,32768' '>= 100' < <(awk '{print $2 / $4 / ($1 / $3)}' sizes)

for _ in $(rounds); do
  # shellcheck disable=SC2016
  flamewatch-cli record --force -o s -F 4000 -- bash -c 'for _ in $(seq 2000); do scenes brief; done; echo $EPOCHREALTIME >end' 2>/dev/null &
  recorder_peak $! >>swarm-peak
  wait $!
  flamewatch-cli export s -o /dev/null --format folded 2>/dev/null
  echo "$EPOCHREALTIME - $(<end)" | awk '{print $1 - $3}' >>swarm
done
report '2,000 short processes, seconds from their end to the stacks' '< 1' <swarm
report '2,000 short processes, the peak MB of the recorder' '< 300' <swarm-peak

seconds=${BENCH_SECONDS:-600}
# shellcheck disable=SC2016
flamewatch-cli record --force -o s -- bash -c 'on-every-core "$0" maze 1000000000; echo $EPOCHREALTIME >end' "$seconds" 2>/dev/null &
client=$!
recorder=$(recorder_of $client)
for _ in $(seq 9); do
  sleep $((seconds / 10))
  awk '/VmRSS/ {print int($2 / 1024)}' "/proc/$recorder/status" >>memory
done
wait $client
finished=$(echo "$EPOCHREALTIME $(<end)" | awk '{print $1 - $2}')
ready window flamewatch s
echo "# the recorder's MB after each tenth: $(xargs <memory)"
report "after $seconds s, the recorder's memory against that at half time" '<= 1.25' < <(xargs <memory | awk '{print $9 / $5}')
report "after $seconds s, seconds from Stop to the flame graph" '< 2' < <(awk -v before="$finished" '{print before + $1}' window)
finish
