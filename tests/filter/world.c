#include "tests/filter/world.h"

#include "model/perf-abi.h"

#define PICK(random, array) ((array)[g_rand_int_range(random, 0, G_N_ELEMENTS(array))])

/* The first N_SMALL_NUMBERS can also be the id of a thread or a user. */
#define N_SMALL_NUMBERS 7
static const guint64 numbers[] = {0,          1,           2,          30,         31,         4096,
                                  0x7fffffff, 0x100000000, G_MAXINT64, 1ULL << 63, G_MAXUINT64};
static const char *const names[] = {"a",      "ab", "b c", "worker-number-1", "worker-number-2",
                                    "quo\"te"};
static const char *const patterns[] = {"a",       "ab", "b c",  "worker-number-1",
                                       "quo\"te", "a*", "*b*",  "worker-number*",
                                       "*",       "?",  "a;ab", "a;*",
                                       "*;ab",    "/a", "/a*",  ""};
static const char *const groups[] = {"/", "/a", "/a/b"};

/* In the kernel's order, from its number 1. */
static const char *const levels[] = {"l1",        "l2",  "l3",       "l4",   "l2_mhb",
                                     "msc",       "l0",  "uncached", "cxl",  "io",
                                     "any_cache", "lfb", "ram",      "pmem", "na"};

/* These four are in the order of the kernel's numbers or bits, from 0. */
static const char *const hops[] = {"na", "hops0", "hops1", "hops2", "hops3"};
static const char *const ops[] = {"na", "load", "store", "pfetch", "exec"};
static const char *const snoops[] = {"na", "none", "hit", "miss", "hitm", "fwd", "peer"};
static const char *const blocks[] = {"na", "by_data", "by_addr"};

static const char *const tlbs[] = {"na",      "l1_hit",   "l1_miss", "l2_hit", "l2_miss",
                                   "any_hit", "any_miss", "walk",    "fault"};

static const struct {
  const char *name;
  FwField slot;
} number_terms[] = {
    {.name = "ip", .slot = FW_FIELD_IP},
    {.name = "id", .slot = FW_FIELD_ID},
    {.name = "cpu", .slot = FW_FIELD_CPU},
    {.name = "time", .slot = FW_FIELD_TIME},
    {.name = "addr", .slot = FW_FIELD_ADDR},
    {.name = "period", .slot = FW_FIELD_PERIOD},
    {.name = "txn", .slot = FW_FIELD_TXN},
    {.name = "phys_addr", .slot = FW_FIELD_PHYS_ADDR},
    {.name = "code_pgsz", .slot = FW_FIELD_CODE_PGSZ},
    {.name = "data_pgsz", .slot = FW_FIELD_DATA_PGSZ},
    {.name = "weight", .slot = FW_FIELD_WEIGHT},
    {.name = "weight1", .slot = FW_FIELD_WEIGHT},
    {.name = "ins_lat", .slot = FW_FIELD_WEIGHT2},
    {.name = "retire_lat", .slot = FW_FIELD_WEIGHT3},
    {.name = "pid", .slot = FW_FIELD_PID},
    {.name = "tid", .slot = FW_FIELD_TID},
    {.name = "uid", .slot = FW_FIELD_UID},
    {.name = "gid", .slot = FW_FIELD_GID},
};

static int
index_of(const char *const *words, const char *word)
{
  int index = 0;

  while (strcmp(words[index], word) != 0) // NOLINT(clang-analyzer-core.CallAndMessage)
    index++;
  return index;
}

static gboolean
equal(const char *a, const char *b)
{
  return strcmp(a, b) == 0;
}

static gboolean
one_in(GRand *random, int n)
{
  return g_rand_int_range(random, 0, n) == 0;
}

/* Half of the time, the level is given in the legacy bits of older hardware. */
static guint64
pick_level(TestSample *given, GRand *random)
{
  static const char *const legacy[] = {"l1", "lfb", "l2", "l3", "ram"};
  guint64 legacy_bit;

  if (g_rand_boolean(random)) {
    given->level = PICK(random, levels);
    return (index_of(levels, given->level) + 1ULL) << PERF_MEM_LVLNUM_SHIFT;
  }
  given->level = PICK(random, legacy);
  legacy_bit = (guint64)PERF_MEM_LVL_L1 << index_of(legacy, given->level);
  return (PERF_MEM_LVL_HIT | legacy_bit) << PERF_MEM_LVL_SHIFT;
}

