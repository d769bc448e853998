#include "analysis/memory/layout-text.h"

#include "analysis/memory/hot-fields.h"
#include "analysis/memory/memory.h"
#include "base/text.h"

const char *
fw_layout_row_name(const FwLayout *layout, guint index)
{
  const FwLayoutRow *row = fw_layout_row(layout, index);
  gsize outer_length = strlen(fw_layout_row(layout, 0)->path);

  switch (row->kind) {
  case FW_LAYOUT_WHOLE:
    return layout->name;
  case FW_LAYOUT_HOLE:
    return "[hole]";
  case FW_LAYOUT_PADDING:
    return "[padding]";
  default:
    break;
  }
  if (*row->member->name)
    return outer_length > 0 ? row->path + outer_length + strlen(".") : row->path;
  if (row->member->is_base)
    return "[base]";
  return row->type->kind == FW_TYPE_KIND_UNION ? "[union]" : "[struct]";
}

/* A heap block has the type of an array even if it holds one struct. */
static gboolean
has_elements(const FwLayout *layout)
{
  const FwLayoutRow *whole = fw_layout_row(layout, 0);

  return whole->type->element && (whole->member || layout->object.size > whole->size);
}

char *
fw_layout_row_type(const FwLayout *layout, guint index)
{
  const FwLayoutRow *row = fw_layout_row(layout, index);

  if (!row->type || layout->stretches)
    return NULL;
  if (index == 0 && !has_elements(layout))
    return g_strdup(fw_type_innermost(row->type)->name);
  if (row->member && row->member->n_bits > 0)
    return g_strdup_printf("%s : %u", row->type->name, row->member->n_bits);
  return g_strdup(row->type->name);
}

const char *
fw_layout_row_verdict(const FwLayoutRow *row)
{
  if (row->kind != FW_LAYOUT_FIELD)
    return NULL;
  switch (row->heat) {
  case FW_FIELD_IS_HOT:
    return NC_("table cell", "hot");
  case FW_FIELD_IS_COLD:
    return NC_("table cell", "cold");
  default:
    return NC_("table cell", "no samples");
  }
}

/* Filters */

/* A base class or a nameless member is matched by the named fields inside it. */
static void
list_field_clauses(const FwLayout *layout, guint index, GPtrArray *clauses)
{
  const FwLayoutRow *row = fw_layout_row(layout, index);
  guint end = fw_layout_row_end(layout, index);

  if (row->member && *row->member->name) {
    g_ptr_array_add(clauses, fw_filter_clause("data_field", FW_OP_EQ, row->path));
    return;
  }
  for (guint inner = index + 1; inner < end; inner = fw_layout_row_end(layout, inner))
    list_field_clauses(layout, inner, clauses);
}

char *
fw_layout_row_clause(const FwLayout *layout, guint index)
{
  const FwLayoutRow *row = fw_layout_row(layout, index);
  g_autofree char *object = fw_filter_clause("data_object", FW_OP_EQ, layout->object.data->object);
  g_autoptr(GPtrArray) clauses = g_ptr_array_new_null_terminated(1, g_free, TRUE);
  g_autofree char *fields = NULL;

  if (fw_layout_row_is_gap(row))
    return NULL;
  if (!row->member)
    return g_steal_pointer(&object);
  if (layout->stretches)
    return g_strdup_printf("%s, data_offset in %" G_GUINT64_FORMAT "..%" G_GUINT64_FORMAT, object,
                           row->offset, row->offset + row->size);
  list_field_clauses(layout, index, clauses);
  if (clauses->len == 0)
    return NULL;
  fields = g_strjoinv(" || ", (char **)clauses->pdata);
  return g_strdup_printf("%s, %s", object, fields);
}

/* One row */

static void G_GNUC_PRINTF(2, 3) add_line(GPtrArray *lines, const char *format, ...)
{
  g_autofree char *line = NULL;
  va_list args;

  va_start(args, format);
  line = g_strdup_vprintf(format, args);
  va_end(args);
  g_ptr_array_add(lines, fw_printable(line));
}

static char *
format_bytes(guint64 n_bytes)
{
  g_autofree char *count = fw_format_count(n_bytes);

  return g_strdup_printf(ngettext("%s byte", "%s bytes", n_bytes), count);
}

static void
explain_accesses(const FwLayout *layout, const FwLayoutRow *row, GPtrArray *lines)
{
  const FwSelection *selection = layout->selection;
  g_autofree char *cost = fw_memory_format_cost(selection, row->all.cost);
  g_autofree char *share = fw_format_share(row->all.cost, fw_layout_row(layout, 0)->all.cost);
  g_autofree char *loads = fw_format_share(row->costs[FW_LOAD], row->all.cost);
  g_autofree char *stores = fw_format_share(row->costs[FW_STORE], row->all.cost);
  g_autofree char *levels = fw_level_mix_describe(&row->levels);
  g_autofree char *n_samples = fw_format_count(row->all.samples);

  add_line(lines, _("%s, which is %s of the whole"), cost, share);
  if (row->costs[FW_OTHER_ACCESS] < row->all.cost)
    add_line(lines, _("Loads %s, stores %s"), loads, stores);
  if (levels && fw_event_is_simulated(selection->event))
    add_line(lines, _("Simulated: %s"), levels);
  else if (levels)
    add_line(lines, "%s", levels);
  add_line(lines, _("Samples: %s, threads: %u"), n_samples, row->n_threads);
}

