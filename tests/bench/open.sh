#!/bin/bash
# From a million samples with deep stacks to a view of them, beside perf and Hotspot; then ten million.
# shellcheck source=tests/bench/bench.sh
. "$(dirname "$0")/bench.sh"
start_display

samples() {
  sqlite3 "$1" 'SELECT kept FROM events'
}

parser=$(dpkg -L hotspot | grep 'hotspot-perfparser$')
perf record -q -g -m 4096 -e cpu-clock -c 50000 -o perf.data -- on-every-core $((51 / $(nproc))) maze-fp 1000000000
sync
for _ in $(rounds); do
  timed import flamewatch-cli import perf.data -o s --force 2>/dev/null
  timed parser "$parser" --input perf.data --output /dev/null 2>/dev/null
  timed folded flamewatch-cli export s -o - --format folded >stacks 2>/dev/null
  timed report perf report --stdio --no-children -g folded,0,caller,count >/dev/null 2>&1
  ready window flamewatch s
  ready hotspot hotspot perf.data
done
echo "# $(samples s) samples; $(wc -l <stacks) stacks by function and $(sqlite3 s 'SELECT count(*) FROM stack') by address"
for name in import parser folded report window hotspot; do
  echo "# $name: $(column $name 1 | median) s, $(megabytes $name | median) MB"
done
report 'import, times faster than hotspot-perfparser' '>= 8' < <(ratios 'b / a' import parser)
report 'import, peak MB' '< 400' < <(megabytes import)
report 'perf.data to flame graph, times faster than Hotspot' '>= 15' < <(ratios 'c / (a + b)' import window hotspot)
report 'session to flame graph, times faster than Hotspot from perf.data' '>= 30' < <(ratios 'b / a' window hotspot)
report 'session to flame graph, peak MB' '< 300' < <(megabytes window)
report 'session to folded stacks, times faster than perf' '>= 10' < <(ratios 'b / a' folded report)
report 'session size against perf record -g' '<= 0.25' < <(stat -c %s s perf.data | xargs | awk '{print $1 / $2}')

flamewatch-cli record -o large -e cpu-clock -c 20000 -- on-every-core 900 maze 1000000000 2>/dev/null &
client=$!
sleep 5
until [ "$(samples large)" -ge 10000000 ]; do sleep 1; done
for thread in /proc/"$(recorder_of $client)"/task/*; do
  echo "# the recorder's thread $(<"$thread/comm"): $(($(cut -d' ' -f1 "$thread/schedstat") / $(samples large))) ns a sample"
done
pkill -P "$(pgrep -d, -P "$(pgrep -P $client on-every-core)")"
wait $client
echo "# lost: $(sqlite3 large 'SELECT lost FROM events'); throttled: $(sqlite3 large 'SELECT throttled FROM events')"
for _ in $(rounds); do
  ready large-window flamewatch large
done
echo "# $(samples large) samples: $(column large-window 1 | median) s, $(megabytes large-window | median) MB"
report 'ten million samples, times as long as one million' '<= 10' < <(ratios 'b / a' window large-window)
report 'ten million samples, bytes for each added one' '<= 80' < <(paste window large-window |
  awk -v n=$(($(samples large) - $(samples s))) '{print ($4 - $2) * 1024 / n}')
report 'a numeric filter against a plain pass' '<= 3' < <(bench-match large)

filters=('time > 1s' 'stack == "room_10000"' 'symbol ~ "room_1*" || cpu == 0' 'time in 2s..9s, comm ~ "maze*"')
for view in flame functions summary; do
  use_window s $view 50 "${filters[@]}"
  use_window large $view 200 "${filters[@]}"
done
finish
