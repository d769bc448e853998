#include "filter/compare.h"

#include "base/text.h"

#include <fnmatch.h>

#define ALL_BITS G_MAXUINT64

static const struct fw_range never = {.mask = 0, .low = 1, .span = 0};

static struct fw_range
between(guint64 mask, FwWide low, FwWide high)
{
  low = MAX(low, 0);
  high = MIN(high, (FwWide)G_MAXUINT64);
  return low > high ? never : (struct fw_range){mask, (guint64)low, (guint64)(high - low)};
}

static struct fw_range
complement(struct fw_range range)
{
  return (struct fw_range){range.mask, range.low + range.span + 1, ALL_BITS - range.span - 1};
}

static FwWide
number_of(const FwFilter *comparison, const FwLiteral *literal, guint64 start_ns)
{
  gboolean from_start = comparison->term->kind == FW_KIND_TIME && literal->is_duration;

  return literal->number + (from_start && comparison->op != FW_OP_BITS ? start_ns : 0);
}

static struct fw_range
equal_to(const FwTerm *term, FwWide value)
{
  if (term->field == FW_FIELD_MEM_REMOTE && value == 0)
    return between(1, 0, 0);
  return between(term->kind == FW_KIND_FLAGS && value != 0 ? (guint64)value : ALL_BITS, value,
                 value);
}

/* An ordered comparison, which leaves out `na`. That is at one end of each term's numbers. */
static struct fw_range
ordered(const FwFilter *comparison, FwWide low, FwWide high)
{
  const FwTerm *term = comparison->term;
  const FwNamedValue *na = fw_term_find_value(term, "na");

  if (!na)
    return between(ALL_BITS, low, high);
  if (comparison->op != FW_OP_IN && strcmp(comparison->value.text, na->name) == 0)
    return never;
  if (term->field == FW_FIELD_MEM_LVL || term->field == FW_FIELD_MEM_REMOTE)
    return between(ALL_BITS, low, MIN(high, (FwWide)na->value - 1));
  return between(ALL_BITS, MAX(low, (FwWide)na->value + 1), high);
}

/* The least value that is not below @literal; or with @above, that is above it. */
static FwWide
value_from(const FwLiteral *literal, FwValueType type, gboolean above)
{
  if (type == FW_VALUE_REAL)
    return (FwWide)(gint64)fw_value_from_real(literal->real) + above;
  return literal->number + (above || literal->is_fraction);
}

/* A signed range wraps round, which is all that the evaluator needs. */
static struct fw_range
value_range(const FwFilter *comparison, FwValueType type)
{
  FwOp op = comparison->op;
  FwWide shift = type == FW_VALUE_SIGNED || type == FW_VALUE_REAL ? (FwWide)1 << 63 : 0;
  FwWide low = op == FW_OP_LT || op == FW_OP_LE
                   ? -shift
                   : value_from(&comparison->value, type, op == FW_OP_GT);
  FwWide end = op == FW_OP_GT || op == FW_OP_GE ? (FwWide)1 << 64
               : op == FW_OP_IN                 ? value_from(&comparison->upper, type, FALSE)
                                : value_from(&comparison->value, type, op != FW_OP_LT);
  struct fw_range range = between(ALL_BITS, low + shift, end - 1 + shift);

  range.low -= range.mask ? (guint64)shift : 0;
  return op == FW_OP_NE ? complement(range) : range;
}

struct fw_range
fw_comparison_range(const FwFilter *comparison, FwBasis basis)
{
  guint64 start_ns = basis.start_ns;
  FwWide value = number_of(comparison, &comparison->value, start_ns);

  if (comparison->term->kind == FW_KIND_VALUE && comparison->op != FW_OP_BITS)
    return value_range(comparison, basis.value_type);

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
    return between((guint64)value, 1, G_MAXUINT64);
  }
}

gboolean
fw_comparison_finds(const FwFilter *comparison, const char *text)
{
  if (comparison->op == FW_OP_GLOB)
    return fnmatch(comparison->value.text, text, 0) == 0;
  return strcmp(comparison->value.text, text) == 0;
}

gboolean
fw_comparison_holds(const FwFilter *comparison, const char *text)
{
  return text && fw_comparison_finds(comparison, text) != (comparison->op == FW_OP_NE);
}

gboolean
fw_comparison_holds_for_frame(const FwFilter *comparison, const FwFrame *frame)
{
  FwField field = comparison->term->field;
  const FwDso *dso = frame->symbol->dso;
  const char *path = field == FW_FIELD_DSO ? (dso ? dso->path : NULL) : frame->file;
  struct fw_range range;

  if (field == FW_FIELD_SYMBOL)
    return fw_comparison_holds(comparison, frame->symbol->name);
  if (!path)
    return FALSE;
  if (field == FW_FIELD_LINE) {
    range = fw_comparison_range(comparison, (FwBasis){0});
    return fw_range_has(&range, frame->line);
  }
  if (strchr(comparison->value.text, '/'))
    return fw_comparison_holds(comparison, path);
  return fw_comparison_holds(comparison, field == FW_FIELD_DSO ? dso->name : fw_file_name(path));
}

gboolean
fw_comparison_holds_for_data(const FwFilter *comparison, const FwData *data, guint64 address)
{
  g_autofree char *name = fw_data_name(data, address);

  if (comparison->op == FW_OP_GLOB)
    return fw_comparison_finds(comparison, data->object) || fw_comparison_finds(comparison, name);
  return (fw_comparison_finds(comparison, name) ||
          (strlen(comparison->value.text) >= strlen(data->object) &&
           fw_data_name_is_within(name, comparison->value.text))) == (comparison->op == FW_OP_EQ);
}

static gboolean
holds_for_stack(const FwFilter *comparison, const FwSample *sample)
{
  g_autoptr(GString) path = NULL;
  gboolean found = FALSE;

  switch (comparison->term->field) {
  case FW_FIELD_STACK:
    for (guint i = 0; i < sample->n_frames && !found; i++)
      found = fw_comparison_finds(comparison, sample->frames[i]->symbol->name);
    return found != (comparison->op == FW_OP_NE);
  case FW_FIELD_PATH:
    path = g_string_new(NULL);
    for (guint i = sample->n_frames; i-- > 0;) {
      g_string_append(path, sample->frames[i]->symbol->name);
      g_string_append(path, i ? ";" : "");
    }
    return fw_comparison_holds(comparison, path->str);
  default:
    return fw_comparison_holds_for_frame(comparison, sample->frames[0]);
  }
}

gboolean
fw_comparison_holds_for_sample(const FwFilter *comparison, const FwSample *sample)
{
  switch (comparison->term->field) {
  case FW_FIELD_COMM:
    return fw_comparison_holds(comparison, sample->task->comm);
  case FW_FIELD_CGROUP:
    return fw_comparison_holds(comparison, sample->task->cgroup);
  case FW_FIELD_EVENT:
    return fw_comparison_holds(comparison, sample->event->name);
  case FW_FIELD_DATA_OBJECT:
    return sample->data && fw_comparison_holds_for_data(comparison, sample->data,
                                                        sample->values.slot[FW_FIELD_ADDR]);
  default:
    return sample->n_frames > 0 && holds_for_stack(comparison, sample);
  }
}
