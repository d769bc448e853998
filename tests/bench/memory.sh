#!/bin/bash
# What decoding costs, and binning.
# shellcheck source=tests/bench/bench.sh
. "$(dirname "$0")/bench.sh"

clock=(/usr/bin/time -a -f %e -o)
for _ in $(rounds); do
  timed plain-all flamewatch-cli record --force -o s -F 4000 -e cpu-clock -- "${clock[@]}" plain maze 1500000 2>/dev/null
  timed decoded-all flamewatch-cli record --force -o s -F 4000 --mem=decoded -- "${clock[@]}" decoded maze 1500000 2>/dev/null
done
report 'at 4 kHz, the workload with decoding against without' '<= 1.05' < <(ratios 'b / a' plain decoded)
report 'the same until the session is finished' '<= 1.05' < <(ratios 'b / a' plain-all decoded-all)
report 'ms to bin a million samples' '< 30' < <("$1/tests/bench-heatmap" 1000000)
report 'ms to bin ten million samples' '< 200' < <("$1/tests/bench-heatmap" 10000000)
finish
