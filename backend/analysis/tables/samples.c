#include "analysis/tables/samples.h"

#include "model/field-text.h"

/* The sample of one row. */
typedef struct {
  const FwProfile *profile;
  const FwEvent *event;
  const FwSelection *selection;
  guint32 index;
} Sample;

/* Where a column comes from: either a field, whose row in field-table.h describes it, or a function
 * together with a description of its own. */
typedef struct {
  FwField field;
  gboolean is_always_shown; /* even if no sample has the field */
  FwCellType type;          /* if it is not the usual one for the field's kind */

  FwCell (*compute)(const Sample *sample);
  FwColumn column;
} Source;

static FwCell
cost_cell(const Sample *sample)
{
  return fw_optional_cell(fw_profile_has(sample->profile, sample->index, FW_FIELD_PERIOD),
                          fw_selection_cost(sample->selection, sample->index));
}

static FwCell
unit_cell(const Sample *sample)
{
  return fw_text_cell(sample->event->unit);
}

static FwCell
stack_id_cell(const Sample *sample)
{
  guint32 stack = sample->profile->stack[sample->index];

  return fw_optional_cell(stack != 0, stack);
}

static FwCell
waker_stack_id_cell(const Sample *sample)
{
  guint32 stack = fw_profile_waker_stack(sample->profile, sample->index);

  return fw_optional_cell(stack != 0, stack);
}

static FwCell
addr_source_cell(const Sample *sample)
{
  if (!fw_profile_has(sample->profile, sample->index, FW_FIELD_ADDR))
    return (FwCell){0};
  return fw_text_cell(sample->event->addr_source);
}

/* The table starts with these. Every other FW_IN_REPORT field follows, in the order of its row. To
 * add a computed column, first list those here, so that no released column moves. */
static const Source leading_sources[] = {
    {.field = FW_FIELD_TIME},
    {.field = FW_FIELD_EVENT},
    {.field = FW_FIELD_PID, .is_always_shown = TRUE},
    {.field = FW_FIELD_TID, .is_always_shown = TRUE},
    {.field = FW_FIELD_COMM, .is_always_shown = TRUE},
    {.field = FW_FIELD_CPU},
    {.field = FW_FIELD_PERIOD},
    {.compute = cost_cell, .column = {.key = "cost", .title = N_("Cost"), .type = FW_CELL_COST}},
    {.compute = unit_cell, .column = {.key = "unit", .type = FW_CELL_TEXT}},
    {.field = FW_FIELD_IP, .is_always_shown = TRUE},
    {.field = FW_FIELD_SYMBOL, .is_always_shown = TRUE, .type = FW_CELL_FUNCTION},
    {.field = FW_FIELD_DSO, .is_always_shown = TRUE},
    {.compute = stack_id_cell, .column = {.key = "stack_id", .type = FW_CELL_ID}},
    {.field = FW_FIELD_ADDR},
    {.compute = addr_source_cell,
     .column =
         {.key = "addr_source", .title = N_("From"), .type = FW_CELL_TEXT, .needs = FW_BIT(ADDR)}},
    {.field = FW_FIELD_DATA_SRC, .type = FW_CELL_ADDRESS},
    {.field = FW_FIELD_MEM_OP},
    {.field = FW_FIELD_MEM_LVL},
    {.field = FW_FIELD_WEIGHT},
    {.field = FW_FIELD_DATA_OBJECT},
    {.field = FW_FIELD_DATA_PGSZ},
    {.field = FW_FIELD_DURATION},
    {.field = FW_FIELD_WAIT_REASON},
    {.field = FW_FIELD_WAKER_TID},
    {.compute = waker_stack_id_cell, .column = {.key = "waker_stack_id", .type = FW_CELL_ID}},
};

/* The columns of the table, which are worked out once. Each has a term or a function. */
static struct {
  FwColumn columns[FW_MAX_COLUMNS + 1];
  const FwTerm *terms[FW_MAX_COLUMNS];
  FwCell (*compute[FW_MAX_COLUMNS])(const Sample *sample);
  guint length;
} layout;

