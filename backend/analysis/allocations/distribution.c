/* Sizes are classed by powers of two, and lifetimes by powers of ten. The blocks that were never
 * freed have no lifetime, and get a class of their own. */
#include "analysis/allocations/distribution.h"

#include "analysis/heap/sites.h"
#include "base/text.h"

/* The first class of sizes has only 0, and class n ends before 2 to the n. The first class of
 * lifetimes ends before 10 ns, and the last one, for centuries, has no end. */
#define N_SIZE_CLASSES 65
#define N_LIFETIME_CLASSES 19
#define LIVE_CLASS (N_SIZE_CLASSES + N_LIFETIME_CLASSES)
#define N_CLASSES (LIVE_CLASS + 1)

#define BAR_CHARACTERS 25
#define BAR_CHARACTER "█"
#define MAX_LISTED_SITES 5

typedef enum { OF_SIZE, OF_LIFETIME, OF_LIVE } Subject;

typedef struct {
  Subject subject;
  guint64 least, most; /* of the blocks that it has */
  FwBlockSum sum;
  guint64 all_blocks; /* of all rows about sizes, or of all others */
  const char *range, *bar;
} Row;

static const FwColumn columns[] = {
    {.key = "of", .title = N_("By"), .type = FW_CELL_WORD},
    {.key = "range", .title = N_("Range"), .type = FW_CELL_TEXT},
    {.key = "least", .type = FW_CELL_COUNT},
    {.key = "most", .type = FW_CELL_COUNT},
    {.key = "bytes", .title = N_("Allocated"), .type = FW_CELL_SIZE},
    {.key = "bytes_margin", .type = FW_CELL_SIZE},
    {.key = "count", .title = N_("Count"), .type = FW_CELL_ESTIMATE},
    {.key = "samples", .title = N_("Samples"), .type = FW_CELL_COUNT},
    {.key = "percent", .title = N_("Share"), .type = FW_CELL_SHARE},
    {.key = "bar", .title = N_("Of the Count"), .type = FW_CELL_TEXT},
    {0},
};

static void
get_row(const FwTable *table, guint index, FwCell *cells)
{
  static const char *const subjects[] = {
      [OF_SIZE] = NC_("table cell", "size"),
      [OF_LIFETIME] = NC_("table cell", "lifetime"),
      [OF_LIVE] = NC_("table cell", "lifetime"),
  };
  const Row *row = &g_array_index(table->rows, Row, index);

  *cells++ = fw_text_cell(subjects[row->subject]);
  *cells++ = fw_text_cell(row->range);
  *cells++ = fw_optional_cell(row->subject != OF_LIVE, row->least);
  *cells++ = fw_optional_cell(row->subject != OF_LIVE, row->most);
  *cells++ = FW_NUMBER(row->sum.bytes);
  *cells++ = FW_NUMBER(fw_block_sum_margin(&row->sum));
  *cells++ = FW_NUMBER(row->sum.blocks);
  *cells++ = FW_NUMBER(row->sum.samples);
  *cells++ = FW_SHARE(row->sum.blocks, row->all_blocks);
  *cells = fw_text_cell(row->bar);
}

/* It picks the class, and leaves the choice of sites to the caller. */
static char *
get_clause(const FwTable *table, guint index)
{
  const Row *row = &g_array_index(table->rows, Row, index);

  if (row->subject == OF_LIVE)
    return g_strdup(FW_LIVE_CLAUSE);
  if (row->subject == OF_SIZE)
    return g_strdup_printf("size >= %" G_GUINT64_FORMAT " && size <= %" G_GUINT64_FORMAT,
                           row->least, row->most);
  return g_strdup_printf("lifetime >= %" G_GUINT64_FORMAT "ns && lifetime <= %" G_GUINT64_FORMAT
                         "ns",
                         row->least, row->most);
}

/* Choosing the sites */

static gboolean
is_named(const FwHeapSite *site, const char *name)
{
  return strcmp(fw_heap_site_name(site), name) == 0 ||
         strcmp(fw_heap_site_short_name(site), name) == 0;
}

static gboolean
has_part(const FwHeapSite *site, const char *part)
{
  return !part || strcasestr(fw_heap_site_name(site), part);
}

/* Sets @is_chosen for the sites that @name means, and returns their number. */
static guint
choose_sites(const FwHeapSites *sites, const char *name, gboolean *is_chosen)
{
  guint n_chosen = 0;

  for (guint32 i = 0; name && i < sites->n_sites; i++) {
    if (is_named(&sites->sites[i], name)) {
      is_chosen[i] = TRUE;
      return 1;
    }
  }
  for (guint32 i = 0; i < sites->n_sites; i++) {
    is_chosen[i] = has_part(&sites->sites[i], name);
    n_chosen += is_chosen[i];
  }
  return n_chosen;
}

static int
largest_site_first(gconstpointer left, gconstpointer right)
{
  const FwHeapSite *a = *(const FwHeapSite *const *)left, *b = *(const FwHeapSite *const *)right;

  return FW_COMPARE(b->allocated.bytes, a->allocated.bytes);
}

