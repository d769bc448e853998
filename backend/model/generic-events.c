#include "model/generic-events.h"

#include "model/perf-abi.h"

#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define SOFTWARE(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name

static const FwGenericEvent events[] = {
    {"cycles", "cpu-cycles", HARDWARE(CPU_CYCLES), N_("CPU cycles")},
    {"instructions", NULL, HARDWARE(INSTRUCTIONS), N_("Retired instructions")},
    {"cache-references", NULL, HARDWARE(CACHE_REFERENCES), N_("Accesses to the last-level cache")},
    {"cache-misses", NULL, HARDWARE(CACHE_MISSES), N_("Misses in the last-level cache")},
    {"branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS), N_("Retired branches")},
    {"branch-misses", NULL, HARDWARE(BRANCH_MISSES), N_("Mispredicted branches")},
    {"bus-cycles", NULL, HARDWARE(BUS_CYCLES), N_("Bus cycles")},
    {"stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND),
     N_("Cycles that waited for instructions")},
    {"stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND),
     N_("Cycles that waited for data or execution units")},
    {"ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES), N_("Cycles at the CPU’s nominal speed")},
    {"cpu-clock", NULL, SOFTWARE(CPU_CLOCK), N_("CPU time, by a timer")},
    {"task-clock", NULL, SOFTWARE(TASK_CLOCK), N_("CPU time, by the scheduler’s clock")},
    {"page-faults", "faults", SOFTWARE(PAGE_FAULTS), N_("Page faults, with their addresses")},
    {"minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN), N_("Page faults served from memory")},
    {"major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ), N_("Page faults that waited for a disk")},
    {"context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES), N_("Places where a thread left the CPU"),
     TRUE},
    {"cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS),
     N_("Moves of a thread to another CPU"), TRUE},
    {"cgroup-switches", NULL, SOFTWARE(CGROUP_SWITCHES),
     N_("Switches to a thread of another control group"), TRUE},
    {"alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS),
     N_("Unaligned accesses that the kernel repaired")},
    {"emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS),
     N_("Instructions that the kernel emulated")},
    {NULL},
};

/* Each row is in the kernel's order. Its first word is the usual one. */
#define N_SPELLINGS 5
typedef const char *const Words[N_SPELLINGS];

static Words caches[] = {
    {"L1-dcache", "l1-data", "l1-d", "l1d"},
    {"L1-icache", "l1-instruction", "l1-i", "l1i"},
    {"LLC", "L2"},
    {"dTLB", "d-tlb", "data-tlb"},
    {"iTLB", "i-tlb", "instruction-tlb"},
    {"branch", "bpu", "btb", "bpc"},
    {"node"},
};
static Words operations[] = {
    {"load", "loads", "read"},
    {"store", "stores", "write"},
    {"prefetch", "prefetches", "speculative-read", "speculative-load"},
};
static Words results[] = {{"refs", "reference", "ops", "access"}, {"misses", "miss"}};

/* For each cache, a bit for each operation that it has. */
static const guint8 cache_operations[] = {7, 5, 7, 7, 1, 1, 7};

const FwGenericEvent *
fw_generic_events(void)
{
  return events;
}

const FwGenericEvent *
fw_generic_event_find(const char *name)
{
  for (const FwGenericEvent *event = events; event->name; event++)
    if (g_ascii_strcasecmp(name, event->name) == 0 ||
        (event->alias && g_ascii_strcasecmp(name, event->alias) == 0))
      return event;
  return NULL;
}

gboolean
fw_raw_event_parse(const char *name, guint64 *config)
{
  return g_ascii_tolower(name[0]) == 'r' &&
         g_ascii_string_to_unsigned(name + (g_ascii_strncasecmp(name + 1, "0x", 2) == 0 ? 3 : 1),
                                    16, 0, G_MAXUINT64, config, NULL);
}

/* The row with the word that @text starts with, which it steps over; -1 if there is none. */
static int
take_word(const char **text, Words *rows, guint n_rows)
{
  for (guint row = 0; row < n_rows; row++) {
    for (const char *const *word = rows[row]; *word; word++) {
      gsize length = strlen(*word);

      if (g_ascii_strncasecmp(*text, *word, length) == 0 && strchr("-", (*text)[length])) {
        *text += length + ((*text)[length] == '-');
        return (int)row;
      }
    }
  }
  return -1;
}

gboolean
fw_cache_event_parse(const char *name, guint64 *config)
{
  int cache = take_word(&name, caches, G_N_ELEMENTS(caches));
  int operation = take_word(&name, operations, G_N_ELEMENTS(operations));
  int result = take_word(&name, results, G_N_ELEMENTS(results));

  operation = MAX(operation, 0);
  if (cache < 0 || *name || !(cache_operations[cache] >> operation & 1))
    return FALSE;
  *config = cache | operation << 8 | MAX(result, 0) << 16;
  return TRUE;
}

static char *
cache_event_name(guint cache, guint operation, guint result)
{
  if (result == 0)
    return g_strdup_printf("%s-%s", caches[cache][0], operations[operation][1]);
  return g_strdup_printf("%s-%s-misses", caches[cache][0], operations[operation][0]);
}

GStrv
fw_cache_event_names(void)
{
  GPtrArray *names = g_ptr_array_new_null_terminated(32, NULL, TRUE);

  for (guint cache = 0; cache < G_N_ELEMENTS(caches); cache++)
    for (guint i = 0; i < 2 * G_N_ELEMENTS(operations); i++)
      if (cache_operations[cache] >> (i / 2) & 1)
        g_ptr_array_add(names, cache_event_name(cache, i / 2, i % 2));
  return (GStrv)g_ptr_array_free(names, FALSE);
}

char *
fw_event_name_for(guint32 type, guint64 config)
{
  /* On a hybrid CPU, the upper half of a generic event's config chooses the PMU. */
  guint32 low = config;
  guint cache = low & 0xff, operation = (low >> 8) & 0xff, result = low >> 16;

  for (const FwGenericEvent *event = events; event->name; event++)
    if (event->type == type && event->config == low)
      return g_strdup(event->name);
  if (type == PERF_TYPE_SOFTWARE && config == PERF_COUNT_SW_DUMMY)
    return g_strdup("dummy");
  if (type == PERF_TYPE_HW_CACHE && cache < G_N_ELEMENTS(caches) &&
      operation < G_N_ELEMENTS(operations) && result < G_N_ELEMENTS(results))
    return cache_event_name(cache, operation, result);
  if (type == PERF_TYPE_RAW)
    return g_strdup_printf("r%" G_GINT64_MODIFIER "x", config);
  return g_strdup_printf("type%u/config=0x%" G_GINT64_MODIFIER "x/", type, config);
}
