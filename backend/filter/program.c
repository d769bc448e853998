/* Compiling a filter.
 *
 * A BPF program can neither recurse nor keep a stack of results. So the tree becomes a list of
 * range tests, each of which names the test to run next if it is true, false or unknown. `&&`, `||`
 * and `!` need no instructions: they only decide where the tests of their operands lead. The tree
 * is compiled from its last comparison to its first, so every test leads to one that exists
 * already. Evaluation therefore ends, and runs each test at most once.
 *
 * The kernel cannot make every comparison, and has room for a limited number of tests. A comparison
 * that is deferred to the recorder is unknown in the kernel. An unknown result takes the way that
 * favours keeping the sample, so the kernel never drops a sample that the whole filter would keep.
 *
 * A comparison is usually one test. In the kernel, a thread's name takes up to two, one for each
 * half, and a control group takes one for each group that matches. */
#include "filter/program.h"

#include "system/cgroups.h"
#include "system/linux.h"

#include <stdlib.h>
#include <sys/utsname.h>

/* A glob over more groups than this is left to the recorder. */
#define MAX_CGROUP_TESTS 16
#define COMM_BYTES 16

/* The cost of a comparison that the kernel cannot make. */
#define IMPOSSIBLE G_MAXUINT

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

struct FwProgram {
  const FwFilter *filter;
  const FwKernelView *view; /* only while compiling */
  FwBasis basis;
  guint entry;
  GArray *tests;          /* struct fw_test */
  GPtrArray *comparisons; /* the one behind each test */
  GHashTable *deferred;   /* comparisons that the kernel cannot make */
};

/* Where to go on from a part of the filter. */
typedef struct {
  guint if_true, if_false;
  gboolean negated; /* an odd number of negations is around it, so "false" favours keeping */
} Exits;

FwFields
fw_kernel_fields(const char *release)
{
  guint64 version = fw_linux_version(release);
  FwFields fields = FW_BIT(PID) | FW_BIT(TID) | FW_FIELDS_IDENTITY | FW_BIT(COMM) | FW_BIT(CGROUP) |
                    FW_BIT(IP) | FW_BIT(ID) | FW_BIT(CPU) | FW_BIT(TIME) | FW_BIT(ADDR) |
                    FW_BIT(PERIOD) | FW_BIT(EVENT);

  /* Since 6.1, the kernel flags what the PMU's driver has filled in. */
  if (version >= FW_LINUX(6, 1, 0))
    fields |= FW_FIELDS_MEM | FW_FIELDS_WEIGHT | FW_BIT(TXN);
  /* Since 6.3, it prepares the whole sample before BPF runs. */
  if (version >= FW_LINUX(6, 3, 0))
    fields |= FW_BIT(PHYS_ADDR) | FW_BIT(CODE_PGSZ) | FW_BIT(DATA_PGSZ);
  return fields;
}

/* BPF knows a thread's group in the unified hierarchy only, so this is NULL without that. */
static GHashTable *
scan_unified_cgroups(void)
{
  gboolean is_unified = FALSE;
  g_autofree char *mount = fw_cgroups_mount(&is_unified);

  return mount && is_unified ? fw_cgroups_scan() : NULL;
}

FwKernelView
fw_kernel_view_here(const FwEventSpec *event, gboolean with_cgroups)
{
  FwKernelView view = {.event = event->name};
  struct utsname kernel;

  uname(&kernel);
  view.fields = fw_kernel_fields(kernel.release);
  if (fw_event_spec_is_watch(event) && event->watch.access != FW_ACCESS_EXECUTE) {
    /* The kernel sees only the trap. The access itself comes from decoding, in the recorder. */
    view.fields &= ~(FW_BIT(IP) | FW_BIT(ADDR) | FW_FIELDS_MEM);
    /* It does know an integer's value, once the recorder has decoded that store. */
    if (fw_watch_is_scalar(&event->watch) && event->watch.type != FW_VALUE_REAL)
      view.fields |= FW_BIT(VALUE);
  }
  if (event->is_decoded)
    view.fields &= ~(FW_BIT(ADDR) | FW_FIELDS_MEM);
  /* A wait's stack is walked only after it has passed. */
  if (event->is_waits) {
    view.fields &= ~FW_BIT(IP);
    view.fields |= FW_BIT(DURATION) | FW_BIT(WAIT_REASON) | FW_BIT(WAKER_TID);
  }
  if (with_cgroups)
    view.cgroups = scan_unified_cgroups();
  return view;
}

static guint
if_unknown(Exits exits)
{
  return exits.negated ? exits.if_false : exits.if_true;
}

static Exits
swapped(Exits exits)
{
  return (Exits){.if_true = exits.if_false, .if_false = exits.if_true, .negated = !exits.negated};
}

