#include "analysis/select/match.h"

#include "base/bulk.h"
#include "filter/compare.h"

/* Sets each sample's bit to @test, which may use the sample's index `i`. */
#define FILL_PART(bits, from, to, test)                                                            \
  for (gsize start_ = (from); start_ < (to); start_ += 64) {                                       \
    guint64 word_ = 0;                                                                             \
                                                                                                   \
    _Pragma("GCC unroll 8") for (gsize i = start_, end_ = MIN(start_ + 64, to); i < end_; i++)     \
        word_ |= (guint64)(test) << (i - start_);                                                  \
    (bits)[start_ / 64] = word_;                                                                   \
  }
#define FILL(profile, bits, test) FILL_PART(bits, 0, (profile)->n_samples, test)

typedef struct {
  const FwProfile *profile;
  struct fw_range range;
  guint field;
  guint64 *bits;
} Numbers;

static void
match_numbers(gpointer data, guint part, gsize from, gsize to)
{
  const Numbers numbers = *(Numbers *)data;
  guint slot = fw_field_slot(numbers.field);
  const guint64 *column = numbers.profile->column[slot];
  const guint32 *present = numbers.profile->present;

  if (numbers.field != slot)
    FILL_PART(numbers.bits, from, to,
              (present[i] >> slot) &
                  fw_range_has(&numbers.range, fw_data_src_part(column[i], numbers.field)))
  else if (FW_HAS(numbers.profile->common, slot))
    FILL_PART(numbers.bits, from, to, fw_range_has(&numbers.range, column[i]))
  else
    FILL_PART(numbers.bits, from, to,
              (present[i] >> slot) & fw_range_has(&numbers.range, column[i]))
}

static void
match_column(const FwProfile *profile, const FwFilter *comparison, guint64 *bits)
{
  guint field = comparison->term->field;

  if (profile->column[fw_field_slot(field)])
    fw_bulk_pass(profile->n_samples, match_numbers,
                 &(Numbers){profile, fw_comparison_range(comparison, (FwBasis){profile->start_ns}),
                            field, bits});
}

typedef struct {
  const guint8 *holds;
  const guint32 *keys;
  guint64 *bits;
} Verdicts;

static void
match_keys(gpointer data, guint part, gsize from, gsize to)
{
  const Verdicts verdicts = *(Verdicts *)data;

  FILL_PART(verdicts.bits, from, to, verdicts.holds[verdicts.keys[i]])
}

/* A hit whose value is uncertain, or was not learnt, goes the way that keeps it, as while
 * recording. */
static void
match_value(const FwProfile *profile, const FwFilter *comparison, gboolean is_negated,
            guint64 *bits)
{
  g_autofree struct fw_range *ranges = g_new0(struct fw_range, profile->events->len);
  g_autofree guint8 *has_values = g_new0(guint8, profile->events->len);
  const guint64 *column = profile->column[comparison->term->field],
                *source = profile->column[FW_FIELD_VALUE_SOURCE];

  for (guint i = 0; i < profile->events->len; i++) {
    const FwWatch *watch = &((FwEvent *)profile->events->pdata[i])->watch;

    ranges[i] = fw_comparison_range(comparison, (FwBasis){0, watch->type});
    has_values[i] = fw_watch_has_values(watch);
  }
  FILL(profile, bits,
       has_values[profile->event[i]] &&
           (!source || !source[i] || (source[i] & FW_SOURCE_UNCERTAIN)
                ? !is_negated
                : FW_HAS(profile->present[i], comparison->term->field) &&
                      fw_range_has(&ranges[profile->event[i]], column[i])))
}

static guint8 *
judge_tasks(const FwProfile *profile, const FwFilter *comparison)
{
  FwField field = comparison->term->field;
  gboolean is_text = comparison->term->kind == FW_KIND_TEXT;
  struct fw_range range =
      is_text ? (struct fw_range){0} : fw_comparison_range(comparison, (FwBasis){0});
  guint8 *holds = g_new0(guint8, profile->n_tasks);

  for (guint32 id = 1; id < profile->n_tasks; id++) {
    const FwTask *task = &profile->tasks[id];

    if (is_text)
      holds[id] =
          fw_comparison_holds(comparison, field == FW_FIELD_COMM ? task->comm : task->cgroup);
    else
      holds[id] =
          fw_task_number(task, field) >= 0 && fw_range_has(&range, fw_task_number(task, field));
  }
  return holds;
}

