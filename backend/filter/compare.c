/* Every comparison of numbers becomes the one form that the evaluator knows: (value & mask) lies in
 * a range, which may wrap round. The bounds are worked out in 128 bits, so that `> MAX` and `< 0`
 * come out as empty ranges and do not overflow. */
#include "filter/compare.h"

#include "base/text.h"

#include <fnmatch.h>

#define ALL_BITS G_MAXUINT64

static const struct fw_range never = {.mask = 0, .low = 1, .span = 0};

/* Both bounds are included. */
static struct fw_range
between(guint64 mask, FwWide low, FwWide high)
{
  low = MAX(low, 0);
  high = MIN(high, (FwWide)G_MAXUINT64);
  if (low > high)
    return never;
  return (struct fw_range){.mask = mask, .low = (guint64)low, .span = (guint64)(high - low)};
}

static struct fw_range
complement(struct fw_range range)
{
  return (struct fw_range){
      .mask = range.mask, .low = range.low + range.span + 1, .span = ALL_BITS - range.span - 1};
}

/* A time with a unit counts from the start of the recording. */
static FwWide
number_of(const FwFilter *comparison, const FwLiteral *literal, guint64 start_ns)
{
  if (comparison->term->kind == FW_KIND_TIME && literal->is_duration &&
      comparison->op != FW_OP_BITS)
    return literal->number + start_ns;
  return literal->number;
}

static struct fw_range
equal_to(const FwTerm *term, FwWide value)
{
  /* As in perf, `mem_remote == 0` asks only that the hardware's bit is clear, so `na` matches. */
  if (term->field == FW_FIELD_MEM_REMOTE && value == 0)
    return between(FW_REMOTE_YES, 0, 0);
  if (term->kind == FW_KIND_FLAGS && value != 0)
    return between((guint64)value, value, value);
  return between(ALL_BITS, value, value);
}

/* An ordered comparison never matches `na`, which is the highest or the lowest of a term's values.
 */
static struct fw_range
ordered(const FwFilter *comparison, FwWide low, FwWide high)
{
  const FwTerm *term = comparison->term;
  const FwNamedValue *na = fw_term_find_value(term, "na");
  gboolean na_is_highest = term->field == FW_FIELD_MEM_LVL || term->field == FW_FIELD_MEM_REMOTE;

  if (!na)
    return between(ALL_BITS, low, high);
  if (comparison->op != FW_OP_IN && strcmp(comparison->value.text, na->name) == 0)
    return never;
  if (na_is_highest)
    return between(ALL_BITS, low, MIN(high, (FwWide)na->value - 1));
  return between(ALL_BITS, MAX(low, (FwWide)na->value + 1), high);
}

/* The least watched value that is not below @literal. */
static FwWide
least_from(const FwLiteral *literal, FwValueType type)
{
  if (type == FW_VALUE_REAL)
    return (gint64)fw_value_from_real(literal->real);
  return literal->is_fraction ? literal->number + 1 : literal->number;
}

/* The least watched value that is above @literal. */
static FwWide
least_above(const FwLiteral *literal, FwValueType type)
{
  if (type == FW_VALUE_REAL)
    return least_from(literal, type) + 1;
  return literal->number + 1;
}

/* Signed values are moved up by 2^63, so that the range can be cut to 64 bits like any other. Moved
 * back, it wraps round, which the evaluator allows. */
static struct fw_range
watched_value_range(const FwFilter *comparison, FwValueType type)
{
  const FwLiteral *value = &comparison->value;
  FwWide bias = type == FW_VALUE_SIGNED || type == FW_VALUE_REAL ? (FwWide)1 << 63 : 0;
  FwWide low = -bias;
  FwWide end = (FwWide)1 << 64; /* the first value that does not match */
  struct fw_range range;

  switch (comparison->op) {
  case FW_OP_LT:
    end = least_from(value, type);
    break;
  case FW_OP_LE:
    end = least_above(value, type);
    break;
  case FW_OP_GT:
    low = least_above(value, type);
    break;
  case FW_OP_GE:
    low = least_from(value, type);
    break;
  case FW_OP_IN:
    low = least_from(value, type);
    end = least_from(&comparison->upper, type);
    break;
  default:
    low = least_from(value, type);
    end = least_above(value, type);
    break;
  }
  range = between(ALL_BITS, low + bias, end - 1 + bias);
  if (range.mask != never.mask)
    range.low -= (guint64)bias;
  return comparison->op == FW_OP_NE ? complement(range) : range;
}

