#include "model/generic-events.h"

#include "model/perf-abi.h"

#define HARDWARE(name) .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_##name
#define SOFTWARE(name) .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_##name

static const FwGenericEvent events[] = {
    {.name = "cycles", .alias = "cpu-cycles", HARDWARE(CPU_CYCLES), .help = N_("CPU cycles")},
    {.name = "instructions", HARDWARE(INSTRUCTIONS), .help = N_("Retired instructions")},
    {.name = "cache-references",
     HARDWARE(CACHE_REFERENCES),
     .help = N_("Accesses to the last-level cache")},
    {.name = "cache-misses", HARDWARE(CACHE_MISSES), .help = N_("Misses in the last-level cache")},
    {.name = "branches",
     .alias = "branch-instructions",
     HARDWARE(BRANCH_INSTRUCTIONS),
     .help = N_("Retired branches")},
    {.name = "branch-misses", HARDWARE(BRANCH_MISSES), .help = N_("Mispredicted branches")},
    {.name = "bus-cycles", HARDWARE(BUS_CYCLES), .help = N_("Bus cycles")},
    {.name = "stalled-cycles-frontend",
     .alias = "idle-cycles-frontend",
     HARDWARE(STALLED_CYCLES_FRONTEND),
     .help = N_("Cycles that waited for instructions")},
    {.name = "stalled-cycles-backend",
     .alias = "idle-cycles-backend",
     HARDWARE(STALLED_CYCLES_BACKEND),
     .help = N_("Cycles that waited for data or execution units")},
    {.name = "ref-cycles",
     HARDWARE(REF_CPU_CYCLES),
     .help = N_("Cycles at the CPU’s nominal speed")},
    {.name = "cpu-clock", SOFTWARE(CPU_CLOCK), .help = N_("CPU time, by a timer")},
    {.name = "task-clock", SOFTWARE(TASK_CLOCK), .help = N_("CPU time, by the scheduler’s clock")},
    {.name = "page-faults",
     .alias = "faults",
     SOFTWARE(PAGE_FAULTS),
     .help = N_("Page faults, with their addresses")},
    {.name = "minor-faults",
     SOFTWARE(PAGE_FAULTS_MIN),
     .help = N_("Page faults served from memory")},
    {.name = "major-faults",
     SOFTWARE(PAGE_FAULTS_MAJ),
     .help = N_("Page faults that waited for a disk")},
    {.name = "context-switches",
     .alias = "cs",
     SOFTWARE(CONTEXT_SWITCHES),
     .help = N_("Places where a thread left the CPU"),
     .only_in_kernel = TRUE},
    {.name = "cpu-migrations",
     .alias = "migrations",
     SOFTWARE(CPU_MIGRATIONS),
     .help = N_("Moves of a thread to another CPU"),
     .only_in_kernel = TRUE},
    {.name = "cgroup-switches",
     SOFTWARE(CGROUP_SWITCHES),
     .help = N_("Switches to a thread of another control group"),
     .only_in_kernel = TRUE},
    {.name = "alignment-faults",
     SOFTWARE(ALIGNMENT_FAULTS),
     .help = N_("Unaligned accesses that the kernel repaired")},
    {.name = "emulation-faults",
     SOFTWARE(EMULATION_FAULTS),
     .help = N_("Instructions that the kernel emulated")},
    {0},
};

/* The name of a cache event has up to three words: the cache, the operation and the result, as in
 * "LLC-load-misses". These tables list the spellings of each, the usual one first. The rows are in
 * the kernel's order, so a row's index is its number in the event's config. */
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

enum {
  LOADS = 1 << PERF_COUNT_HW_CACHE_OP_READ,
  STORES = 1 << PERF_COUNT_HW_CACHE_OP_WRITE,
  PREFETCHES = 1 << PERF_COUNT_HW_CACHE_OP_PREFETCH,
};

