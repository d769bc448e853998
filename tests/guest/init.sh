#!/bin/busybox sh
# shellcheck shell=sh
# The guest's only process: records on its kernel, and prints TAP.
# shellcheck source=tests/guest/checks.sh
. /checks.sh

load-probes 2>log
verdict 'the largest BPF programs load' [ $? = 0 ]

counts='SELECT kept, seen = count, filtered > 0, filtered_in_kernel = filtered FROM events'
pages='addr in 0x500000000000..0x500100000000'
faults() {
  check "$1" "$2" "$counts" -e page-faults -c 1 --filter "$1" -- pages 100
}

faults 'addr in 0x500000010000..0x500000040000' '48|1|1|1'
faults "$pages, comm == \"early\" || comm ~ \"chi*\"" '200|1|1|1'
faults "$pages, !(pid == 1), uid == 0, cgroup == /, period == 1, ip > 0, id > 0, cpu < 2, time < 1h" '400|1|1|1'
many='addr == 0x500000000000'
for page in $(seq 255); do
  many="$many || addr == $((0x500000000000 + page * 4096))"
done
check '256 comparisons' '256|1|1|1' "$counts" -e page-faults -c 1 --filter "$many" -- pages 100
# This kernel keeps page sizes from BPF, so the recorder drops those.
faults "$pages, data_pgsz == 1G" '0|1|1|0'
# The program's loading is left out. On a busy host it can have a third of the samples.
check 'stacks, in the kernel and out' '1|1' \
  "SELECT sum(f.symbol = 'main') > 0.6 * sum(depth = 0), sum(f.dso = '[kernel.kallsyms]') > 0
   FROM samples JOIN stack_frames AS f USING (stack_id)
   WHERE time_ns >= (SELECT min(time_ns) FROM samples WHERE symbol = 'heavy')" -- split 1000
check 'the whole machine' '400' "SELECT count(*) FROM samples WHERE symbol = 'touch'" -a -e page-faults -c 1 --filter "$pages" -- pages 100

check 'the arguments of a program and of its fork' '2' \
  "SELECT count(*) FROM processes WHERE command = 'pages 7'" -- busybox sh -c 'pages 7; true'

check 'a watchpoint' '1|w3|instruction|1' \
  'SELECT count(*), comm, value_source, (SELECT seen = 6001 AND filtered_in_kernel > 0 FROM events) FROM samples' \
  --watch shared --filter 'value < 0' -- race 3 2000 store

check 'a watchpoint through a pointer' '1 2 3 4' "SELECT group_concat(value, ' ') FROM samples" \
  --watch 'conn->timeout' -- pointers step

head -c 65536 /dev/zero >mapped
check 'decoded addresses in a heap block' '1' \
  "SELECT count(*) > 0 FROM samples WHERE symbol = 'in_second' AND data_object GLOB 'heap: make_second*'" \
  --mem=decoded --allocations -F 500 -- places mapped

# under FUNCTION [COLUMN]: SQL for whether that function is on a sample's stack, or on its waker's.
under() {
  echo "EXISTS (SELECT 1 FROM stack_frames AS f WHERE f.stack_id = samples.${2:-stack_id} AND f.symbol = '$1')"
}

record --waits -- waiter scenes
expect 'a wait for a mutex, with its waker' 'book_lock|1|1' \
  "SELECT data_object, waker_tid = pid, $(under release_book waker_stack_id) FROM samples
   WHERE wait_reason = 'lock' AND $(under take_book)"
expect 'a pipe, and a child' 'child poll' \
  "SELECT DISTINCT wait_reason FROM samples
   WHERE duration_ns > 3e7 AND waker_tid AND wait_reason != 'other' AND ($(under read_pipe) OR $(under await_child)) ORDER BY 1"
expect 'sleeps, which an interrupt ends' '5|0' \
  "SELECT count(*), sum(waker_tid IN (SELECT tid FROM samples) IS 1) FROM samples WHERE wait_reason = 'sleep' AND $(under nap)"
expect 'the total of those sleeps' '1' \
  "SELECT abs(total(period) / $(awk '$1 == "nap" {print $3}' log) - 1) < 0.03 FROM samples WHERE event = 'waits' AND $(under nap)"

# Until some controller is enabled, this kernel does not give new groups that of perf events either.
echo +pids >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/outer /sys/fs/cgroup/outer/inner
sleep 1000 | waiter stuck &
stuck=$!
echo $stuck >/sys/fs/cgroup/outer/inner/cgroup.procs
until [ "$(cat /proc/$stuck/task/*/status | grep -c sleeping)" = 6 ]; do sleep 1; done
sleep 1
deadlock="SELECT count(*), sum(pid != $stuck) > 0, sum(data_object = 'right_lock' AND $(under left_then_right))
  FROM samples WHERE wait_cut = 'both'"
check 'a deadlock in a process' '6|0|1' "$deadlock" --waits --duration 0.2 -p $stuck
check 'a deadlock in a control group' '6|0|1' "$deadlock" --waits --duration 0.2 --cgroup /outer
check 'a deadlock on the whole machine' '1|1' \
  "SELECT sum(pid != $stuck) > 0, sum(data_object = 'right_lock' AND $(under left_then_right)) FROM samples WHERE event = 'waits'" \
  --waits --duration 0.2 -a

finish