static guint64
pick_snoop(TestSample *given, GRand *random)
{
  int first_extended = index_of(snoops, "fwd");
  int index;

  given->snoop = PICK(random, snoops);
  index = index_of(snoops, given->snoop);
  if (index >= first_extended)
    return 1ULL << (PERF_MEM_SNOOPX_SHIFT + index - first_extended);
  return 1ULL << (PERF_MEM_SNOOP_SHIFT + index);
}

static guint64
pick_tlb(TestSample *given, GRand *random)
{
  static const struct {
    const char *words;
    guint64 bits;
  } translations[] = {
      {.words = "na", .bits = PERF_MEM_TLB_NA},
      {.words = "l1_hit any_hit", .bits = PERF_MEM_TLB_HIT | PERF_MEM_TLB_L1},
      {.words = "l1_hit l2_hit any_hit",
       .bits = PERF_MEM_TLB_HIT | PERF_MEM_TLB_L1 | PERF_MEM_TLB_L2},
      {.words = "l2_miss any_miss walk",
       .bits = PERF_MEM_TLB_MISS | PERF_MEM_TLB_L2 | PERF_MEM_TLB_WK},
      {.words = "l1_miss any_miss fault",
       .bits = PERF_MEM_TLB_MISS | PERF_MEM_TLB_L1 | PERF_MEM_TLB_OS},
  };
  guint index = g_rand_int_range(random, 0, G_N_ELEMENTS(translations));

  given->tlb = translations[index].words;
  return translations[index].bits << PERF_MEM_TLB_SHIFT;
}

static guint64
pick_data_source(TestSample *given, GRand *random)
{
  guint64 source = pick_level(given, random);

  source |= pick_snoop(given, random);
  source |= pick_tlb(given, random);
  given->op = PICK(random, ops);
  source |= 1ULL << (PERF_MEM_OP_SHIFT + index_of(ops, given->op));
  given->block = PICK(random, blocks);
  source |= 1ULL << (PERF_MEM_BLK_SHIFT + index_of(blocks, given->block));
  given->hops = PICK(random, hops);
  source |= (guint64)index_of(hops, given->hops) << PERF_MEM_HOPS_SHIFT;
  given->is_remote = g_rand_boolean(random);
  if (given->is_remote)
    source |= PERF_MEM_S(REMOTE, REMOTE);
  given->is_locked = g_rand_boolean(random);
  if (given->is_locked)
    source |= PERF_MEM_S(LOCK, LOCKED);
  return source;
}

static FwFrame *
pick_frame(GRand *random)
{
  static FwDso dsos[] = {{.name = "a", .path = "/a"}, {.name = "ab", .path = "/lib/ab"}};
  static FwSymbol symbols[] = {
      {.name = "a", .dso = &dsos[0]},
      {.name = "ab", .dso = &dsos[1]},
      {.name = "b c", .dso = &dsos[0]},
      {.name = "quo\"te"},
  };
  static FwFrame frames[] = {
      {.symbol = &symbols[0]},
      {.symbol = &symbols[1]},
      {.symbol = &symbols[2]},
      {.symbol = &symbols[3]},
      {.symbol = &symbols[0], .address = 8},
  };

  return &PICK(random, frames);
}

GHashTable *
world_cgroups(void)
{
  GHashTable *table = g_hash_table_new(NULL, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS(groups); i++)
    g_hash_table_insert(table, GSIZE_TO_POINTER(i + 1), (gpointer)groups[i]);
  return table;
}

/* The member of @task that holds @slot too, or NULL. */
static gint64 *
task_member(FwTask *task, FwField slot)
{
  switch (slot) {
  case FW_FIELD_PID:
    return &task->pid;
  case FW_FIELD_TID:
    return &task->tid;
  case FW_FIELD_UID:
    return &task->uid;
  case FW_FIELD_GID:
    return &task->gid;
  default:
    return NULL;
  }
}

static void
pick_number(TestSample *given, FwField slot, GRand *random)
{
  gint64 *member = task_member(&given->task, slot);
  guint64 number = PICK(random, numbers);

  if (member) {
    number = numbers[g_rand_int_range(random, 0, N_SMALL_NUMBERS)];
    *member = (gint64)number;
  }
  if (slot == FW_FIELD_TIME)
    number += WORLD_START_NS;
  fw_values_set(&given->sample.values, slot, number);
}

