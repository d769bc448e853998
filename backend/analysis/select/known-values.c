/* One pass over the samples counts them by task, stack or data. The values are then read once from
 * each of those that has samples, and counts of equal texts are added up. */
#include "analysis/select/known-values.h"

#include "filter/labels.h"
#include "model/field-text.h"

/* Call paths are long, so only this many of the commonest are written out. */
#define MAX_PATHS 200
/* A column of numbers is judged by about this many of its samples, evenly spaced. */
#define MAX_LOOKS 20000
/* A recording is cut into at most this many round steps of time. */
#define MAX_TIME_STEPS 25

typedef struct {
  const FwProfile *profile; /* or NULL */
  const FwTerm *term;
  GPtrArray *values;
  GHashTable *by_text; /* borrows @values */
} Tally;

static void
free_value(gpointer data)
{
  FwKnownValue *value = data;

  g_free(value->text);
  g_free(value->detail);
  g_free(value);
}

/* @text and @detail may be NULL. A value keeps the first detail that it is given. */
static void
add(Tally *tally, const char *text, const char *detail, guint64 samples)
{
  FwKnownValue *value;

  if (!text || *text == '\0' || samples == 0)
    return;
  value = g_hash_table_lookup(tally->by_text, text);
  if (!value) {
    value = g_new(FwKnownValue, 1);
    *value = (FwKnownValue){.text = g_strdup(text), .detail = g_strdup(detail)};
    g_ptr_array_add(tally->values, value);
    g_hash_table_insert(tally->by_text, value->text, value);
  }
  value->samples += samples;
}

static void
add_number(Tally *tally, guint64 number, const char *detail, guint64 samples)
{
  gboolean is_hex = tally->term->kind == FW_KIND_ADDRESS || tally->term->field == FW_FIELD_DATA_SRC;
  g_autofree char *text = is_hex ? g_strdup_printf("0x%" G_GINT64_MODIFIER "x", number)
                                 : g_strdup_printf("%" G_GUINT64_FORMAT, number);

  add(tally, text, detail, samples);
}

/* Values that all count the same keep their order. */
static void
add_list(Tally *tally, const char *const *texts)
{
  for (guint i = 0; texts[i]; i++)
    add(tally, texts[i], NULL, 1);
}

static const char *
text_of(const Tally *tally, FwTextSource source)
{
  source.wants_path = tally->term->suggests_paths;
  return fw_field_text(tally->term->field, &source);
}

static guint64 *
count_samples_of_tasks(const FwProfile *profile)
{
  guint64 *counts = g_new0(guint64, profile->n_tasks);

  for (guint32 i = 0; i < profile->n_samples; i++)
    counts[fw_profile_task_id(profile, i)]++;
  return counts;
}

/* How many samples have each id. @ids has one for every sample. */
static guint64 *
count_samples(const FwProfile *profile, const guint32 *ids, guint32 n_ids)
{
  guint64 *counts = g_new0(guint64, n_ids + 1);

  for (guint32 i = 0; i < profile->n_samples; i++)
    counts[ids[i]]++;
  return counts;
}

/* A process goes by the name of its main thread, if the profile has that. */
static GHashTable *
name_processes(const FwProfile *profile)
{
  GHashTable *names = g_hash_table_new(g_int64_hash, g_int64_equal);

  for (guint32 id = 1; id < profile->n_tasks; id++) {
    FwTask *task = &profile->tasks[id];

    if (task->tid == task->pid || !g_hash_table_contains(names, &task->pid))
      g_hash_table_insert(names, &task->pid, (gpointer)task->comm);
  }
  return names;
}

static void
add_tasks(Tally *tally)
{
  const FwProfile *profile = tally->profile;
  FwField field = tally->term->field;
  g_autofree guint64 *counts = count_samples_of_tasks(profile);
  g_autoptr(GHashTable) process_names = name_processes(profile);

  /* Backwards, so that a thread goes by the last name that it had. */
  for (guint32 id = profile->n_tasks; id-- > 1;) {
    const FwTask *task = &profile->tasks[id];
    const char *name = NULL;

    if (field == FW_FIELD_TID)
      name = task->comm;
    else if (field == FW_FIELD_PID)
      name = g_hash_table_lookup(process_names, &task->pid);

    if (fw_field_has_text(field))
      add(tally, text_of(tally, (FwTextSource){.task = task}), NULL, counts[id]);
    else if (fw_task_number(task, field) >= 0)
      add_number(tally, fw_task_number(task, field), name, counts[id]);
  }
}

