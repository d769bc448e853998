#include "analysis/allocations/sites-table.h"

#include "analysis/allocations/spread.h"
#include "analysis/memory/site-uses.h"
#include "base/text.h"

/* An estimate is marked as rough if its margin is more than this share of it. */
#define ROUGH_PERCENT 50

typedef struct {
  FwHeapSite site;
  FwSiteSpread spread;
  guint64 rank;
  const char *allocated_text, *margin_text, *peak_text, *end_text;
  const FwSiteUse *use;      /* in the table's details; or NULL */
  const char *accesses_text; /* NULL if nothing is known of them */
} Row;

static const FwColumn columns[] = {
    {.key = "site", .title = N_("Site"), .type = FW_CELL_TEXT},
    {.key = "allocated_bytes", .title = N_("Allocated"), .type = FW_CELL_BYTES},
    {.key = "allocated_margin", .title = N_("Error"), .type = FW_CELL_BYTES},
    {.key = "count", .title = N_("Count"), .type = FW_CELL_ESTIMATE},
    {.key = "peak_bytes", .title = N_("At Peak"), .type = FW_CELL_BYTES},
    {.key = "peak_margin", .type = FW_CELL_SIZE},
    {.key = "peak_count", .type = FW_CELL_COUNT},
    {.key = "end_bytes", .title = N_("At End"), .type = FW_CELL_BYTES},
    {.key = "end_margin", .type = FW_CELL_SIZE},
    {.key = "end_count", .type = FW_CELL_COUNT},
    {.key = "least_size", .type = FW_CELL_SIZE},
    {.key = "median_size", .title = N_("Size"), .type = FW_CELL_SIZE},
    {.key = "largest_size", .title = N_("Largest"), .type = FW_CELL_SIZE},
    {.key = "shortest_lifetime_ns", .type = FW_CELL_DURATION},
    {.key = "median_lifetime_ns", .title = N_("Lifetime"), .type = FW_CELL_DURATION},
    {.key = "median_lifetime_is", .type = FW_CELL_TEXT},
    {.key = "longest_lifetime_ns", .title = N_("Longest"), .type = FW_CELL_DURATION},
    {.key = "longest_lifetime_is", .type = FW_CELL_TEXT},
    {.key = "temporary_percent", .title = N_("Temporary"), .type = FW_CELL_SHARE},
    {.key = "temporary_count", .type = FW_CELL_COUNT},
    {.key = "samples", .type = FW_CELL_COUNT},
    {.key = "access_cost", .title = N_("Accesses"), .type = FW_CELL_BYTES},
    {.key = "access_percent", .type = FW_CELL_SHARE},
    {.key = "access_samples", .type = FW_CELL_COUNT},
    {.key = "miss_percent", .title = N_("Misses"), .type = FW_CELL_SHARE},
    {.key = "access_verdict", .type = FW_CELL_WORD},
    {.key = "type", .type = FW_CELL_TEXT},
    {.key = "data_object", .type = FW_CELL_TEXT},
    {0},
};

/* Writes the lifetime, and whether it is a lower bound. Returns the cell after them. */
static FwCell *
put_lifetime(guint64 ns, gboolean is_bound, FwCell *cells)
{
  *cells++ = (FwCell){.is_set = TRUE, .number = ns, .text = is_bound ? "≥ " : NULL};
  *cells++ = fw_text_cell(is_bound ? "at least" : "whole");
  return cells;
}

/* The same for the bytes, the margin and the count of blocks that were held. */
static FwCell *
put_held(const FwBlockSum *sum, const char *text, FwCell *cells)
{
  *cells++ = fw_bytes_cell(sum->bytes, text);
  *cells++ = FW_NUMBER(fw_block_sum_margin(sum));
  *cells++ = FW_NUMBER(sum->blocks);
  return cells;
}