struct fw_range
fw_comparison_range(const FwFilter *comparison, FwBasis basis)
{
  guint64 start_ns = basis.start_ns;
  FwWide value = number_of(comparison, &comparison->value, start_ns);

  if (comparison->term->kind == FW_KIND_VALUE && comparison->op != FW_OP_BITS)
    return watched_value_range(comparison, basis.value_type);

  switch (comparison->op) {
  case FW_OP_EQ:
    return equal_to(comparison->term, value);
  case FW_OP_NE:
    return complement(equal_to(comparison->term, value));
  case FW_OP_LT:
    return ordered(comparison, 0, value - 1);
  case FW_OP_LE:
    return ordered(comparison, 0, value);
  case FW_OP_GT:
    return ordered(comparison, value + 1, G_MAXUINT64);
  case FW_OP_GE:
    return ordered(comparison, value, G_MAXUINT64);
  case FW_OP_IN:
    return ordered(comparison, value, number_of(comparison, &comparison->upper, start_ns) - 1);
  default:
    /* `&` holds if anything is left under the mask. */
    return between((guint64)value, 1, G_MAXUINT64);
  }
}

gsize
fw_comparison_literal_length(const FwFilter *comparison)
{
  if (comparison->op == FW_OP_GLOB)
    return strcspn(comparison->value.text, "*?[\\");
  return strlen(comparison->value.text);
}

gboolean
fw_comparison_finds(const FwFilter *comparison, const char *text)
{
  if (comparison->op == FW_OP_GLOB)
    return fnmatch(comparison->value.text, text, 0) == 0;
  return strcmp(comparison->value.text, text) == 0;
}

/* The result of a comparison of text, given whether the text was @found. */
static gboolean
apply_operator(const FwFilter *comparison, gboolean found)
{
  return comparison->op == FW_OP_NE ? !found : found;
}

gboolean
fw_comparison_holds(const FwFilter *comparison, const char *text)
{
  return text && apply_operator(comparison, fw_comparison_finds(comparison, text));
}

/* A comparison whose text has a slash is about a file's path. Any other is about its name.
 * A function answers to its signature too. */
static const char *
compared_text(const FwFilter *comparison, FwTextSource source)
{
  FwField field = comparison->term->field;
  gboolean names_function =
      field == FW_FIELD_SYMBOL || field == FW_FIELD_STACK || field == FW_FIELD_WAKER_STACK;

  if (names_function && source.symbol &&
      g_strcmp0(source.symbol->signature, comparison->value.text) == 0)
    return source.symbol->signature;
  source.wants_path = strchr(comparison->value.text, '/') != NULL;
  return fw_field_text(field, &source);
}

gboolean
fw_comparison_finds_text(const FwFilter *comparison, FwTextSource source)
{
  const char *text = compared_text(comparison, source);

  return text && fw_comparison_finds(comparison, text);
}

gboolean
fw_comparison_holds_for_text(const FwFilter *comparison, FwTextSource source)
{
  return fw_comparison_holds(comparison, compared_text(comparison, source));
}

gboolean
fw_comparison_holds_for_frame(const FwFilter *comparison, const FwFrame *frame)
{
  struct fw_range range;

  if (comparison->term->field != FW_FIELD_LINE)
    return fw_comparison_holds_for_text(comparison,
                                        (FwTextSource){.frame = frame, .symbol = frame->symbol});
  if (!frame->file)
    return FALSE;
  range = fw_comparison_range(comparison, (FwBasis){0});
  return fw_range_has(&range, frame->line);
}

