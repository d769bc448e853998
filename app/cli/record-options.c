/* Most options go straight into the plan. Their order matters only for --filter, which applies to
 * the events of the option before it. Those that apply to every event are kept until all events are
 * known. */
#include "cli/record-options.h"

#include "cli/default-files.h"
#include "events/attr.h"
#include "events/parse.h"
#include "filter/filter.h"
#include "system/caches.h"
#include "system/cpus.h"

/* The kernel copies a user stack in whole words. */
#define STACK_ALIGNMENT 8
/* In cycles. Intel's hardware accepts no lower threshold. */
#define MIN_LOAD_LATENCY 3
#define MAX_AUTH_SECONDS 86400

enum {
  OUTPUT,
  FORCE,
  PID,
  TID,
  ALL_CPUS,
  CGROUP,
  CPUS,
  EVENT,
  MEMORY,
  CACHES,
  LATENCY,
  ALLOCATIONS,
  WATCH,
  WAITS,
  OFF_CPU,
  HEAP,
  FILTER,
  FREQUENCY,
  PERIOD,
  DURATION,
  CALL_GRAPH,
  STACKS,
  KERNEL,
  NO_KERNEL,
  FIELDS,
  JIT_NAMES,
  NO_CODE,
  NO_ARGUMENTS,
  FOLDER,
  ENVIRONMENT,
  UNPRIVILEGED,
  AUTH_TIMEOUT,
  N_OPTIONS
};

const FwOption fw_record_options[N_OPTIONS + 1] = {
    [OUTPUT] = {.name = "output",
                .letter = 'o',
                .argument = "FILE",
                .help = N_("The session to write; by default a new one, named after the command")},
    [FORCE] = {.name = "force", .help = N_("Replace FILE if it exists")},
    [PID] = {.name = "pid",
             .letter = 'p',
             .argument = "PID",
             .help = N_("A running process, with its threads and children")},
    [TID] = {.name = "tid", .letter = 't', .argument = "TID", .help = N_("One running thread")},
    [ALL_CPUS] = {.name = "all-cpus", .letter = 'a', .help = N_("The whole machine")},
    [CGROUP] = {.name = "cgroup",
                .argument = "PATH",
                .help = N_("A control group and those below it")},
    [CPUS] = {.name = "cpu",
              .letter = 'C',
              .argument = "CPUS",
              .help = N_("Only these CPUs, such as 0-3,8")},
    [EVENT] = {.name = "event",
               .letter = 'e',
               .argument = "EVENT",
               .help = N_("In perf’s spelling, repeatable; by default cycles, else cpu-clock")},
    [MEMORY] = {.name = "mem",
                .argument = "[=SOURCE]",
                .help = N_("Data addresses: auto, hardware, decoded, faults or simulated")},
    [CACHES] = {.name = "caches",
                .argument = "L1,L2,L3",
                .help = N_("The sizes to simulate, such as 32K,256K,4M; by default this CPU’s")},
    [LATENCY] = {.name = "ldlat",
                 .argument = "CYCLES",
                 .help = N_("Intel samples loads slower than this; by default 30")},
    [ALLOCATIONS] = {.name = "allocations",
                     .argument = "[=MIN_BYTES]",
                     .help = N_("Name heap blocks by their stack; by default from 1024 bytes")},
    [WATCH] = {.name = "watch",
               .argument = "NAME[/LEN][:ACCESS]",
               .help = N_("Record every write to a variable, or call of a function")},
    [WAITS] = {.name = "waits",
               .help = N_("Also record what threads wait for, and who wakes them")},
    [OFF_CPU] = {.name = "off-cpu", .help = N_("The same as --waits")},
    [HEAP] = {.name = "heap",
              .argument = "[=BYTES]",
              .help = N_("Also sample allocations, by default 128K apart; 1 takes every block")},
    [FILTER] = {.name = "filter",
                .argument = "EXPR",
                .help = N_("For the event before it; before any event, for all")},
    [FREQUENCY] = {.name = "freq",
                   .letter = 'F',
                   .argument = "HZ",
                   .help = N_("Samples a second, such as 4k or max; by default 999")},
    [PERIOD] = {.name = "count",
                .letter = 'c',
                .argument = "PERIOD",
                .help = N_("Sample every so many events")},
    [DURATION] = {.name = "duration",
                  .argument = "SECONDS",
                  .help = N_("Stop after this long, and end the command")},
    [CALL_GRAPH] = {.name = "call-graph",
                    .argument = "MODE",
                    .help = N_("dwarf[,BYTES], fp or none; by default dwarf")},
    [STACKS] = {.name = "stacks", .letter = 'g', .help = N_("Record stacks, as is the default")},
    [KERNEL] = {.name = "kernel", .help = N_("Sample the kernel too, asking for that permission")},
    [NO_KERNEL] = {.name = "no-kernel", .help = N_("Sample only user space")},
    [FIELDS] = {.name = "fields",
                .argument = "TERMS",
                .help = N_("Also record phys_addr, code_pgsz, data_pgsz or txn")},
    [JIT_NAMES] = {.name = "jit-names",
                   .help = N_("Have the command’s Python, Java, Node or .NET name its functions")},
    [NO_CODE] = {.name = "no-code", .help = N_("Keep no machine code in the session")},
    [NO_ARGUMENTS] = {.name = "no-arguments",
                      .help = N_("Keep no program’s arguments in the session")},
    [FOLDER] = {.name = "cwd", .argument = "FOLDER", .help = N_("Run the command there")},
    [ENVIRONMENT] = {.name = "env",
                     .argument = "NAME=VALUE",
                     .help = N_("Add to the command’s environment; repeatable")},
    [UNPRIVILEGED] = {.name = "unprivileged",
                      .help = N_("Use only what the kernel allows without the helper")},
    [AUTH_TIMEOUT] = {.name = "auth-timeout",
                      .argument = "SECONDS",
                      .help = N_("How long to wait for a password; by default 120")},
};