/* The same for what is known of the accesses to the site's blocks. */
static FwCell *
put_accesses(const Row *row, const FwSiteUses *uses, FwCell *cells)
{
  gboolean is_known = row->accesses_text != NULL;
  guint64 all_misses = fw_level_mix_misses(&uses->levels);
  FwWeight weight = is_known ? row->use->accesses : (FwWeight){0};

  *cells++ = fw_bytes_cell(weight.cost, row->accesses_text);
  *cells++ = is_known ? FW_SHARE(weight.cost, uses->accesses->cost) : fw_empty_cell();
  *cells++ = fw_optional_cell(is_known, weight.samples);
  *cells++ = is_known && all_misses > 0
                 ? FW_SHARE(fw_level_mix_misses(&row->use->levels), all_misses)
                 : fw_empty_cell();
  *cells++ =
      fw_text_cell(uses->accesses && row->use ? fw_site_verdict_word(row->use->verdict) : NULL);
  return cells;
}

static void
get_row(const FwTable *table, guint index, FwCell *cells)
{
  const Row *row = &g_array_index(table->rows, Row, index);
  const FwHeapSite *site = &row->site;
  const FwSiteSpread *spread = &row->spread;

  *cells++ = fw_text_cell(fw_heap_site_short_name(site));
  *cells++ = fw_bytes_cell(site->allocated.bytes, row->allocated_text);
  *cells++ = fw_bytes_cell(fw_block_sum_margin(&site->allocated), row->margin_text);
  *cells++ = FW_NUMBER(site->allocated.blocks);
  cells = put_held(&site->at_peak, row->peak_text, cells);
  cells = put_held(&site->at_end, row->end_text, cells);
  *cells++ = FW_NUMBER(spread->sizes.least);
  *cells++ = FW_NUMBER(spread->sizes.median);
  *cells++ = FW_NUMBER(spread->sizes.most);
  *cells++ = FW_NUMBER(spread->lifetimes.least);
  cells = put_lifetime(spread->lifetimes.median, spread->median_is_bound, cells);
  cells = put_lifetime(spread->lifetimes.most, spread->most_is_bound, cells);
  *cells++ = FW_SHARE(site->temporary.blocks, site->allocated.blocks);
  *cells++ = FW_NUMBER(site->temporary.blocks);
  *cells++ = FW_NUMBER(site->allocated.samples);
  cells = put_accesses(row, table->details, cells);
  *cells++ =
      fw_text_cell(row->use && row->use->type ? fw_type_innermost(row->use->type)->name : NULL);
  *cells = fw_text_cell(site->data ? site->data->object : NULL);
}

static char *
get_clause(const FwTable *table, guint index)
{
  return fw_heap_site_clause(&g_array_index(table->rows, Row, index).site);
}

static int
largest_first(gconstpointer left, gconstpointer right)
{
  const Row *a = left, *b = right;

  if (a->rank != b->rank)
    return FW_COMPARE(b->rank, a->rank);
  return FW_COMPARE(b->site.allocated.bytes, a->site.allocated.bytes);
}

static char *
describe_bytes(const FwBlockSum *sum)
{
  g_autofree char *size = NULL;
  gboolean is_rough = (double)fw_block_sum_margin(sum) * 100 > (double)sum->bytes * ROUGH_PERCENT;

  /* A column of zeros would hide the sites that do hold memory. */
  if (sum->samples == 0)
    return g_strdup("–");
  size = fw_format_size(sum->bytes);
  return g_strconcat(is_rough ? "~" : "", size, NULL);
}

static char *
describe_accesses(const FwSiteUse *use, const FwSiteUses *uses)
{
  g_autofree char *share = NULL;

  if (!use || !uses->accesses || use->verdict == FW_SITE_NOT_FOLLOWED)
    return NULL;
  if (use->verdict == FW_SITE_NO_SAMPLED_ACCESS)
    return g_strdup(_("none seen"));
  share = fw_format_share(use->accesses.cost, uses->accesses->cost);
  return g_strconcat(use->verdict == FW_SITE_PARTLY_FOLLOWED ? "≥ " : "", share, NULL);
}

