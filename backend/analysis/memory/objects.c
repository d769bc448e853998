#include "analysis/memory/objects.h"

#include "analysis/memory/footprint.h"
#include "analysis/memory/level-mix.h"
#include "analysis/memory/memory.h"
#include "analysis/memory/tally.h"
#include "base/int-map.h"
#include "base/text.h"

typedef struct {
  const FwData *hottest; /* the costliest of the object's fields; NULL if it has no name */
  gboolean has_address;
  FwTally tally;
  guint64 store_cost;
  FwLevelMix levels;
  guint32 level_samples[FW_N_TIERS]; /* by plain tier */
  guint32 n_threads;
  guint64 least_size, size; /* they differ if its heap blocks do */
  FwFootprint footprint;
  FwFit fit;
  const char *hottest_field, *size_text, *footprint_text, *fit_text; /* or NULL */
} Row;

static const FwColumn columns[] = {
    FW_TALLY_COLUMNS,
    {.key = "threads", .title = N_("Threads"), .type = FW_CELL_COUNT},
    {.key = "size", .title = N_("Size"), .type = FW_CELL_BYTES},
    {.key = "kind", .title = N_("Kind"), .type = FW_CELL_WORD},
    {.key = "level_mix", .title = N_("Levels"), .type = FW_CELL_LEVELS},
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
    {.key = "misses", .title = N_("Misses"), .type = FW_CELL_REAL},
    {.key = "store_percent", .title = N_("Stores"), .type = FW_CELL_SHARE},
    {.key = "size_of", .type = FW_CELL_TEXT},
    {.key = "touched_bytes", .title = N_("Touched"), .type = FW_CELL_BYTES},
    {.key = "touched_is", .type = FW_CELL_TEXT},
    {.key = "fits_in", .type = FW_CELL_TEXT},
    {.key = "cache_bytes", .title = N_("Fits In"), .type = FW_CELL_BYTES},
    {0},
};

/* People see the share of stores and not the samples of loads and stores, which can differ in cost
 * a millionfold. */
static const char *const shown_keys[] = {
    "data_object", "level_mix", "misses",        "percent", "touched_bytes",
    "cache_bytes", "size",      "mean_latency",  "hitm",    "store_percent",
    "threads",     "samples",   "hottest_field", "kind",    NULL,
};

static const char *
object_name(const Row *row)
{
  if (row->hottest)
    return row->hottest->object;
  return row->has_address ? FW_UNKNOWN : "[no address]";
}

static gboolean
is_heap_site(const Row *row)
{
  return row->hottest && row->hottest->kind == FW_DATA_BLOCK;
}

static const char *
size_word(const Row *row)
{
  if (row->size == 0)
    return NULL;
  if (!is_heap_site(row))
    return "object";
  return row->least_size == row->size ? "each block" : "largest block";
}

static void
put_footprint(const Row *row, FwCell *cells)
{
  static const char *const certainties[] = {
      [FW_FOOTPRINT_UNKNOWN] = NULL,
      [FW_FOOTPRINT_AT_LEAST] = "at least",
      [FW_FOOTPRINT_ESTIMATE] = "estimate",
  };
  static const char *const fitting[FW_CACHE_LEVELS] = {"l1", "l2", "l3"};
  static const char *const exceeded[FW_CACHE_LEVELS] = {"not l1", "not l2", "not l3"};
  const char *const *fit_words = row->fit.is_too_small ? exceeded : fitting;

  *cells++ = fw_bytes_cell(row->footprint.bytes, row->footprint_text);
  *cells++ = fw_text_cell(certainties[row->footprint.certainty]);
  *cells++ = fw_text_cell(row->fit_text ? fit_words[row->fit.level] : NULL);
  *cells = fw_bytes_cell(row->fit.cache_bytes, row->fit_text);
}

