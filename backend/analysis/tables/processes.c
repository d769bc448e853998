/* A branch's id is its place among the tree's nodes, and the table's rows are the ids in sight. */
#include "analysis/tables/processes.h"

#include "analysis/tables/process-tree.h"

typedef struct {
  FwProcessTree *tree;
  guint8 *is_closed; /* by id */
} Details;

static const FwColumn columns[] = {
    {.key = "percent", .type = FW_CELL_SHARE},
    {.key = "cost", .title = N_("Self"), .type = FW_CELL_COST},
    {.key = "samples", .title = N_("Samples"), .type = FW_CELL_COUNT},
    {.key = "first_ns", .type = FW_CELL_TIME},
    {.key = "last_ns", .type = FW_CELL_TIME},
    {.key = "threads", .title = N_("Threads"), .type = FW_CELL_COUNT},
    {.key = "pid", .title = N_("PID"), .type = FW_CELL_ID},
    {.key = "comm", .type = FW_CELL_TEXT},
    {.key = "unit", .type = FW_CELL_TEXT},
    {.key = "total_percent", .title = N_("Share"), .type = FW_CELL_SHARE},
    {.key = "total_cost", .title = N_("Total"), .type = FW_CELL_COST},
    {.key = "total_samples", .type = FW_CELL_COUNT},
    {.key = "depth", .type = FW_CELL_COUNT},
    {.key = "ppid", .type = FW_CELL_ID},
    {.key = "start_ns", .title = N_("Start"), .type = FW_CELL_TIME},
    {.key = "end_ns", .title = N_("End"), .type = FW_CELL_TIME},
    {.key = "command", .title = N_("Command"), .type = FW_CELL_COMMAND},
    {0},
};

static const char *const shown_keys[] = {
    "total_percent", "total_cost", "cost", "samples", "threads",
    "start_ns",      "end_ns",     "pid",  "command", NULL,
};

static const FwProcessNode *
node_at(const FwProcessTree *tree, guint32 id)
{
  return &g_array_index(tree->nodes, FwProcessNode, id);
}

static guint32
id_of_row(const FwTable *table, guint row)
{
  return g_array_index(table->rows, guint32, row);
}

static const FwProcessNode *
node_of_row(const FwTable *table, guint row)
{
  const Details *details = table->details;

  return node_at(details->tree, id_of_row(table, row));
}

static FwCell
known_number(gint64 number)
{
  return fw_optional_cell(number >= 0, number);
}

static FwCell
command_cell(const FwExecution *execution)
{
  FwCell cell = fw_text_cell(execution->command ? execution->command : execution->name);

  cell.number = execution->is_copy;
  return cell;
}

static void
get_row(const FwTable *table, guint row, FwCell *cells)
{
  const FwSelection *selection = table->selection;
  const FwProcessNode *node = node_of_row(table, row);
  const FwExecution *execution = &node->execution;
  gboolean has_times = node->own.samples > 0 && FW_HAS(selection->profile->fields, FW_FIELD_TIME);

  *cells++ = FW_SHARE(node->own.cost, selection->cost);
  *cells++ = FW_NUMBER(node->own.cost);
  *cells++ = FW_NUMBER(node->own.samples);
  *cells++ = fw_optional_cell(has_times, node->first_ns);
  *cells++ = fw_optional_cell(has_times, node->last_ns);
  *cells++ = FW_NUMBER(node->n_threads);
  *cells++ = known_number(execution->pid);
  *cells++ = fw_text_cell(execution->name);
  *cells++ = fw_text_cell(selection->event->unit);
  *cells++ = FW_SHARE(node->total.cost, selection->cost);
  *cells++ = FW_NUMBER(node->total.cost);
  *cells++ = FW_NUMBER(node->total.samples);
  *cells++ = FW_NUMBER(node->depth);
  *cells++ = known_number(execution->ppid);
  *cells++ = known_number(execution->start_ns);
  *cells++ = known_number(execution->end_ns);
  *cells = command_cell(execution);
}

static char *
get_clause(const FwTable *table, guint row)
{
  const FwProcessNode *node = node_of_row(table, row);
  guint64 start_ns = table->selection->profile->start_ns;
  GString *clause;

  if (node->execution.pid < 0)
    return NULL;
  clause = g_string_new(NULL);
  g_string_printf(clause, "pid == %" G_GINT64_FORMAT, node->execution.pid);
  if (node->from_ns > start_ns)
    g_string_append_printf(clause, " && time >= %" G_GUINT64_FORMAT "ns", node->from_ns - start_ns);
  if (node->to_ns > 0)
    g_string_append_printf(clause, " && time < %" G_GUINT64_FORMAT "ns",
                           MAX(node->to_ns, start_ns) - start_ns);
  return g_string_free(clause, FALSE);
}

