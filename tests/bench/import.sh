#!/bin/bash
# A million samples with frame-pointer stacks, beside Hotspot's parser and perf.
# shellcheck source=tests/bench/bench.sh
. "$(dirname "$0")/bench.sh"

parser=$(dpkg -L hotspot | grep 'hotspot-perfparser$')
perf record -q -g -m 4096 -e cpu-clock -c 50000 -o perf.data -- sh -c 'timeout 27 maze-fp 1000000000 & timeout 27 maze-fp 1000000000; wait' || true
for _ in $(rounds); do
  timed ours flamewatch-cli import perf.data -o s --force 2>/dev/null
  timed theirs "$parser" --input perf.data --output /dev/null 2>/dev/null
  timed folded flamewatch-cli export s -o /dev/null --format folded 2>/dev/null
done
echo "# $(sqlite3 s 'SELECT count(*), count(DISTINCT stack_id) FROM samples' | sed 's/|/ samples, /') stacks"
echo "# seconds: import $(column ours 1 | xargs); hotspot-perfparser $(column theirs 1 | xargs); session to folded stacks $(column folded 1 | xargs)"
report 'import, times faster than hotspot-perfparser' '>= 5' < <(ratios 'b / a' ours theirs)
report 'import, peak MB' '< 400' < <(column ours 2 | awk '{print $1 / 1024}')
finish
