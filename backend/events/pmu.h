/* The kernel's event sources, which it calls PMUs (performance monitoring units), as sysfs
 * describes them. Any thread. */
#pragma once

#include "model/event.h"

#define FW_PMU_FOLDER "/sys/bus/event_source/devices"

typedef struct {
  char *name;
  char *folder;
  guint32 type;
  char *cpus;            /* or NULL for all */
  gboolean is_core;      /* the CPU's own counters */
  gboolean is_hybrid;    /* it serves one of several kinds of core */
  gboolean machine_wide; /* it counts for a package, not for a thread */
} FwPmu;

/* The PMUs in @folder that serve any CPU, sorted by name. */
GPtrArray *fw_pmus_load(const char *folder);

/* Whether the CPU has counters of its own, which most virtual machines do not show. */
gboolean fw_pmus_have_core(const GPtrArray *pmus);

/* The PMU of the cores whose events have this perf type, or NULL. */
const FwPmu *fw_pmus_find_core(const GPtrArray *pmus, guint32 type);

/* Whether it is one of AMD's units for instruction-based sampling. */
gboolean fw_pmu_is_ibs(const FwPmu *pmu);

/* The names in the PMU's "events" or "format" folder, as @kind says; sorted. */
GPtrArray *fw_pmu_list(const FwPmu *pmu, const char *kind);

/* That list's own spelling of @name, in any letter case; NULL if it is not there. */
char *fw_pmu_find(const FwPmu *pmu, const char *kind, const char *name);

/* The member of @part called "config", "config1" or "config2". NULL for any other @name. */
guint64 *fw_find_config_word(FwEventPart *part, const char *name);

/* Puts @value into the bits of @part that the format term @term names. */
gboolean fw_pmu_set_term(const FwPmu *pmu, const char *term, guint64 value, FwEventPart *part,
                         GError **error);