static FwCellType
usual_cell_type(FwFieldKind kind)
{
  switch (kind) {
  case FW_KIND_NUMBER:
    return FW_CELL_ID;
  case FW_KIND_ADDRESS:
    return FW_CELL_ADDRESS;
  case FW_KIND_TIME:
    return FW_CELL_TIME;
  case FW_KIND_DURATION:
    return FW_CELL_DURATION;
  case FW_KIND_VALUE:
    return FW_CELL_VALUE;
  case FW_KIND_COUNT:
  case FW_KIND_PERIOD:
    return FW_CELL_COUNT;
  case FW_KIND_SIZE:
    return FW_CELL_SIZE;
  default:
    return FW_CELL_TEXT;
  }
}

static void
add_column(const Source *source)
{
  guint at = layout.length;
  const FwTerm *term;

  g_assert(at < FW_MAX_COLUMNS);
  layout.length++;
  if (source->compute) {
    layout.compute[at] = source->compute;
    layout.columns[at] = source->column;
    return;
  }
  term = fw_term_for_field(source->field);
  layout.terms[at] = term;
  layout.columns[at] = (FwColumn){
      .key = fw_term_public_name(term),
      .title = term->title,
      .type = source->type ? source->type : usual_cell_type(term->kind),
      .needs = source->is_always_shown ? 0 : 1ULL << term->field,
  };
}

static gboolean
has_column(const FwTerm *term)
{
  for (guint i = 0; i < layout.length; i++)
    if (layout.terms[i] == term)
      return TRUE;
  return FALSE;
}

static gpointer
make_layout(gpointer unused)
{
  for (guint i = 0; i < G_N_ELEMENTS(leading_sources); i++)
    add_column(&leading_sources[i]);
  for (const FwTerm *term = fw_terms(); term->name; term++)
    if ((term->traits & FW_IN_REPORT) && !has_column(term))
      add_column(&(Source){.field = term->field});
  return NULL;
}

static FwCell
text_cell(const Sample *sample, const FwTerm *term)
{
  const FwProfile *profile = sample->profile;
  guint32 stack = profile->stack[sample->index];
  FwTextSource source = {.task = fw_profile_task(profile, sample->index), .event = sample->event};

  if (FW_HAS(FW_FIELDS_OF_STACK, term->field)) {
    if (stack == 0)
      return (FwCell){0};
    source.frame = &profile->frames[profile->stacks[stack].frame];
    source.symbol = source.frame->symbol;
  }
  if (term->field == FW_FIELD_SYMBOL)
    return fw_function_cell(source.symbol);
  return fw_text_cell(fw_field_text(term->field, &source));
}

static FwCell
task_number_cell(const Sample *sample, FwField field)
{
  const FwProfile *profile = sample->profile;
  gint64 number = fw_task_number(fw_profile_task(profile, sample->index), field);

  return fw_optional_cell(number >= 0, number);
}

/* A slot, or a part of the data source. A value that has a word is shown as that word. */
static FwCell
number_cell(const Sample *sample, const FwTerm *term)
{
  FwCell cell = fw_sample_cell(sample->profile, sample->index, fw_field_slot(term->field));

  if (!cell.is_set)
    return cell;
  if (term->traits & FW_FROM_DATA_SRC)
    cell.number = fw_data_src_part(cell.number, term->field);
  if (term->values)
    return fw_text_cell(fw_term_word(term, cell.number));
  return cell;
}

static FwCell
field_cell(const Sample *sample, const FwTerm *term)
{
  if (fw_field_has_text(term->field))
    return text_cell(sample, term);
  if (term->traits & FW_FROM_TASK)
    return task_number_cell(sample, term->field);
  if (term->traits & FW_FROM_DATA)
    return fw_data_cell(sample->profile, sample->index);
  return number_cell(sample, term);
}

static void
get_row(const FwTable *table, guint row, FwCell *cells)
{
  const FwSelection *selection = table->selection;
  const FwProfile *profile = selection->profile;
  Sample sample = {.profile = profile,
                   .event = selection->event,
                   .selection = selection,
                   .index = selection->samples[row]};

  if (sample.event->is_wall_clock)
    sample.event = fw_profile_event(profile, sample.index);
  for (guint i = 0; i < layout.length; i++) {
    if (layout.terms[i])
      cells[i] = field_cell(&sample, layout.terms[i]);
    else
      cells[i] = layout.compute[i](&sample);
  }
}

FwTable *
fw_samples_table(FwSelection *selection)
{
  static const FwTableKind kind = {.columns = layout.columns, .get_row = get_row};
  static GOnce once = G_ONCE_INIT;

  g_once(&once, make_layout, NULL);
  return fw_table_new(&kind, selection, NULL);
}
