#!/bin/bash
# What recording waits costs the recorded program, and every other.
# shellcheck source=tests/bench/bench.sh
. "$(dirname "$0")/bench.sh"

record=(flamewatch-cli record --force -o s --waits)
pipe=(taskset -c 0 perf bench sched pipe -l 300000)

# The microseconds of a round trip, which is two switches and two wakeups.
round_trip() {
  "$@" 2>/dev/null | awk '/usecs\/op/ {print $1}'
}

# beside COMMAND...: runs it while the waits of another process are being recorded.
beside() {
  "${record[@]}" -- sleep 1000 2>/dev/null &
  until pgrep -P $! -x sleep >/dev/null; do sleep 0.1; done
  "$@"
  kill $!
  wait $! || true
}

for _ in $(rounds); do
  round_trip "${pipe[@]}" >>alone
  round_trip "${record[@]}" -- "${pipe[@]}" >>recorded
  sqlite3 s "SELECT lost FROM events WHERE name = 'waits'" >>lost
  round_trip beside "${pipe[@]}" >>outside
done
echo "# µs a round trip: alone $(xargs <alone); recorded $(xargs <recorded); outside the target $(xargs <outside)"
report 'a pipe on one CPU, time against running alone' '<= 1.25' < <(ratios 'b / a' alone recorded)
report 'the same, waits lost' '== 0' <lost
report 'ns added to a switch outside the target' '< 100' < <(ratios '(b - a) * 1000 / 2' alone outside)

# PostgreSQL refuses to run as root. Its socket is in our folder, and it has no other.
server=$(find /usr/lib/postgresql -name initdb -printf '%h\n' 2>/dev/null | sort -V | tail -n 1) || true
if [ -z "$server" ]; then
  echo '# PostgreSQL is not installed, so pgbench is left out.'
  finish
  exit
fi
as_nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)
export PGHOST=$work/database PGUSER=bench PGDATABASE=postgres
chmod 755 .
install -d -o 65534 -g 65534 database
"${as_nobody[@]}" "$server/initdb" --no-sync -A trust -U bench database >/dev/null
"${as_nobody[@]}" "$server/postgres" -D database -k "$PGHOST" -c listen_addresses= 2>/dev/null &
postmaster=$!
until "$server/pg_isready" -q; do sleep 0.1; done
"$server/pgbench" -q -i -s 4 2>/dev/null

pgbench=("$server/pgbench" -c 8 -j 2 -T "${BENCH_PGBENCH_SECONDS:-20}")
transactions() {
  "$@" 2>/dev/null | awk '/^tps/ {print $3}'
}
for _ in $(rounds); do
  transactions "${pgbench[@]}" >>tps-alone
  transactions "${record[@]}" -p $postmaster -- "${pgbench[@]}" >>tps-recorded
done
kill -INT $postmaster
wait $postmaster
echo "# transactions a second: alone $(xargs <tps-alone); recorded $(xargs <tps-recorded)"
report 'pgbench, time against running alone' '<= 1.03' < <(ratios 'a / b' tps-alone tps-recorded)
finish
