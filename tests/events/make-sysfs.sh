#!/bin/sh
# Writes the event sources of some machines, as their kernels show them in sysfs, into the current
# folder: Intel's Skylake and Sapphire Rapids, its Alder Lake with and without E-cores, and AMD's
# Zen 4 before and after Linux 6.14.
set -eu

put() {
  mkdir -p "$(dirname "$1")"
  echo "$2" >"$1"
}

intel_core() {
  put "$1/type" "$2"
  put "$1/format/event" config:0-7
  put "$1/format/umask" config:8-15
  put "$1/format/inv" config:23
  put "$1/format/cmask" config:24-31
  put "$1/format/ldlat" config1:0-15
  put "$1/events/mem-loads" "$3,ldlat=3"
  put "$1/events/mem-stores" "$4"
}

intel_core intel/cpu 4 event=0xcd,umask=0x1 event=0xd0,umask=0x82
put intel/power/type 23
put intel/power/cpumask 0
put intel/power/format/event config:0-7
put intel/power/events/energy-pkg event=0x02
put intel/power/events/energy-pkg.scale 2.3283064365386962890625e-10
put intel/power/events/energy-pkg.unit Joules

intel_core hybrid/cpu_core 4 event=0xcd,umask=0x1 event=0xcd,umask=0x2
put hybrid/cpu_core/cpus 0-15
put hybrid/cpu_core/events/mem-loads-aux event=0x03,umask=0x82
intel_core hybrid/cpu_atom 10 event=0xd0,umask=0x5 event=0xd0,umask=0x6
put hybrid/cpu_atom/cpus 16-23

cp -r hybrid p-cores
put p-cores/cpu_atom/cpus ''

intel_core sapphire/cpu 4 event=0xcd,umask=0x1 event=0xcd,umask=0x2
put sapphire/cpu/events/mem-loads-aux event=0x03,umask=0x82

for amd in amd amd-swfilt; do
  put $amd/cpu/type 4
  put $amd/cpu/format/event config:0-7,32-35
  put $amd/cpu/format/umask config:8-15
  put $amd/ibs_op/type 11
  put $amd/ibs_op/format/cnt_ctl config:19
done
put amd-swfilt/ibs_op/format/swfilt config2:0
