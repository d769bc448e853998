#!/bin/bash
# A minute of simulation stays under 100 MB, also with many processes and very many distinct stacks.
# shellcheck source=tests/bench/bench.sh
. "$(dirname "$0")/../bench/bench.sh"

# simulate TITLE SCRIPT
simulate() {
  flamewatch-cli record --force -o s --caches 32K,256K,4M --duration 60 -- sh -c "$2" >/dev/null 2>&1
  report "$1, MB" '< 100' < <(stat -c %s s | awk '{print $1 / 1e6}')
  report "$1, percent by which the weights miss the count" '< 3' < <(sqlite3 s \
    'SELECT abs(100.0 * (SELECT sum(period) FROM samples) / count - 100) FROM events')
}

simulate 'one process' 'exec maze 1000000000'
simulate 'many short processes' "seq 100000 | timeout 65 xargs -P 8 -I{} maze 3000"
finish