static guint8 *
judge_symbols(const FwProfile *profile, const FwFilter *comparison)
{
  gboolean any_frame = comparison->term->field == FW_FIELD_STACK;
  gboolean by_name = !FW_HAS(FW_BIT(FILE) | FW_BIT(LINE), comparison->term->field);
  g_autofree guint8 *by_symbol = g_new0(guint8, profile->n_symbols);
  g_autofree guint8 *by_frame = g_new0(guint8, profile->n_frames);
  guint8 *holds = g_new0(guint8, profile->n_stacks);

  for (guint32 id = 1; by_name && id < profile->n_symbols; id++)
    by_symbol[id] =
        any_frame ? fw_comparison_finds(comparison, profile->symbols[id].name)
                  : fw_comparison_holds_for_frame(comparison, &(FwFrame){&profile->symbols[id]});
  for (guint32 id = 1; id < profile->n_frames; id++)
    by_frame[id] = by_name ? by_symbol[profile->frames[id].symbol->id]
                           : fw_comparison_holds_for_frame(comparison, &profile->frames[id]);
  for (guint32 id = 1; id < profile->n_stacks; id++)
    holds[id] =
        by_frame[profile->stacks[id].frame] | (any_frame & holds[profile->stacks[id].parent]);
  for (guint32 id = 1; any_frame && comparison->op == FW_OP_NE && id < profile->n_stacks; id++)
    holds[id] = !holds[id];
  return holds;
}

/* For each stack, how much of the comparison's plain beginning its path has spelled, or -1 once it
 * has gone astray. So most paths are refused without being written out. */
static int *
follow_prefix(const FwProfile *profile, const char *text, int length)
{
  int *spelled = fw_bulk_new(int, profile->n_stacks);

  for (guint32 id = 1; id < profile->n_stacks; id++) {
    guint32 parent = profile->stacks[id].parent;
    int at = spelled[parent];

    if (at >= 0 && at < length && parent)
      at = text[at] == ';' ? at + 1 : -1;
    for (const char *name = at >= 0 ? fw_profile_leaf(profile, id)->name : "";
         *name && at >= 0 && at < length; name++)
      at = text[at] == *name ? at + 1 : -1;
    spelled[id] = at;
  }
  return spelled;
}

/* Whether a path whose last function is @leaf can end with the plain end of @glob. */
static gboolean
may_end_with(const char *glob, const char *leaf)
{
  for (const char *p = glob + strlen(glob), *q = leaf + strlen(leaf);
       p > glob && q > leaf && !strchr("*?[]\\", p[-1]);)
    if (*--p != *--q)
      return FALSE;
  return TRUE;
}

static guint8 *
judge_paths(const FwProfile *profile, const FwFilter *comparison)
{
  const char *text = comparison->value.text;
  int plain = (int)(comparison->op == FW_OP_GLOB ? strcspn(text, "*?[\\") : strlen(text));
  g_autofree int *spelled = follow_prefix(profile, text, plain);

  g_autoptr(GString) path = g_string_new(NULL);
  guint8 *holds = g_new0(guint8, profile->n_stacks);

  for (guint32 i = 0; i < profile->n_samples; i++)
    holds[profile->stack[i]] = profile->stack[i] != 0;
  for (guint32 id = 1; id < profile->n_stacks; id++) {
    if (!holds[id] || spelled[id] != plain) {
      holds[id] = comparison->op == FW_OP_NE;
      continue;
    }
    if (comparison->op == FW_OP_GLOB &&
        (strcmp(text + plain, "*") == 0 || !may_end_with(text, fw_profile_leaf(profile, id)->name)))
      holds[id] = strcmp(text + plain, "*") == 0;
    else
      holds[id] = fw_comparison_holds(comparison, fw_profile_write_path(profile, id, path));
  }
  return holds;
}

