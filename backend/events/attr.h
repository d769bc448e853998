/* What an event can supply, and the perf_event_attr that asks for it. Any thread. */
#pragma once

#include "model/event.h"
#include "model/perf-abi.h"

typedef struct {
  FwCallGraph call_graph;
  guint32 stack_bytes; /* 0 if the stack is copied in another way */
  gboolean with_kernel;
  FwFields wanted; /* by the filter or the user; some fields are recorded only then */
} FwAttrOptions;

/* Every term that samples of @spec can have. */
FwFields fw_event_fields(const FwEventSpec *spec);

/* Why samples of @spec never have @field, and what to record instead; NULL if they can have it. */
char *fw_event_why_not(const FwEventSpec *spec, FwField field);

/* Refuses the first of @fields that @spec can never supply. */
gboolean fw_event_check_fields(const FwEventSpec *spec, FwFields fields, GError **error);

/* What every event that shares a ring buffer or its time line must have. */
struct perf_event_attr fw_attr_base(guint32 type, guint64 config);

struct perf_event_attr fw_attr_build(const FwEventSpec *spec, const FwEventPart *part,
                                     const FwAttrOptions *options);

/* The event that must lead @member's group, for a part with a leader_config. */
struct perf_event_attr fw_attr_leader(const struct perf_event_attr *member,
                                      const FwEventPart *part);

/* perf_event_open(2), close-on-exec. */
int fw_perf_open(struct perf_event_attr *attr, int pid, int cpu, int group, unsigned long flags);
