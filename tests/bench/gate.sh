#!/bin/bash
# How often `diff --fail-over 5` fails a program against itself, and against one with 20% more work.
# shellcheck source=tests/bench/bench.sh
. "$(dirname "$0")/bench.sh"

record() {
  flamewatch-cli record -o "$1" -F 4000 -- maze "$2" 2>/dev/null
}

# Prints 1 if the gate fails, and 0 if it passes.
fails() {
  local status=0
  flamewatch-cli diff --fail-over 5 "$@" >/dev/null 2>&1 || status=$?
  [ $status = 0 ] || [ $status = 3 ]
  echo $((status / 3))
}

count() {
  awk '{sum += $1} END {print sum}' "$1"
}

# Each comparison takes the runs that follow one in the series, so neighbours share some.
for i in $(seq 110); do
  record "same$i" 500000
  [ "$i" -gt 24 ] || record "slower$i" 600000
done
for i in $(seq 100); do
  fails "same$i" "same$((i + 1))" >>single
  mapfile -t before < <(seq -f 'same%g' "$i" 2 $((i + 8)))
  mapfile -t after < <(seq -f 'same%g' $((i + 1)) 2 $((i + 9)))
  fails --before "${before[@]}" --after "${after[@]}" >>several
done
for i in $(seq 20); do
  fails "same$i" "slower$i" >>caught-single
  mapfile -t before < <(seq -f 'same%g' "$i" $((i + 4)))
  fails --before "${before[@]}" --after "${before[@]/same/slower}" >>caught-several
done
echo "# ms of each run: $(for run in same*; do sqlite3 "$run" 'SELECT sum(period) / 1000000 FROM samples'; done | sort -n | sed -n '1p;55p;110p' | xargs) (least, median, most)"
report 'of 100 comparisons with itself, those that fail with one run a side' '<= 5' < <(count single)
report 'the same with five runs a side' '<= 5' < <(count several)
report 'of 20 regressions of 20%, those that are caught with one run a side' '== 20' < <(count caught-single)
report 'the same with five runs a side' '== 20' < <(count caught-several)
finish