static void
get_row(const FwTable *table, guint index, FwCell *cells)
{
  const Row *row = &g_array_index(table->rows, Row, index);
  gboolean has_levels = fw_event_has_levels(table->selection->event);
  gboolean knows_kinds = row->tally.accesses[FW_OTHER_ACCESS] < row->tally.all.samples;

  cells = fw_tally_put(&row->tally, table->selection, cells);
  *cells++ = FW_NUMBER(row->n_threads);
  *cells++ = fw_bytes_cell(row->size, row->size_text);
  *cells++ = fw_text_cell(row->hottest ? fw_data_kind_names[row->hottest->kind] : NULL);
  *cells++ = fw_level_mix_cell(&row->levels);
  *cells++ = fw_text_cell(row->hottest_field);
  *cells++ = fw_text_cell(object_name(row));
  for (FwTier tier = 0; tier < FW_N_TIERS; tier++)
    if (tier == fw_tier_plain(tier))
      *cells++ = fw_optional_cell(has_levels || tier == FW_TIER_UNKNOWN, row->level_samples[tier]);
  cells = fw_tally_put_cost(&row->tally, table->selection, cells);
  *cells++ = fw_level_mix_misses_cell(&row->levels);
  *cells++ = knows_kinds ? FW_SHARE(row->store_cost, row->tally.all.cost) : fw_empty_cell();
  *cells++ = fw_text_cell(size_word(row));
  put_footprint(row, cells);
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

/* Texts for people. Each is NULL if there is nothing to say. */

/* A heap site may have any number of blocks, so its size is not the memory that it holds. */
static char *
describe_size(const Row *row)
{
  g_autofree char *bytes = fw_format_size(row->size);

  if (row->size == 0)
    return NULL;
  if (!is_heap_site(row))
    return g_steal_pointer(&bytes);
  if (row->least_size == row->size)
    return g_strdup_printf(_("%s a block"), bytes);
  return g_strdup_printf(_("≤ %s a block"), bytes);
}

static char *
describe_footprint(const FwFootprint *footprint)
{
  g_autofree char *bytes = fw_format_size(footprint->bytes);

  if (footprint->certainty == FW_FOOTPRINT_UNKNOWN)
    return NULL;
  return g_strconcat(footprint->certainty == FW_FOOTPRINT_ESTIMATE ? "≈ " : "≥ ", bytes, NULL);
}

static char *
describe_fit(const FwFit *fit)
{
  g_autofree char *bytes = fw_format_size(fit->cache_bytes);

  if (fit->cache_bytes == 0)
    return NULL;
  if (fit->is_too_small)
    /* Translators: under “Fits In”, such as “not L3 (4 MiB)”. */
    return g_strdup_printf(_("not L%u (%s)"), fit->level + 1, bytes);
  return g_strdup_printf("L%u (%s)", fit->level + 1, bytes);
}

/* Such as ".rows[].key", or NULL if the object has no fields. */
static char *
describe_field(const FwData *field)
{
  if (!field || (*field->path == '\0' && *field->rest == '\0'))
    return NULL;
  return g_strconcat(field->path, field->stride ? "[]" : "", field->rest, NULL);
}

/* The rows */

static void
add_sample(Row *row, const FwSelection *selection, guint32 sample)
{
  const FwProfile *profile = selection->profile;
  guint64 size = profile->data[fw_profile_data_id(profile, sample)].size;
  guint64 cost = fw_selection_cost(selection, sample);
  FwTier tier = fw_profile_tier(profile, sample);

  row->least_size = row->tally.all.samples == 0 ? size : MIN(row->least_size, size);
  row->size = MAX(row->size, size);
  fw_tally_add(&row->tally, selection, sample);
  row->levels.costs[tier] += cost;
  row->level_samples[fw_tier_plain(tier)]++;
  if (fw_access_class(fw_profile_data_src(profile, sample)) == FW_STORE)
    row->store_cost += cost;
}

/* Adds up one row for each object, in the order of their first samples. @row_indexes gets the row
 * of each selected sample. */
static GArray *
add_up_rows(const FwSelection *selection, guint32 *row_indexes)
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
    gint64 tid = fw_profile_task(profile, sample)->tid;
    gsize known_threads = threads.used;
    Row *row;

    if (row_numbers[object] == 0) {
      g_array_set_size(rows, rows->len + 1);
      row_numbers[object] = rows->len;
    }
    row_indexes[i] = row_numbers[object] - 1;
    row = &g_array_index(rows, Row, row_indexes[i]);
    row->has_address = has_address;
    add_sample(row, selection, sample);

    fw_int_map_intern(&threads, fw_pair(object, tid), TRUE);
    if (threads.used > known_threads)
      row->n_threads++;

    if (field == 0)
      continue;
    field_costs[field] += fw_selection_cost(selection, sample);
    if (!row->hottest || field_costs[field] > field_costs[row->hottest->id])
      row->hottest = &profile->data[field];
  }
  return rows;
}

