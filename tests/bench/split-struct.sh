#!/bin/bash
# The walk-through's remedy on the real clock: the demo's baskets, before and after the split.
# shellcheck source=tests/bench/bench.sh
. "$(dirname "$0")/bench.sh"

for _ in $(rounds); do
  for layout in whole split; do
    # The demo times its own loop, and so leaves out the filling of the array.
    flamewatch-demo $layout 500000 | sed 's/.* took \(.*\) ms\./\1/' >>$layout.ms
  done
done
for layout in whole split; do
  echo "# $layout: $(median <$layout.ms) ms"
done
report 'the split struct, times faster' '>= 2' < <(ratios 'a / b' whole.ms split.ms)
finish