typedef struct {
  FwPlan *plan;
  const GPtrArray *pmus;
  gboolean has_target;
  gboolean has_memory;
  gboolean has_waits;
  gboolean has_heap;

  /* Indexes into the plan's events. */
  guint first_recent_event; /* from here on, they came from the latest option that added any */
  guint first_memory_event; /* if @has_memory */

  /* These are applied after the last option. The numbers are 0 unless they were given. */
  char *common_filter;
  guint64 frequency;
  guint64 period;
  guint64 load_latency;
  FwKernelMode kernel;
} Parser;

static void
clear_parser(Parser *parser)
{
  g_free(parser->common_filter);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parser, clear_parser)

static GPtrArray *
events_of(const Parser *parser)
{
  return parser->plan->request->events;
}

static void
set_string(char **string, const char *value)
{
  g_free(*string);
  *string = g_strdup(value);
}

static gboolean
set_task(FwPlan *plan, FwTargetKind kind, const char *option, const char *value, GError **error)
{
  guint64 id;

  if (!fw_parse_number(option, value, 1, G_MAXINT32, &id, error))
    return FALSE;
  return fw_plan_set_task(plan, kind, id, error);
}

static gboolean
set_target(Parser *parser, guint option, const char *value, GError **error)
{
  gboolean is_list = (option == PID || option == TID) && strchr(value, ',');

  if (parser->has_target || is_list)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("A recording has one target. Give only one of -p, -t, -a and --cgroup; for "
                     "several processes, use -a with --filter 'pid == 1 || pid == 2'."));
  parser->has_target = TRUE;
  if (option == PID)
    return set_task(parser->plan, FW_TARGET_PROCESS, "-p", value, error);
  if (option == TID)
    return set_task(parser->plan, FW_TARGET_THREAD, "-t", value, error);
  fw_plan_set_machine(parser->plan, option == CGROUP ? value : NULL);
  return TRUE;
}