static void
add_frame(Tally *tally, const FwFrame *frame, guint64 samples)
{
  FwField field = tally->term->field;
  const FwSymbol *symbol = frame->symbol;
  gboolean is_function =
      field == FW_FIELD_SYMBOL || field == FW_FIELD_STACK || field == FW_FIELD_WAKER_STACK;

  if (fw_field_has_text(field))
    add(tally, text_of(tally, (FwTextSource){.symbol = symbol, .frame = frame}),
        is_function && symbol->dso ? symbol->dso->name : NULL, samples);
  else if (field == FW_FIELD_LINE && frame->line > 0)
    add_number(tally, frame->line, symbol->name, samples);
}

/* @stacks has one for every sample. */
static void
add_code(Tally *tally, const guint32 *stacks)
{
  const FwProfile *profile = tally->profile;
  g_autofree guint64 *by_stack = count_samples(profile, stacks, profile->n_stacks);
  g_autofree guint64 *by_frame = g_new0(guint64, profile->n_frames + 1);

  /* Children come first this way, so a caller has all its samples when its turn comes. */
  for (guint32 id = profile->n_stacks; id-- > 1;) {
    by_frame[profile->stacks[id].frame] += by_stack[id];
    if (tally->term->traits & (FW_FROM_STACK | FW_FROM_WAKER_STACK))
      by_stack[profile->stacks[id].parent] += by_stack[id];
  }
  for (guint32 id = 1; id < profile->n_frames; id++) {
    if (by_frame[id] > 0)
      add_frame(tally, &profile->frames[id], by_frame[id]);
  }
}

static int
compare_stacks(gconstpointer left, gconstpointer right, gpointer data)
{
  const guint64 *counts = data;

  return FW_COMPARE(counts[*(const guint32 *)right], counts[*(const guint32 *)left]);
}

static void
add_paths(Tally *tally)
{
  const FwProfile *profile = tally->profile;
  g_autofree guint64 *counts = count_samples(profile, profile->stack, profile->n_stacks);
  g_autoptr(GArray) sampled = g_array_new(FALSE, FALSE, sizeof(guint32));
  g_autoptr(GString) path = g_string_new(NULL);

  for (guint32 id = 1; id < profile->n_stacks; id++) {
    if (counts[id] > 0)
      g_array_append_val(sampled, id);
  }
  g_array_sort_with_data(sampled, compare_stacks, counts);
  for (guint i = 0; i < MIN(sampled->len, MAX_PATHS); i++) {
    guint32 id = g_array_index(sampled, guint32, i);

    add(tally, fw_profile_write_path(profile, id, path), NULL, counts[id]);
  }
}

static void
add_data(Tally *tally)
{
  const FwProfile *profile = tally->profile;
  g_autofree guint64 *counts = NULL;

  if (!profile->datum)
    return;
  counts = count_samples(profile, profile->datum, profile->n_data);
  for (guint32 id = 1; id < profile->n_data; id++) {
    const FwData *data = &profile->data[id];

    if (tally->term->field == FW_FIELD_DATA_OBJECT) {
      g_autofree char *member = g_strconcat(data->object, data->path, NULL);

      add(tally, data->object, NULL, counts[id]);
      if (strcmp(member, data->object) != 0)
        add(tally, member, NULL, counts[id]);
    } else if (data->type) {
      /* Only the outermost fields, because the others are too many. */
      const FwType *type = fw_type_innermost(data->type);

      for (guint32 i = 0; i < type->n_members; i++)
        add(tally, type->members[i].name, data->object, counts[id]);
    }
  }
}

static void
add_events(Tally *tally)
{
  const GPtrArray *events = tally->profile->events;

  for (guint i = 0; i < events->len; i++)
    add(tally, text_of(tally, (FwTextSource){.event = events->pdata[i]}), NULL, 1);
}

/* What lies at the address that the term gives for @sample, or NULL. */
static const char *
describe_address(const Tally *tally, guint32 sample)
{
  const FwProfile *profile = tally->profile;
  const FwData *data = fw_profile_data(profile, sample);

  if (tally->term->field == FW_FIELD_IP && profile->stack[sample] != 0)
    return fw_profile_leaf(profile, profile->stack[sample])->name;
  if (tally->term->field == FW_FIELD_ADDR && data)
    return data->object;
  return NULL;
}

