#include "analysis/memory/objects.h"

#include "analysis/memory/levels.h"
#include "analysis/memory/memory.h"
#include "base/int-map.h"
#include "base/text.h"

typedef struct {
  const FwData *hottest; /* of its parts; NULL without a name */
  gboolean has_address;
  FwTally tally;
  guint32 tiers[FW_N_TIERS], threads;
  guint64 size;
  const char *mix, *field;
} Row;

static const FwColumn columns[] = {
    FW_TALLY_COLUMNS,
    {"threads", N_("Threads"), FW_CELL_COUNT},
    {"size", N_("Bytes"), FW_CELL_COUNT},
    {"kind", N_("Kind"), FW_CELL_TEXT},
    {"level_mix", N_("Levels"), FW_CELL_TEXT, FW_BIT(WEIGHT)},
    {"hottest_field", N_("Hottest Field"), FW_CELL_TEXT},
    {"data_object", N_("Object"), FW_CELL_TEXT},
    {"l1", NULL, FW_CELL_COUNT},
    {"lfb", NULL, FW_CELL_COUNT},
    {"l2", NULL, FW_CELL_COUNT},
    {"l3", NULL, FW_CELL_COUNT},
    {"ram", NULL, FW_CELL_COUNT},
    {"remote", NULL, FW_CELL_COUNT},
    {"other_level", NULL, FW_CELL_COUNT},
    {"unknown_level", NULL, FW_CELL_COUNT},
    {NULL},
};

static void
get_row(const FwTable *table, guint index, FwCell *cells)
{
  const Row *row = &g_array_index(table->rows, Row, index);

  cells = fw_tally_put(&row->tally, table->selection, cells);
  *cells++ = FW_NUMBER(row->threads);
  *cells++ = fw_optional_cell(row->size != 0, row->size);
  *cells++ = fw_text_cell(row->hottest ? fw_data_kind_names[row->hottest->kind] : NULL);
  *cells++ = fw_text_cell(row->mix);
  *cells++ = fw_text_cell(row->field);
  *cells++ = fw_text_cell(row->hottest       ? row->hottest->object
                          : row->has_address ? FW_UNKNOWN
                                             : "[no address]");
  for (FwTier tier = 0; tier < FW_N_TIERS; tier++)
    *cells++ = fw_optional_cell(
        tier == FW_TIER_UNKNOWN || fw_event_has_levels(table->selection->event), row->tiers[tier]);
}

char *
fw_object_clause(const char *object)
{
  return object ? fw_filter_clause("data_object", FW_OP_EQ, object)
                : g_strdup("addr >= 0 && !(data_object ~ \"*\")");
}

static char *
get_clause(const FwTable *table, guint index)
{
  const Row *row = &g_array_index(table->rows, Row, index);

  return row->has_address ? fw_object_clause(row->hottest ? row->hottest->object : NULL)
                          : g_strdup(FW_NO_ADDRESS_CLAUSE);
}

static char *
describe_mix(const Row *row)
{
  GString *mix = g_string_new(NULL);

  for (FwTier tier = 0; tier < FW_N_TIERS && row->tiers[FW_TIER_UNKNOWN] < row->tally.samples;
       tier++) {
    g_autofree char *share = fw_format_share(row->tiers[tier], row->tally.samples);

    if (row->tiers[tier])
      g_string_append_printf(mix, "%s%s %s", mix->len ? ", " : "", fw_tier_title(tier), share);
  }
  return g_string_free(mix, mix->len == 0);
}

static int
hottest_first(gconstpointer a, gconstpointer b)
{
  return FW_COMPARE(((const Row *)b)->tally.samples, ((const Row *)a)->tally.samples);
}

FwTable *
fw_objects_table(FwSelection *given)
{
  static const FwTableKind kind = {columns, get_row, get_clause};
  g_autoptr(FwSelection) selection = fw_selection_for_memory(given);
  const FwProfile *profile = selection->profile;
  g_autofree guint32 *groups = fw_profile_group_data(profile);
  g_autofree guint32 *counts = g_new0(guint32, profile->n_data);
  g_autofree guint32 *numbers = g_new0(guint32, profile->n_data + 1); /* 1 + each group's row */
  GArray *rows = g_array_new(FALSE, TRUE, sizeof(Row));
  g_auto(FwIntMap) threads = {0};
  FwTable *table;

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i], id = profile->datum ? profile->datum[sample] : 0;
    gboolean has_address = fw_profile_has(profile, sample, FW_FIELD_ADDR);
    guint32 *number = &numbers[has_address ? groups[id] : profile->n_data];
    Row *row;

    *number = *number ? *number : g_array_set_size(rows, rows->len + 1)->len;
    row = &g_array_index(rows, Row, *number - 1);
    row->has_address = has_address;
    fw_tally_add(&row->tally, profile, sample);
    row->tiers[fw_tier_of(fw_profile_data_src(profile, sample))]++;
    row->threads +=
        fw_int_map_intern(&threads, fw_pair(*number, profile->tasks[profile->task[sample]].tid),
                          i + 1) == i + 1;
    if (id && ++counts[id] > (row->hottest ? counts[row->hottest->id] : 0))
      row->hottest = &profile->data[id];
    row->size = MAX(row->size, profile->data[id].size);
  }
  g_array_sort(rows, hottest_first);
  table = fw_table_new(&kind, selection, rows);
  for (guint i = 0; i < rows->len; i++) {
    Row *row = &g_array_index(rows, Row, i);
    const FwData *part = row->hottest;

    row->mix = fw_table_keep(table, describe_mix(row));
    if (part && (*part->path || *part->rest))
      row->field =
          fw_table_keep(table, g_strconcat(part->path, part->stride ? "[]" : "", part->rest, NULL));
  }
  return table;
}
