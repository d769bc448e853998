#!/bin/busybox sh
# shellcheck shell=sh
# The aarch64 guest's only process: records on its kernel, and prints TAP.
/bin/busybox --install -s /bin
mount -t proc none /proc
mount -t sysfs none /sys
mount -t devtmpfs none /dev
mount -t cgroup2 none /sys/fs/cgroup
cd /tmp || exit
echo
echo "# Linux $(uname -r) on $(uname -m)"

n=0
# expect NAME EXPECTED ACTUAL
expect() {
  n=$((n + 1))
  if [ "$3" = "$2" ]; then
    echo "ok $n $1"
  else
    echo "not ok $n $1"
    printf 'expected:\n%s\nand got:\n%s\n' "$2" "$3" | cat - log | sed 's/^/# /'
  fi
}

record() {
  rm -f s
  timeout 120 flamewatch-cli record -o s "$@" >log 2>&1
}

# check NAME EXPECTED SQL
check() {
  expect "$1" "$2" "$(sqlite3 s "$3" 2>&1)"
}

# show SQL: a figure for the log.
show() {
  sqlite3 s "$1" | sed 's/^/# /'
}

expect 'a session from x86-64 opens' "$(cat /known.folded)" \
  "$(flamewatch-cli export /known.flamewatch --format folded -o - 2>log)"

record -e cycles -F 200 -- split 1000
check 'cycles come from the PMU' 'cycles|1' 'SELECT name, kept > 50 FROM events'
in_heavy="FROM samples WHERE symbol = 'heavy'"
from_start="stack_id IN (SELECT stack_id FROM stack_frames WHERE symbol = 'main')
  AND stack_id IN (SELECT stack_id FROM stack_frames WHERE symbol = '_start')"
show "SELECT count(*) || ' samples in heavy, of which ' || sum($from_start) || ' reach _start' $in_heavy"
check 'stacks without frame pointers' '1|1' "SELECT count(*) > 20, sum($from_start) = count(*) $in_heavy"

record -e page-faults -c 1 --filter 'addr in 0x500000000000..0x500100000000, comm == "early" || comm ~ "chi*"' -- pages 100
check 'the kernel filters' '200|1|1|1' 'SELECT kept, seen = count, filtered > 0, filtered_in_kernel = filtered FROM events'

hits='SELECT symbol, mem_op, old_value, value, value_source FROM samples ORDER BY time_ns'
record --watch target:rw -- stores
check 'each kind of access has its values' 'plain|store|7|10|instruction
zero|store|10|0|instruction
pre_index|store|0|11|instruction
post_index|store|11|12|instruction
extended|store|12|13|instruction
release|store|13|14|instruction
one_byte|store|14|270|memory
load|load|270|270|memory
swap|store|270|20|instruction
add|store|20|25|memory
cas_fails|store|25|25|memory
cas_succeeds|store|25|31|memory
vector|store|31||
rogue|store|40|-1|instruction' "$hits"
check 'a hit has the line of its store' "$(cat /rogue-line)" \
  'SELECT line FROM samples JOIN stack_frames USING (stack_id) WHERE value = -1 AND depth = 0'

record --watch target --filter 'value < 0' -- stores
check 'a value filter keeps the last write, and one whose value is unknown' 'vector|store|31||
rogue|store|40|-1|instruction' "$hits"

record --watch target:r --watch rogue -- stores
check 'reads alone, and calls' 'load|270
rogue|' "SELECT symbol, value FROM samples WHERE symbol IN ('load', 'plain', 'rogue') ORDER BY time_ns"

record --no-kernel --watch target -- stores kernel
check "the old value after a system call's unseen write" 'plain|store|0|10|instruction' "$hits"

record --watch 'pair[1]' --watch 'block[3]' -- stores pair
check 'a pair, and a block of zeros' 'write_pair|store|0|51|instruction
clear_block|store|33|0|instruction' "$hits"

record --watch target --filter 'value < 0' -- stores late
show "SELECT filtered_in_kernel || ' of ' || seen || ' hits were dropped in the kernel' FROM events"
check 'the kernel drops hits by their value' 'store|store|100|-1|instruction
101|1' "$hits; SELECT seen, filtered_in_kernel > 0 FROM events"

record --watch shared --filter 'value < 0' -- race 3 500 store
check 'the rogue writer among three threads' 'rogue|w3|-1|instruction
1501' 'SELECT symbol, comm, value, value_source FROM samples; SELECT seen FROM events'

record --watch 'conn->timeout' -- pointers blocked
check 'a watchpoint follows its pointer' '1 2 3' "SELECT group_concat(value, ' ') FROM samples"

record --watch target --filter 'comm == "other"' -- stores exclusive
expect 'an exclusive store ends the watch, and the program goes on' '2' "$(grep -c 'sum 12$\|ended early' log)"

record --unprivileged --watch target -- stores
check 'values without BPF' 'zero|store|10|0|instruction
add|store|20||
rogue|store||-1|instruction' "SELECT * FROM ($hits) WHERE symbol IN ('zero', 'add', 'rogue')"

# Each function works on one array.
arrays="WITH phase(symbol, array) AS (VALUES ('random_reads', 'read_array[[]*'), ('random_writes', 'write_array[[]*'),
    ('streaming', 'stream_array[[]*'), ('pointer_chase', 'chase_array[[]*')),
  counts AS (SELECT symbol, count(*) AS n, count(addr) AS decoded, total(data_object GLOB array) AS right_array,
    total(data_object IN ('[stack]', 'sink')) AS local FROM samples JOIN phase USING (symbol) GROUP BY symbol)"
figures="$arrays SELECT printf('%s: %d samples, %d decoded, %d in its array', symbol, n, decoded, right_array) FROM counts"
record --mem -F 500 -- phases 300
show "$figures"
check 'decoded addresses' '4' "$arrays SELECT count(*) FROM counts WHERE right_array > 0.9 * n AND right_array + local = decoded"
head -c 65536 /dev/zero >mapped
record --mem --allocations -F 500 -- places mapped
check 'decoded addresses in a heap block' '1' \
  "SELECT count(*) > 0 FROM samples WHERE symbol = 'in_second' AND data_object GLOB 'heap: make_second*'"

echo "1..$n"
poweroff -f
