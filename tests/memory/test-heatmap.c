/* The memory views of synthetic samples. They are checked against SQLite, and against the filter
 * that each row or cell offers for itself. */
#include "tests/support/script.h"
#include "tests/support/support.h"

#include "analysis/calls/tree.h"
#include "analysis/memory/heatmap-text.h"
#include "analysis/memory/levels.h"
#include "analysis/memory/memory.h"
#include "analysis/memory/objects.h"
#include "session/session.h"

#define SAMPLES 140000

#define N_KINDS (FW_HEAT_LATENCIES + 1)
#define N_COLOURS (FW_COLOUR_THREAD + 1)
#define ROUNDS 100

/* A time in a clause is rounded outwards, by up to this many columns. */
#define TIME_ROUNDING 3

static FwProfile *profile;

static FwSelection *
select_by(const char *text)
{
  g_autoptr(FwFilter) filter = fw_filter_parse(text, NULL, NULL);
  g_autoptr(FwSelection) selection = NULL;

  g_assert_nonnull(filter);
  selection = fw_selection_new(profile, filter, NULL);
  return fw_selection_for_memory(selection);
}

static guint
count_matches(const char *text)
{
  g_autoptr(FwSelection) selection = select_by(text);

  return selection->n_samples;
}

/* Rows and columns, with both ends included. */
typedef struct {
  int top, bottom, left, right;
} Block;

static guint
count_samples_in(const FwHeatmap *heatmap, Block block)
{
  guint sum = 0;

  for (int row = block.top; row <= block.bottom; row++)
    for (int column = block.left; column <= block.right; column++)
      sum += heatmap->cells[row * heatmap->columns->len + column].samples;
  return sum;
}

/* The filter for a random block of cells must match the samples that are in those cells. */
static void
check_random_block(const FwHeatmap *heatmap, GRand *random)
{
  int height = (int)heatmap->rows->len;
  int width = (int)heatmap->columns->len;
  g_autofree char *clause = NULL;
  Block block, widest;
  guint matches;

  block.top = g_rand_int_range(random, 0, height);
  block.bottom = g_rand_int_range(random, block.top, height);
  block.left = g_rand_int_range(random, 0, width);
  block.right = g_rand_int_range(random, block.left, width);
  widest = block;
  if (heatmap->has_time) {
    widest.left = MAX(block.left - TIME_ROUNDING, 0);
    widest.right = MIN(block.right + TIME_ROUNDING, width - 1);
  }

  clause = fw_heatmap_clause(heatmap, block.top * width + block.left,
                             block.bottom * width + block.right);
  matches = count_matches(clause);
  g_assert_cmpuint(matches, >=, count_samples_in(heatmap, block));
  g_assert_cmpuint(matches, <=, count_samples_in(heatmap, widest));
}

/* Every kind of heatmap comes in every colour, first whole and then with its addresses zoomed. */
static void
test_cells(void)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(FwSelection) all = select_by("");
  g_autoptr(FwBands) bands = fw_bands_new(all);

  for (guint round = 0; round < 2 * ROUNDS; round++) {
    gboolean is_zoomed = round >= ROUNDS;
    FwHeatOptions options = {.kind = round % N_KINDS, .colour = round / N_KINDS % N_COLOURS};
    g_autoptr(FwHeatmap) heatmap = NULL;

    if (is_zoomed) {
      options.top = 0.11;
      options.bottom = 0.5;
    }
    heatmap = fw_heatmap_new(bands, options, 600, g_rand_int_range(random, 60, 900));
    if (!is_zoomed) {
      Block whole = {.bottom = (int)heatmap->rows->len - 1,
                     .right = (int)heatmap->columns->len - 1};

      g_assert_cmpuint(count_samples_in(heatmap, whole), ==, SAMPLES);
    }
    check_random_block(heatmap, random);
  }
}

static void
test_bands(void)
{
  g_autoptr(FwSelection) all = select_by("");
  g_autoptr(FwBands) bands = fw_bands_new(all);
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint i = 0; i < bands->bands->len; i++) {
    const FwBand *band = &g_array_index(bands->bands, FwBand, i);

    g_string_append_printf(text, "%d %s; ", (int)band->pid, band->object ? band->object : "-");
  }
  g_assert_cmpstr(text->str, ==,
                  "100 table; 100 config; 100 [heap]; 100 -; 200 table; 200 config; 200 [heap]; "
                  "200 -; -1 [kernel]; -1 -; ");
}

