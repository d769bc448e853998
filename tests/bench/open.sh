#!/bin/bash
# From a million samples with deep stacks to a view of them, beside perf and Hotspot.
# shellcheck source=tests/bench/bench.sh
. "$(dirname "$0")/bench.sh"
start_display

parser=$(dpkg -L hotspot | grep 'hotspot-perfparser$')
perf record -q -g -m 4096 -e cpu-clock -c 50000 -o perf.data -- on-every-core $((51 / $(nproc))) maze-fp 1000000000
sync
for _ in $(rounds); do
  timed import flamewatch-cli import perf.data -o s --force 2>/dev/null
  timed parser "$parser" --input perf.data --output /dev/null 2>/dev/null
  timed folded flamewatch-cli export s -o - --format folded >stacks 2>/dev/null
  timed report perf report --stdio --no-children -g folded,0,caller,count >/dev/null 2>&1
  timed flat perf report --stdio --no-children -g none >/dev/null 2>&1
  timed read cat perf.data >/dev/null
  ready window flamewatch s
  ready hotspot hotspot perf.data
done
echo "# $(samples s) samples; $(wc -l <stacks) stacks by function and $(sqlite3 s 'SELECT count(*) FROM stack') by address"
for name in import parser folded report flat read window hotspot; do
  echo "# $name: $(column $name 1 | median) s, $(megabytes $name | median) MB"
done
report 'import, times faster than hotspot-perfparser' '>= 8' < <(ratios 'b / a' import parser)
report 'import, against perf report -g none' '<= 1.25' < <(ratios 'a / b' import flat)
report 'session, bytes for each sample' '< 40' <<<$(($(stat -c %s s) / $(samples s)))
report 'import, peak MB' '< 400' < <(megabytes import)
report 'perf.data to flame graph, times faster than Hotspot' '>= 40' < <(ratios 'c / (a + b)' import window hotspot)
report 'session to flame graph, times faster than Hotspot from perf.data' '>= 30' < <(ratios 'b / a' window hotspot)
report 'session to flame graph, peak MB' '< 300' < <(megabytes window)
report 'session to folded stacks, times faster than perf' '>= 10' < <(ratios 'b / a' folded report)
report 'session size against perf record -g' '<= 0.25' < <(stat -c %s s perf.data | xargs | awk '{print $1 / $2}')
finish