gboolean
fw_comparison_holds_for_data(const FwFilter *comparison, const FwData *data, guint64 address)
{
  const char *text = comparison->value.text;
  g_autofree char *name = fw_data_name(data, address);
  gboolean names_container;

  if (comparison->op == FW_OP_GLOB)
    return fw_comparison_finds(comparison, data->object) || fw_comparison_finds(comparison, name);
  /* The object's own name may have a dot, as "libc.so" does. It is not a field of "libc". */
  names_container = strlen(text) >= strlen(data->object) && fw_data_name_is_within(name, text);
  return apply_operator(comparison, names_container || fw_comparison_finds(comparison, name));
}

typedef struct {
  const FwFilter *comparison;
  GString *path;
  gboolean is_found;
} FieldSearch;

/* A member is known by the length of its path, because those inside it only add to that. */
static gsize
try_member(gsize outer_length, const FwType *owner, guint32 index, gpointer data)
{
  FieldSearch *search = data;

  g_string_truncate(search->path, outer_length);
  fw_field_path_append(search->path, &owner->members[index]);
  if (search->path->len > 0 && fw_comparison_finds(search->comparison, search->path->str))
    search->is_found = TRUE;
  return search->path->len;
}

gboolean
fw_comparison_holds_for_fields(const FwFilter *comparison, const FwType *type, guint64 offset,
                               guint64 n_bytes)
{
  g_autoptr(GString) path = g_string_new(NULL);
  FieldSearch search = {.comparison = comparison, .path = path};

  fw_type_visit(type, offset, n_bytes, try_member, &search);
  return apply_operator(comparison, search.is_found);
}

static gboolean
holds_for_sample_fields(const FwFilter *comparison, const FwSample *sample)
{
  const FwValues *values = &sample->values;

  if (!sample->data || !sample->data->type || !FW_HAS(values->present, FW_FIELD_DATA_OFFSET))
    return FALSE;
  return fw_comparison_holds_for_fields(comparison, sample->data->type,
                                        values->slot[FW_FIELD_DATA_OFFSET],
                                        values->slot[FW_FIELD_ACCESS_SIZE]);
}

static gboolean
holds_for_path(const FwFilter *comparison, const FwSample *sample)
{
  g_autoptr(GString) path = g_string_new(NULL);

  for (guint depth = sample->n_frames; depth > 0; depth--) {
    if (depth < sample->n_frames)
      g_string_append_c(path, ';');
    g_string_append(path, sample->frames[depth - 1]->symbol->name);
  }
  return fw_comparison_holds(comparison, path->str);
}

/* A sample without a stack has no such field, so even `!=` is false. */
static gboolean
holds_for_stack(const FwFilter *comparison, FwFrame *const *frames, guint n_frames)
{
  gboolean is_found = FALSE;

  for (guint depth = 0; depth < n_frames && !is_found; depth++)
    is_found =
        fw_comparison_finds_text(comparison, (FwTextSource){.symbol = frames[depth]->symbol});
  return n_frames > 0 && apply_operator(comparison, is_found);
}

gboolean
fw_comparison_holds_for_sample(const FwFilter *comparison, const FwSample *sample)
{
  const FwTerm *term = comparison->term;

  if (term->traits & (FW_FROM_TASK | FW_FROM_EVENT))
    return fw_comparison_holds_for_text(
        comparison, (FwTextSource){.task = sample->task, .event = sample->event});
  if (term->field == FW_FIELD_DATA_FIELD)
    return holds_for_sample_fields(comparison, sample);
  if (term->field == FW_FIELD_DATA_OBJECT)
    return sample->data && fw_comparison_holds_for_data(comparison, sample->data,
                                                        sample->values.slot[FW_FIELD_ADDR]);
  if (term->traits & FW_FROM_WAKER_STACK)
    return holds_for_stack(comparison, sample->waker_frames, sample->n_waker_frames);
  if (sample->n_frames == 0)
    return FALSE;
  if (term->field == FW_FIELD_PATH)
    return holds_for_path(comparison, sample);
  if (term->traits & FW_FROM_STACK)
    return holds_for_stack(comparison, sample->frames, sample->n_frames);
  return fw_comparison_holds_for_frame(comparison, sample->frames[0]);
}
