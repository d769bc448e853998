#!/bin/sh
# Runs in a guest that has the package: an ordinary user records through the helper's hardened unit.
exec >/dev/ttyS0 2>&1
echo
n=0
# check NAME EXPECTED COMMAND
check() {
  n=$((n + 1))
  actual=$(setpriv --reuid user --regid user --clear-groups env HOME=/home/user sh -c "cd && $3" 2>/log | xargs)
  if [ "$actual" = "$2" ]; then
    echo "ok $n $1"
  else
    echo "not ok $n $1"
    { echo "expected $2, and got $actual" && cat /log && journalctl -q -n 8 -u flamewatch-helper; } | sed 's/^/# /'
  fi
}
allow() {
  echo "polkit.addRule(function (action) { if (/$1/.test(action.id)) return polkit.Result.YES; });" \
    >/etc/polkit-1/rules.d/50-test.rules
  systemctl restart polkit
}
count() {
  echo "sqlite3 ${2:-s} \"SELECT count(*) > 0 FROM $1\""
}

useradd -m user
systemctl start dbus
record='flamewatch-cli record --force'
check 'it asks for a password by default' 1 "$record -o s -- true 2>&1 | grep -c 'no authentication agent'"
check 'a simulation asks for none' 1 \
  "$record -o s --mem=simulated --caches 32K,256K,4M -- /usr/libexec/flamewatch-demo whole 2000 >&2 &&
   $(count "samples WHERE symbol = 'price_basket' AND mem_lvl = 'ram'")"
allow record-own
check 'a command, through systemd' 'active 1' \
  "$record -o s -- split 1000 >&2 && systemctl is-active flamewatch-helper && $(count "stack_frames WHERE symbol = 'main'")"
check 'a session in /tmp' 1 "$record -o /tmp/s -- split 500 >&2 && $(count samples /tmp/s)"
check 'the demo, with its source' '1 1' \
  "$record -o s --mem --allocations -F 500 --watch config.limit -- /usr/libexec/flamewatch-demo >&2 &&
   $(count "samples WHERE symbol = 'clear_discounts' AND value = -1") &&
   sqlite3 s \"SELECT max(file) FROM stack_frames WHERE symbol = 'find_customer'\" | xargs grep -c '^find_customer'"
allow flamewatch
check 'the kernel' 1 "$record -o s -a --kernel -- split 500 >&2 && $(count "samples WHERE ip < 0 AND symbol GLOB '[a-z]*'")"
check 'a tracepoint' 1 "$record -o s -e sched:sched_switch -- sleep 0.1 >&2 && $(count samples)"
split 60000 &
check 'a process of another user' 1 "$record -o s -p $! --duration 2s >&2 && $(count "samples WHERE symbol = 'heavy'")"
check 'the window starts' flamewatch "flamewatch --version | cut -d' ' -f1"
echo "1..$n"
