# shellcheck shell=sh
# What the guests' first processes share. They print TAP.
/bin/busybox --install -s /bin
mount -t proc none /proc
mount -t sysfs none /sys
mount -t devtmpfs none /dev
mount -t cgroup2 none /sys/fs/cgroup
chmod 1777 /tmp
cd /tmp || exit
echo
echo "# Linux $(uname -r)"
n=0

# verdict NAME COMMAND...: if the command fails, the file "log" is shown.
verdict() {
  n=$((n + 1))
  name=$1
  shift
  if "$@"; then
    echo "ok $n $name"
  else
    echo "not ok $n $name"
    tail -n 40 log | sed 's/^/# /'
  fi
}

# expect NAME EXPECTED SQL: asks the session "s".
expect() {
  actual=$(sqlite3 s "$3" | tr '\n' ' ' | sed 's/ $//')
  echo "expected $2, and got $actual" >>log
  verdict "$1" [ "$actual" = "$2" ]
}

# record OPTION...: makes the session "s", through the command in $runner if that is set.
record() {
  rm -f s s-wal s-shm
  ${runner:-} flamewatch-cli record -o s "$@" >log 2>&1
}

# check NAME EXPECTED SQL OPTION...
check() {
  check_name=$1 expected=$2 query=$3
  shift 3
  record "$@"
  expect "$check_name" "$expected" "$query"
}

finish() {
  echo "1..$n"
  poweroff -f
}