static FwBranch
get_branch(const FwTable *table, guint row)
{
  const Details *details = table->details;
  const FwProcessTree *tree = details->tree;
  guint32 id = id_of_row(table, row);
  guint32 depth = node_at(tree, id)->depth;
  gboolean has_children = id + 1 < tree->nodes->len && node_at(tree, id + 1)->depth > depth;

  return (FwBranch){
      .id = id,
      .depth = depth,
      .has_children = has_children,
      .is_open = has_children && !details->is_closed[id],
  };
}

static void
free_details(gpointer data)
{
  Details *details = data;

  fw_process_tree_unref(details->tree);
  g_free(details->is_closed);
  g_free(details);
}

static const char *
explain_missing_arguments(const FwProfile *profile)
{
  const char *source = fw_profile_meta(profile, FW_META_ARGUMENTS);

  if (profile->is_summed)
    return _("The imported file has no processes.");
  if (!source)
    return _("This session has no tree of processes, and no arguments. Record again to get them.");
  if (strcmp(source, FW_ARGUMENTS_OMITTED) == 0)
    return _("Arguments were left out of this recording.");
  if (strcmp(source, FW_ARGUMENTS_NOT_IN_FILE) == 0)
    return _("perf.data has only the names of programs, and not their arguments.");
  if (strcmp(source, FW_ARGUMENTS_FROM_PROC) == 0)
    return _("Without privileges, arguments are read from /proc a moment after a program starts. "
             "One that had ended by then has only its name.");
  return NULL;
}

static GArray *
list_ids_in_sight(const Details *details)
{
  GArray *ids = g_array_new(FALSE, FALSE, sizeof(guint32));
  guint32 deepest_in_sight = G_MAXUINT32;

  for (guint32 id = 0; id < details->tree->nodes->len; id++) {
    guint32 depth = node_at(details->tree, id)->depth;

    if (depth > deepest_in_sight)
      continue;
    g_array_append_val(ids, id);
    deepest_in_sight = details->is_closed[id] ? depth : G_MAXUINT32;
  }
  return ids;
}

static FwTable *open_all(const FwTable *table);

/* It takes @details. */
static FwTable *
make_table(FwSelection *selection, Details *details)
{
  static const FwTableKind kind = {
      .columns = columns,
      .shown_keys = shown_keys,
      .get_row = get_row,
      .get_clause = get_clause,
      .free_details = free_details,
      .get_branch = get_branch,
      .open_all = open_all,
  };
  FwTable *table = fw_table_new(&kind, selection, list_ids_in_sight(details));

  table->details = details;
  table->note = explain_missing_arguments(selection->profile);
  if (selection->profile->n_executions > 1) {
    fw_table_hide(table, "samples");
    fw_table_hide(table, "threads");
  } else {
    fw_table_hide(table, "total_cost");
    fw_table_hide(table, "start_ns");
    fw_table_hide(table, "end_ns");
  }
  return table;
}

/* It takes @tree. */
static Details *
new_details(FwProcessTree *tree)
{
  Details *details = g_new(Details, 1);

  *details = (Details){.tree = tree, .is_closed = g_malloc0(tree->nodes->len + 1)};
  return details;
}

static Details *
copy_details(const Details *details)
{
  Details *copy = new_details(fw_process_tree_ref(details->tree));

  memcpy(copy->is_closed, details->is_closed, details->tree->nodes->len);
  return copy;
}

static FwTable *
open_all(const FwTable *table)
{
  const Details *details = table->details;

  return make_table(table->selection, new_details(fw_process_tree_ref(details->tree)));
}

FwTable *
fw_processes_table(FwSelection *selection)
{
  return make_table(selection, new_details(fw_process_tree_new(selection)));
}

FwTable *
fw_processes_table_toggle(const FwTable *table, guint32 id)
{
  Details *details = copy_details(table->details);

  if (id < details->tree->nodes->len)
    details->is_closed[id] = !details->is_closed[id];
  return make_table(table->selection, details);
}

FwTable *
fw_processes_table_reveal(const FwTable *table, guint32 id)
{
  Details *details = copy_details(table->details);
  guint32 depth = id < details->tree->nodes->len ? node_at(details->tree, id)->depth : 0;

  /* A node's parent is the nearest one before it that is less deep. */
  while (depth > 0) {
    id--;
    if (node_at(details->tree, id)->depth < depth) {
      details->is_closed[id] = FALSE;
      depth--;
    }
  }
  return make_table(table->selection, details);
}

guint
fw_processes_table_row(const FwTable *table, guint32 id)
{
  guint row = 0;

  while (row < table->n_rows && id_of_row(table, row) != id)
    row++;
  return row;
}
