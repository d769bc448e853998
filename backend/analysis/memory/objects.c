#include "analysis/memory/objects.h"

#include "analysis/memory/memory.h"
#include "analysis/memory/tally.h"
#include "base/int-map.h"
#include "base/text.h"

typedef struct {
  const FwData *hottest; /* the costliest of the object's fields; NULL if it has no name */
  gboolean has_address;
  FwTally tally;
  FwWeight tiers[FW_N_TIERS];
  guint32 n_threads;
  guint64 size;
  const char *level_mix, *hottest_field; /* or NULL */
} Row;

static const FwColumn columns[] = {
    FW_TALLY_COLUMNS,
    {.key = "threads", .title = N_("Threads"), .type = FW_CELL_COUNT},
    {.key = "size", .title = N_("Bytes"), .type = FW_CELL_COUNT},
    {.key = "kind", .title = N_("Kind"), .type = FW_CELL_TEXT},
    {.key = "level_mix", .title = N_("Levels"), .type = FW_CELL_TEXT, .needs = FW_BIT(WEIGHT)},
    {.key = "hottest_field", .title = N_("Hottest Field"), .type = FW_CELL_TEXT},
    {.key = "data_object", .title = N_("Object"), .type = FW_CELL_TEXT},
    /* The samples of each plain FwTier. */
    {.key = "l1", .type = FW_CELL_COUNT},
    {.key = "lfb", .type = FW_CELL_COUNT},
    {.key = "l2", .type = FW_CELL_COUNT},
    {.key = "l3", .type = FW_CELL_COUNT},
    {.key = "ram", .type = FW_CELL_COUNT},
    {.key = "remote", .type = FW_CELL_COUNT},
    {.key = "other_level", .type = FW_CELL_COUNT},
    {.key = "unknown_level", .type = FW_CELL_COUNT},
    FW_TALLY_COST_COLUMNS,
    {0},
};

static const char *
object_name(const Row *row)
{
  if (row->hottest)
    return row->hottest->object;
  return row->has_address ? FW_UNKNOWN : "[no address]";
}

static void
get_row(const FwTable *table, guint index, FwCell *cells)
{
  const Row *row = &g_array_index(table->rows, Row, index);
  gboolean has_levels = fw_event_has_levels(table->selection->event);
  guint64 samples[FW_N_TIERS] = {0};

  cells = fw_tally_put(&row->tally, table->selection, cells);
  *cells++ = FW_NUMBER(row->n_threads);
  *cells++ = fw_optional_cell(row->size != 0, row->size);
  *cells++ = fw_text_cell(row->hottest ? fw_data_kind_names[row->hottest->kind] : NULL);
  *cells++ = fw_text_cell(row->level_mix);
  *cells++ = fw_text_cell(row->hottest_field);
  *cells++ = fw_text_cell(object_name(row));
  for (FwTier tier = 0; tier < FW_N_TIERS; tier++)
    samples[fw_tier_plain(tier)] += row->tiers[tier].samples;
  for (FwTier tier = 0; tier < FW_N_TIERS; tier++)
    if (tier == fw_tier_plain(tier))
      *cells++ = fw_optional_cell(has_levels || tier == FW_TIER_UNKNOWN, samples[tier]);
  fw_tally_put_cost(&row->tally, table->selection, cells);
}

char *
fw_object_clause(const char *object)
{
  if (!object)
    return g_strdup("addr >= 0 && !(data_object ~ \"*\")");
  return fw_filter_clause("data_object", FW_OP_EQ, object);
}

static char *
get_clause(const FwTable *table, guint index)
{
  const Row *row = &g_array_index(table->rows, Row, index);

  if (!row->has_address)
    return g_strdup(FW_NO_ADDRESS_CLAUSE);
  return fw_object_clause(row->hottest ? row->hottest->object : NULL);
}