/* A counting sort puts each row's samples side by side. The row of the addresses without a name is
 * not one object, and gets no footprint. */
static void
find_footprints(const FwSelection *selection, GArray *rows, const guint32 *row_indexes)
{
  g_autofree guint32 *sorted = g_new(guint32, selection->n_samples + 1);
  g_autofree guint32 *ends = g_new0(guint32, rows->len + 1);

  for (guint i = 1; i < rows->len; i++)
    ends[i] = ends[i - 1] + g_array_index(rows, Row, i - 1).tally.all.samples;
  for (guint32 i = 0; i < selection->n_samples; i++)
    sorted[ends[row_indexes[i]]++] = selection->samples[i];

  for (guint i = 0; i < rows->len; i++) {
    Row *row = &g_array_index(rows, Row, i);
    guint32 n_samples = row->tally.all.samples;

    if (row->hottest)
      row->footprint = fw_footprint_find(selection, sorted + ends[i] - n_samples, n_samples,
                                         is_heap_site(row) ? 0 : row->size);
  }
}

static int
costliest_first(gconstpointer left, gconstpointer right)
{
  const Row *a = left, *b = right;

  return FW_COMPARE(b->tally.all.cost, a->tally.all.cost);
}

static int
worst_misses_first(gconstpointer left, gconstpointer right)
{
  double a = fw_level_mix_rank(&((const Row *)left)->levels);
  double b = fw_level_mix_rank(&((const Row *)right)->levels);

  return a != b ? FW_COMPARE(b, a) : costliest_first(left, right);
}

/* All are 0 if the session does not say. */
static FwCaches
caches_of(const FwProfile *profile)
{
  const char *text = fw_profile_meta(profile, FW_META_CACHES);
  FwCaches caches;

  if (!text || !fw_caches_parse(text, &caches, NULL))
    return (FwCaches){0};
  return caches;
}

static void
describe_rows(FwTable *table)
{
  FwCaches caches = caches_of(table->selection->profile);

  for (guint i = 0; i < table->n_rows; i++) {
    Row *row = &g_array_index(table->rows, Row, i);

    row->fit = fw_footprint_fit(&row->footprint, &caches);
    fw_level_mix_keep_text(&row->levels, table);
    row->hottest_field = fw_table_keep(table, describe_field(row->hottest));
    row->size_text = fw_table_keep(table, describe_size(row));
    row->footprint_text = fw_table_keep(table, describe_footprint(&row->footprint));
    row->fit_text = fw_table_keep(table, describe_fit(&row->fit));
    if (row->footprint_text)
      table->note = _("Touched bytes are whole cache lines, estimated from the samples: ≈ is "
                      "about, and ≥ is at least.");
  }
}

static gboolean
has_hitm(const GArray *rows)
{
  for (guint i = 0; i < rows->len; i++)
    if (g_array_index(rows, Row, i).tally.hitm.samples > 0)
      return TRUE;
  return FALSE;
}

FwTable *
fw_objects_table(FwSelection *given)
{
  static const FwTableKind kind = {
      .columns = columns,
      .shown_keys = shown_keys,
      .get_row = get_row,
      .get_clause = get_clause,
  };
  g_autoptr(FwSelection) selection = fw_selection_for_memory(given);
  g_autofree guint32 *row_indexes = g_new(guint32, selection->n_samples + 1);
  GArray *rows = add_up_rows(selection, row_indexes);
  FwTable *table;

  find_footprints(selection, rows, row_indexes);
  /* A simulation counts every hit in L1, so by cost the stack would always come first. */
  g_array_sort(rows,
               fw_event_is_simulated(selection->event) ? worst_misses_first : costliest_first);
  table = fw_table_new(&kind, selection, rows);
  describe_rows(table);
  fw_table_hide_empty_columns(table);
  if (!has_hitm(rows))
    fw_table_hide(table, "hitm");
  return table;
}
