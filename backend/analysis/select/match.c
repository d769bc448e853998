/* Matching a filter against a loaded profile.
 *
 * Walking the filter's tree for each sample would spend its time on branches and on comparing the
 * same text again and again. So the tree is walked once. Each comparison makes one pass over one
 * column and gives a bit for each sample, and `&&`, `||` and `!` combine those 64 at a time.
 *
 * A comparison of numbers is the range test that the kernel uses too. A segment of a column whose
 * own range lies inside or outside of that is decided without a look at its samples. A comparison
 * on a task, a stack or the name of data is first decided once for each of those, in an array of
 * verdicts, and the pass over the samples only looks the verdict up. A stack's parent has a lower
 * id, so the verdict for a stack can build on that for its parent.
 *
 * The cost is one pass over the samples for each comparison, on several cores for a large profile.
 * The result must be what fw_program_may_keep() gives for the same sample while it is recorded.
 * Only a range of time differs, because here it also finds a wait that began before it. The pieces
 * of such waits (wait-pieces.h) have further bits, after the words of the samples. */
#include "analysis/select/match.h"

#include "base/bulk.h"
#include "base/cancel.h"
#include "filter/compare.h"

G_STATIC_ASSERT(FW_PART_ALIGNMENT % FW_SEGMENT_SAMPLES == 0);

/* Sets the bit of each sample in @from..@to to @test, which is 0 or 1, and may use the sample's
 * index `i`. It is a macro so that the test is compiled into the loop, and it gathers a whole word
 * in a register before storing it. The plain version is: if (test) bits[i / 64] |= 1 << i % 64. */
#define FILL_BITS(bits, from, to, test)                                                            \
  G_STMT_START                                                                                     \
  {                                                                                                \
    for (gsize start_ = (from); start_ < (to); start_ += 64) {                                     \
      gsize end_ = MIN(start_ + 64, to);                                                           \
      guint64 word_ = 0;                                                                           \
                                                                                                   \
      _Pragma("GCC unroll 8") for (gsize i = start_; i < end_; i++) word_ |= (guint64)(test)       \
                                                                             << (i - start_);      \
      (bits)[start_ / 64] = word_;                                                                 \
    }                                                                                              \
  }                                                                                                \
  G_STMT_END

static void
set_bits(guint64 *bits, guint n_bits)
{
  memset(bits, 0xff, FW_MATCH_WORDS(n_bits) * sizeof *bits);
}

typedef struct {
  const FwPackedColumn *column;
  struct fw_range range;
  FwField field;
  guint64 *bits;
} ColumnPass;

static inline gboolean
value_matches(const ColumnPass *pass, guint64 value)
{
  if (pass->field != fw_field_slot(pass->field))
    value = fw_data_src_part(value, pass->field);
  return fw_range_has(&pass->range, value);
}

/* Whether all values of @segment give the same answer, as far as its range tells. */
static gboolean
is_decided_by_range(const ColumnPass *pass, const FwSegment *segment)
{
  /* Counted from the start of the wanted range, round the circle of all numbers. */
  guint64 start = segment->base - pass->range.low;

  if (segment->span == 0)
    return TRUE;
  if (pass->field != fw_field_slot(pass->field) || pass->range.mask != G_MAXUINT64)
    return FALSE;
  if (start <= pass->range.span)
    return segment->span <= pass->range.span - start;
  return segment->span <= G_MAXUINT64 - start;
}

static void
match_segment(const ColumnPass *pass, const FwSegment *segment, guint n_samples, guint64 *bits)
{
  /* These copies tell the compiler that storing bits does not change them. */
  const FwSegment values = *segment;
  const struct fw_range range = pass->range;

  if (is_decided_by_range(pass, segment)) {
    if (value_matches(pass, segment->base))
      set_bits(bits, n_samples);
  } else if (pass->field == fw_field_slot(pass->field)) {
    FILL_BITS(bits, 0, n_samples, fw_range_has(&range, fw_segment_value(&values, i)));
  } else {
    FILL_BITS(bits, 0, n_samples, value_matches(pass, fw_segment_value(&values, i)));
  }

  /* A comparison is false for a sample that lacks the field. */
  for (guint word = 0; word < FW_MATCH_WORDS(n_samples); word++)
    bits[word] &= fw_segment_presence(segment, word);
}

