#include "filter/program.h"

#include "system/cgroups.h"

#include <stdlib.h>
#include <sys/utsname.h>

/* A glob over more groups than this is left to the recorder. */
#define MAX_CGROUP_TESTS 16
#define COMM_BYTES 16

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
  FwFields fields = FW_FIELDS_OF_TASK | FW_BIT(IP) | FW_BIT(ID) | FW_BIT(CPU) | FW_BIT(TIME) |
                    FW_BIT(ADDR) | FW_BIT(PERIOD) | FW_BIT(EVENT);
  char *rest;
  gulong version = strtoul(release, &rest, 10) * 1000;

  version += *rest == '.' ? strtoul(rest + 1, NULL, 10) : 0;
  /* 6.1 flags what the PMU's driver filled in; 6.3 prepares the whole sample before BPF runs. */
  if (version >= 6001)
    fields |= FW_FIELDS_MEM | FW_FIELDS_WEIGHT | FW_BIT(TXN);
  if (version >= 6003)
    fields |= FW_BIT(PHYS_ADDR) | FW_BIT(CODE_PGSZ) | FW_BIT(DATA_PGSZ);
  return fields;
}

FwKernelView
fw_kernel_view_here(const FwEventSpec *event, gboolean with_cgroups)
{
  gboolean is_unified = FALSE;
  g_autofree char *mount = with_cgroups ? fw_cgroups_mount(&is_unified) : NULL;
  struct utsname kernel;

  FwFields fields;

  uname(&kernel);
  fields = fw_kernel_fields(kernel.release);
  /* The kernel has only the trap; the access itself comes from decoding. It knows a value once the
   * recorder has decoded that store. */
  if (fw_event_spec_is_watch(event) && event->watch.access != FW_ACCESS_EXECUTE)
    fields =
        (fields & ~(FW_BIT(IP) | FW_BIT(ADDR) | FW_FIELDS_MEM)) |
        (fw_watch_is_scalar(&event->watch) && event->watch.type != FW_VALUE_REAL ? FW_BIT(VALUE)
                                                                                 : 0);
  if (event->is_decoded)
    fields &= ~(FW_BIT(ADDR) | FW_FIELDS_MEM);
  /* BPF knows a thread's group in the unified hierarchy only. */
  return (FwKernelView){fields, event->name, mount && is_unified ? fw_cgroups_scan() : NULL};
}

static guint
if_unknown(Exits exits)
{
  return exits.negated ? exits.if_false : exits.if_true;
}

static Exits
swapped(Exits exits)
{
  return (Exits){exits.if_false, exits.if_true, !exits.negated};
}

static guint
emit(FwProgram *program, const FwFilter *comparison, FwField field, struct fw_range range,
     Exits exits)
{
  struct fw_test test = {range, field, exits.if_true, exits.if_false, if_unknown(exits)};

  g_array_append_val(program->tests, test);
  g_ptr_array_add(program->comparisons, (gpointer)comparison);
  return FW_FIRST_TEST + program->tests->len - 1;
}

/* How many leading bytes of a thread's name settle the comparison, or 0 if no such number does. */
static gsize
deciding_bytes(const FwFilter *comparison)
{
  const char *text = comparison->value.text;
  gsize plain = comparison->op == FW_OP_GLOB ? strcspn(text, "*?[\\") : strlen(text);

  /* The replacement character stands for bytes that only the kernel's copy still has. */
  if (plain >= COMM_BYTES || strstr(text, "\xef\xbf\xbd"))
    return 0;
  if (text[plain] == '\0')
    return plain + 1;
  return strcmp(text + plain, "*") == 0 ? plain : 0;
}

