/* The events that the kernel numbers alike on every machine, under perf's names. Any thread. */
#pragma once

#include "base/base.h"

typedef struct {
  const char *name;
  const char *alias; /* or NULL */
  guint32 type;
  guint64 config;
  const char *help;        /* untranslated */
  gboolean only_in_kernel; /* it never happens in user space */
} FwGenericEvent;

/* The hardware and software events. The array ends with a NULL name. */
const FwGenericEvent *fw_generic_events(void);
/* Ignores letter case. NULL if there is none. */
const FwGenericEvent *fw_generic_event_find(const char *name);

/* Reads a raw event such as "r21d0". */
gboolean fw_raw_event_parse(const char *name, guint64 *config);

/* The usual names of all cache events. */
GStrv fw_cache_event_names(void);
gboolean fw_cache_event_parse(const char *name, guint64 *config);

/* perf's name for any event, generic or not. */
char *fw_event_name_for(guint32 type, guint64 config);