static void
match_column_part(gpointer data, guint part, gsize from, gsize to)
{
  const ColumnPass *pass = data;

  for (gsize start = from; fw_goes_on(start, to); start += FW_SEGMENT_SAMPLES)
    match_segment(pass, fw_packed_segment(pass->column, start), fw_segment_length(start, to),
                  pass->bits + start / 64);
}

static void
match_column(const FwProfile *profile, const FwFilter *comparison, guint64 *bits)
{
  FwField field = comparison->term->field;
  ColumnPass pass = {
      .column = &profile->columns[fw_field_slot(field)],
      .range = fw_comparison_range(comparison, (FwBasis){.start_ns = profile->start_ns}),
      .field = field,
      .bits = bits,
  };

  if (pass.column->segments)
    fw_bulk_pass(profile->n_samples, match_column_part, &pass);
}

/* A comparison of a watched value, for one event. */
typedef struct {
  gboolean has_values;
  struct fw_range range;
} WatchedRange;

static inline gboolean
watched_value_matches(const FwProfile *profile, guint32 sample, FwField field,
                      const WatchedRange *watched, gboolean if_uncertain)
{
  guint64 source;

  if (!watched->has_values)
    return FALSE;
  source = fw_profile_value(profile, sample, FW_FIELD_VALUE_SOURCE);
  if (source == 0 || (source & FW_SOURCE_UNCERTAIN))
    return if_uncertain;
  return fw_profile_has(profile, sample, field) &&
         fw_range_has(&watched->range, fw_profile_value(profile, sample, field));
}

/* If a hit's value is uncertain or was not learnt, the answer is the one that keeps the hit, as it
 * is while recording. That is "false" under an odd number of negations. */
static void
match_watched_value(const FwProfile *profile, const FwFilter *comparison, gboolean is_negated,
                    guint64 *bits)
{
  g_autofree WatchedRange *by_event = g_new0(WatchedRange, profile->events->len);
  FwField field = comparison->term->field;

  for (guint i = 0; i < profile->events->len; i++) {
    const FwEvent *event = profile->events->pdata[i];

    by_event[i].has_values = fw_watch_has_values(&event->watch);
    by_event[i].range = fw_comparison_range(comparison, (FwBasis){.value_type = event->watch.type});
  }
  FILL_BITS(bits, 0, profile->n_samples,
            watched_value_matches(profile, i, field, &by_event[fw_profile_event_index(profile, i)],
                                  !is_negated));
}

static guint8 *
judge_events(const FwProfile *profile, const FwFilter *comparison)
{
  guint8 *verdicts = g_new0(guint8, profile->events->len);

  for (guint i = 0; i < profile->events->len; i++)
    verdicts[i] = fw_comparison_holds_for_text(comparison,
                                               (FwTextSource){.event = profile->events->pdata[i]});
  return verdicts;
}

static guint8 *
judge_tasks(const FwProfile *profile, const FwFilter *comparison)
{
  guint8 *verdicts = g_new0(guint8, profile->n_tasks);
  struct fw_range range;

  if (comparison->term->kind == FW_KIND_TEXT) {
    for (guint32 id = 1; id < profile->n_tasks; id++)
      verdicts[id] =
          fw_comparison_holds_for_text(comparison, (FwTextSource){.task = &profile->tasks[id]});
    return verdicts;
  }
  range = fw_comparison_range(comparison, (FwBasis){0});
  for (guint32 id = 1; id < profile->n_tasks; id++) {
    gint64 number = fw_task_number(&profile->tasks[id], comparison->term->field);

    verdicts[id] = number >= 0 && fw_range_has(&range, number);
  }
  return verdicts;
}

/* Asks @judge once for each symbol, and returns the answer for each frame. */
static guint8 *
judge_frames_by_symbol(const FwProfile *profile, const FwFilter *comparison,
                       gboolean (*judge)(const FwFilter *comparison, FwTextSource source))
{
  g_autofree guint8 *by_symbol = g_new0(guint8, profile->n_symbols);
  guint8 *by_frame = g_new0(guint8, profile->n_frames);

  for (guint32 id = 1; id < profile->n_symbols; id++)
    by_symbol[id] = judge(comparison, (FwTextSource){.symbol = &profile->symbols[id]});
  for (guint32 id = 1; id < profile->n_frames; id++)
    by_frame[id] = by_symbol[profile->frames[id].symbol->id];
  return by_frame;
}

