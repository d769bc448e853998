#include "analysis/allocations/holders.h"

#include "analysis/heap/sites.h"
#include "base/text.h"

typedef struct {
  FwHeapSite site;
  guint32 stack;
  FwCell share, accesses, misses;
  const char *bytes_text;
} Row;

static const FwColumn columns[] = {
    {.key = "percent", .title = N_("Share"), .type = FW_CELL_SHARE},
    {.key = "bytes", .title = N_("Bytes"), .type = FW_CELL_BYTES},
    {.key = "count", .title = N_("Count"), .type = FW_CELL_ESTIMATE},
    {.key = "site", .title = N_("Site"), .type = FW_CELL_TEXT},
    {.key = "temporary_percent", .title = N_("Temporary"), .type = FW_CELL_SHARE},
    {.key = "accesses_percent", .title = N_("Accesses"), .type = FW_CELL_SHARE},
    {.key = "misses_percent", .title = N_("Misses"), .type = FW_CELL_SHARE},
    {0},
};

static Row *
row_at(const FwTable *table, guint index)
{
  return &g_array_index(table->rows, Row, index);
}

static void
get_row(const FwTable *table, guint index, FwCell *cells)
{
  const Row *row = row_at(table, index);
  const FwHeapSite *site = &row->site;

  *cells++ = row->share;
  *cells++ = fw_bytes_cell(site->allocated.bytes, row->bytes_text);
  *cells++ = FW_NUMBER(site->allocated.blocks);
  *cells++ = fw_text_cell(fw_heap_site_short_name(site));
  if (site->temporary.blocks > 0)
    *cells++ = FW_SHARE(site->temporary.blocks, site->allocated.blocks);
  else
    *cells++ = fw_empty_cell();
  *cells++ = row->accesses;
  *cells = row->misses;
}

static char *
get_clause(const FwTable *table, guint index)
{
  return fw_heap_site_clause(&row_at(table, index)->site);
}

/* A site whose blocks were not all named may have accesses that nobody knows of. */
static void
add_accesses(Row *row, const FwSiteUses *uses)
{
  const FwSiteUse *use = fw_site_uses_find(uses, row->site.data);
  guint64 all_misses = fw_level_mix_misses(&uses->levels);

  if (!uses->accesses || !use)
    return;
  if (use->accesses.samples == 0 && use->verdict != FW_SITE_NO_SAMPLED_ACCESS)
    return;
  row->accesses = FW_SHARE(use->accesses.cost, uses->accesses->cost);
  if (all_misses > 0)
    row->misses = FW_SHARE(fw_level_mix_misses(&use->levels), all_misses);
}

/* @rows are in the order of @sites. */
static void
find_stacks(const FwHeapSites *sites, GArray *rows)
{
  const FwSelection *selection = sites->selection;
  const FwProfile *profile = selection->profile;
  g_autofree FwWeight *weights = fw_selection_weigh(selection, profile->stack, profile->n_stacks);

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];
    Row *row = &g_array_index(rows, Row, fw_heap_sites_index(sites, sample));

    if (row->stack == 0 || weights[profile->stack[sample]].cost > weights[row->stack].cost)
      row->stack = profile->stack[sample];
  }
}

static int
largest_first(gconstpointer left, gconstpointer right)
{
  const Row *a = left, *b = right;

  return FW_COMPARE(b->share.number, a->share.number);
}

FwTable *
fw_heap_holders_table(FwSelection *selection, gboolean by_count, const FwSiteUses *uses)
{
  static const FwTableKind kind = {
      .columns = columns,
      .get_row = get_row,
      .get_clause = get_clause,
  };
  FwMeasure measure = by_count ? FW_MEASURE_COUNT : FW_MEASURE_ALLOCATED;
  const char *about = fw_profile_heap_is_sampled(selection->profile) ? "≈" : "";
  g_autoptr(FwHeapSites) sites = fw_heap_sites_new(selection);
  GArray *rows = g_array_sized_new(FALSE, FALSE, sizeof(Row), sites->n_sites);
  FwTable *table;

  for (guint32 i = 0; i < sites->n_sites; i++) {
    Row row = {.site = sites->sites[i]};

    row.share = FW_SHARE(fw_heap_site_measure(&row.site, measure),
                         fw_heap_site_measure(&sites->total, measure));
    add_accesses(&row, uses);
    g_array_append_val(rows, row);
  }
  find_stacks(sites, rows);
  g_array_sort(rows, largest_first);

  table = fw_table_new(&kind, sites->selection, rows);
  for (guint i = 0; i < table->n_rows; i++) {
    g_autofree char *size = fw_format_size(row_at(table, i)->site.allocated.bytes);

    row_at(table, i)->bytes_text = fw_table_keep(table, g_strconcat(about, size, NULL));
  }
  fw_table_hide_empty_columns(table);
  return table;
}

const char *
fw_heap_holder_name(const FwTable *table, guint row)
{
  return fw_heap_site_name(&row_at(table, row)->site);
}

guint
fw_heap_holders_find(const FwTable *table, const char *name)
{
  guint row = 0;

  while (row < table->n_rows && g_strcmp0(fw_heap_holder_name(table, row), name) != 0)
    row++;
  return row;
}

/* A site's name leaves out the functions that only pass an allocation on. */
guint32
fw_heap_holder_stack(const FwTable *table, guint row)
{
  const FwProfile *profile = table->selection->profile;
  const char *name = fw_heap_site_short_name(&row_at(table, row)->site);
  guint32 whole = row_at(table, row)->stack;

  for (guint32 stack = whole; stack != 0; stack = profile->stacks[stack].parent) {
    const char *function = fw_profile_leaf(profile, stack)->name;
    gsize length = strlen(function);

    if (strncmp(name, function, length) == 0 && (name[length] == ' ' || name[length] == '\0'))
      return stack;
  }
  return whole;
}
