#!/bin/bash
# Whether the recorder's work for a sample grows with what is alive: the same page faults are
# recorded among many threads, mappings or binaries, and among ten times as many.
# shellcheck source=tests/bench/bench.sh
. "$(dirname "$0")/bench.sh"

mkdir libraries
for i in $(seq 0 1999); do
  cp "$1/tests/workloads/libcrowd-library.so" "libraries/$i.so"
done

# measure KIND COUNT: appends the recorder's microseconds of CPU for a sample, and its peak kilobytes.
measure() {
  local recorder stat ticks peak now
  flamewatch-cli record --force -o s -e page-faults -c 1 -- crowd "$1" "$2" "$PWD/libraries" 2>/dev/null &
  recorder=$(recorder_of $!)
  while now=$(grep VmHWM "/proc/$recorder/status") && read -ra stat <"/proc/$recorder/stat"; do
    peak=${now//[^0-9]/} ticks=$((stat[13] + stat[14]))
    sleep 0.02
  done 2>/dev/null
  wait
  sqlite3 s 'SELECT lost FROM events' >>lost
  echo "$ticks $(getconf CLK_TCK) $(samples s) $peak" | awk '{print $1 / $2 * 1e6 / $3, $4}' >>"$1-$2"
}

# compare KIND COUNT
compare() {
  local usual=$2 tenfold=$(($2 * 10)) count
  for _ in $(rounds); do
    measure "$1" "$usual"
    measure "$1" $tenfold
  done
  for count in "$usual" $tenfold; do
    echo "# $1, $count: $(column "$1-$count" 1 | median) us for a sample, $(megabytes "$1-$count" | median) MB"
  done
  report "$1: time for a sample among $tenfold, against $usual" '<= 1.5' < <(ratios 'b / a' "$1-$usual" "$1-$tenfold")
}

compare threads 500
compare code 5000
compare data 5000
compare libraries 200
compare forks 2000
report 'the most samples that a recording lost' '== 0' < <(sort -n lost | tail -n 1)
finish