static void
add_column(Tally *tally)
{
  const FwProfile *profile = tally->profile;
  FwField field = tally->term->field;
  /* An odd step does not fall in with samples that alternate. */
  gsize step = (profile->n_samples / MAX_LOOKS) | 1;

  for (gsize i = 0; i < profile->n_samples; i += step) {
    if (fw_profile_has(profile, i, field))
      add_number(tally, fw_profile_value(profile, i, field), describe_address(tally, i), 1);
  }
}

/* Steps of 1, 2 or 5 times a power of ten, from the start to just past the end. */
static void
add_times(Tally *tally)
{
  static const guint factors[] = {1, 2, 5};
  const FwProfile *profile = tally->profile;
  guint64 end_ms = (MAX(profile->end_ns, profile->start_ns) - profile->start_ns) / 1000000 + 1;
  guint64 power = 1, step_ms = 1;

  for (guint i = 1; end_ms / step_ms >= MAX_TIME_STEPS; i++) {
    if (i % G_N_ELEMENTS(factors) == 0)
      power *= 10;
    step_ms = power * factors[i % G_N_ELEMENTS(factors)];
  }
  for (guint64 ms = 0; ms < end_ms + step_ms; ms += step_ms) {
    gboolean is_whole = ms % 1000 == 0;
    g_autofree char *text = g_strdup_printf("%" G_GUINT64_FORMAT "%s", is_whole ? ms / 1000 : ms,
                                            is_whole ? "s" : "ms");

    add(tally, text, NULL, 1);
  }
}

static void
add_from_profile(Tally *tally)
{
  const FwTerm *term = tally->term;

  if (term->field == FW_FIELD_TIME)
    add_times(tally);
  else if (term->field == FW_FIELD_PATH)
    add_paths(tally);
  else if (term->field == FW_FIELD_DATA_OBJECT || term->field == FW_FIELD_DATA_FIELD)
    add_data(tally);
  else if (term->traits & FW_FROM_EVENT)
    add_events(tally);
  else if (term->traits & FW_FROM_TASK)
    add_tasks(tally);
  else if (term->traits & (FW_FROM_SYMBOL | FW_FROM_FRAME | FW_FROM_STACK))
    add_code(tally, tally->profile->stack);
  else if ((term->traits & FW_FROM_WAKER_STACK) && tally->profile->waker_stack)
    add_code(tally, tally->profile->waker_stack);
  else if (term->column)
    add_column(tally);
}

static void
add_all(Tally *tally)
{
  static const char *const latencies[] = {"10", "20", "50", "100", "200", "500", "1000", NULL};
  static const char *const page_sizes[] = {"4K", "16K", "64K", "2M", "1G", NULL};
  static const char *const watched_values[] = {"0", "1", "-1", NULL};
  static const char *const early_times[] = {"0s", "1s", "2s", "5s", "10s", "30s", "1min", NULL};
  static const char *const durations[] = {"100us", "1ms", "5ms", "20ms", "100ms", "1s", NULL};
  const FwTerm *term = tally->term;

  if (term->values) {
    for (const FwNamedValue *value = term->values; value->name; value++) {
      if (!value->is_alias)
        add(tally, value->name, fw_value_label(term, value->name), 1);
    }
  } else if (term->traits & FW_IS_WEIGHT) {
    add_list(tally, latencies);
  } else if (term->field == FW_FIELD_CODE_PGSZ || term->field == FW_FIELD_DATA_PGSZ) {
    add_list(tally, page_sizes);
  } else if (term->kind == FW_KIND_DURATION) {
    add_list(tally, durations);
  } else if (term->kind == FW_KIND_VALUE) {
    add_list(tally, watched_values);
  } else if (tally->profile) {
    add_from_profile(tally);
  } else if (term->field == FW_FIELD_TIME) {
    add_list(tally, early_times);
  }
}

static int
compare_values(gconstpointer left, gconstpointer right)
{
  const FwKnownValue *a = *(FwKnownValue *const *)left;
  const FwKnownValue *b = *(FwKnownValue *const *)right;

  return FW_COMPARE(b->samples, a->samples);
}

GPtrArray *
fw_known_values(const FwProfile *profile, const FwTerm *term)
{
  g_autoptr(GHashTable) by_text = g_hash_table_new(g_str_hash, g_str_equal);
  Tally tally = {
      .profile = profile,
      .term = term,
      .values = g_ptr_array_new_with_free_func(free_value),
      .by_text = by_text,
  };

  add_all(&tally);
  /* This sort is stable. */
  g_ptr_array_sort(tally.values, compare_values);
  return tally.values;
}
