/* The memory views of synthetic samples, against SQLite and against the filter that each part
 * offers. */
#include "tests/support/script.h"
#include "tests/support/support.h"

#include "analysis/calls/tree.h"
#include "analysis/memory/heatmap.h"
#include "analysis/memory/memory.h"
#include "analysis/memory/objects.h"
#include "session/session.h"

#define SAMPLES 140000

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
count(const char *text)
{
  g_autoptr(FwSelection) selection = select_by(text);

  return selection->n_samples;
}

static guint
sum_cells(const FwHeatmap *heatmap, guint top, guint bottom, guint left, guint right)
{
  guint sum = 0;

  for (guint row = top; row <= bottom; row++)
    for (guint column = left; column <= right; column++)
      sum += heatmap->cells[row * heatmap->columns->len + column].samples;
  return sum;
}

static void
test_cells(void)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(FwSelection) all = select_by("");
  g_autoptr(FwBands) bands = fw_bands_new(all);

  for (guint round = 0; round < 200; round++) {
    FwHeatOptions options = {round % 5, round / 5 % 5, .top = round < 100 ? 0 : 0.11,
                             round < 100 ? 0 : 0.5};
    g_autoptr(FwHeatmap) heatmap =
        fw_heatmap_new(bands, options, 600, g_rand_int_range(random, 60, 900));
    int height = (int)heatmap->rows->len, width = (int)heatmap->columns->len;
    int top = g_rand_int_range(random, 0, height), bottom = g_rand_int_range(random, top, height);
    int left = g_rand_int_range(random, 0, width), right = g_rand_int_range(random, left, width);
    g_autofree char *clause =
        fw_heatmap_clause(heatmap, top * width + left, bottom * width + right);

    if (round < 100)
      g_assert_cmpuint(sum_cells(heatmap, 0, height - 1, 0, width - 1), ==, SAMPLES);
    /* A time in a clause is rounded outwards. */
    g_assert_cmpuint(count(clause), >=, sum_cells(heatmap, top, bottom, left, right));
    g_assert_cmpuint(count(clause), <=,
                     heatmap->has_time ? sum_cells(heatmap, top, bottom, MAX(left - 3, 0),
                                                   MIN(right + 3, width - 1))
                                       : sum_cells(heatmap, top, bottom, left, right));
  }
}

static void
test_bands(void)
{
  g_autoptr(FwSelection) all = select_by("");
  g_autoptr(FwBands) bands = fw_bands_new(all);
  g_autoptr(GString) text = g_string_new(NULL);
  const FwBand *heap = &g_array_index(bands->bands, FwBand, 2);
  double middle = (heap->top + heap->bottom) / 2, part = (heap->bottom - heap->top) / 2000;
  g_autoptr(FwHeatmap) close =
      fw_heatmap_new(bands, (FwHeatOptions){.top = middle, 1 - middle - part}, 600, 600);

  for (guint i = 0; i < bands->bands->len; i++)
    g_string_append_printf(text, "%d %s; ", (int)g_array_index(bands->bands, FwBand, i).pid,
                           g_array_index(bands->bands, FwBand, i).object ?: "-");
  g_assert_cmpstr(text->str, ==,
                  "100 table; 100 config; 100 [heap]; 100 -; 200 table; 200 config; 200 [heap]; "
                  "200 -; -1 [kernel]; -1 -; ");
  g_assert_cmpuint(g_array_index(close->rows, FwHeatLine, 1).last -
                       g_array_index(close->rows, FwHeatLine, 1).first,
                   ==, 63);
}

static void
test_tables(void)
{
  g_autoptr(FwSelection) all = select_by("");
  g_autoptr(FwTable) levels = fw_levels_table(all), objects = fw_objects_table(all);

  for (guint row = 0; row < levels->n_rows + objects->n_rows; row++) {
    const FwTable *table = row < levels->n_rows ? levels : objects;
    g_autofree char *clause =
        table->kind->get_clause(table, row - (table == levels ? 0 : levels->n_rows));
    FwCell cells[FW_MAX_COLUMNS];

    table->kind->get_row(table, row - (table == levels ? 0 : levels->n_rows), cells);
    g_assert_cmpuint(count(clause), ==, cells[table == levels ? 5 : 0].number);
  }
  g_assert_cmpstr(shell("flamewatch-cli report s --view objects --format json | jq -r '.[0] | "
                        "[.data_object, .samples, .l2, (.mean_latency | round)] | join(\"|\")'"),
                  ==,
                  sql("s", "SELECT 'table', count(*), sum(mem_lvl = 'l2'), CAST(round(avg(weight)) "
                           "AS INT) FROM samples WHERE data_object GLOB 'table*'"));
  g_assert_cmpint(shell_number("flamewatch-cli report s --view levels --event stores --format json "
                               "| jq 'map(.samples) | add'"),
                  ==, sql_number("s", "SELECT kept FROM events WHERE name = 'stores'"));
}

static void
test_names(void)
{
  const char *element = sql(
      "s",
      "SELECT replace(data_object, '.key', '') FROM samples WHERE data_object GLOB 't*' LIMIT 1");
  g_autofree char *exact = g_strdup_printf("data_object == \"%s\"", element);
  g_autofree char *same = g_strdup_printf("data_object = '%s.key'", element);
  const char *const cases[][2] = {
      {"data_object == \"table\"", "data_object GLOB 'table.*'"},
      {"data_object == \"table.rows\"", "data_object GLOB 'table.*'"},
      {"data_object == \"table.row\"", "0"},
      {"data_object != \"config\"", "data_object != 'config.limit'"},
      {"data_object ~ \"*7].key\"", "data_object GLOB '*7].key'"},
      {"data_object ~ \"*fig\"", "data_object = 'config.limit'"},
      {exact, same},
  };

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++)
    g_assert_cmpint(count(cases[i][0]), ==,
                    sql_number("s", "SELECT count(*) FROM samples WHERE %s", cases[i][1]));
}

static void
test_flame(void)
{
  g_autoptr(FwSelection) all = select_by("");
  g_autoptr(FwTree) tree =
      fw_tree_new(all, (FwTreeOptions){.by_latency = TRUE, .colour = FW_FLAME_BY_LEVEL});

  g_assert_cmpint(fw_tree_total(tree, 0).cost, ==,
                  sql_number("s", "SELECT sum(weight) FROM samples"));
  g_assert_cmpint(fw_tree_tier(tree, 1, FW_TIER_L3), ==,
                  sql_number("s",
                             "SELECT count(*) FROM samples WHERE mem_lvl = 'l3' AND comm = '%s'",
                             fw_tree_label(tree, 1)));
  shell("flamewatch-cli export s -o flame.svg --by-latency --colour level && flamewatch-cli export "
        "s -o heat.svg --view heatmap --map functions");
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
  g_test_add_func("/heatmap/tables", test_tables);
  g_test_add_func("/heatmap/names", test_names);
  g_test_add_func("/heatmap/flame", test_flame);
  return support_run(NULL);
}