char *
fw_layout_row_explain(const FwLayout *layout, guint index)
{
  const FwLayoutRow *row = fw_layout_row(layout, index);
  g_autoptr(GPtrArray) lines = g_ptr_array_new_null_terminated(1, g_free, TRUE);
  g_autofree char *type = fw_layout_row_type(layout, index);
  g_autofree char *size = format_bytes(row->size);
  g_autofree char *offset = fw_format_count(row->offset);

  add_line(lines, "%s%s%s", fw_layout_row_name(layout, index), type ? " · " : "", type ? type : "");
  add_line(lines, _("%s at offset %s"), size, offset);
  if (row->all.samples > 0)
    explain_accesses(layout, row, lines);
  else if (!fw_layout_row_is_gap(row))
    add_line(lines, "%s", _("No samples. It may still be used, but too rarely to be sampled."));
  return g_strjoinv("\n", (char **)lines->pdata);
}

/* Notes */

static void
note_type(const FwLayout *layout, GPtrArray *notes)
{
  const FwData *data = layout->object.data;

  if (layout->stretches)
    add_line(notes, "%s",
             _("The type of these heap blocks is not known, so the rows are offsets in a block. A "
               "type is found where code built with -g gives a new block straight to a typed "
               "pointer, and the block’s size fits that type."));
  else if (data->kind == FW_DATA_BLOCK)
    add_line(notes,
             _("The type %s is a guess, from “%s”, which received the heap blocks. It is wrong if "
               "they also hold other data."),
             fw_type_innermost(data->type)->name, data->receiver ? data->receiver : "?");
  if (has_elements(layout))
    add_line(notes, "%s", _("The figures are sums over all elements."));
  if (layout->other_cost > 0) {
    g_autofree char *share = fw_format_share(layout->other_cost, layout->object.cost);

    add_line(notes, _("Left out: %s of the cost under this name, whose data has another type."),
             share);
  }
}

/* Whether several wholes fit in a cache line, and no sampled one lay across two. */
static gboolean
shares_lines_evenly(const FwLayout *layout)
{
  guint64 size = fw_layout_row(layout, 0)->size;

  if (size == 0 || size >= FW_LINE_BYTES || FW_LINE_BYTES % size != 0)
    return FALSE;
  for (guint start = 0; start < FW_LINE_BYTES; start++)
    if (FW_HAS(layout->starts, start) && start % size != 0)
      return FALSE;
  return TRUE;
}

/* Returns whether the lines differ from one whole to another. */
static gboolean
note_shifting(const FwLayout *layout, GPtrArray *notes)
{
  const FwLayoutRow *whole = fw_layout_row(layout, 0);
  g_autofree char *size = format_bytes(whole->size);

  if (has_elements(layout) && whole->size % FW_LINE_BYTES != 0)
    add_line(notes,
             _("An element has %s, which is no multiple of 64, so the cache lines shift between "
               "elements."),
             size);
  else if (__builtin_popcountll(layout->starts) > 1)
    add_line(notes, "%s",
             _("Its copies are aligned differently, so the cache lines shift between them."));
  else
    return FALSE;
  return TRUE;
}

static void
note_lines(const FwLayout *layout, GPtrArray *notes)
{
  guint size = MIN(fw_layout_row(layout, 0)->size, FW_LINE_BYTES);

  if (has_elements(layout) && shares_lines_evenly(layout))
    add_line(notes, _("%u elements share each cache line."), FW_LINE_BYTES / size);
  else if (note_shifting(layout, notes))
    add_line(notes, _("They are shown for one that begins at byte %u of a line."), layout->start);
  else if (layout->start != 0)
    add_line(notes, _("It begins at byte %u of a cache line."), layout->start);
}

static void
note_hot_fields(const FwLayout *layout, GPtrArray *notes)
{
  const FwLayoutRow *whole = fw_layout_row(layout, 0);
  FwHotFields hot = fw_hot_fields_measure(layout);
  g_autofree char *n_hot = fw_format_count(hot.n_bytes);
  g_autofree char *size = format_bytes(whole->size);

  if (fw_layout_has_open_arrays(layout)) {
    add_line(notes, "%s", _("Within an array, offsets and lines are those of its first element."));
    return;
  }
  if (layout->stretches || hot.n_bytes == 0 || hot.n_bytes >= whole->size)
    return;
  if (hot.n_lines > hot.n_lines_needed)
    add_line(
        notes,
        _("The hot fields take %s of %s. They lie on %llu cache lines, and would fit on %llu."),
        n_hot, size, (unsigned long long)hot.n_lines, (unsigned long long)hot.n_lines_needed);
  else
    add_line(notes, _("The hot fields take %s of %s."), n_hot, size);
}

static gboolean
has_unsampled_fields(const FwLayout *layout)
{
  for (guint i = 0; i < layout->rows->len; i++) {
    const FwLayoutRow *row = fw_layout_row(layout, i);

    if (!fw_layout_row_is_gap(row) && row->heat == FW_FIELD_IS_UNSAMPLED)
      return TRUE;
  }
  return FALSE;
}

GPtrArray *
fw_layout_notes(const FwLayout *layout)
{
  GPtrArray *notes = g_ptr_array_new_null_terminated(1, g_free, TRUE);
  const FwSelection *selection = layout->selection;

  note_hot_fields(layout, notes);
  note_type(layout, notes);
  note_lines(layout, notes);
  if (!FW_HAS(selection->profile->fields, FW_FIELD_ACCESS_SIZE) && !layout->stretches)
    add_line(notes, "%s", _("These accesses have no size, so each counts only where it begins."));
  if (has_unsampled_fields(layout))
    add_line(notes, "%s", _("A field without samples may still be used, but rarely."));
  return notes;
}
