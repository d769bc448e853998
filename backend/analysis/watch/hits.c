#include "analysis/watch/hits.h"

#include "analysis/tables/samples.h"
#include "base/int-map.h"
#include "base/text.h"

gboolean
fw_profile_has_watchpoints(const FwProfile *profile)
{
  for (guint i = 0; i < profile->events->len; i++)
    if (((FwEvent *)profile->events->pdata[i])->watch.access)
      return TRUE;
  return FALSE;
}

FwSelection *
fw_selection_for_event(FwSelection *selection, const FwEvent *event)
{
  return event == selection->event ? fw_selection_ref(selection)
                                   : fw_selection_of_events(selection, event, NULL);
}

FwSelection *
fw_selection_for_watchpoint(FwSelection *selection)
{
  const FwEvent *chosen = selection->event;

  for (guint i = 0; i < selection->profile->events->len && !selection->event->watch.access; i++) {
    const FwEvent *event = selection->profile->events->pdata[i];

    if (event->watch.access &&
        (!chosen->watch.access || (!selection->matches[chosen->index] && selection->matches[i])))
      chosen = event;
  }
  return fw_selection_for_event(selection, chosen);
}

const FwFrame *
fw_blamed_frame(const FwProfile *profile, guint32 stack)
{
  for (guint32 at = stack; at; at = profile->stacks[at].parent) {
    const FwDso *dso = fw_profile_leaf(profile, at)->dso;

    if (dso && !dso->is_kernel &&
        !fw_frame_is_from_header(&profile->frames[profile->stacks[at].frame]) &&
        !g_str_has_prefix(dso->path, "/usr/lib") && !g_str_has_prefix(dso->path, "/lib"))
      return &profile->frames[profile->stacks[at].frame];
  }
  return &profile->frames[profile->stacks[stack].frame];
}

/* The function, line, file, and what it called to make the access. */
static void
put_blame(const FwProfile *profile, guint32 stack, FwCell *cells)
{
  const FwFrame *frame = stack ? fw_blamed_frame(profile, stack) : NULL;

  cells[0] = fw_text_cell(frame ? frame->symbol->name : NULL);
  cells[1] = fw_optional_cell(frame && frame->file, frame ? frame->line : 0);
  cells[2] = fw_text_cell(frame ? frame->file : NULL);
  cells[3] = fw_text_cell(frame && frame->symbol != fw_profile_leaf(profile, stack)
                              ? fw_profile_leaf(profile, stack)->name
                              : NULL);
}

#define BLAME_COLUMNS                                                                              \
  {"symbol", N_("Function"), FW_CELL_FUNCTION}, {"line", N_("Line"), FW_CELL_ID},                  \
      {"file", N_("File"), FW_CELL_PATH},                                                          \
  {                                                                                                \
    "inside", N_("Inside"), FW_CELL_TEXT                                                           \
  }

static const FwColumn hit_columns[] = {
    {"time_ns", N_("Time"), FW_CELL_TIME},
    {"event", NULL, FW_CELL_TEXT},
    {"pid", NULL, FW_CELL_ID},
    {"tid", N_("TID"), FW_CELL_ID},
    {"comm", N_("Thread"), FW_CELL_TEXT},
    {"mem_op", N_("Access"), FW_CELL_TEXT},
    {"addr", NULL, FW_CELL_ADDRESS},
    {"data_object", N_("Object"), FW_CELL_TEXT},
    {"old_value", N_("Old Value"), FW_CELL_VALUE},
    {"value", N_("Value"), FW_CELL_VALUE},
    {"value_source", NULL, FW_CELL_TEXT},
    {"value_uncertain", NULL, FW_CELL_COUNT},
    {"value_note", N_("From"), FW_CELL_TEXT},
    {"ip", NULL, FW_CELL_ADDRESS},
    {"stack", NULL, FW_CELL_TEXT},
    BLAME_COLUMNS,
    {NULL},
};

