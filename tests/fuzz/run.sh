#!/bin/sh
# run.sh BUILD TARGET: fuzzes under ASan and UBSan for FUZZ_SECONDS of CPU time, so that a busy machine
# fuzzes no less. The corpus stays in the build folder, and so does any input that fails.
set -eu
top=$(cd "$(dirname "$0")/../.." && pwd)
build=$1/fuzz
corpus=$build/corpus-$2
work=$(mktemp -d -p /dev/shm)
trap 'rm -rf "$work"' EXIT

[ -e "$build/build.ninja" ] || CC=clang meson setup "$build" "$top" -Dgui=false -Dfuzz=true -Db_lundef=false \
  -Db_sanitize=address,undefined -Dc_args='-fsanitize=fuzzer-no-link -fno-sanitize-recover=all' >&2
ninja -C "$build" "tests/fuzz-$2" >&2
mkdir -p "$corpus"
cd "$work"
if [ "$2" = parsers ]; then
  "$top/tests/events/make-sysfs.sh"
  n=0
  for seed in 'mem_op == load, mem_lvl <= l2 || !(weight in 1K..0x7ff)' 'time > 1.5 s && comm ~ “a\x1b*”' \
    'cgroup == /a/b, addr & -1, data_pgsz != 2MiB' '@cpu_core/mem-loads,ldlat=30,name=x/pp,cs' \
    '@L1-dcache-load-misses:uk' '@sched:sched_switch' '@r21d0:P' '@mem:0x1003/0xf:w' 'changed || value > -1.5K' '@page-faults/period=1/'; do
    n=$((n + 1))
    printf %s "$seed" >"$corpus/seed-$n"
  done
elif [ "$2" = request ]; then
  event="'name': <'x'>, 'filter': <'pid == 1'>, 'unit': <'ns'>, 'scale': <0.5>, 'kernel': <'no'>"
  part="'parts': <[(uint32 5, uint64 0, uint64 4096, uint64 8, uint64 0, '0-1')]>"
  echo "{'session': <handle 0>, 'target': <'machine'>, 'cpus': <'0'>, 'fields': <['txn']>, 'locale': <'de_DE.UTF-8'>,
    'call-graph': <'fp'>, 'events': <[{$event, 'parts': <[(uint32 1, uint64 0, uint64 0, uint64 0, uint64 0, '')]>,
    'frequency': <uint32 9>, 'precise': <uint32 1>}]>}" >"$corpus/machine"
  echo "{'session': <handle 0>, 'target': <'command'>, 'pidfd': <handle 1>, 'stack-bytes': <uint32 512>, 'loaded': <true>,
    'allocation-bytes': <uint64 9>, 'allocator': <handle 2>, 'malloc': <uint64 1>, 'free': <uint64 2>,
    'events': <[{$event, $part, 'period': <uint64 1>, 'watch-access': <'w'>, 'watch-address': <uint64 4096>,
    'watch-length': <uint64 8>, 'value-type': <'signed'>, 'value-bytes': <uint32 4>, 'value-labels': <' 0=A '>}]>}" >"$corpus/watch"
elif [ "$2" = receiver ]; then
  # An access of 26 words with the weight 1, and zeros for the rest.
  { printf '\5\32\0\1\1'; head -c 16 /dev/zero; printf '\1'; head -c 191 /dev/zero; } >"$corpus/access"
elif [ "$2" = lanes ]; then
  # The stack number 0 with one address, and a sample of one byte with that stack.
  { printf '\2\0\2\0\1'; head -c 16 /dev/zero; printf '\4\0\3\0\2\1\0\0\0\0\0\0\0\1'; head -c 15 /dev/zero; } >"$corpus/sample"
elif [ "$2" = jit ]; then
  printf '1000 20 first\n0x1010 0x40 second\n' >"$corpus/map"
  node --perf-prof -e 'for (let i = 0, sum = 0; i < 1e7; i++) sum += i' >&2
  head -c 30000 jit-*.dump >"$corpus/first-functions"
elif [ "$2" = folded ]; then
  printf '\357\273\277main;a b;c_[k] 12\r\n\n# note\n[truncated];d 0.5e1\n' | tee "$corpus/plain" | gzip >"$corpus/packed"
elif [ "$2" = pprof ]; then
  /usr/bin/go run "$top/tests/import/profiled.go"
  for name in cpu heap; do zcat $name.pprof >"$corpus/$name"; done
  "$1/flamewatch-cli" export "$top/tests/session/formats/1/import.flamewatch" -o - --format pprof | zcat >"$corpus/own"
elif [ "$2" = loader ]; then
  # The released formats, with the log of an interrupted recording, and one session in today's format.
  cp "$top"/tests/session/formats/*/*.flamewatch* .
  "$1/flamewatch-cli" record -o current.flamewatch --mem=decoded --allocations -- "$1/tests/workloads/split-fp" 12 >&2
  for session in *.flamewatch; do
    # Small pages, so that most bytes matter. A file in WAL mode would keep its page size.
    sqlite3 "$session" 'PRAGMA journal_mode = DELETE; PRAGMA page_size = 512; VACUUM' >/dev/null
    mv "$session" "$corpus"
  done
else
  seed() {
    name=$1
    shift
    perf record -q -N -F 500 -e cpu-clock "$@" "$build/../tests/workloads/split-fp" 12 >out
    if [ -s out ]; then mv out "$corpus/$name"; else mv perf.data "$corpus/$name"; fi
  }
  seed plain -d -W
  seed chains -g -o -
  seed snapshots --call-graph dwarf,512 --buildid-mmap
  seed compressed -z -g
  seed groups --per-thread -T -e '{task-clock,faults}:S'
  seed switches --switch-events -e cs/period=1/ -g
  perf record -q -N --switch-events -e sched:sched_switch,sched:sched_waking -o - sleep 0.01 >"$corpus/scheduler"
  # The tests forge whole machines, losses and both forms of --off-cpu.
  ninja -C "$1" tests/test-switches >&2
  FLAMEWATCH_SEEDS=$corpus "$1/tests/test-switches" >&2
fi
# Under another host name, so that no input makes the importer read this kernel's symbols.
status=0
G_SLICE=always-malloc unshare -u sh -c 'hostname fuzz; exec "$@"' sh prlimit --core=0 --cpu="${FUZZ_SECONDS:-600}": \
  "$build/tests/fuzz-$2" "$corpus" -timeout=20 -max_len=32768 -artifact_prefix="$build/" 2>"$build/$2.log" || status=$?
# Without a finding, only the limit on its time ends a fuzzer.
if [ "$status" -gt 128 ] && [ "$(kill -l "$status")" = XCPU ]; then
  echo "ok 1 fuzz $2"
else
  echo "not ok 1 fuzz $2"
fi
echo 1..1
tail -n 40 "$build/$2.log" | sed 's/^/# /'
