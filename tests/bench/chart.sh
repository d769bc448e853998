#!/bin/bash
# The Timeline with a million waits.
# shellcheck source=tests/bench/bench.sh
. "$(dirname "$0")/bench.sh"

bench-chart 1000000 >painted
report 'ms to index a million waits' '< 200' < <(sed -n 's/^index //p' painted)
for lanes in closed open; do
  report "ms to paint $lanes lanes at the slowest zoom" '<= 16' < <(sed -n "s/^$lanes //p" painted | sort -g | tail -1)
done
start_display
use_window synthetic chart 300 'duration > 2ms' 'wait_reason == lock'
finish