/* The name of the one chosen site, or else their number and the largest few. */
static char *
describe_sites(const FwHeapSites *sites, const gboolean *is_chosen)
{
  g_autoptr(GPtrArray) chosen = g_ptr_array_new();
  GString *text;

  for (guint32 i = 0; i < sites->n_sites; i++)
    if (is_chosen[i])
      g_ptr_array_add(chosen, &sites->sites[i]);
  if (chosen->len == 1)
    return fw_printable(fw_heap_site_short_name(chosen->pdata[0]));

  g_ptr_array_sort(chosen, largest_site_first);
  text = g_string_new(NULL);
  g_string_printf(text, ngettext("%u site together:", "%u sites together:", chosen->len),
                  chosen->len);
  for (guint i = 0; i < MIN(chosen->len, MAX_LISTED_SITES); i++) {
    g_autofree char *name = fw_printable(fw_heap_site_short_name(chosen->pdata[i]));

    g_string_append_printf(text, "\n%s", name);
  }
  if (chosen->len > MAX_LISTED_SITES)
    g_string_append(text, "\n…");
  return g_string_free(text, FALSE);
}

/* The classes */

static guint
class_of_size(guint64 size)
{
  return size == 0 ? 0 : g_bit_storage(size);
}

static guint
class_of_lifetime(guint64 ns)
{
  guint decade = 0;

  for (; ns >= 10 && decade + 1 < N_LIFETIME_CLASSES; ns /= 10)
    decade++;
  return N_SIZE_CLASSES + decade;
}

static void
add_to_class(Row *row, Subject subject, guint64 value, const FwBlockSum *block)
{
  row->subject = subject;
  row->least = row->sum.samples == 0 ? value : MIN(row->least, value);
  row->most = MAX(row->most, value);
  fw_block_sum_merge(&row->sum, block);
}

/* A row for each class that has a block. */
static GArray *
add_up_rows(const FwHeapSites *sites, const gboolean *is_chosen)
{
  const FwSelection *selection = sites->selection;
  const FwProfile *profile = selection->profile;
  g_autofree Row *classes = g_new0(Row, N_CLASSES);
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));
  guint64 all_blocks = 0;

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];
    guint64 size = fw_profile_value(profile, sample, FW_FIELD_SIZE);
    guint64 lifetime = fw_profile_value(profile, sample, FW_FIELD_LIFETIME);
    FwBlockSum block = {0};

    if (!is_chosen[fw_heap_sites_index(sites, sample)])
      continue;
    fw_block_sum_add(&block, profile, sample);
    all_blocks += block.blocks;
    add_to_class(&classes[class_of_size(size)], OF_SIZE, size, &block);
    if (fw_block_is_freed(profile, sample))
      add_to_class(&classes[class_of_lifetime(lifetime)], OF_LIFETIME, lifetime, &block);
    else
      add_to_class(&classes[LIVE_CLASS], OF_LIVE, 0, &block);
  }
  for (guint i = 0; i < N_CLASSES; i++) {
    classes[i].all_blocks = all_blocks;
    if (classes[i].sum.samples > 0)
      g_array_append_val(rows, classes[i]);
  }
  return rows;
}

static char *
format_value(Subject subject, guint64 value)
{
  return subject == OF_SIZE ? fw_format_size(value) : fw_format_duration((double)value);
}

static char *
describe_range(const Row *row)
{
  g_autofree char *least = format_value(row->subject, row->least);
  g_autofree char *most = format_value(row->subject, row->most);

  if (row->subject == OF_LIVE)
    return g_strdup(_("still live at the end"));
  if (strcmp(least, most) == 0)
    return g_steal_pointer(&least);
  return g_strconcat(least, " – ", most, NULL);
}

static char *
draw_bar(const Row *row)
{
  double share = (double)row->sum.blocks / (double)MAX(row->all_blocks, 1);
  GString *bar = g_string_new(NULL);

  for (guint i = 0; i < BAR_CHARACTERS && i + 0.5 <= share * BAR_CHARACTERS; i++)
    g_string_append(bar, BAR_CHARACTER);
  return g_string_free(bar, FALSE);
}

FwTable *
fw_heap_distribution_table(FwSelection *selection, const char *name, GError **error)
{
  static const FwTableKind kind = {
      .columns = columns, .get_row = get_row, .get_clause = get_clause};
  g_autoptr(FwHeapSites) sites = fw_heap_sites_new(selection);
  g_autofree gboolean *is_chosen = g_new0(gboolean, sites->n_sites + 1);
  guint n_chosen = choose_sites(sites, name, is_chosen);
  FwTable *table;

  if (name && n_chosen == 0)
    return fw_fail_null(error, FW_ERROR_INVALID,
                        _("No selected block is from a site that has “%s” in its name. Leave out "
                          "--object to list the sites."),
                        name);
  table = fw_table_new(&kind, sites->selection, add_up_rows(sites, is_chosen));
  for (guint i = 0; i < table->n_rows; i++) {
    Row *row = &g_array_index(table->rows, Row, i);

    row->range = fw_table_keep(table, describe_range(row));
    row->bar = fw_table_keep(table, draw_bar(row));
  }
  if (n_chosen > 0)
    table->caption = fw_table_keep(table, describe_sites(sites, is_chosen));
  if (fw_profile_heap_is_sampled(selection->profile))
    table->note = _("Allocated, Count and Share are estimates. They are rough where a row has few "
                    "samples.");
  else
    fw_table_hide(table, "samples");
  return table;
}
