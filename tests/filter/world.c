#include "tests/filter/world.h"

#define PICK(random, array) ((array)[g_rand_int_range(random, 0, G_N_ELEMENTS(array))])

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
static const char *const hops[] = {"na", "hops0", "hops1", "hops2", "hops3"};
static const char *const ops[] = {"na", "load", "store", "pfetch", "exec"};
static const char *const snoops[] = {"na", "none", "hit", "miss", "hitm", "fwd", "peer"};
static const char *const blocks[] = {"na", "by_data", "by_addr"};
static const char *const tlbs[] = {"na",      "l1_hit",   "l1_miss", "l2_hit", "l2_miss",
                                   "any_hit", "any_miss", "walk",    "fault"};

static const struct {
  const char *name;
  FwField slot;
} plain[] = {
    {"ip", FW_FIELD_IP},
    {"id", FW_FIELD_ID},
    {"cpu", FW_FIELD_CPU},
    {"time", FW_FIELD_TIME},
    {"addr", FW_FIELD_ADDR},
    {"period", FW_FIELD_PERIOD},
    {"txn", FW_FIELD_TXN},
    {"phys_addr", FW_FIELD_PHYS_ADDR},
    {"code_pgsz", FW_FIELD_CODE_PGSZ},
    {"data_pgsz", FW_FIELD_DATA_PGSZ},
    {"weight", FW_FIELD_WEIGHT},
    {"weight1", FW_FIELD_WEIGHT},
    {"ins_lat", FW_FIELD_WEIGHT2},
    {"retire_lat", FW_FIELD_WEIGHT3},
    {"pid", FW_FIELD_PID},
    {"tid", FW_FIELD_TID},
    {"uid", FW_FIELD_UID},
    {"gid", FW_FIELD_GID},
};

static int
index_of(const char *const *words, const char *word)
{
  int index = 0;

  while (strcmp(words[index], word) != 0) // NOLINT(clang-analyzer-core.CallAndMessage)
    index++;
  return index;
}

static guint64
make_data_source(Specimen *specimen, GRand *random)
{
  static const struct {
    const char *words;
    guint64 bits;
  } translations[] = {{"na", 1},
                      {"l1_hit any_hit", 0xa},
                      {"l1_hit l2_hit any_hit", 0x1a},
                      {"l2_miss any_miss walk", 0x34},
                      {"l1_miss any_miss fault", 0x4c}};
  static const char *const legacy[] = {"l1", "lfb", "l2", "l3", "ram"};
  guint tlb = g_rand_int_range(random, 0, G_N_ELEMENTS(translations));
  gboolean is_old = g_rand_boolean(random);
  guint snoop = index_of(snoops, specimen->snoop = PICK(random, snoops));
  guint64 source = 1ULL << index_of(ops, specimen->op = PICK(random, ops));

  specimen->level = is_old ? PICK(random, legacy) : PICK(random, levels);
  specimen->tlb = translations[tlb].words;
  specimen->is_remote = g_rand_boolean(random);
  specimen->is_locked = g_rand_boolean(random);
  source |= is_old ? (2ULL | 8ULL << index_of(legacy, specimen->level)) << 5
                   : (index_of(levels, specimen->level) + 1ULL) << 33;
  source |= 1ULL << (snoop < 5 ? 19 + snoop : 33 + snoop);
  source |= (guint64)specimen->is_locked << 25 | translations[tlb].bits << 26 |
            (guint64)specimen->is_remote << 37;
  source |= 1ULL << (40 + index_of(blocks, specimen->block = PICK(random, blocks)));
  return source | (guint64)index_of(hops, specimen->hops = PICK(random, hops)) << 43;
}