/* The table's own text is a path for each stack. */
static void
get_hit(const FwTable *table, guint row, FwCell *cells)
{
  const FwProfile *profile = table->selection->profile;
  const char *const *texts = table->texts;
  guint32 sample = table->selection->samples[row];
  const FwTask *task = &profile->tasks[profile->task[sample]];
  FwCell address = fw_sample_cell(profile, sample, FW_FIELD_ADDR),
         access = fw_sample_cell(profile, sample, FW_FIELD_DATA_SRC);
  FwCell source = fw_sample_cell(profile, sample, FW_FIELD_VALUE_SOURCE);
  const FwCell values[] = {
      fw_sample_cell(profile, sample, FW_FIELD_TIME),
      fw_text_cell(table->selection->event->name),
      fw_optional_cell(task->pid >= 0, task->pid),
      fw_optional_cell(task->tid >= 0, task->tid),
      fw_text_cell(task->comm),
      fw_text_cell(access.is_set ? fw_data_src_word(access.number, FW_FIELD_MEM_OP) : NULL),
      address,
      fw_data_cell(profile, sample),
      fw_sample_cell(profile, sample, FW_FIELD_OLD_VALUE),
      fw_sample_cell(profile, sample, FW_FIELD_VALUE),
      fw_text_cell(!source.is_set                     ? NULL
                   : source.number & FW_SOURCE_MEMORY ? "memory"
                                                      : "instruction"),
      fw_optional_cell(source.is_set, (source.number & FW_SOURCE_UNCERTAIN) != 0),
      fw_text_cell(source.is_set ? fw_value_source_describe(source.number) : NULL),
      fw_sample_cell(profile, sample, FW_FIELD_IP),
      fw_text_cell(texts[profile->stack[sample]]),
  };

  memcpy(cells, values, sizeof values);
  put_blame(profile, profile->stack[sample], cells + G_N_ELEMENTS(values));
}

FwTable *
fw_hits_table(FwSelection *given)
{
  static const FwTableKind kind = {hit_columns, get_hit};
  g_autoptr(FwSelection) selection = fw_selection_for_watchpoint(given);
  const FwProfile *profile = selection->profile;

  FwTable *table = fw_table_new(&kind, selection, NULL);
  g_autoptr(GString) path = g_string_new(NULL);

  table->texts = g_new0(const char *, profile->n_stacks);
  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 stack = profile->stack[selection->samples[i]];

    if (stack && !table->texts[stack])
      table->texts[stack] =
          g_string_chunk_insert(table->strings, fw_profile_write_path(profile, stack, path));
  }
  return table;
}

typedef struct {
  guint32 last; /* sample */
  guint32 hits, threads, uncertain;
} Writer;

static const FwColumn writer_columns[] = {
    {"hits", N_("Hits"), FW_CELL_COUNT},
    {"last_value", N_("Last Value"), FW_CELL_VALUE},
    BLAME_COLUMNS,
    {"percent", N_("Share"), FW_CELL_SHARE},
    {"threads", N_("Threads"), FW_CELL_COUNT},
    {"uncertain", N_("Uncertain"), FW_CELL_COUNT},
    {NULL},
};

static void
get_writer(const FwTable *table, guint row, FwCell *cells)
{
  const FwProfile *profile = table->selection->profile;
  const Writer *writer = &g_array_index(table->rows, Writer, row);

  cells[0] = FW_NUMBER(writer->hits);
  cells[1] = fw_sample_cell(profile, writer->last, FW_FIELD_VALUE);
  put_blame(profile, profile->stack[writer->last], cells + 2);
  cells[6] = FW_SHARE(writer->hits, table->selection->n_samples);
  cells[7] = FW_NUMBER(writer->threads);
  cells[8] = FW_NUMBER(writer->uncertain);
}

static char *
writer_clause(const FwTable *table, guint row)
{
  const FwProfile *profile = table->selection->profile;
  guint32 stack = profile->stack[g_array_index(table->rows, Writer, row).last];
  const FwFrame *frame = stack ? fw_blamed_frame(profile, stack) : NULL;
  gboolean is_leaf = frame && frame->symbol == fw_profile_leaf(profile, stack);
  g_autofree char *function =
      frame ? fw_filter_clause(is_leaf ? "symbol" : "stack", FW_OP_EQ, frame->symbol->name) : NULL;
  g_autofree char *rest =
      !frame        ? NULL
      : !is_leaf    ? fw_filter_clause("symbol", FW_OP_EQ, fw_profile_leaf(profile, stack)->name)
      : frame->file ? g_strdup_printf("line == %u", frame->line)
                    : NULL;

  return frame ? fw_filter_join(function, rest) : NULL;
}

static int
compare_hits(gconstpointer a, gconstpointer b, gpointer direction)
{
  return GPOINTER_TO_INT(direction) *
         FW_COMPARE(((const Writer *)a)->hits, ((const Writer *)b)->hits);
}

