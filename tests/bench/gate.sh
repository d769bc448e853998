#!/bin/bash
# How often `diff --fail-over 5` fails a program against itself, and against one with 20% more work.
# One program hardly varies. The other depends on the caches, and so on the machine's other users.
# shellcheck source=tests/bench/bench.sh
. "$(dirname "$0")/bench.sh"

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

# judge TURNS COMMAND...: each comparison takes the runs that follow one in the series, so
# neighbours share some.
judge() {
  local turns=$1 i before after
  shift
  rm -f same* slower* single several caught-*
  for i in $(seq 110); do
    flamewatch-cli record -o "same$i" -F 4000 -- "$@" "$turns" >/dev/null 2>&1
    [ "$i" -gt 24 ] || flamewatch-cli record -o "slower$i" -F 4000 -- "$@" $((turns * 6 / 5)) >/dev/null 2>&1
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
  echo "# $1, least, median and most ms: $(for i in same*; do sqlite3 "$i" 'SELECT sum(period) / 1000000 FROM samples'; done | sort -n | sed -n '1p;55p;110p' | xargs)"
  report "$1: of 100 comparisons with itself, those that fail with one run a side" '<= 5' < <(count single)
  report 'the same with five runs a side' '<= 5' < <(count several)
  report "$1: of 20 regressions, those that are caught with one run a side" '== 20' < <(count caught-single)
  report 'the same with five runs a side' '== 20' < <(count caught-several)
}

judge 200000000 steady multiply
judge 500000 maze
finish