/* Such as "L1 90.0%, RAM 10.0%", or NULL if no level is known. */
static char *
describe_level_mix(const Row *row)
{
  GString *mix;

  if (row->tiers[FW_TIER_UNKNOWN].samples == row->tally.all.samples)
    return NULL;
  mix = g_string_new(NULL);
  for (FwTier tier = 0; tier < FW_N_TIERS; tier++) {
    g_autofree char *share = NULL;

    if (row->tiers[tier].samples == 0)
      continue;
    share = fw_format_share(row->tiers[tier].cost, row->tally.all.cost);
    if (mix->len > 0)
      g_string_append(mix, ", ");
    g_string_append_printf(mix, "%s %s", fw_tier_title(tier), share);
  }
  return g_string_free(mix, FALSE);
}

/* Such as ".rows[].key", or NULL if the object has no fields. */
static char *
describe_field(const FwData *field)
{
  if (!field || (*field->path == '\0' && *field->rest == '\0'))
    return NULL;
  return g_strconcat(field->path, field->stride ? "[]" : "", field->rest, NULL);
}

/* Adds up one row for each object, in the order of their first samples. */
static GArray *
add_up_rows(const FwSelection *selection)
{
  const FwProfile *profile = selection->profile;
  const guint32 no_address = profile->n_data; /* takes the place of an object */
  g_autofree guint32 *objects = fw_profile_group_data(profile);
  g_autofree guint32 *row_numbers = g_new0(guint32, no_address + 1); /* 1 + each object's row */
  g_autofree guint64 *field_costs = g_new0(guint64, profile->n_data);
  g_auto(FwIntMap) threads = {0}; /* the pairs of a row and a thread that were seen */
  GArray *rows = g_array_new(FALSE, TRUE, sizeof(Row));

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];
    guint32 field = fw_profile_data_id(profile, sample);
    gboolean has_address = fw_profile_has(profile, sample, FW_FIELD_ADDR);
    guint32 object = has_address ? objects[field] : no_address;
    gint64 tid = profile->tasks[profile->task[sample]].tid;
    FwWeight weight = {.samples = 1, .cost = fw_selection_cost(selection, sample)};
    gsize known_threads = threads.used;
    Row *row;

    if (row_numbers[object] == 0) {
      g_array_set_size(rows, rows->len + 1);
      row_numbers[object] = rows->len;
    }
    row = &g_array_index(rows, Row, row_numbers[object] - 1);
    row->has_address = has_address;
    row->size = MAX(row->size, profile->data[field].size);
    fw_tally_add(&row->tally, selection, sample);
    fw_weight_add(&row->tiers[fw_profile_tier(profile, sample)], weight);

    fw_int_map_intern(&threads, fw_pair(object, tid), TRUE);
    if (threads.used > known_threads)
      row->n_threads++;

    if (field == 0)
      continue;
    field_costs[field] += weight.cost;
    if (!row->hottest || field_costs[field] > field_costs[row->hottest->id])
      row->hottest = &profile->data[field];
  }
  return rows;
}

static int
costliest_first(gconstpointer left, gconstpointer right)
{
  const Row *a = left, *b = right;

  return FW_COMPARE(b->tally.all.cost, a->tally.all.cost);
}

FwTable *
fw_objects_table(FwSelection *given)
{
  static const FwTableKind kind = {
      .columns = columns, .get_row = get_row, .get_clause = get_clause};
  g_autoptr(FwSelection) selection = fw_selection_for_memory(given);
  GArray *rows = add_up_rows(selection);
  FwTable *table;

  g_array_sort(rows, costliest_first);
  table = fw_table_new(&kind, selection, rows);
  for (guint i = 0; i < rows->len; i++) {
    Row *row = &g_array_index(rows, Row, i);

    row->level_mix = fw_table_keep(table, describe_level_mix(row));
    row->hottest_field = fw_table_keep(table, describe_field(row->hottest));
  }
  return table;
}