static FwTable *
make_writers(FwSelection *given, int direction)
{
  static const FwTableKind kind = {writer_columns, get_writer, writer_clause};
  g_autoptr(FwSelection) selection = fw_selection_for_watchpoint(given);
  const FwProfile *profile = selection->profile;
  g_autofree guint32 *numbers = g_new0(guint32, profile->n_stacks); /* 1 + each stack's row */
  GArray *rows = g_array_new(FALSE, TRUE, sizeof(Writer));
  g_auto(FwIntMap) lines = {0}, threads = {0};

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i], stack = profile->stack[sample];
    Writer *writer;

    if (!numbers[stack]) {
      const FwFrame *frame = stack ? fw_blamed_frame(profile, stack) : NULL;

      /* Without lines, each instruction stands for itself. */
      numbers[stack] = fw_int_map_intern(&lines,
                                         !frame        ? 0
                                         : frame->file ? fw_pair(frame->symbol->id, frame->line)
                                                       : frame->id,
                                         rows->len + 1);
      g_array_set_size(rows, MAX(rows->len, numbers[stack]));
    }
    writer = &g_array_index(rows, Writer, numbers[stack] - 1);
    writer->last = sample;
    writer->hits++;
    writer->threads +=
        fw_int_map_intern(&threads,
                          fw_pair(numbers[stack], profile->tasks[profile->task[sample]].tid),
                          i + 1) == i + 1;
    writer->uncertain +=
        (fw_sample_cell(profile, sample, FW_FIELD_VALUE_SOURCE).number & FW_SOURCE_UNCERTAIN) != 0;
  }
  g_array_sort_with_data(rows, compare_hits, GINT_TO_POINTER(direction));
  return fw_table_new(&kind, selection, rows);
}

FwTable *
fw_writers_table(FwSelection *selection)
{
  return make_writers(selection, -1);
}

FwTable *
fw_rare_writers_table(FwSelection *selection)
{
  return make_writers(selection, 1);
}

static char *
format_value(const FwProfile *profile, guint32 sample, FwField slot)
{
  const FwEvent *event = profile->events->pdata[profile->event[sample]];
  FwCell cell = fw_sample_cell(profile, sample, slot);

  return cell.is_set ? fw_value_format(&event->watch, cell.number) : g_strdup("?");
}

char *
fw_hit_explain(const FwProfile *profile, guint32 sample, gboolean with_stack)
{
  const FwEvent *event = profile->events->pdata[profile->event[sample]];
  const FwTask *task = &profile->tasks[profile->task[sample]];
  FwCell source = fw_sample_cell(profile, sample, FW_FIELD_VALUE_SOURCE);
  g_autofree char *object = fw_profile_data_name(profile, sample);
  g_autofree char *before = format_value(profile, sample, FW_FIELD_OLD_VALUE);
  g_autofree char *after = format_value(profile, sample, FW_FIELD_VALUE);
  g_autoptr(GPtrArray) lines = g_ptr_array_new_null_terminated(16, g_free, TRUE);
  guint32 stack = profile->stack[sample];

  if (source.is_set)
    g_ptr_array_add(lines,
                    g_strdup_printf(_("%s: %s → %s (from %s)"), object ? object : event->name,
                                    before, after, fw_value_source_describe(source.number)));
  else
    g_ptr_array_add(lines, g_strdup(object ? object : event->name));
  g_ptr_array_add(
      lines,
      g_strdup_printf(_("At %.6f s, in thread %lld, %s"),
                      (double)(gint64)(fw_sample_cell(profile, sample, FW_FIELD_TIME).number -
                                       profile->start_ns) /
                          1e9,
                      (long long)task->tid, task->comm ? task->comm : FW_UNKNOWN));
  for (; stack; stack = with_stack ? profile->stacks[stack].parent : 0) {
    const FwFrame *frame = with_stack ? &profile->frames[profile->stacks[stack].frame]
                                      : fw_blamed_frame(profile, stack);
    g_autofree char *file = frame->file ? g_path_get_basename(frame->file) : NULL;

    g_ptr_array_add(lines,
                    file ? g_strdup_printf("%s  %s:%u", frame->symbol->name, file, frame->line)
                         : g_strdup(frame->symbol->name));
  }
  return fw_printable_lines(lines);
}