/* Gives the task a name and a group, and the sample the forms in which the kernel sees them. */
static void
pick_name_and_group(TestSample *given, GRand *random)
{
  FwValues *values = &given->sample.values;
  guint group = g_rand_int_range(random, 0, G_N_ELEMENTS(groups));
  guint64 halves[2] = {0};

  given->task.comm = PICK(random, names);
  g_strlcpy((char *)halves, given->task.comm, sizeof halves);
  fw_values_set(values, FW_FIELD_COMM_HEAD, halves[0]);
  fw_values_set(values, FW_FIELD_COMM_TAIL, halves[1]);
  given->task.cgroup = groups[group];
  fw_values_set(values, FW_FIELD_CGROUP_ID, group + 1);
}

void
test_sample_init(TestSample *given, GRand *random, FwEvent **events)
{
  FwSample *sample = &given->sample;

  *given = (TestSample){
      .sample = {.task = &given->task, .frames = given->frames},
      .task = {.pid = -1, .tid = -1, .uid = -1, .gid = -1},
  };
  sample->event = one_in(random, 8) ? events[1] : events[0];
  for (guint i = 0; i < G_N_ELEMENTS(number_terms); i++)
    if (!one_in(random, 4) && !FW_HAS(sample->values.present, number_terms[i].slot))
      pick_number(given, number_terms[i].slot, random);
  if (!one_in(random, 4))
    fw_values_set(&sample->values, FW_FIELD_DATA_SRC, pick_data_source(given, random));
  if (!one_in(random, 8))
    pick_name_and_group(given, random);
  sample->n_frames = g_rand_int_range(random, 0, G_N_ELEMENTS(given->frames) + 1);
  for (guint i = 0; i < sample->n_frames; i++)
    given->frames[i] = pick_frame(random);
}

struct Expression {
  const char *connective;   /* ",", "||", "&&" or "!"; NULL for a comparison */
  Expression *left, *right; /* "!" has only @left */

  const char *term, *op;
  const char *word; /* the value's name or text; NULL for a number */
  FwField slot;
  guint64 low, high; /* @high is for "in" */
  gboolean has_unit;
};

static void
pick_comparison_of_number(Expression *expression, GRand *random)
{
  static const char *const operators[] = {"==", "!=", "<", "<=", ">", ">=", "&", "in"};
  guint term = g_rand_int_range(random, 0, G_N_ELEMENTS(number_terms));
  guint64 a = PICK(random, numbers);
  guint64 b = PICK(random, numbers);

  expression->term = number_terms[term].name;
  expression->slot = number_terms[term].slot;
  expression->op = PICK(random, operators);
  expression->low = MIN(a, b);
  expression->high = MAX(a, b);
  expression->has_unit = expression->slot == FW_FIELD_TIME && expression->high < G_MAXINT64 &&
                         !equal(expression->op, "&");
}

static void
pick_comparison_of_memory(Expression *expression, GRand *random)
{
  static const char *const orderings[] = {"==", "!=", "<", "<=", ">", ">="};
  static const char *const equalities[] = {"==", "!="};
  static const char *const remotes[] = {"remote", "0", "1", "na"};
  const Expression choices[] = {
      {.term = "mem_lvl", .op = PICK(random, orderings), .word = PICK(random, levels)},
      {.term = "mem_lvlnum", .op = PICK(random, orderings), .word = PICK(random, levels)},
      {.term = "mem_hops", .op = PICK(random, orderings), .word = PICK(random, hops)},
      {.term = "mem_op", .op = PICK(random, equalities), .word = PICK(random, ops)},
      {.term = "mem_snoop", .op = PICK(random, equalities), .word = PICK(random, snoops)},
      {.term = "mem_blk", .op = PICK(random, equalities), .word = PICK(random, blocks)},
      {.term = "mem_dtlb", .op = PICK(random, equalities), .word = PICK(random, tlbs)},
      {.term = "mem_remote", .op = PICK(random, equalities), .word = PICK(random, remotes)},
      {.term = "mem_lock", .op = PICK(random, equalities), .word = "locked"},
  };

  *expression = PICK(random, choices);
}

static void
pick_comparison_of_text(Expression *expression, GRand *random)
{
  static const char *const terms[] = {"comm", "cgroup", "event", "symbol", "dso", "stack", "path"};
  static const char *const operators[] = {"==", "!=", "~"};

  expression->term = PICK(random, terms);
  expression->op = PICK(random, operators);
  if (equal(expression->term, "cgroup") && !equal(expression->op, "~"))
    expression->word = PICK(random, groups);
  else
    expression->word = PICK(random, patterns);
}