static void
describe_rows(FwTable *table)
{
  const FwSiteUses *uses = table->details;

  for (guint i = 0; i < table->n_rows; i++) {
    Row *row = &g_array_index(table->rows, Row, i);
    const FwBlockSum *allocated = &row->site.allocated;

    row->allocated_text = fw_table_keep(table, describe_bytes(allocated));
    row->margin_text =
        fw_table_keep(table, fw_format_margin(allocated->bytes, allocated->variance));
    row->peak_text = fw_table_keep(table, describe_bytes(&row->site.at_peak));
    row->end_text = fw_table_keep(table, describe_bytes(&row->site.at_end));
    row->use = fw_site_uses_find(uses, row->site.data);
    row->accesses_text = fw_table_keep(table, describe_accesses(row->use, uses));
  }
}

static char *
describe_totals(const FwHeapSites *sites)
{
  const FwProfile *profile = sites->selection->profile;
  guint64 peak_ns = MAX(sites->peak.time_ns, profile->start_ns) - profile->start_ns;
  g_autofree char *allocated = fw_format_size(sites->total.allocated.bytes);
  g_autofree char *count = fw_format_quantity((double)sites->total.allocated.blocks, NULL);
  g_autofree char *peak = fw_format_size(sites->peak.bytes);
  g_autofree char *time = fw_format_duration((double)peak_ns);
  g_autofree char *end = fw_format_size(sites->total.at_end.bytes);

  return g_strdup_printf(ngettext("%s in %s allocation · peak %s at %s · %s still live at the end",
                                  "%s in %s allocations · peak %s at %s · %s still live at the end",
                                  sites->total.allocated.blocks),
                         allocated, count, peak, time, end);
}

static char *
write_note(const FwProfile *profile, const FwSiteUses *uses)
{
  GString *note = g_string_new(_("Size and Lifetime are medians. A temporary block is freed within "
                                 "1 ms. At End is what was still live at the end, which need not "
                                 "be a leak."));

  if (fw_profile_heap_is_sampled(profile))
    g_string_append_printf(note, " %s",
                           _("All figures are estimates. Error is that of Allocated, and holds 19 "
                             "times in 20. A figure with ~ may be off by more than half, and a "
                             "small site may be missing."));
  if (uses->accesses) {
    g_autofree char *least = fw_format_size(uses->named_bytes);

    g_string_append_c(note, ' ');
    g_string_append_printf(
        note,
        _("Accesses and misses are shares of all that were sampled, whatever the "
          "filter. They are known only for blocks of at least %s."),
        least);
  }
  return g_string_free(note, FALSE);
}

/* There is room for about ten columns. */
static void
choose_columns(FwTable *table)
{
  const FwSiteUses *uses = table->details;
  gboolean is_sampled = fw_profile_heap_is_sampled(table->selection->profile);

  if (!is_sampled)
    fw_table_hide(table, "allocated_margin");
  if (is_sampled || uses->accesses)
    fw_table_hide(table, "longest_lifetime_ns");
  fw_table_hide(table, uses->accesses ? "largest_size" : "access_cost");
  if (fw_level_mix_misses(&uses->levels) == 0)
    fw_table_hide(table, "miss_percent");
}

FwTable *
fw_allocations_table(FwSelection *selection, FwMeasure order)
{
  static const FwTableKind kind = {
      .columns = columns,
      .get_row = get_row,
      .get_clause = get_clause,
      .free_details = (GDestroyNotify)fw_site_uses_free,
      .has_long_names = TRUE,
  };
  g_autoptr(FwHeapSites) sites = fw_heap_sites_new(selection);
  g_autofree FwSiteSpread *spreads = fw_heap_sites_spread(sites);
  GArray *rows = g_array_sized_new(FALSE, FALSE, sizeof(Row), sites->n_sites);
  FwTable *table;

  for (guint32 i = 0; i < sites->n_sites; i++) {
    Row row = {
        .site = sites->sites[i],
        .spread = spreads[i],
        .rank = fw_heap_site_measure(&sites->sites[i], order),
    };

    g_array_append_val(rows, row);
  }
  g_array_sort(rows, largest_first);
  table = fw_table_new(&kind, sites->selection, rows);
  table->details = fw_site_uses_new(selection->profile);
  describe_rows(table);
  if (table->n_rows > 0) {
    table->caption = fw_table_keep(table, describe_totals(sites));
    table->note = fw_table_keep(table, write_note(selection->profile, table->details));
  }
  choose_columns(table);
  return table;
}
