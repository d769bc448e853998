#!/bin/bash
# What following the allocator costs the recorded program, beside heaptrack.
# shellcheck source=tests/bench/bench.sh
. "$(dirname "$0")/bench.sh"

record=(flamewatch-cli record --force -o s)
blocks=10000000

# The workload times itself, so the start and the end of a tool do not count.
seconds() {
  "$@" allocating $blocks 2>/dev/null | grep -xE '[0-9]+[.][0-9]+'
}

lost_share() {
  flamewatch-cli report s | tr -s ' \n' ' ' | sed -n 's/.*Blocks that got no name: \([0-9]*\).*/\1/p' |
    awk -v all="$1" '{lost = $1} END {print 100 * lost / all}'
}

for _ in $(rounds); do
  seconds >>alone
  seconds "${record[@]}" --heap -- >>sampled
  seconds "${record[@]}" --allocations=16 -- >>named
  lost_share $blocks >>unnamed
  seconds heaptrack -o trace >>traced
done
echo "# ns a block, alone: $(ratios "a * 1e9 / $blocks" alone | median)"
echo "# heaptrack, time against running alone: $(ratios 'b / a' alone traced | median)"
report 'the loop with --heap, time against running alone' '<= 1.25' < <(ratios 'b / a' alone sampled)
report 'the loop with --allocations=16, time against heaptrack' '< 1' < <(ratios 'b / a' traced named)
report 'the same, percent of the blocks that got no name' '== 0' <unnamed

for count in 200000 2000000; do
  "${record[@]}" --heap=1 -- ledger churn $count 2>/dev/null &
  recorder_peak $! >"peak-$count"
  wait $!
done
echo "# the recorder's MB: $(<peak-200000) and $(<peak-2000000)"
report "the recorder's memory for ten times the blocks, with as many live" '<= 1.5' < <(ratios 'b / a' peak-200000 peak-2000000)

if ! command -v redis-server >/dev/null; then
  echo '# Redis is not installed, and is left out.'
  finish
  exit
fi

# requests TOOL...: a second, of a server that runs under the tool. Its socket is in our folder.
requests() {
  "$@" redis-server --port 0 --unixsocket socket --save '' >/dev/null 2>&1 &
  until redis-cli -s socket ping >/dev/null 2>&1; do sleep 0.1; done
  redis-benchmark -s socket -t set -r 100000 -n 1500000 -P 16 --csv | awk -F'"' '/SET/ {print $4}'
  redis-cli -s socket shutdown
  wait $!
}

for _ in $(rounds); do
  requests >>redis-alone
  requests "${record[@]}" --heap -- >>redis-sampled
  requests "${record[@]}" --allocations=16 -- >>redis-named
  requests heaptrack -o trace >>redis-heaptrack
done
echo "# requests a second, alone: $(median <redis-alone); under heaptrack: $(median <redis-heaptrack)"
report 'Redis with --heap, time against running alone' '<= 1.05' < <(ratios 'a / b' redis-alone redis-sampled)
report 'Redis with --allocations=16, time against heaptrack' '< 1' < <(ratios 'a / b' redis-heaptrack redis-named)
finish