/* Adds a test, and returns the number that leads to it. */
static guint
emit(FwProgram *program, const FwFilter *comparison, FwField field, struct fw_range range,
     Exits exits)
{
  struct fw_test test = {
      .range = range,
      .field = field,
      .if_true = exits.if_true,
      .if_false = exits.if_false,
      .if_unknown = if_unknown(exits),
  };

  g_array_append_val(program->tests, test);
  g_ptr_array_add(program->comparisons, (gpointer)comparison);
  return FW_FIRST_TEST + program->tests->len - 1;
}

static struct fw_range
exactly(guint64 mask, guint64 value)
{
  return (struct fw_range){.mask = mask, .low = value, .span = 0};
}

/* How many leading bytes of a thread's name settle the comparison, or 0 if no such number does. */
static gsize
deciding_bytes(const FwFilter *comparison)
{
  const char *text = comparison->value.text;
  gsize length = fw_comparison_literal_length(comparison);

  /* The replacement character stands for bytes that only the kernel's copy still has. */
  if (length >= COMM_BYTES || strstr(text, REPLACEMENT_CHARACTER))
    return 0;
  /* A whole name is compared together with the zero that ends it. */
  if (text[length] == '\0')
    return length + 1;
  return strcmp(text + length, "*") == 0 ? length : 0;
}

static guint
emit_comm(FwProgram *program, const FwFilter *comparison, Exits exits)
{
  gsize length = deciding_bytes(comparison);
  guint64 halves[2] = {0};
  guint64 masks[2] = {0};

  memcpy(halves, comparison->value.text, length);
  memset(masks, 0xff, length);
  if (masks[1])
    exits.if_true =
        emit(program, comparison, FW_FIELD_COMM_TAIL, exactly(masks[1], halves[1]), exits);
  return emit(program, comparison, FW_FIELD_COMM_HEAD, exactly(masks[0], halves[0]), exits);
}

static GArray *
matching_cgroups(const FwProgram *program, const FwFilter *comparison)
{
  GArray *ids = g_array_new(FALSE, FALSE, sizeof(guint64));
  GHashTableIter iter;
  gpointer key, path;

  g_hash_table_iter_init(&iter, program->view->cgroups);
  while (g_hash_table_iter_next(&iter, &key, &path)) {
    guint64 id = GPOINTER_TO_SIZE(key);

    if (fw_comparison_finds(comparison, path))
      g_array_append_val(ids, id);
  }
  /* If none matches, there must still be a test, because a group that is made later is unknown. No
   * group has the id 0. */
  if (ids->len == 0)
    g_array_append_vals(ids, &(guint64){0}, 1);
  return ids;
}

static guint
emit_cgroups(FwProgram *program, const FwFilter *comparison, Exits exits)
{
  g_autoptr(GArray) ids = matching_cgroups(program, comparison);

  for (guint i = 0; i < ids->len; i++)
    exits.if_false = emit(program, comparison, FW_FIELD_CGROUP_ID,
                          exactly(G_MAXUINT64, g_array_index(ids, guint64, i)), exits);
  return exits.if_false;
}

/* How many tests the kernel needs for @comparison at most, or IMPOSSIBLE. */
static guint
kernel_cost(const FwProgram *program, const FwFilter *comparison)
{
  FwField field = comparison->term->field;
  g_autoptr(GArray) ids = NULL;

  if (!FW_HAS(program->view->fields, field))
    return IMPOSSIBLE;
  if (field == FW_FIELD_COMM)
    return deciding_bytes(comparison) ? 2 : IMPOSSIBLE;
  if (field != FW_FIELD_CGROUP)
    return 1;
  if (!program->view->cgroups)
    return IMPOSSIBLE;
  ids = matching_cgroups(program, comparison);
  return ids->len <= MAX_CGROUP_TESTS ? ids->len : IMPOSSIBLE;
}

/* Gives the kernel's @budget of tests to the comparisons from left to right, and defers the rest.
 */
static void
choose_deferred(FwProgram *program, const FwFilter *node, guint *budget)
{
  guint cost;

  if (node->kind != FW_FILTER_COMPARISON) {
    for (guint i = 0; i < node->children->len; i++)
      choose_deferred(program, node->children->pdata[i], budget);
    return;
  }
  cost = kernel_cost(program, node);
  if (cost <= *budget)
    *budget -= cost;
  else
    g_hash_table_add(program->deferred, (gpointer)node);
}

static guint
compile_comparison(FwProgram *program, const FwFilter *node, Exits exits)
{
  FwField field = node->term->field;

  if (g_hash_table_contains(program->deferred, node))
    return if_unknown(exits);
  if (node->term->kind != FW_KIND_TEXT)
    return emit(program, node, field, fw_comparison_range(node, program->basis), exits);
  /* The recorder compares text itself, so this test needs no range. */
  if (!program->view)
    return emit(program, node, field, (struct fw_range){0}, exits);
  /* A kernel program serves one event, so the answer is known now. */
  if (field == FW_FIELD_EVENT)
    return fw_comparison_holds(node, program->view->event) ? exits.if_true : exits.if_false;
  /* In the kernel every thread has a name and a group, so `!=` is a plain negation. */
  if (node->op == FW_OP_NE)
    exits = swapped(exits);
  if (field == FW_FIELD_COMM)
    return emit_comm(program, node, exits);
  return emit_cgroups(program, node, exits);
}