static gboolean
set_cpus(FwRequest *request, const char *list, GError **error)
{
  g_autoptr(GArray) cpus = fw_cpus_online(list, error);

  if (!cpus)
    return FALSE;
  set_string(&request->cpus, list);
  return TRUE;
}

static gboolean
filter_events_from(Parser *parser, guint first, const char *filter, GError **error)
{
  GPtrArray *events = events_of(parser);

  for (guint i = first; i < events->len; i++) {
    if (!fw_plan_add_filter(events->pdata[i], filter, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
add_filter(Parser *parser, const char *text, GError **error)
{
  g_autoptr(FwFilter) filter = fw_filter_parse_marked(text, error);

  if (!filter)
    return FALSE;
  if (events_of(parser)->len > 0)
    return filter_events_from(parser, parser->first_recent_event, text, error);
  fw_append_filter(&parser->common_filter, text);
  return TRUE;
}

/* @rate is the parser's frequency or its period. Repeating the same value is allowed. */
static gboolean
set_rate(Parser *parser, guint64 *rate, const char *option, const char *value, guint64 most,
         GError **error)
{
  guint64 earlier = *rate;

  if (!fw_parse_count(option, value, most, rate, error))
    return FALSE;
  if ((earlier && earlier != *rate) || (parser->frequency && parser->period))
    return fw_fail(error, FW_ERROR_INVALID,
                   _("-F or -c sets one rate for all events. For different rates, write them in "
                     "the events, as in -e page-faults/period=1/ -e cpu-clock/freq=99/."));
  return TRUE;
}

static gboolean
set_frequency(Parser *parser, const char *value, GError **error)
{
  g_autofree char *word = g_strstrip(g_ascii_strdown(value, -1));
  g_autofree char *most = fw_read_line("/proc/sys/kernel/perf_event_max_sample_rate");

  if (most && strcmp(word, "max") == 0)
    value = most;
  return set_rate(parser, &parser->frequency, "-F", value, G_MAXINT32, error);
}

/* @value is MODE or "dwarf,BYTES". */
static gboolean
set_call_graph(FwRequest *request, const char *value, GError **error)
{
  const char *comma = strchr(value, ',');
  g_autofree char *name = g_strndup(value, strcspn(value, ","));
  guint64 bytes = 0;
  guint mode;

  if (!fw_parse_choice("--call-graph", name, fw_call_graph_names, &mode, error))
    return FALSE;
  if (comma) {
    if (mode != FW_CALL_GRAPH_DWARF)
      return fw_fail(error, FW_ERROR_INVALID, _("Only dwarf takes a size. Write --call-graph %s."),
                     fw_call_graph_names[mode]);
    if (!fw_parse_number("--call-graph dwarf,BYTES", comma + 1, STACK_ALIGNMENT, FW_MAX_STACK_BYTES,
                         &bytes, error))
      return FALSE;
  }
  request->call_graph = mode;
  request->stack_bytes = (bytes + STACK_ALIGNMENT - 1) / STACK_ALIGNMENT * STACK_ALIGNMENT;
  return TRUE;
}

static gboolean
add_fields(FwRequest *request, const char *list, GError **error)
{
  static const char *const optional[] = {"phys_addr", "code_pgsz", "data_pgsz", "txn", NULL};
  g_auto(GStrv) names = g_strsplit(list, ",", -1);

  for (guint i = 0; names[i]; i++) {
    guint choice;

    if (!fw_parse_choice("--fields", names[i], optional, &choice, error))
      return FALSE;
    request->fields |= 1ULL << fw_term_find(optional[choice], NULL)->field;
  }
  return TRUE;
}

/* @value is NULL for a bare --mem, which adds nothing to an earlier one. */
static gboolean
add_memory(Parser *parser, const char *value, GError **error)
{
  guint source = FW_MEMORY_AUTO;

  if (parser->has_memory && !value)
    return TRUE;
  if (value && !fw_parse_choice("--mem", value, fw_memory_source_names, &source, error))
    return FALSE;
  parser->first_recent_event = events_of(parser)->len;
  if (!parser->has_memory) {
    parser->has_memory = TRUE;
    parser->first_memory_event = events_of(parser)->len;
  }
  return fw_plan_add_memory(parser->plan, source, FW_DEFAULT_LOAD_LATENCY, parser->pmus, error);
}

static gboolean
set_allocations(FwRequest *request, const char *value, GError **error)
{
  guint64 *least_bytes = &request->allocator.least_bytes;

  if (value)
    return fw_parse_number("--allocations", value, 1, G_MAXINT64, least_bytes, error);
  *least_bytes = FW_DEFAULT_ALLOCATION_BYTES;
  return TRUE;
}

/* Reports take these names with -e, so people try them here too. */
static gboolean
add_events(Parser *parser, const char *list, GError **error)
{
  g_auto(GStrv) names = fw_event_split(list);

  if (g_strv_contains((const char *const *)names, FW_HEAP))
    return fw_fail(error, FW_ERROR_EVENT,
                   _("“heap” is not recorded with -e. Record with --heap, and then report with "
                     "--event heap."));
  for (guint i = 0; names[i]; i++)
    if (strcmp(names[i], FW_WAITS) == 0 || strcmp(names[i], FW_WALL_CLOCK) == 0)
      return fw_fail(error, FW_ERROR_EVENT,
                     _("“%s” is not recorded with -e. Record with --waits, and then report with "
                       "--event %s."),
                     names[i], names[i]);
  parser->first_recent_event = events_of(parser)->len;
  return fw_plan_add_events(parser->plan, list, parser->pmus, error);
}

static gboolean
add_waits(Parser *parser, GError **error)
{
  if (parser->has_waits)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("--waits and --off-cpu are one option. Give it only once."));
  parser->has_waits = TRUE;
  parser->first_recent_event = events_of(parser)->len;
  fw_plan_add_waits(parser->plan);
  return TRUE;
}

/* @value is NULL for a bare --heap. */
static gboolean
add_heap(Parser *parser, const char *value, GError **error)
{
  guint64 mean_bytes = FW_HEAP_DEFAULT_MEAN_BYTES;

  if (parser->has_heap)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("A recording samples the heap at one rate. Give --heap only once."));
  if (value && (!fw_parse_size(value, &mean_bytes) || mean_bytes == 0 ||
                mean_bytes > FW_HEAP_MAX_MEAN_BYTES))
    return fw_fail(error, FW_ERROR_INVALID,
                   _("“%s” does not suit --heap. Give the mean bytes between samples, such as 4096 "
                     "or 64K and at most 1G, or 1 for every block."),
                   value);
  parser->has_heap = TRUE;
  parser->first_recent_event = events_of(parser)->len;
  fw_plan_add_heap(parser->plan, mean_bytes);
  return TRUE;
}

static void
add_variable(FwPlan *plan, const char *assignment)
{
  guint length = plan->environment ? g_strv_length(plan->environment) : 0;

  plan->environment = g_renew(char *, plan->environment, length + 2);
  plan->environment[length] = g_strdup(assignment);
  plan->environment[length + 1] = NULL;
}

static gboolean
take_option(guint option, const char *value, gpointer data, GError **error)
{
  Parser *parser = data;
  FwPlan *plan = parser->plan;

  switch (option) {
  case OUTPUT:
    set_string(&plan->output, value);
    return TRUE;
  case FORCE:
    plan->replace = TRUE;
    return TRUE;
  case PID:
  case TID:
  case ALL_CPUS:
  case CGROUP:
    return set_target(parser, option, value, error);
  case CPUS:
    return set_cpus(plan->request, value, error);
  case EVENT:
    return add_events(parser, value, error);
  case MEMORY:
    return add_memory(parser, value, error);
  case CACHES:
    set_string(&plan->caches, value);
    return TRUE;
  case LATENCY:
    return fw_parse_number("--ldlat", value, MIN_LOAD_LATENCY, G_MAXUINT16, &parser->load_latency,
                           error);
  case ALLOCATIONS:
    return set_allocations(plan->request, value, error);
  case WATCH:
    parser->first_recent_event = events_of(parser)->len;
    return fw_plan_add_watch(plan, value, error);
  case WAITS:
  case OFF_CPU:
    return add_waits(parser, error);
  case HEAP:
    return add_heap(parser, value, error);
  case FILTER:
    return add_filter(parser, value, error);
  case FREQUENCY:
    return set_frequency(parser, value, error);
  case PERIOD:
    return set_rate(parser, &parser->period, "-c", value, G_MAXINT64, error);
  case DURATION:
    return fw_plan_set_duration(plan, value, error);
  case CALL_GRAPH:
    return set_call_graph(plan->request, value, error);
  case STACKS:
    /* It is accepted because perf needs it. */
    return TRUE;
  case KERNEL:
    parser->kernel = FW_KERNEL_YES;
    return TRUE;
  case NO_KERNEL:
    parser->kernel = FW_KERNEL_NO;
    return TRUE;
  case FIELDS:
    return add_fields(plan->request, value, error);
  case NO_ARGUMENTS:
    plan->request->omits_arguments = TRUE;
    return TRUE;
  case JIT_NAMES:
    plan->wants_jit_names = TRUE;
    return TRUE;
  case NO_CODE:
    plan->request->omits_code = TRUE;
    return TRUE;
  case FOLDER:
    set_string(&plan->folder, value);
    return TRUE;
  case ENVIRONMENT:
    add_variable(plan, value);
    return TRUE;
  case UNPRIVILEGED:
    plan->unprivileged = TRUE;
    return TRUE;
  case AUTH_TIMEOUT:
    return fw_parse_number("--auth-timeout", value, 1, MAX_AUTH_SECONDS, &plan->auth_seconds,
                           error);
  default:
    g_assert_not_reached();
  }
}

/* In "--mem decoded", getopt takes the source for the program to run. @arguments points into argv,
 * so the word before it is the last option. */
static gboolean
is_stray_memory_source(const Parser *parser, char **arguments)
{
  return parser->has_memory && g_strv_contains(fw_memory_source_names, arguments[0]) &&
         strcmp(arguments[-1], "--mem") == 0;
}

/* The same for "--heap 64K". */
static gboolean
is_stray_heap_rate(const Parser *parser, char **arguments)
{
  guint64 bytes;

  return parser->has_heap && fw_parse_size(arguments[0], &bytes) &&
         strcmp(arguments[-1], "--heap") == 0;
}

/* The same for "-g dwarf" and "-g fp,8192", as older versions of perf took them. */
static gboolean
is_stray_call_graph(char **arguments)
{
  g_autofree char *mode = g_strndup(arguments[0], strcspn(arguments[0], ","));

  return strcmp(arguments[-1], "-g") == 0 && g_strv_contains(fw_call_graph_names, mode);
}

/* @arguments are the words after the options. */
static gboolean
finish_target(Parser *parser, char **arguments, GError **error)
{
  FwPlan *plan = parser->plan;

  if (arguments[0]) {
    if (is_stray_memory_source(parser, arguments))
      return fw_fail(error, FW_ERROR_INVALID,
                     _("The source follows an equals sign. Write --mem=%s."), arguments[0]);
    if (is_stray_heap_rate(parser, arguments))
      return fw_fail(error, FW_ERROR_INVALID,
                     _("The bytes follow an equals sign. Write --heap=%s."), arguments[0]);
    if (is_stray_call_graph(arguments))
      return fw_fail(error, FW_ERROR_INVALID, _("-g takes no value. Write --call-graph %s."),
                     arguments[0]);
    plan->argv = g_strdupv(arguments);
    return TRUE;
  }
  if (parser->has_target)
    return TRUE;
  if (!plan->request->cpus)
    return fw_fail(
        error, FW_ERROR_INVALID,
        _("There is nothing to record. Add “-- COMMAND”, -p PID, -t TID, -a or --cgroup PATH."));
  /* -C alone means everything that runs on those CPUs. */
  fw_plan_set_machine(plan, NULL);
  return TRUE;
}

static gboolean
finish_output(FwPlan *plan, GError **error)
{
  if (!plan->output)
    plan->output = fw_unused_session_name(plan->argv ? plan->argv[0] : NULL);
  if (strcmp(plan->output, "-") == 0)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("A session cannot go to standard output. Name a file."));
  return TRUE;
}

/* --ldlat may come after --mem, which has then added its event for loads with the default latency.
 * This replaces that event, and keeps its filter. */
static gboolean
apply_load_latency(Parser *parser, GError **error)
{
  g_autoptr(GPtrArray) remade = g_ptr_array_new_with_free_func((GDestroyNotify)fw_event_spec_free);
  GPtrArray *events = events_of(parser);
  FwEventSpec *old_loads = parser->has_memory ? events->pdata[parser->first_memory_event] : NULL;
  FwEventSpec *new_loads;

  if (!old_loads || !strstr(old_loads->name, "ldlat"))
    return fw_fail(error, FW_ERROR_INVALID,
                   _("--ldlat is for --mem on Intel’s hardware, which this recording does not use. "
                     "Leave it out."));
  if (!fw_memory_add_events(remade, FW_MEMORY_HARDWARE, parser->load_latency, parser->pmus, error))
    return FALSE;
  new_loads = g_ptr_array_steal_index(remade, 0);
  new_loads->filter = g_steal_pointer(&old_loads->filter);
  events->pdata[parser->first_memory_event] = new_loads;
  fw_event_spec_free(old_loads);
  return TRUE;
}

static guint
count_events_but_heap(const Parser *parser)
{
  return events_of(parser)->len - (parser->has_heap ? 1 : 0);
}

/* The first event is the default of the views. */
static void
add_first_event(Parser *parser, const char *name)
{
  GPtrArray *events = events_of(parser);

  fw_plan_add_events(parser->plan, name, parser->pmus, NULL);
  g_ptr_array_insert(events, 0, g_ptr_array_steal_index(events, events->len - 1));
}

static gboolean
finish_events(Parser *parser, GError **error)
{
  FwPlan *plan = parser->plan;

  if (count_events_but_heap(parser) == 0 && plan->caches) {
    if (!add_memory(parser, FW_SIMULATED, error))
      return FALSE;
  }
  /* Heap blocks are names for data addresses, so --allocations alone implies --mem. */
  if (count_events_but_heap(parser) == 0 && plan->request->allocator.least_bytes) {
    if (!add_memory(parser, NULL, error))
      return FALSE;
  }
  if (parser->load_latency && !apply_load_latency(parser, error))
    return FALSE;
  if (count_events_but_heap(parser) == 0)
    add_first_event(parser, NULL);
  /* Waits add up with a clock, and not with cycles. */
  if (parser->has_waits && count_events_but_heap(parser) == 1)
    add_first_event(parser, "cpu-clock");
  if (parser->common_filter && !filter_events_from(parser, 0, parser->common_filter, error))
    return FALSE;
  return fw_plan_settle(plan, parser->frequency, parser->period, parser->kernel, error);
}

FwPlan *
fw_parse_record_options(const FwSubcommand *command, int argc, char **argv, GError **error)
{
  g_autoptr(FwPlan) plan = fw_plan_new();
  g_autoptr(GPtrArray) pmus = fw_pmus_load(FW_PMU_FOLDER);
  g_auto(Parser) parser = {.plan = plan, .pmus = pmus};
  char **arguments = fw_parse_options(command, argc, argv, take_option, &parser, error);

  if (!arguments)
    return NULL;
  if (!finish_target(&parser, arguments, error))
    return NULL;
  if (!finish_output(plan, error))
    return NULL;
  if (!finish_events(&parser, error))
    return NULL;
  return g_steal_pointer(&plan);
}