/* However far one zooms in, a row is a whole cache line. */
static void
test_closest_zoom(void)
{
  g_autoptr(FwSelection) all = select_by("");
  g_autoptr(FwBands) bands = fw_bands_new(all);
  const FwBand *heap = &g_array_index(bands->bands, FwBand, 2);
  double middle = (heap->top + heap->bottom) / 2;
  double visible = (heap->bottom - heap->top) / 2000;
  FwHeatOptions options = {.top = middle, .bottom = 1 - middle - visible};
  g_autoptr(FwHeatmap) heatmap = fw_heatmap_new(bands, options, 600, 600);
  const FwHeatBin *row = &g_array_index(heatmap->rows, FwHeatBin, 1);

  g_assert_cmpuint(row->last - row->first + 1, ==, FW_LINE_BYTES);
}

/* The filter of each row must match as many samples as the row says it has. */
static void
check_row_clauses(const FwTable *table)
{
  guint samples_column = 0;

  while (strcmp(table->kind->columns[samples_column].key, "samples") != 0)
    samples_column++;
  for (guint row = 0; row < table->n_rows; row++) {
    g_autofree char *clause = table->kind->get_clause(table, row);
    FwCell cells[FW_MAX_COLUMNS];

    table->kind->get_row(table, row, cells);
    g_assert_cmpuint(count_matches(clause), ==, cells[samples_column].number);
  }
}

static void
test_tables(void)
{
  g_autoptr(FwSelection) all = select_by("");
  g_autoptr(FwTable) levels = fw_levels_table(all);
  g_autoptr(FwTable) objects = fw_objects_table(all);

  check_row_clauses(levels);
  check_row_clauses(objects);
  g_assert_cmpstr(shell("flamewatch-cli report s --view objects --format json | jq -r '.[0] | "
                        "[.data_object, .samples, .l2, (.mean_latency | round)] | join(\"|\")'"),
                  ==,
                  sql("s", "SELECT 'table', count(*), sum(mem_lvl = 'l2'), CAST(round(avg(weight)) "
                           "AS INT) FROM samples WHERE data_object GLOB 'table*'"));
  g_assert_cmpint(shell_number("flamewatch-cli report s --view levels --event stores --format json "
                               "| jq 'map(.samples) | add'"),
                  ==, sql_number("s", "SELECT kept FROM events WHERE name = 'stores'"));
}

/* @filter must match the samples for which the SQL @condition holds. */
static void
check_filter(const char *filter, const char *condition)
{
  g_test_message("%s", filter);
  g_assert_cmpint(count_matches(filter), ==,
                  sql_number("s", "SELECT count(*) FROM samples WHERE %s", condition));
}

static void
test_names(void)
{
  const char *element = sql("s", "SELECT replace(data_object, '.key', '') FROM samples "
                                 "WHERE data_object GLOB 't*' LIMIT 1");
  g_autofree char *element_filter = g_strdup_printf("data_object == \"%s\"", element);
  g_autofree char *element_condition = g_strdup_printf("data_object = '%s.key'", element);

  check_filter("data_object == \"table\"", "data_object GLOB 'table.*'");
  check_filter("data_object == \"table.rows\"", "data_object GLOB 'table.*'");
  check_filter("data_object == \"table.row\"", "0");
  check_filter("data_object != \"config\"", "data_object != 'config.limit'");
  check_filter("data_object ~ \"*7].key\"", "data_object GLOB '*7].key'");
  check_filter("data_object ~ \"*fig\"", "data_object = 'config.limit'");
  check_filter(element_filter, element_condition);
}

static void
test_flame(void)
{
  g_autoptr(FwSelection) all = select_by("");
  g_autoptr(FwTree) tree =
      fw_tree_new(all, (FwTreeOptions){.by_latency = TRUE, .colour = FW_FLAME_BY_LEVEL});

  g_assert_cmpint(fw_tree_total(tree, 0).cost, ==,
                  sql_number("s", "SELECT sum(weight) FROM samples"));
  g_assert_cmpint(fw_tree_tier_samples(tree, 1, FW_TIER_L3), ==,
                  sql_number("s",
                             "SELECT count(*) FROM samples WHERE mem_lvl = 'l3' AND comm = '%s'",
                             fw_tree_label(tree, 1)));
  shell("flamewatch-cli export s -o flame.svg --by-latency --colour level");
  shell("flamewatch-cli export s -o heat.svg --view heatmap --map functions");
  assert_matches(shell("xmllint --xpath '//*[local-name()=\"title\"]/text()' flame.svg heat.svg"),
                 "*Total: * cycles*L3: *lookup\nLoad, L1\n* samples\nMean latency*");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  script_memory_session("s", SAMPLES);
  profile = fw_session_load("s", NULL, NULL);
  g_test_add_func("/heatmap/cells", test_cells);
  g_test_add_func("/heatmap/bands", test_bands);
  g_test_add_func("/heatmap/closest-zoom", test_closest_zoom);
  g_test_add_func("/heatmap/tables", test_tables);
  g_test_add_func("/heatmap/names", test_names);
  g_test_add_func("/heatmap/flame", test_flame);
  return support_run(NULL);
}
