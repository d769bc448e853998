#!/bin/busybox sh
# shellcheck shell=sh
# The guest's first process: records with the test PMU as each machine in turn.
# shellcheck source=tests/guest/checks.sh
. /checks.sh

# A real polkitd gives the user "owner" the action record-own, and nothing else.
start_polkit() {
  printf '%s\n' root:x:0:0::/:/bin/sh polkitd:x:900:900::/:/bin/sh owner:x:1000:1000::/tmp:/bin/sh >/etc/passwd
  printf '%s\n' root:x:0: polkitd:x:900: owner:x:1000: >/etc/group
  echo 'polkit.addRule(function (action) { return action.id == "org.flamewatch.record-own" ? "yes" : "no"; });' \
    >/etc/polkit-1/rules.d/10-owner.rules
  cat >/bus.conf <<END
<busconfig>
  <type>system</type>
  <listen>unix:path=/run/dbus/system_bus_socket</listen>
  <servicedir>/services</servicedir>
  <policy context="default">
    <allow user="*"/> <allow send_destination="*"/> <allow receive_type="*"/>
  </policy>
  <includedir>/policies</includedir>
</busconfig>
END
  mkdir /var && ln -s /run /var/run
  dbus-daemon --config-file=/bus.conf --fork --nosyslog
  polkitd >polkit.log 2>&1 &
  until grep -q 'Acquired the name' polkit.log; do sleep 0.2; done
}

become() {
  machine=$1
  until ! grep -q '^pmu ' /proc/modules || rmmod pmu 2>/dev/null; do sleep 0.2; done
  insmod /bin/pmu.ko machine="$machine"
}

as_owner() {
  runner='as-user --reuid 1000 --regid 1000 --clear-groups'
  "$@"
  runner=
}

says() {
  verdict "$machine: $1" grep -q "$2" log
}

# The functions of `latched accesses` that have samples in their own arrays, in the order of running.
SCENES="SELECT group_concat(symbol, ' ') FROM (SELECT symbol FROM samples
        WHERE data_object GLOB symbol || '_array*' GROUP BY symbol HAVING count(*) > 3 ORDER BY min(time_ns))"
IN_KERNEL='SELECT sum(filtered) > 0, sum(filtered) = sum(filtered_in_kernel) FROM events'
SOURCES='SELECT DISTINCT event, addr_source FROM samples WHERE addr IS NOT NULL'
ALL='near blocked stolen missed remote stored'
SLOW='blocked stolen missed remote stored'

# keeps FILTER SCENES: BPF alone leaves those of the latched accesses.
keeps() {
  check "$machine: $1" "$2 1|1" "$SCENES; $IN_KERNEL" --mem --ldlat 3 --no-kernel --filter "$1" -- latched
}

# The stacks of `latched skid`, from main, with the array that says which they should be.
STACKS="SELECT DISTINCT replace(substr(data_object, 1, instr(data_object, '_array')), '_', ': ') ||
          (SELECT group_concat(symbol, ';') FROM (SELECT symbol FROM stack_frames AS f WHERE f.stack_id = s.stack_id
           AND depth <= (SELECT depth FROM stack_frames WHERE stack_id = s.stack_id AND symbol = 'main') ORDER BY depth DESC))
        FROM samples AS s WHERE data_object GLOB '*_array*' ORDER BY time_ns"
USER_STACKS='blocked: main;blocked framed: main;framed;hold returned: main;returned;hold;[uncertain caller];gone'

start_polkit

# This kernel keeps whether a process may be traced in another place than newer ones do.
cp /bin/sqlite3 /bin/hidden
chmod 711 /bin/hidden
as_owner check 'record-own has its own waits and wakers, and none of an unreadable program' 'cat|1|0 head|1|1' \
  "SELECT comm, count(*) > 0, count(waker_tid) > 0 FROM samples
   WHERE wait_reason = 'poll' AND comm IN ('cat', 'head', 'hidden') GROUP BY 1 ORDER BY 1" \
  --waits -- sh -c '(sleep 2; echo "SELECT 1;") | hidden | /bin/cat & (sleep 2; echo) | /bin/head -c 1; wait'

become intel
check 'intel: --mem has each level and latency' \
  'blocked|load|l2|35 stolen|load|l3|150 missed|load|ram|300 remote|load|ram|600 stored|store|l1|' \
  "SELECT DISTINCT symbol, mem_op, mem_lvl, weight FROM samples
   WHERE data_object GLOB symbol || '_array*' ORDER BY time_ns" --mem -- latched