Expression *
expression_new(GRand *random, guint depth)
{
  static const char *const connectives[] = {",", "||", "||", "&&", "!"};
  static void (*const comparisons[])(Expression *, GRand *) = {
      pick_comparison_of_number, pick_comparison_of_memory, pick_comparison_of_text};
  Expression *expression = g_new0(Expression, 1);

  if (depth == 0 || one_in(random, 3)) {
    PICK(random, comparisons)(expression, random);
    return expression;
  }
  expression->connective = PICK(random, connectives);
  expression->left = expression_new(random, depth - 1);
  if (!equal(expression->connective, "!"))
    expression->right = expression_new(random, depth - 1);
  return expression;
}

void
expression_free(Expression *expression)
{
  g_clear_pointer(&expression->left, expression_free);
  g_clear_pointer(&expression->right, expression_free);
  g_free(expression);
}

static void
spell_word(GString *text, const char *word, GRand *random)
{
  static const char *const spaces[] = {" ", " ", "  ", "\t", "\r\n", "\u00a0"};
  g_autofree char *upper = g_ascii_strup(word, -1);

  g_string_append(text, one_in(random, 5) ? upper : word);
  g_string_append(text, PICK(random, spaces));
}

static void
spell_number(GString *text, const Expression *expression, guint64 number, GRand *random)
{
  if (expression->has_unit)
    g_string_append_printf(text, "%" G_GUINT64_FORMAT ".%09" G_GUINT64_FORMAT "s",
                           number / 1000000000, number % 1000000000);
  else
    g_string_append_printf(
        text, g_rand_boolean(random) ? "%" G_GUINT64_FORMAT : "0x%" G_GINT64_MODIFIER "x", number);
}

typedef enum { BINDS_AS_COMMA, BINDS_AS_OR, BINDS_AS_AND, BINDS_TIGHTEST } Binding;

static Binding
binding_of(const Expression *expression)
{
  if (!expression->right)
    return BINDS_TIGHTEST;
  if (equal(expression->connective, "&&"))
    return BINDS_AS_AND;
  return equal(expression->connective, "||") ? BINDS_AS_OR : BINDS_AS_COMMA;
}

static void
spell_comparison(GString *text, const Expression *expression, GRand *random)
{
  spell_word(text, expression->term, random);
  spell_word(text, expression->op, random);
  if (g_str_has_prefix(expression->term, "mem_")) {
    spell_word(text, expression->word, random);
  } else if (expression->word) {
    g_autoptr(GString) escaped = g_string_new(expression->word);

    g_string_replace(escaped, "\"", "\\\"", 0);
    g_string_append_printf(text, "\"%s\"", escaped->str);
  } else {
    spell_number(text, expression, expression->low, random);
  }
  if (equal(expression->op, "in")) {
    g_string_append(text, "..");
    spell_number(text, expression, expression->high, random);
  }
}

/* Adds parentheses if @expression binds less tightly than @outer, and sometimes needless ones. */
static void
spell(GString *text, const Expression *expression, Binding outer, GRand *random)
{
  Binding binding = binding_of(expression);
  gboolean is_enclosed = binding < outer || one_in(random, 10);

  if (is_enclosed)
    g_string_append(text, "(");
  if (!expression->connective) {
    spell_comparison(text, expression, random);
  } else if (!expression->right) {
    spell_word(text, expression->connective, random);
    spell(text, expression->left, binding, random);
  } else {
    spell(text, expression->left, binding, random);
    spell_word(text, expression->connective, random);
    spell(text, expression->right, binding, random);
  }
  g_string_append(text, is_enclosed ? ") " : " ");
}

char *
expression_spell(const Expression *expression, GRand *random)
{
  GString *text = g_string_new(NULL);

  spell(text, expression, BINDS_AS_COMMA, random);
  return g_string_free(text, FALSE);
}

static gboolean
compares(const char *op, guint64 a, guint64 b)
{
  if (equal(op, "=="))
    return a == b;
  if (equal(op, "!="))
    return a != b;
  if (equal(op, "<"))
    return a < b;
  if (equal(op, "<="))
    return a <= b;
  if (equal(op, ">"))
    return a > b;
  return a >= b;
}

/* The answer for a comparison that is not ordered, given whether its word was @found. */
static gboolean
answer(const Expression *expression, gboolean found)
{
  return equal(expression->op, "!=") ? !found : found;
}