/* For each stack, the verdict on its running frame. */
static guint8 *
judge_running_frames(const FwProfile *profile, const FwFilter *comparison)
{
  guint8 *verdicts = g_new0(guint8, profile->n_stacks);
  g_autofree guint8 *by_frame = NULL;

  if (comparison->term->traits & FW_FROM_SYMBOL) {
    by_frame = judge_frames_by_symbol(profile, comparison, fw_comparison_holds_for_text);
  } else {
    by_frame = g_new0(guint8, profile->n_frames);
    for (guint32 id = 1; id < profile->n_frames; id++)
      by_frame[id] = fw_comparison_holds_for_frame(comparison, &profile->frames[id]);
  }
  for (guint32 id = 1; fw_goes_on(id, profile->n_stacks); id++)
    verdicts[id] = by_frame[profile->stacks[id].frame];
  return verdicts;
}

/* For each stack, whether any of its frames has the text; for `!=`, whether none has. */
static guint8 *
judge_whole_stacks(const FwProfile *profile, const FwFilter *comparison)
{
  g_autofree guint8 *by_frame =
      judge_frames_by_symbol(profile, comparison, fw_comparison_finds_text);
  guint8 *verdicts = g_new0(guint8, profile->n_stacks);

  for (guint32 id = 1; fw_goes_on(id, profile->n_stacks); id++)
    verdicts[id] = by_frame[profile->stacks[id].frame] | verdicts[profile->stacks[id].parent];
  if (comparison->op == FW_OP_NE)
    for (guint32 id = 1; id < profile->n_stacks; id++)
      verdicts[id] = !verdicts[id];
  return verdicts;
}

#define MISMATCH (-1)

/* The first @matched bytes of @prefix are matched already. Returns how many are once @text has been
 * matched too, or MISMATCH. What @text has beyond the prefix does not matter. */
static int
extend_match(const char *prefix, int length, int matched, const char *text)
{
  if (matched == MISMATCH)
    return MISMATCH;
  for (; *text && matched < length; text++) {
    if (*text != prefix[matched])
      return MISMATCH;
    matched++;
  }
  return matched;
}

/* For each stack, how many bytes of @prefix its path matches, or MISMATCH. */
static int *
match_path_prefixes(const FwProfile *profile, const char *prefix, int length)
{
  int *matched = fw_bulk_new(int, profile->n_stacks);

  for (guint32 id = 1; id < profile->n_stacks; id++) {
    guint32 parent = profile->stacks[id].parent;
    int count = parent ? extend_match(prefix, length, matched[parent], ";") : 0;

    if (count != MISMATCH)
      count = extend_match(prefix, length, count, fw_profile_leaf(profile, id)->name);
    matched[id] = count;
  }
  return matched;
}

/* Whether a path whose last function is @leaf can end with the literal end of @glob. */
static gboolean
may_end_with(const char *glob, const char *leaf)
{
  gsize in_glob = strlen(glob);
  gsize in_leaf = strlen(leaf);

  while (in_glob > 0 && in_leaf > 0) {
    in_glob--;
    in_leaf--;
    if (strchr("*?[]\\", glob[in_glob]))
      return TRUE;
    if (glob[in_glob] != leaf[in_leaf])
      return FALSE;
  }
  return TRUE;
}

/* Writing out a path is slow. It is done only for a stack that a sample has, and only if the
 * literal beginning and end of the comparison's text do not settle the answer. */
