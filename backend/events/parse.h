/* Events in perf's spelling. @pmus is from fw_pmus_load(). One thread at a time. */
#pragma once

#include "events/pmu.h"

#define FW_EVENT_MAX_BYTES 1024
#define FW_DEFAULT_FREQUENCY 999

/* Splits "a,cpu/b,c/" at the commas between events. */
GStrv fw_event_split(const char *list);

/* The rate stays 0 unless the text gives one. */
FwEventSpec *fw_event_parse(const char *text, const GPtrArray *pmus, GError **error);

/* `cycles` where it opens, else `cpu-clock`. */
FwEventSpec *fw_event_default(const GPtrArray *pmus);

/* Gives @spec a rate if it has none: @frequency or @period, and if both are 0, the usual one. */
void fw_event_default_rate(FwEventSpec *spec, guint32 frequency, guint64 period);
