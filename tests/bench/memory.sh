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
start_display
report 'ms to bin a million samples' '< 30' < <(bench-heatmap 1000000)
use_window synthetic memory 50 'time > 1ms' 'mem_op == load'
report 'ms to bin ten million samples' '< 200' < <(bench-heatmap 10000000)
use_window synthetic memory 200 'time > 1ms' 'mem_op == load'
finish
