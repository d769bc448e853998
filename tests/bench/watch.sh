#!/bin/bash
# What a watchpoint's hit costs, beside perf and gdb.
# shellcheck source=tests/bench/bench.sh
. "$(dirname "$0")/bench.sh"

address=0x$(nm "$(command -v race-fixed)" | awk '$3 == "shared" {print $1}')
for _ in $(rounds); do
  flamewatch-cli record --force -o s --watch shared -- race-fixed 1 500000 >>kept 2>/dev/null
  flamewatch-cli report s --format json | jq '500000 - .complete_stacks' >>missing
  perf record -q -o perf.data -m 64M -e "mem:$address/8:w" -c 1 race-fixed 1 500000 >>plain
  flamewatch-cli record --force -o s --watch shared --filter 'value < 0' -- race-fixed 1 500000 >>dropped 2>/dev/null
  flamewatch-cli record --force -o moves --watch 'conn->timeout' -- pointers time 20000 >>moved 2>/dev/null
  gdb -q -batch -ex 'break time_moves' -ex run -ex 'watch conn->timeout' -ex 'ignore 2 1000000' -ex continue --args pointers time 2000 2>/dev/null | grep -x '[0-9]\+' >>debugger-moved
  gdb -q -batch -ex 'break main' -ex run -ex 'watch shared if shared < 0' -ex continue --args race-fixed 1 10000 2>/dev/null | grep -x '[0-9]\+' >>debugger
done
echo "# ns a hit: kept $(xargs <kept); dropped $(xargs <dropped); perf $(xargs <plain); gdb $(xargs <debugger)"
report 'a hit with its whole stack, against perf without stacks' '<= 1.3' < <(ratios 'a / b' kept plain)
report 'of 500,000 hits, lost or cut short' '== 0' <missing
report 'a filtered-out hit, times cheaper than with a condition in gdb' '>= 15' < <(ratios 'b / a' dropped debugger)
echo "# ns a move: $(xargs <moved); gdb $(xargs <debugger-moved)"
report 'a move of the watch, in µs' '<= 100' < <(ratios 'a / 1000' moved debugger-moved)
report 'the same against gdb' '<= 1' < <(ratios 'a / b' moved debugger-moved)

flamewatch-cli record --force -o s --watch shared -- race 3 333334 store >/dev/null 2>&1
start_display
use_window s watchpoints 50 'value < 0' 'time > 1ms'
finish
