/* What the loaders of all BPF programs share. */
#pragma once

#include "capture/perf/rings.h"

struct bpf_map;

/* Turns libbpf's warnings into debug messages, and drops the rest of its output. */
void fw_bpf_redirect_log(void);

/* Fills a loaded program's map `rings` (bpf/ring.bpf.h). Sets errno. */
gboolean fw_bpf_connect_rings(const struct bpf_map *map, const FwRings *rings);

/* This process's pid namespace, in the form that bpf/task.bpf.h takes. */
guint32 fw_bpf_pid_namespace(void);

/* The highest id among the @cgroups that a filter was compiled for, which may be NULL. */
guint64 fw_bpf_newest_cgroup(GHashTable *cgroups);