static guint8 *
judge_paths(const FwProfile *profile, const FwFilter *comparison)
{
  const char *text = comparison->value.text;
  int prefix_length = (int)fw_comparison_literal_length(comparison);
  gboolean is_glob = comparison->op == FW_OP_GLOB;
  gboolean asks_only_prefix = is_glob && strcmp(text + prefix_length, "*") == 0;
  g_autofree int *matched = match_path_prefixes(profile, text, prefix_length);
  g_autofree guint8 *is_sampled = g_new0(guint8, profile->n_stacks);
  g_autoptr(GString) path = g_string_new(NULL);
  guint8 *verdicts = g_new0(guint8, profile->n_stacks);

  for (guint32 i = 0; i < profile->n_samples; i++)
    is_sampled[profile->stack[i]] = TRUE;
  for (guint32 id = 1; id < profile->n_stacks; id++) {
    if (!is_sampled[id])
      continue;
    if (matched[id] != prefix_length)
      verdicts[id] = comparison->op == FW_OP_NE;
    else if (asks_only_prefix)
      verdicts[id] = TRUE;
    else if (is_glob && !may_end_with(text, fw_profile_leaf(profile, id)->name))
      verdicts[id] = FALSE;
    else
      verdicts[id] = fw_comparison_holds(comparison, fw_profile_write_path(profile, id, path));
  }
  return verdicts;
}

static guint8 *
judge_stacks(const FwProfile *profile, const FwFilter *comparison)
{
  if (comparison->term->field == FW_FIELD_PATH)
    return judge_paths(profile, comparison);
  if (comparison->term->traits & FW_FROM_STACK)
    return judge_whole_stacks(profile, comparison);
  return judge_running_frames(profile, comparison);
}

typedef struct {
  const guint32 *ids;               /* by sample */
  const FwPackedColumn *packed_ids; /* or these */
  const guint8 *verdicts;           /* by id */
  guint64 *bits;
} VerdictPass;

static void
look_up_verdicts_part(gpointer data, guint part, gsize from, gsize to)
{
  const VerdictPass pass = *(VerdictPass *)data;

  for (gsize start = from; fw_goes_on(start, to); start += FW_SEGMENT_SAMPLES)
    FILL_BITS(pass.bits, start, start + fw_segment_length(start, to), pass.verdicts[pass.ids[i]]);
}

/* Frees @verdicts. */
static void
look_up_verdicts(const FwProfile *profile, const guint32 *ids, guint8 *verdicts, guint64 *bits)
{
  VerdictPass pass = {.ids = ids, .verdicts = verdicts, .bits = bits};

  fw_bulk_pass(profile->n_samples, look_up_verdicts_part, &pass);
  g_free(verdicts);
}

static void
look_up_packed_verdicts_part(gpointer data, guint part, gsize from, gsize to)
{
  const VerdictPass pass = *(VerdictPass *)data;

  for (gsize start = from; fw_goes_on(start, to); start += FW_SEGMENT_SAMPLES) {
    const FwSegment ids = *fw_packed_segment(pass.packed_ids, start);
    guint n_samples = fw_segment_length(start, to);
    guint64 *bits = pass.bits + start / 64;

    if (ids.span > 0)
      FILL_BITS(bits, 0, n_samples, pass.verdicts[fw_segment_value(&ids, i)]);
    else if (pass.verdicts[ids.base])
      set_bits(bits, n_samples);
  }
}

/* Frees @verdicts. */
static void
look_up_packed_verdicts(const FwProfile *profile, const FwPackedColumn *ids, guint8 *verdicts,
                        guint64 *bits)
{
  VerdictPass pass = {.packed_ids = ids, .verdicts = verdicts, .bits = bits};

  fw_bulk_pass(profile->n_samples, look_up_packed_verdicts_part, &pass);
  g_free(verdicts);
}

/* All elements of an array share one FwData, so its verdict may depend on the sample's address. */
typedef enum { NEVER, ALWAYS, BY_ADDRESS } DataVerdict;

/* Whether the comparison's text can reach as far as the index or offset in the name of @data. */
static gboolean
depends_on_address(const FwFilter *comparison, const FwData *data)
{
  g_autofree char *stem = g_strconcat(data->object, data->path, NULL);
  gsize stem_length = strlen(stem);
  gsize literal_length = fw_comparison_literal_length(comparison);

  if (!data->base || strncmp(comparison->value.text, stem, MIN(literal_length, stem_length)) != 0)
    return FALSE;
  if (comparison->op == FW_OP_GLOB)
    return !fw_comparison_finds(comparison, data->object);
  /* The bare name of an array means all its elements. */
  if (data->stride)
    return literal_length > stem_length;
  return literal_length >= stem_length;
}