static guint
emit_comm(FwProgram *program, const FwFilter *comparison, Exits exits)
{
  gsize length = deciding_bytes(comparison);
  guint64 words[2] = {0}, masks[2] = {0};

  memcpy(words, comparison->value.text, length);
  memset(masks, 0xff, length);
  if (masks[1])
    exits.if_true = emit(program, comparison, FW_FIELD_COMM_TAIL,
                         (struct fw_range){masks[1], words[1], 0}, exits);
  return emit(program, comparison, FW_FIELD_COMM_HEAD, (struct fw_range){masks[0], words[0], 0},
              exits);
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
  /* No group has the id 0. The test is still needed, because a later group is unknown. */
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
                          (struct fw_range){G_MAXUINT64, g_array_index(ids, guint64, i), 0}, exits);
  return exits.if_false;
}

/* How many tests the kernel needs for @comparison at most; G_MAXUINT if it cannot make it. */
static guint
kernel_cost(const FwProgram *program, const FwFilter *comparison)
{
  FwField field = comparison->term->field;
  g_autoptr(GArray) ids = NULL;

  if (!FW_HAS(program->view->fields, field))
    return G_MAXUINT;
  if (field == FW_FIELD_COMM)
    return deciding_bytes(comparison) ? 2 : G_MAXUINT;
  if (field != FW_FIELD_CGROUP)
    return 1;
  if (!program->view->cgroups)
    return G_MAXUINT;
  ids = matching_cgroups(program, comparison);
  return ids->len <= MAX_CGROUP_TESTS ? ids->len : G_MAXUINT;
}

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
  if (!program->view)
    return emit(program, node, field, (struct fw_range){0}, exits);
  if (field == FW_FIELD_EVENT)
    return fw_comparison_holds(node, program->view->event) ? exits.if_true : exits.if_false;
  /* In the kernel every thread has a name and a group, so `!=` is a plain negation. */
  if (node->op == FW_OP_NE)
    exits = swapped(exits);
  return field == FW_FIELD_COMM ? emit_comm(program, node, exits)
                                : emit_cgroups(program, node, exits);
}

/* Emits from the last comparison to the first, so that each test knows its successors. */
static guint
compile(FwProgram *program, const FwFilter *node, Exits exits)
{
  guint *next = node->kind == FW_FILTER_ANY ? &exits.if_false : &exits.if_true;

  if (node->kind == FW_FILTER_COMPARISON)
    return compile_comparison(program, node, exits);
  if (node->kind == FW_FILTER_NOT)
    return compile(program, node->children->pdata[0], swapped(exits));
  for (guint i = node->children->len; i-- > 0;)
    *next = compile(program, node->children->pdata[i], exits);
  return *next;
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
  program->entry = compile(program, filter, (Exits){FW_KEEP, FW_DROP, FALSE});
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

    if (test->field < FW_FIELD_COMM)
      at = fw_test_run(test, &sample->values);
    else if (!has_stack && FW_HAS(FW_FIELDS_OF_STACK | FW_BIT(DATA_OBJECT), test->field))
      at = test->if_unknown;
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
  for (guint i = 0; i < program->tests->len; i++)
    out->tests[i] = g_array_index(program->tests, struct fw_test, i);
  out->entry = program->entry;
}

FwPlace
fw_program_place(const FwProgram *program, const FwFilter *part)
{
  FwPlace place = FW_PLACE_KERNEL;

  if (part->kind == FW_FILTER_COMPARISON)
    return g_hash_table_contains(program->deferred, part) ? FW_PLACE_RECORDER : FW_PLACE_KERNEL;
  for (guint i = 0; i < part->children->len; i++) {
    FwPlace child = fw_program_place(program, part->children->pdata[i]);

    place = i == 0 || child == place ? child : FW_PLACE_BOTH;
  }
  return place;
}

char *
fw_program_clauses_in(const FwProgram *program, FwPlace place)
{
  g_autoptr(GPtrArray) clauses = fw_filter_clauses(program->filter);
  GString *text = g_string_new(NULL);

  for (guint i = 0; i < clauses->len; i++) {
    g_autofree char *clause = fw_filter_print(clauses->pdata[i]);

    if (fw_program_place(program, clauses->pdata[i]) == place)
      g_string_append_printf(text, "%s%s", text->len ? ", " : "", clause);
  }
  return g_string_free(text, text->len == 0);
}