static FwFrame *
any_frame(GRand *random)
{
  static FwDso dsos[] = {{"a", "/a"}, {"ab", "/lib/ab"}};
  static FwSymbol symbols[] = {{"a", &dsos[0]}, {"ab", &dsos[1]}, {"b c", &dsos[0]}, {"quo\"te"}};
  static FwFrame frames[] = {
      {&symbols[0]}, {&symbols[1]}, {&symbols[2]}, {&symbols[3]}, {&symbols[0], 8}};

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

void
specimen_init(Specimen *specimen, GRand *random, FwEvent **events)
{
  FwValues *values = &specimen->sample.values;
  FwTask *task = &specimen->task;
  gint64 *ids[] = {&task->pid, &task->tid, &task->uid, &task->gid};

  *specimen = (Specimen){{events[g_rand_int_range(random, 0, 8) == 0], task,
                          .frames = specimen->frames, g_rand_int_range(random, 0, 5)},
                         {-1, -1, -1, -1}};
  for (guint i = 0; i < G_N_ELEMENTS(plain); i++) {
    gboolean is_id = i >= G_N_ELEMENTS(plain) - G_N_ELEMENTS(ids);

    if (g_rand_int_range(random, 0, 4) == 0 || FW_HAS(values->present, plain[i].slot))
      continue;
    fw_values_set(values, plain[i].slot,
                  (is_id ? numbers[g_rand_int_range(random, 0, 7)] : PICK(random, numbers)) +
                      (plain[i].slot == FW_FIELD_TIME ? WORLD_START_NS : 0));
    if (is_id)
      *ids[i - (G_N_ELEMENTS(plain) - G_N_ELEMENTS(ids))] = (gint64)values->slot[plain[i].slot];
  }
  if (g_rand_int_range(random, 0, 4))
    fw_values_set(values, FW_FIELD_DATA_SRC, make_data_source(specimen, random));
  if (g_rand_int_range(random, 0, 8)) {
    task->comm = PICK(random, names);
    g_strlcpy((char *)values->slot + FW_FIELD_COMM_HEAD * sizeof(guint64), task->comm, 16);
    fw_values_set(values, FW_FIELD_CGROUP_ID, g_rand_int_range(random, 1, 4));
    task->cgroup = groups[values->slot[FW_FIELD_CGROUP_ID] - 1];
    values->present |= FW_BIT(COMM_HEAD) | FW_BIT(COMM_TAIL);
  }
  for (guint i = 0; i < specimen->sample.n_frames; i++)
    specimen->frames[i] = any_frame(random);
}

struct Question {
  const char *joint; /* NULL for a comparison */
  Question *left, *right;
  const char *term, *op, *word; /* @word is NULL for a number */
  int slot;
  guint64 low, high;
  gboolean has_unit;
};

static void
ask_about_memory(Question *question, GRand *random)
{
  static const char *const terms[] = {"mem_lvl", "mem_lvlnum", "mem_hops",   "mem_op",  "mem_snoop",
                                      "mem_blk", "mem_dtlb",   "mem_remote", "mem_lock"};
  static const char *const comparisons[] = {"==", "!=", "<", "<=", ">", ">="};
  static const char *const remotes[] = {"remote", "0", "1", "na"};
  int term = g_rand_int_range(random, 0, G_N_ELEMENTS(terms));
  const char *words[] = {PICK(random, levels), PICK(random, levels),  PICK(random, hops),
                         PICK(random, ops),    PICK(random, snoops),  PICK(random, blocks),
                         PICK(random, tlbs),   PICK(random, remotes), "locked"};

  *question = (Question){
      .term = terms[term], comparisons[g_rand_int_range(random, 0, term < 3 ? 6 : 2)], words[term]};
}

Question *
question_new(GRand *random, guint depth)
{
  static const char *const joints[] = {",", "||", "||", "&&", "!"};
  static const char *const comparisons[] = {"==", "!=", "<", "<=", ">", ">=", "&", "in"};
  static const char *const text_terms[] = {"comm", "cgroup", "event", "symbol",
                                           "dso",  "stack",  "path"};
  static const char *const text_comparisons[] = {"==", "!=", "~"};
  Question *question = g_new0(Question, 1);
  int kind = g_rand_int_range(random, 0, depth ? 9 : 3),
      term = g_rand_int_range(random, 0, G_N_ELEMENTS(plain));
  guint64 a = PICK(random, numbers), b = PICK(random, numbers);

  if (kind == 0) {
    *question = (Question){.term = plain[term].name,
                           PICK(random, comparisons),
                           NULL,
                           (int)plain[term].slot,
                           MIN(a, b),
                           MAX(a, b)};
    question->has_unit =
        question->slot == FW_FIELD_TIME && question->high < G_MAXINT64 && question->op[0] != '&';
  } else if (kind == 1) {
    ask_about_memory(question, random);
  } else if (kind == 2) {
    *question = (Question){
        .term = PICK(random, text_terms), PICK(random, text_comparisons), PICK(random, patterns)};
    if (strcmp(question->term, "cgroup") == 0 && question->op[0] != '~')
      question->word = PICK(random, groups);
  } else {
    question->joint = PICK(random, joints);
    question->left = question_new(random, depth - 1);
    question->right = question->joint[0] == '!' ? NULL : question_new(random, depth - 1);
  }
  return question;
}

void
question_free(Question *question)
{
  g_clear_pointer(&question->left, question_free);
  g_clear_pointer(&question->right, question_free);
  g_free(question);
}

static void
spell_word(GString *text, const char *word, GRand *random)
{
  static const char *const spaces[] = {" ", " ", "  ", "\t", "\r\n", "\u00a0"};
  g_autofree char *upper = g_ascii_strup(word, -1);

  g_string_append(text, g_rand_int_range(random, 0, 5) ? word : upper);
  g_string_append(text, PICK(random, spaces));
}

static void
spell_number(GString *text, const Question *question, guint64 number, GRand *random)
{
  if (question->has_unit)
    g_string_append_printf(text, "%" G_GUINT64_FORMAT ".%09" G_GUINT64_FORMAT "s",
                           number / 1000000000, number % 1000000000);
  else
    g_string_append_printf(
        text, g_rand_boolean(random) ? "%" G_GUINT64_FORMAT : "0x%" G_GINT64_MODIFIER "x", number);
}

static int
tightness(const Question *question)
{
  return !question->joint || question->joint[0] == '!' ? 3
         : question->joint[0] == '&'                   ? 2
                                                       : question->joint[0] == '|';
}

static void
spell(GString *text, const Question *question, int least_tightness, GRand *random)
{
  gboolean enclosed = tightness(question) < least_tightness || g_rand_int_range(random, 0, 10) == 0;

  g_string_append(text, enclosed ? "(" : "");
  if (question->joint) {
    if (question->right)
      spell(text, question->left, tightness(question), random);
    spell_word(text, question->joint, random);
    spell(text, question->right ? question->right : question->left, tightness(question), random);
  } else {
    g_autoptr(GString) escaped = g_string_new(question->word);

    spell_word(text, question->term, random);
    spell_word(text, question->op, random);
    g_string_replace(escaped, "\"", "\\\"", 0);
    if (g_str_has_prefix(question->term, "mem_"))
      spell_word(text, question->word, random);
    else if (question->word)
      g_string_append_printf(text, "\"%s\"", escaped->str);
    else
      spell_number(text, question, question->low, random);
    if (question->op[0] == 'i')
      spell_number(g_string_append(text, ".."), question, question->high, random);
  }
  g_string_append(text, enclosed ? ") " : " ");
}

char *
question_spell(const Question *question, GRand *random)
{
  GString *text = g_string_new(NULL);

  spell(text, question, 0, random);
  return g_string_free(text, FALSE);
}

static gboolean
compares(const char *op, guint64 a, guint64 b)
{
  return op[0] == '!'
             ? a != b
             : (strchr(op, '=') && a == b) || (op[0] == '<' && a < b) || (op[0] == '>' && a > b);
}

static gboolean
memory_holds(const Question *question, const Specimen *specimen)
{
  const char *part = question->term + strlen("mem_"), *word = question->word;
  const char *const *scale = part[0] == 'h' ? hops : part[1] == 'v' ? levels : NULL;
  const char *actual = part[0] == 'h'   ? specimen->hops
                       : part[1] == 'v' ? specimen->level
                       : part[0] == 'o' ? specimen->op
                       : part[0] == 's' ? specimen->snoop
                                        : specimen->block;
  gboolean is_equal;

  if (!(specimen->sample.values.present & FW_BIT(DATA_SRC)))
    return FALSE;
  if (scale && strchr("<>", question->op[0]))
    return strcmp(word, "na") != 0 && strcmp(actual, "na") != 0 &&
           compares(question->op, index_of(scale, actual), index_of(scale, word));
  if (strcmp(part, "remote") == 0)
    is_equal = word[0] == 'n' ? !specimen->is_remote && strcmp(specimen->level, "na") == 0
                              : specimen->is_remote == (word[0] != '0');
  else
    is_equal = strcmp(part, "lock") == 0   ? specimen->is_locked
               : strcmp(part, "dtlb") == 0 ? strstr(specimen->tlb, word) != NULL
                                           : strcmp(actual, word) == 0;
  return is_equal == (question->op[0] == '=');
}

static gboolean
fits(const Question *question, const char *text)
{
  return question->op[0] == '~' ? g_pattern_match_simple(question->word, text)
                                : strcmp(question->word, text) == 0;
}

static gboolean
text_holds(const Question *question, const Specimen *specimen)
{
  const FwSymbol *leaf = specimen->sample.n_frames ? specimen->frames[0]->symbol : NULL;
  const char *term = question->term, *text = NULL;
  g_autoptr(GString) path = g_string_new(NULL);
  gboolean on_stack = FALSE;

  for (guint i = 0; i < specimen->sample.n_frames; i++) {
    on_stack |= fits(question, specimen->frames[i]->symbol->name);
    g_string_prepend(g_string_prepend(path, i ? ";" : ""), specimen->frames[i]->symbol->name);
  }
  if (strcmp(term, "stack") == 0)
    return leaf && on_stack == (question->op[0] != '!');
  if (term[0] == 'c' || term[0] == 'e')
    text = term[0] == 'e'   ? specimen->sample.event->name
           : term[1] == 'o' ? specimen->task.comm
                            : specimen->task.cgroup;
  else if (leaf && term[0] == 'd' && leaf->dso)
    text = strchr(question->word, '/') ? leaf->dso->path : leaf->dso->name;
  else if (leaf && term[0] != 'd')
    text = term[0] == 'p' ? path->str : leaf->name;
  return text && fits(question, text) == (question->op[0] != '!');
}

gboolean
question_holds(const Question *question, const Specimen *specimen)
{
  guint64 value = specimen->sample.values.slot[question->slot],
          offset = question->has_unit ? WORLD_START_NS : 0;

  if (question->joint && question->joint[0] == '!')
    return !question_holds(question->left, specimen);
  if (question->joint && question->joint[0] == '|')
    return question_holds(question->left, specimen) || question_holds(question->right, specimen);
  if (question->joint)
    return question_holds(question->left, specimen) && question_holds(question->right, specimen);
  if (question->word)
    return g_str_has_prefix(question->term, "mem_") ? memory_holds(question, specimen)
                                                    : text_holds(question, specimen);
  if (!FW_HAS(specimen->sample.values.present, question->slot))
    return FALSE;
  if (question->op[0] == 'i')
    return value >= question->low + offset && value < question->high + offset;
  return question->op[0] == '&' ? (value & question->low) != 0
                                : compares(question->op, value, question->low + offset);
}