static DataVerdict
judge_data(const FwFilter *comparison, const FwData *data)
{
  if (depends_on_address(comparison, data))
    return BY_ADDRESS;
  return fw_comparison_holds_for_data(comparison, data, data->base) ? ALWAYS : NEVER;
}

static inline gboolean
data_matches(const FwProfile *profile, guint32 sample, const FwFilter *comparison,
             const guint8 *verdicts)
{
  guint32 id = profile->datum[sample];

  if (verdicts[id] != BY_ADDRESS)
    return verdicts[id] == ALWAYS;
  return fw_comparison_holds_for_data(comparison, &profile->data[id],
                                      fw_profile_value(profile, sample, FW_FIELD_ADDR));
}

static void
match_data(const FwProfile *profile, const FwFilter *comparison, guint64 *bits)
{
  g_autofree guint8 *verdicts = g_new0(guint8, profile->n_data);

  if (!profile->datum)
    return;
  for (guint32 id = 1; id < profile->n_data; id++)
    verdicts[id] = judge_data(comparison, &profile->data[id]);
  FILL_BITS(bits, 0, profile->n_samples, data_matches(profile, i, comparison, verdicts));
}

/* The last verdict on `data_field` for one row of data. Such a row is mostly one field of all an
 * array's elements, so the next sample often asks the same. */
typedef struct {
  guint64 offset, n_bytes; /* the offset is within an element */
  gboolean is_known, holds;
} FieldVerdict;

static gboolean
field_matches(const FwProfile *profile, guint32 sample, const FwFilter *comparison,
              FieldVerdict *verdicts)
{
  const FwType *type = profile->data[profile->datum[sample]].type;
  FieldVerdict *last = &verdicts[profile->datum[sample]];
  guint64 offset = fw_profile_value(profile, sample, FW_FIELD_DATA_OFFSET);
  guint64 n_bytes = fw_profile_value(profile, sample, FW_FIELD_ACCESS_SIZE);
  guint64 folded;

  if (!type || !fw_profile_has(profile, sample, FW_FIELD_DATA_OFFSET))
    return FALSE;
  /* An access that leaves the array touches less than one that enters the next element. */
  if (type->size > 0 && offset + n_bytes > type->size)
    return fw_comparison_holds_for_fields(comparison, type, offset, n_bytes);
  folded = type->element ? offset % type->element->size : offset;
  if (!last->is_known || last->offset != folded || last->n_bytes != n_bytes)
    *last = (FieldVerdict){
        .offset = folded,
        .n_bytes = n_bytes,
        .is_known = TRUE,
        .holds = fw_comparison_holds_for_fields(comparison, type, offset, n_bytes),
    };
  return last->holds;
}

static void
match_fields(const FwProfile *profile, const FwFilter *comparison, guint64 *bits)
{
  g_autofree FieldVerdict *verdicts = g_new0(FieldVerdict, profile->n_data);

  if (profile->datum)
    FILL_BITS(bits, 0, profile->n_samples, field_matches(profile, i, comparison, verdicts));
}

static void
match_waker_stack(const FwProfile *profile, const FwFilter *comparison, guint64 *bits)
{
  if (profile->waker_stack)
    look_up_verdicts(profile, profile->waker_stack, judge_whole_stacks(profile, comparison), bits);
}

/* @bits start as zeros. */
static void
match_comparison(const FwProfile *profile, const FwFilter *comparison, gboolean is_negated,
                 guint64 *bits)
{
  guint traits = comparison->term->traits;

  if (traits & FW_FROM_EVENT)
    look_up_packed_verdicts(profile, &profile->event_indexes, judge_events(profile, comparison),
                            bits);
  else if (traits & FW_FROM_TASK)
    look_up_packed_verdicts(profile, &profile->task_ids, judge_tasks(profile, comparison), bits);
  else if (traits & (FW_FROM_SYMBOL | FW_FROM_FRAME | FW_FROM_STACK))
    look_up_verdicts(profile, profile->stack, judge_stacks(profile, comparison), bits);
  else if (traits & FW_FROM_WAKER_STACK)
    match_waker_stack(profile, comparison, bits);
  else if (comparison->term->field == FW_FIELD_DATA_OBJECT)
    match_data(profile, comparison, bits);
  else if (comparison->term->field == FW_FIELD_DATA_FIELD)
    match_fields(profile, comparison, bits);
  else if (traits & FW_IS_WATCHED_VALUE)
    match_watched_value(profile, comparison, is_negated, bits);
  else
    match_column(profile, comparison, bits);
}

