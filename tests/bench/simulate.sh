#!/bin/bash
# The cache simulator, with stacks and until its session is finished, beside Valgrind's own tools.
# shellcheck source=tests/bench/bench.sh
. "$(dirname "$0")/bench.sh"

head -c 3000000 "$(command -v perf)" >input
cp "$tests/workloads/rows.sql" .

# compare NAME COMMAND...
compare() {
  local name=$1
  shift
  for _ in $(rounds); do
    timed "$name-alone" "$@"
    timed "$name-none" valgrind -q --tool=none "$@"
    timed "$name-cachegrind" valgrind --tool=cachegrind --cache-sim=yes --D1=32768,8,64 \
      --LL=4194304,16,64 --cachegrind-out-file=/dev/null "$@"
    timed "$name-ours" flamewatch-cli record --force -o s --caches 32K,256K,4M -- "$@"
  done >/dev/null 2>&1
  for tool in alone none cachegrind ours; do
    echo "# $name, $tool: $(column "$name-$tool" 1 | median) s"
  done
  report "$name, times faster than cachegrind" '>= 2.5' < <(ratios 'b / a' "$name-ours" "$name-cachegrind")
}

compare xz xz -6 -c input
compare sqlite3 sqlite3 :memory: '.parameter set @rows 200000' '.read rows.sql'
finish