/* A comparison on a term whose values are the ordered words of @scale. */
static gboolean
scale_holds(const Expression *expression, const char *const *scale, const char *actual)
{
  gboolean is_ordered = !equal(expression->op, "==") && !equal(expression->op, "!=");

  if (is_ordered && (equal(expression->word, "na") || equal(actual, "na")))
    return FALSE;
  return compares(expression->op, index_of(scale, actual), index_of(scale, expression->word));
}

static gboolean
has_remoteness(const TestSample *given, const char *word)
{
  if (equal(word, "na"))
    return !given->is_remote && equal(given->level, "na");
  return equal(word, "0") ? !given->is_remote : given->is_remote;
}

static gboolean
memory_holds(const Expression *expression, const TestSample *given)
{
  const char *term = expression->term;
  const char *word = expression->word;

  if (!(given->sample.values.present & FW_BIT(DATA_SRC)))
    return FALSE;
  if (equal(term, "mem_lvl") || equal(term, "mem_lvlnum"))
    return scale_holds(expression, levels, given->level);
  if (equal(term, "mem_hops"))
    return scale_holds(expression, hops, given->hops);
  if (equal(term, "mem_op"))
    return answer(expression, equal(given->op, word));
  if (equal(term, "mem_snoop"))
    return answer(expression, equal(given->snoop, word));
  if (equal(term, "mem_blk"))
    return answer(expression, equal(given->block, word));
  if (equal(term, "mem_dtlb"))
    return answer(expression, strstr(given->tlb, word) != NULL);
  if (equal(term, "mem_remote"))
    return answer(expression, has_remoteness(given, word));
  return answer(expression, given->is_locked);
}

static gboolean
fits(const Expression *expression, const char *text)
{
  if (equal(expression->op, "~"))
    return g_pattern_match_simple(expression->word, text);
  return equal(expression->word, text);
}

/* @text is NULL if the sample lacks it. */
static gboolean
holds_for(const Expression *expression, const char *text)
{
  return text && answer(expression, fits(expression, text));
}

static gboolean
stack_holds(const Expression *expression, const TestSample *given)
{
  const FwSymbol *leaf = given->frames[0]->symbol;
  g_autoptr(GString) path = g_string_new(NULL);
  gboolean is_on_stack = FALSE;

  for (guint i = 0; i < given->sample.n_frames; i++) {
    const char *function = given->frames[i]->symbol->name;

    if (fits(expression, function))
      is_on_stack = TRUE;
    if (i > 0)
      g_string_prepend(path, ";");
    g_string_prepend(path, function);
  }
  if (equal(expression->term, "stack"))
    return answer(expression, is_on_stack);
  if (equal(expression->term, "path"))
    return holds_for(expression, path->str);
  if (equal(expression->term, "symbol"))
    return holds_for(expression, leaf->name);
  if (!leaf->dso)
    return FALSE;
  return holds_for(expression, strchr(expression->word, '/') ? leaf->dso->path : leaf->dso->name);
}

static gboolean
text_holds(const Expression *expression, const TestSample *given)
{
  if (equal(expression->term, "event"))
    return holds_for(expression, given->sample.event->name);
  if (equal(expression->term, "comm"))
    return holds_for(expression, given->task.comm);
  if (equal(expression->term, "cgroup"))
    return holds_for(expression, given->task.cgroup);
  return given->sample.n_frames > 0 && stack_holds(expression, given);
}

static gboolean
number_holds(const Expression *expression, const TestSample *given)
{
  guint64 value = given->sample.values.slot[expression->slot];
  guint64 offset = expression->has_unit ? WORLD_START_NS : 0;

  if (!FW_HAS(given->sample.values.present, expression->slot))
    return FALSE;
  if (equal(expression->op, "in"))
    return value >= expression->low + offset && value < expression->high + offset;
  if (equal(expression->op, "&"))
    return (value & expression->low) != 0;
  return compares(expression->op, value, expression->low + offset);
}

gboolean
expression_holds(const Expression *expression, const TestSample *given)
{
  if (!expression->connective) {
    if (!expression->word)
      return number_holds(expression, given);
    if (g_str_has_prefix(expression->term, "mem_"))
      return memory_holds(expression, given);
    return text_holds(expression, given);
  }
  if (!expression->right)
    return !expression_holds(expression->left, given);
  if (equal(expression->connective, "||"))
    return expression_holds(expression->left, given) || expression_holds(expression->right, given);
  return expression_holds(expression->left, given) && expression_holds(expression->right, given);
}