enum { NEVER, ALWAYS, BY_ADDRESS };

/* The address matters only where the comparison's text reaches as far as an index. */
static guint8
judge_data(const FwFilter *comparison, const FwData *data)
{
  const char *text = comparison->value.text;
  g_autofree char *stem = g_strconcat(data->object, data->path, NULL);
  gsize plain = comparison->op == FW_OP_GLOB ? strcspn(text, "*?[\\") : strlen(text);
  gboolean may_reach = comparison->op == FW_OP_GLOB ? !fw_comparison_finds(comparison, data->object)
                                                    : plain >= strlen(stem) + (data->stride != 0);

  if (data->base && may_reach && strncmp(text, stem, MIN(plain, strlen(stem))) == 0)
    return BY_ADDRESS;
  return fw_comparison_holds_for_data(comparison, data, data->base) ? ALWAYS : NEVER;
}

static void
match_data(const FwProfile *profile, const FwFilter *comparison, guint64 *bits)
{
  g_autofree guint8 *verdicts = g_new0(guint8, profile->n_data);
  const guint32 *datum = profile->datum;

  for (guint32 id = 1; id < profile->n_data; id++)
    verdicts[id] = judge_data(comparison, &profile->data[id]);
  if (datum)
    FILL(profile, bits,
         verdicts[datum[i]] == BY_ADDRESS
             ? fw_comparison_holds_for_data(comparison, &profile->data[datum[i]],
                                            profile->column[FW_FIELD_ADDR][i])
             : verdicts[datum[i]])
}

static void
match_comparison(const FwProfile *profile, const FwFilter *comparison, gboolean is_negated,
                 guint64 *bits)
{
  FwField field = comparison->term->field;
  const guint32 *key = FW_HAS(FW_FIELDS_OF_TASK, field) ? profile->task : profile->stack;
  g_autofree guint8 *holds = NULL;

  if (field == FW_FIELD_EVENT) {
    holds = g_new0(guint8, profile->events->len);
    for (guint i = 0; i < profile->events->len; i++)
      holds[i] = fw_comparison_holds(comparison, ((FwEvent *)profile->events->pdata[i])->name);
    FILL(profile, bits, holds[profile->event[i]])
  } else if (FW_HAS(FW_FIELDS_OF_TASK | FW_FIELDS_OF_STACK, field)) {
    holds = key == profile->task     ? judge_tasks(profile, comparison)
            : field == FW_FIELD_PATH ? judge_paths(profile, comparison)
                                     : judge_symbols(profile, comparison);
    fw_bulk_pass(profile->n_samples, match_keys, &(Verdicts){holds, key, bits});
  } else if (field == FW_FIELD_DATA_OBJECT) {
    match_data(profile, comparison, bits);
  } else if (FW_HAS(FW_FIELDS_VALUE, field)) {
    match_value(profile, comparison, is_negated, bits);
  } else {
    match_column(profile, comparison, bits);
  }
}

static guint64 *
match(const FwProfile *profile, const FwFilter *filter, gboolean is_negated)
{
  gsize n_words = FW_MATCH_WORDS(profile->n_samples);
  guint64 *bits = g_new0(guint64, n_words + 1);

  if (filter->kind == FW_FILTER_COMPARISON) {
    match_comparison(profile, filter, is_negated, bits);
    return bits;
  }
  if (filter->kind != FW_FILTER_ANY)
    memset(bits, 0xff, n_words * sizeof *bits);
  for (guint i = 0; i < filter->children->len; i++) {
    g_autofree guint64 *part =
        match(profile, filter->children->pdata[i], is_negated != (filter->kind == FW_FILTER_NOT));

    for (gsize w = 0; w < n_words; w++)
      bits[w] = filter->kind == FW_FILTER_ANY   ? bits[w] | part[w]
                : filter->kind == FW_FILTER_NOT ? ~part[w]
                                                : bits[w] & part[w];
  }
  return bits;
}

guint64 *
fw_match(const FwProfile *profile, const FwFilter *filter)
{
  return match(profile, filter, FALSE);
}
