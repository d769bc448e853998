#!/bin/bash
# Sessions of one, ten and a hundred million samples. The first two are recorded, and the third is
# the second ten times over.
# shellcheck source=tests/bench/bench.sh
. "$(dirname "$0")/bench.sh"
start_display

# record SESSION SAMPLES
record() {
  local client thread
  flamewatch-cli record -o "$1" -e cpu-clock -c 20000 -- on-every-core 900 maze 1000000000 2>/dev/null &
  client=$!
  sleep 5
  until [ "$(samples "$1")" -ge "$2" ]; do sleep 0.2; done
  for thread in /proc/"$(recorder_of $client)"/task/*; do
    echo "# the recorder's thread $(<"$thread/comm"): $(($(cut -d' ' -f1 "$thread/schedstat") / $(samples "$1"))) ns a sample"
  done
  pkill -P "$(pgrep -d, -P "$(pgrep -P $client on-every-core)")"
  wait $client || true
}

figures() {
  sed -n "s/^$2 //p" "$1"
}

record s1 1000000
record s10 10000000
bench-repeat s10 s100 10
sync
for session in s1 s10 s100; do
  for _ in $(rounds); do
    ready $session-window flamewatch $session
    timed $session-read cat $session >/dev/null
  done
  bench-passes $session 'symbol ~ "room_1*" || cpu == 0' >$session-passes
  echo "# $session: $(samples $session) samples of $(($(stat -c %s $session) / $(samples $session))) bytes, $(sqlite3 $session 'SELECT count(*) FROM stack') stacks;" \
    "open in $(column $session-window 1 | median) s and $(megabytes $session-window | median) MB;" \
    "read in $(column $session-read 1 | median) s; a plain pass $(figures $session-passes plain | median) ms;" \
    "a preview $(figures $session-passes preview | median) ms"
done
report 'bytes of memory for each added sample, from 1 to 10 million' '<= 24' < <(paste s1-window s10-window |
  awk -v n=$(($(samples s10) - $(samples s1))) '{print ($4 - $2) * 1024 / n}')
report 'the same from 10 to 100 million' '<= 24' < <(paste s10-window s100-window |
  awk -v n=$(($(samples s100) - $(samples s10))) '{print ($4 - $2) * 1024 / n}')
report 'bytes on disk for each of 10 million samples' '< 40' <<<$(($(stat -c %s s10) / $(samples s10)))
report '100 million, seconds to open' '<= 30' < <(column s100-window 1)
report '100 million, peak MB' '<= 3500' < <(megabytes s100-window)
report '100 million, ms from cancelling a filter until its work has ended' '<= 50' < <(figures s100-passes cancel)
report "the live page's update, at 10 million against 1" '<= 1.25' < <(paste <(figures s1-passes preview) <(figures s10-passes preview) | awk '{print $2 / $1}')
report 'a numeric filter against a plain pass' '<= 3' < <(bench-match s10)

filters=('time > 1s' 'stack == "room_10000"' 'symbol ~ "room_1*" || cpu == 0' 'time in 2s..9s, comm ~ "maze*"')
for view in flame functions summary; do
  use_window s1 $view 30 "${filters[@]}"
  use_window s10 $view 100 "${filters[@]}"
  use_window s100 $view 600 "${filters[@]}"
  figures used first >>first-pictures
done
report '100 million, ms to the first picture' '<= 1000' <first-pictures
finish