/* Folds the bits of one @child into those of its parent, which is of @kind. */
static void
combine(FwFilterKind kind, guint64 *bits, const guint64 *child, gsize n_words)
{
  switch (kind) {
  case FW_FILTER_NOT:
    for (gsize i = 0; i < n_words; i++)
      bits[i] = ~child[i];
    break;
  case FW_FILTER_ANY:
    for (gsize i = 0; i < n_words; i++)
      bits[i] |= child[i];
    break;
  default:
    for (gsize i = 0; i < n_words; i++)
      bits[i] &= child[i];
    break;
  }
}

static gsize
bit_of_piece(const FwProfile *profile, guint piece)
{
  return FW_MATCH_WORDS(profile->n_samples) * 64 + piece;
}

static gboolean
get_bit(const guint64 *bits, gsize index)
{
  return FW_HAS(bits[index / 64], index % 64);
}

static void
put_bit(guint64 *bits, gsize index, gboolean value)
{
  bits[index / 64] &= ~(1ULL << index % 64);
  bits[index / 64] |= (guint64)value << index % 64;
}

/* A piece has its own time, and is like its wait in all else. */
static void
match_pieces(const FwProfile *profile, const FwFilter *comparison, const GArray *pieces,
             guint64 *bits)
{
  gboolean is_time_range = fw_comparison_is_time_range(comparison);
  struct fw_range range = {0};

  if (is_time_range)
    range = fw_comparison_range(comparison, (FwBasis){.start_ns = profile->start_ns});
  for (guint i = 0; i < pieces->len; i++) {
    const FwWaitPiece *piece = &g_array_index(pieces, FwWaitPiece, i);

    put_bit(bits, bit_of_piece(profile, i),
            is_time_range ? fw_range_has(&range, piece->start_ns) : get_bit(bits, piece->sample));
  }
}

/* @is_negated says that an odd number of negations is around @filter. */
static guint64 *
match(const FwProfile *profile, const FwFilter *filter, const GArray *pieces, gboolean is_negated)
{
  gsize n_words = FW_MATCH_WORDS(profile->n_samples) + FW_MATCH_WORDS(pieces->len);
  guint64 *bits = g_new0(guint64, n_words + 1);

  if (filter->kind == FW_FILTER_COMPARISON) {
    match_comparison(profile, filter, is_negated, bits);
    match_pieces(profile, filter, pieces, bits);
    return bits;
  }
  if (filter->kind == FW_FILTER_NOT)
    is_negated = !is_negated;
  if (filter->kind != FW_FILTER_ANY)
    memset(bits, 0xff, n_words * sizeof *bits);
  for (guint i = 0; i < filter->children->len; i++) {
    g_autofree guint64 *child = match(profile, filter->children->pdata[i], pieces, is_negated);

    combine(filter->kind, bits, child, n_words);
  }
  return bits;
}

guint64 *
fw_match_with_parts(const FwProfile *profile, const FwFilter *filter, GArray **parts)
{
  g_autoptr(GArray) pieces = fw_wait_pieces_cut(profile, filter);
  guint64 *bits = match(profile, filter, pieces, FALSE);

  /* A wait's own bit is that of its first piece, so later pieces can only add to it. */
  *parts = g_array_new(FALSE, FALSE, sizeof(FwWaitPiece));
  for (guint i = 0; i < pieces->len; i++) {
    const FwWaitPiece *piece = &g_array_index(pieces, FwWaitPiece, i);

    if (get_bit(bits, bit_of_piece(profile, i))) {
      put_bit(bits, piece->sample, TRUE);
      g_array_append_vals(*parts, piece, 1);
    }
  }
  return bits;
}

guint64 *
fw_match(const FwProfile *profile, const FwFilter *filter)
{
  g_autoptr(GArray) parts = NULL;

  return fw_match_with_parts(profile, filter, &parts);
}

guint64 *
fw_match_any_filter(const FwProfile *profile, gconstpointer filter)
{
  return fw_match(profile, filter);
}
