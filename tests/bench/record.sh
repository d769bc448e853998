#!/bin/bash
# What recording costs the recorded program.
# shellcheck source=tests/bench/bench.sh
. "$(dirname "$0")/bench.sh"

# Short rounds in turn see the same machine, which long ones do not.
for work in 'multiply 300000000' 'chase 60000000'; do
  read -r kind turns <<<"$work"
  for _ in $(seq 21); do
    steady "$kind" "$turns" >>"$kind-alone"
    flamewatch-cli record --force -o s -F 999 -- steady "$kind" "$turns" >>"$kind-ours" 2>/dev/null
    sqlite3 s 'SELECT lost FROM events' >>lost
    perf record -q -N -g -F 999 -o perf.data steady "$kind" "$turns" >>"$kind-perf"
  done
  echo "# $kind under perf record -g, against running alone: $(ratios 'b / a' "$kind-alone" "$kind-perf" | median)"
  report "$kind at 999 Hz, time against running alone" '<= 1.05' < <(ratios 'b / a' "$kind-alone" "$kind-ours")
done
report 'at 999 Hz, samples lost' '== 0' < <(sort -g lost | tail -1)
flamewatch-cli record --force -o s -F 999 -- maze 1500000 2>/dev/null &
recorder_peak $! >peak
wait
report 'at 999 Hz, the peak MB of the recorder' '< 150' <peak

for _ in $(rounds); do
  refault 1000000 >>bare
  flamewatch-cli record --force -o s -e page-faults -c 1 --filter 'addr == 1' -- refault 1000000 >>dropped 2>/dev/null
  perf record -q -o perf.data -e page-faults -c 1 --call-graph dwarf refault 300000 >>to-disk
  perf report --stats | awk '/SAMPLE events/ {print 1 - $3 / 300000; exit}' >>perf-lost
  rm perf.data
  sync
  perf record -q -o /dev/null -m 64M -e page-faults -c 1 --call-graph dwarf refault 300000 >>lossless
  sqlite3 s 'SELECT count(*) FROM samples' >>stored
done
echo "# ns a fault: alone $(xargs <bare); dropped in BPF $(xargs <dropped); under perf $(xargs <to-disk), which lost $(xargs <perf-lost); under perf without a disk $(xargs <lossless)"
report 'time added to a dropped fault, against perf with DWARF stacks' '<= 0.2' < <(ratios '(b - a) / (c - a)' bare dropped to-disk)
report 'the same, where perf writes to /dev/null and so keeps up' '<= 0.2' < <(ratios '(b - a) / (c - a)' bare dropped lossless)
report 'dropped faults stored' '== 0' <stored
finish