/* Returns where the evaluation of @node starts. */
static guint
compile(FwProgram *program, const FwFilter *node, Exits exits)
{
  switch (node->kind) {
  case FW_FILTER_COMPARISON:
    return compile_comparison(program, node, exits);
  case FW_FILTER_NOT:
    return compile(program, node->children->pdata[0], swapped(exits));
  case FW_FILTER_ANY:
    /* An operand that is false leads to the next one. */
    for (guint i = node->children->len; i > 0; i--)
      exits.if_false = compile(program, node->children->pdata[i - 1], exits);
    return exits.if_false;
  default:
    /* An operand that is true leads to the next one. */
    for (guint i = node->children->len; i > 0; i--)
      exits.if_true = compile(program, node->children->pdata[i - 1], exits);
    return exits.if_true;
  }
}

FwProgram *
fw_program_new(const FwFilter *filter, FwBasis basis, const FwKernelView *view)
{
  FwProgram *program = g_new0(FwProgram, 1);
  guint budget = FW_KERNEL_MAX_TESTS;

  program->filter = filter;
  program->view = view;
  program->basis = basis;
  program->tests = g_array_new(FALSE, FALSE, sizeof(struct fw_test));
  program->comparisons = g_ptr_array_new();
  program->deferred = g_hash_table_new(NULL, NULL);
  if (view)
    choose_deferred(program, filter, &budget);
  program->entry = compile(program, filter, (Exits){.if_true = FW_KEEP, .if_false = FW_DROP});
  program->view = NULL;
  return program;
}

void
fw_program_free(FwProgram *program)
{
  g_array_unref(program->tests);
  g_ptr_array_unref(program->comparisons);
  g_hash_table_unref(program->deferred);
  g_free(program);
}

gboolean
fw_program_may_keep(const FwProgram *program, const FwSample *sample, gboolean has_stack)
{
  guint at = program->entry;

  while (at >= FW_FIRST_TEST) {
    const struct fw_test *test = &g_array_index(program->tests, struct fw_test, at - FW_FIRST_TEST);
    const FwFilter *comparison = program->comparisons->pdata[at - FW_FIRST_TEST];

    if (!has_stack && FW_HAS(FW_FIELDS_OF_STACK | FW_FIELDS_WITH(FW_FROM_DATA), test->field))
      at = test->if_unknown;
    else if (test->field < FW_N_SLOTS || FW_HAS(FW_FIELDS_MEM, test->field))
      at = fw_test_run(test, &sample->values);
    else
      at = fw_comparison_holds_for_sample(comparison, sample) ? test->if_true : test->if_false;
  }
  return at == FW_KEEP;
}

FwFields
fw_program_slots(const FwProgram *program)
{
  FwFields slots = 0;

  for (guint i = 0; i < program->tests->len; i++)
    slots |= 1ULL << fw_field_slot(g_array_index(program->tests, struct fw_test, i).field);
  return slots;
}

void
fw_program_export(const FwProgram *program, struct fw_kernel_program *out)
{
  g_assert(program->tests->len <= FW_KERNEL_MAX_TESTS);
  g_assert(fw_program_slots(program) >> FW_N_KERNEL_SLOTS == 0);
  for (guint i = 0; i < program->tests->len; i++)
    out->tests[i] = g_array_index(program->tests, struct fw_test, i);
  out->entry = program->entry;
}

FwFilterPlace
fw_program_place(const FwProgram *program, const FwFilter *part)
{
  FwFilterPlace place = FW_PLACE_KERNEL;

  if (part->kind == FW_FILTER_COMPARISON)
    return g_hash_table_contains(program->deferred, part) ? FW_PLACE_RECORDER : FW_PLACE_KERNEL;
  for (guint i = 0; i < part->children->len; i++) {
    FwFilterPlace child = fw_program_place(program, part->children->pdata[i]);

    if (i > 0 && child != place)
      return FW_PLACE_BOTH;
    place = child;
  }
  return place;
}

char *
fw_program_clauses_in(const FwProgram *program, FwFilterPlace place)
{
  g_autoptr(GPtrArray) clauses = fw_filter_clauses(program->filter);
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint i = 0; i < clauses->len; i++) {
    g_autofree char *clause = fw_filter_print(clauses->pdata[i]);

    if (fw_program_place(program, clauses->pdata[i]) == place)
      g_string_append_printf(text, "%s%s", text->len ? ", " : "", clause);
  }
  return text->len > 0 ? g_strdup(text->str) : NULL;
}