/* The operations that each cache has. */
static const guint8 cache_operations[] = {
    [PERF_COUNT_HW_CACHE_L1D] = LOADS | STORES | PREFETCHES,
    [PERF_COUNT_HW_CACHE_L1I] = LOADS | PREFETCHES,
    [PERF_COUNT_HW_CACHE_LL] = LOADS | STORES | PREFETCHES,
    [PERF_COUNT_HW_CACHE_DTLB] = LOADS | STORES | PREFETCHES,
    [PERF_COUNT_HW_CACHE_ITLB] = LOADS,
    [PERF_COUNT_HW_CACHE_BPU] = LOADS,
    [PERF_COUNT_HW_CACHE_NODE] = LOADS | STORES | PREFETCHES,
};

/* A cache event's config has a byte for each of its three words. */
#define OPERATION_SHIFT 8
#define RESULT_SHIFT 16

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
  const char *digits = name + 1;

  if (g_ascii_tolower(name[0]) != 'r')
    return FALSE;
  if (g_ascii_strncasecmp(digits, "0x", strlen("0x")) == 0)
    digits += strlen("0x");
  return g_ascii_string_to_unsigned(digits, 16, 0, G_MAXUINT64, config, NULL);
}

/* If @text starts with a word of one of the @rows, steps over the word and its hyphen, and returns
 * the row. Otherwise it returns @fallback. */
static int
take_word(const char **text, Words *rows, guint n_rows, int fallback)
{
  for (guint row = 0; row < n_rows; row++) {
    for (const char *const *word = rows[row]; *word; word++) {
      gsize length = strlen(*word);
      const char *rest;

      if (g_ascii_strncasecmp(*text, *word, length) != 0)
        continue;
      rest = *text + length;
      if (*rest != '-' && *rest != '\0')
        continue;
      *text = *rest == '-' ? rest + 1 : rest;
      return (int)row;
    }
  }
  return fallback;
}

static gboolean
cache_has_operation(guint cache, guint operation)
{
  return (cache_operations[cache] & (1U << operation)) != 0;
}

gboolean
fw_cache_event_parse(const char *name, guint64 *config)
{
  int cache = take_word(&name, caches, G_N_ELEMENTS(caches), -1);
  int operation =
      take_word(&name, operations, G_N_ELEMENTS(operations), PERF_COUNT_HW_CACHE_OP_READ);
  int result = take_word(&name, results, G_N_ELEMENTS(results), PERF_COUNT_HW_CACHE_RESULT_ACCESS);

  if (cache < 0 || *name != '\0' || !cache_has_operation(cache, operation))
    return FALSE;
  *config = cache | operation << OPERATION_SHIFT | result << RESULT_SHIFT;
  return TRUE;
}

static char *
cache_event_name(guint cache, guint operation, guint result)
{
  const char *singular = operations[operation][0];
  const char *plural = operations[operation][1];

  if (result == PERF_COUNT_HW_CACHE_RESULT_ACCESS)
    return g_strdup_printf("%s-%s", caches[cache][0], plural);
  return g_strdup_printf("%s-%s-misses", caches[cache][0], singular);
}

GStrv
fw_cache_event_names(void)
{
  GPtrArray *names = g_ptr_array_new_null_terminated(32, NULL, TRUE);

  for (guint cache = 0; cache < G_N_ELEMENTS(caches); cache++) {
    for (guint operation = 0; operation < G_N_ELEMENTS(operations); operation++) {
      if (!cache_has_operation(cache, operation))
        continue;
      for (guint result = 0; result < G_N_ELEMENTS(results); result++)
        g_ptr_array_add(names, cache_event_name(cache, operation, result));
    }
  }
  return (GStrv)g_ptr_array_free(names, FALSE);
}

char *
fw_event_name_for(guint32 type, guint64 config)
{
  /* On a hybrid CPU, the upper half of a generic event's config chooses the PMU. */
  guint32 low = config;
  guint cache = low & 0xff;
  guint operation = (low >> OPERATION_SHIFT) & 0xff;
  guint result = low >> RESULT_SHIFT;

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