says 'and says why' 'come from the hardware'
check 'intel: cpu/mem-loads/pp' 'near blocked stolen missed remote' "$SCENES" -e cpu/mem-loads/pp -- latched
keeps 'mem_op == store' stored
keeps 'mem_lvl == ram' 'missed remote'
keeps 'mem_snoop == hitm' stolen
keeps 'mem_remote == remote' remote
keeps 'mem_lock == locked' stolen
keeps 'mem_dtlb == walk || mem_dtlb == l2_hit' 'blocked missed'
keeps 'mem_blk == by_data' blocked
keeps 'mem_hops == hops2' remote
keeps 'weight in 100..400' 'stolen missed'
keeps 'weight2 == 90' blocked
keeps 'weight3 == 1' near
check 'intel: stacks after a skid' "$USER_STACKS entered: main;entered" "$STACKS" --mem --kernel -- latched skid
check 'intel: the same from kernel call chains' 'blocked 0 entered 0' \
  "SELECT DISTINCT symbol || ' ' || (SELECT count(*) FROM stack_frames AS f WHERE f.stack_id = s.stack_id AND f.dso GLOB '?kernel*')
   FROM samples AS s WHERE data_object GLOB symbol || '_array*' ORDER BY time_ns" --mem --kernel --call-graph fp -- latched skid
as_owner check "intel: record-own gets no sample with the kernel's registers" "$USER_STACKS" "$STACKS" --mem -- latched skid
flamewatch-cli doctor >log 2>&1
says 'doctor has tried it' '^ok  *Memory sampling: a trial'
flamewatch-cli doctor --verify >log 2>&1
verdict 'intel: doctor --verify' [ "$(grep -c '^right  *\(cycles\|--mem=hardware\)' log)" = 10 ]

become no-pebs
check 'no-pebs: --mem decodes' 'cpu-clock|decoded' "$SOURCES" --mem -- latched
says 'and says why' 'decoded from timer samples, because the kernel lists cpu/mem-loads'
flamewatch-cli doctor >log 2>&1
says 'doctor has tried it' '^limited  *Memory sampling: .*decoded'

become hybrid
check 'hybrid: each kind of core' "$SLOW $SLOW" \
  "${SCENES%%GROUP*} AND cpu = 0 GROUP${SCENES#*GROUP}; ${SCENES%%GROUP*} AND cpu = 1 GROUP${SCENES#*GROUP}" \
  --mem -- sh -c 'taskset 1 latched; taskset 2 latched'
check 'hybrid: a raw load event gets its leader' 'near blocked stolen missed remote' "$SCENES" \
  -e cpu_core/r1cd/pp -- taskset 1 latched
says 'and says what it misses' 'Only some kinds of core'

become p-cores
check 'p-cores: --mem' "$SLOW" "$SCENES" --mem -- taskset 1 latched

# Another program runs beside the target, whose child is what makes the accesses.
beside_stranger() {
  cp /bin/latched stranger
  sh -c 'while ./stranger; do :; done' &
  "$@"
  kill $!
}
TARGET_ONLY="SELECT count(*) FROM samples WHERE comm NOT IN ('sh', 'latched')"
MODES='SELECT sum(ip < 0) > 0 FROM samples'

become amd-6.1
beside_stranger check 'amd-6.1: BPF follows the target' "$ALL 0 1" "$SCENES; $TARGET_ONLY; $MODES" --mem -- sh -c 'latched; true'
says 'and says so' 'only for whole CPUs'
rm s
mkfifo gate
(until sqlite3 -readonly s 'SELECT key FROM meta' 2>/dev/null | grep -qx start_ns; do sleep 0.2; done && echo >gate) &
sh -c 'read -r word <gate; latched; true' &
beside_stranger check 'amd-6.1: a running process' "$ALL 0" "$SCENES; $TARGET_ONLY" --mem -p $!
check 'amd-6.1: --no-kernel' "$ALL 0" "$SCENES; $MODES" --mem --no-kernel -- latched
check 'amd-6.1: stacks after a skid' "$USER_STACKS entered: main;entered" "$STACKS" --mem -- latched skid
as_owner check 'amd-6.1: record-own decodes' 'cpu-clock|decoded' "$SOURCES" --mem -- latched
says 'and says why' 'needs the wider permission'
check 'amd-6.1: a control group is decoded' 'cpu-clock|decoded' "$SOURCES" --mem --cgroup / -- latched
runner='/usr/bin/setarch x86_64 --uname-2.6'
check 'amd-6.1: an older kernel decodes' 'cpu-clock|decoded' "$SOURCES" --mem --unprivileged -- latched
says 'and says why' 'only from Linux 6.1 on'
runner=
record --mem=hardware --no-kernel --unprivileged -- latched
says 'without BPF it is refused' 'Record without --unprivileged'
flamewatch-cli doctor --verify >log 2>&1
verdict 'amd-6.1: doctor --verify' [ "$(grep -c '^right  *--mem=hardware' log)" = 8 ]

become amd-6.12
check 'amd-6.12: --no-kernel' "$ALL 0" "$SCENES; $MODES" --mem --no-kernel -- latched
check 'amd-6.12: only the kernel' '1|0' 'SELECT count(*) > 0, sum(ip > 0) FROM samples' -e ibs_op//k -- latched skid

become amd-6.14
as_owner check 'amd-6.14: record-own is enough' "$ALL 0 1|1" "$SCENES; $MODES; $IN_KERNEL" --mem -- latched
gzip -c s | base64 >/dev/ttyS1

finish
