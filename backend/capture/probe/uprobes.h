/* Tells the programs that copy stacks where the recording has uprobes. Any thread. */
#pragma once

#include "bpf/uprobes.h"
#include "capture/perf/source.h"

/* Whether an allocator is followed by uprobes. */
gboolean fw_capture_has_uprobes(const FwCaptureOptions *options);

struct fw_uprobe_config fw_uprobe_config_for(const FwCaptureOptions *options);
