/* The script only lays boxes out. Their colours and their words are made here, by the code that
 * makes them for the window, so the two cannot disagree.
 *
 * A graph is a JSON object. Its "boxes" are in depth-first order, and each is an array:
 *
 *   [depth, cost, flags, colour, name, line, line, …]
 *
 * From the colour on, these are positions in its "texts". Small boxes mostly have the same figures,
 * so they share their lines. In a comparison, a second box of depth 0 starts the vanished stacks.
 *
 * A tree can have millions of nodes, so only the costliest get a box, and their number is halved
 * until the text is short enough. A node costs no more than its parent, so that leaves no gaps.
 * The bottom-up graph cannot be derived from what is left, and is written in the same way. */
#include "export/html-graph.h"

#include "analysis/calls/baseline.h"
#include "base/text.h"
#include "export/tables.h"
#include "render/flame.h"

#include <math.h>

#define MAX_BOXES 32768
#define MAX_GRAPH_BYTES 1000000

/* page.js has these too. */
enum { FLAG_PLAIN = 1, FLAG_INLINED = 2, FLAG_LARGEST_CHANGE = 4 };

typedef struct {
  const FwTree *tree;
  double least_cost; /* a box costs more than this; it is negative if every node gets one */
  FILE *out;
  GHashTable *numbers; /* from a text to its position */
  GPtrArray *texts;
} Writer;

/* The script dims the colours for the dark style. */
static const FwPen light_pen = {.paper = {1, 1, 1}};

static char *
format_colour(FwColour colour)
{
  return g_strdup_printf("#%02lx%02lx%02lx", lround(255 * colour.red), lround(255 * colour.green),
                         lround(255 * colour.blue));
}

static double
cost_of(const FwTree *tree, guint32 item)
{
  double factor = fw_flame_side(item) ? fw_baseline_factor(tree->selection) : 1;

  return factor * (double)fw_tree_total(fw_flame_tree(tree, item), fw_flame_node(item)).cost;
}

static int
largest_first(gconstpointer a, gconstpointer b)
{
  return FW_COMPARE(*(const double *)b, *(const double *)a);
}

static void
list_costs(const FwTree *tree, guint32 side, GArray *costs)
{
  const FwTree *own = fw_flame_tree(tree, side);

  for (guint32 node = fw_tree_next(own, 0); node != 0; node = fw_tree_next(own, node)) {
    double cost = cost_of(tree, node | side);

    g_array_append_val(costs, cost);
  }
}

static void
write_text_number(Writer *writer, const char *text)
{
  gpointer number;

  if (!g_hash_table_lookup_extended(writer->numbers, text, NULL, &number)) {
    char *copy = g_strdup(text);

    number = GUINT_TO_POINTER(writer->texts->len);
    g_ptr_array_add(writer->texts, copy);
    g_hash_table_insert(writer->numbers, copy, number);
  }
  fprintf(writer->out, ",%u", GPOINTER_TO_UINT(number));
}

static void
write_box(Writer *writer, guint32 item, guint depth)
{
  const FwTree *own = fw_flame_tree(writer->tree, item);
  guint32 node = fw_flame_node(item);
  g_autofree char *colour = format_colour(fw_flame_node_colour(own, &light_pen, node));
  g_autofree char *explanation = fw_flame_explain_briefly(writer->tree, item);
  g_auto(GStrv) lines = g_strsplit(explanation, "\n", -1);
  char cost[G_ASCII_DTOSTR_BUF_SIZE];
  guint flags = 0;

  if (fw_flame_is_plain(own, node))
    flags |= FLAG_PLAIN;
  if (fw_tree_symbol(own, node) && !own->nodes[node].was_called)
    flags |= FLAG_INLINED;
  if (node != FW_FLAME_ROOT && node == own->largest_change)
    flags |= FLAG_LARGEST_CHANGE;
  g_ascii_formatd(cost, sizeof cost, "%.9g", cost_of(writer->tree, item));
  fprintf(writer->out, "%s[%u,%s,%u", item == FW_FLAME_ROOT ? "" : ",\n", depth, cost, flags);
  write_text_number(writer, colour);
  for (guint i = 0; lines[i]; i++)
    write_text_number(writer, lines[i]);
  fputc(']', writer->out);
}

static void
write_subtree(Writer *writer, guint32 item, guint depth)
{
  const FwTree *own = fw_flame_tree(writer->tree, item);

  write_box(writer, item, depth);
  for (guint32 child = fw_tree_first_child(own, fw_flame_node(item)); child != 0;
       child = fw_tree_next_sibling(own, child)) {
    guint32 child_item = child | fw_flame_side(item);

    if (cost_of(writer->tree, child_item) > writer->least_cost ||
        fw_tree_leads_to_largest_change(own, child))
      write_subtree(writer, child_item, depth + 1);
  }
}

static GString *
make_json(const FwTree *tree, double least_cost)
{
  g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *text = NULL;
  g_auto(GStrv) parts = NULL;
  g_autofree char *joined = NULL;
  size_t length;
  Writer writer = {
      .tree = tree,
      .least_cost = least_cost,
      .out = open_memstream(&text, &length),
      .numbers = numbers,
      .texts = texts,
  };

  fprintf(writer.out, "{\"isWhole\":%s,\"boxes\":[", least_cost < 0 ? "true" : "false");
  write_subtree(&writer, FW_FLAME_ROOT, 0);
  if (tree->vanished)
    write_subtree(&writer, FW_FLAME_VANISHED, 0);
  fputs("],\"texts\":[", writer.out);
  for (guint i = 0; i < texts->len; i++) {
    if (i > 0)
      fputc(',', writer.out);
    fw_write_json_string(texts->pdata[i], writer.out);
  }
  fputs("]}", writer.out);
  fclose(writer.out);
  /* Without a "<", no name can end the element that holds this. */
  parts = g_strsplit(text, "<", -1);
  joined = g_strjoinv("\\u003c", parts);
  return g_string_new(joined);
}

static void
report_omission(FwPageText *page, const FwTree *tree, const GArray *costs, double least_cost)
{
  guint n_left_out = 0;
  g_autofree char *left_out = NULL;
  g_autofree char *all = fw_format_count(costs->len);
  g_autofree char *cost = fw_event_format_cost(tree->selection->event, (guint64)least_cost);

  for (guint i = 0; i < costs->len; i++)
    if (g_array_index(costs, double, i) <= least_cost)
      n_left_out++;
  left_out = fw_format_count(n_left_out);
  fw_page_omit(page,
               tree->options.outline.bottom_up
                   ? _("The bottom-up graph lacks %s of its %s boxes: those of %s or less.")
                   : _("The flame graph lacks %s of its %s boxes: those of %s or less."),
               left_out, all, cost);
}

static void
add_data(FwPageText *page, const FwTree *tree, const char *id)
{
  g_autoptr(GArray) costs = g_array_new(FALSE, FALSE, sizeof(double));

  list_costs(tree, FW_FLAME_ROOT, costs);
  if (tree->vanished)
    list_costs(tree, FW_FLAME_VANISHED, costs);
  g_array_sort(costs, largest_first);
  for (guint n_boxes = MAX_BOXES;; n_boxes /= 2) {
    double least_cost = n_boxes < costs->len ? g_array_index(costs, double, n_boxes) : -1;
    g_autoptr(GString) json = make_json(tree, least_cost);

    if (json->len > MAX_GRAPH_BYTES && n_boxes > 0)
      continue;
    fw_page_add(page, "<script type=\"application/json\" id=\"%s\">", id);
    g_string_append_printf(page->html, "%s</script>\n", json->str);
    if (least_cost >= 0)
      report_omission(page, tree, costs, least_cost);
    return;
  }
}

static void
add_legend(FwPageText *page, const FwTree *tree)
{
  g_autoptr(GArray) legend = fw_flame_list_colours(tree, &light_pen, TRUE);
  g_autofree char *largest = fw_flame_describe_largest_change(tree);

  fw_page_add(page, "<ul class=\"legend\">\n");
  if (largest)
    fw_page_add_text(page, "<li class=\"largest\"><i></i>", largest, "</li>\n");
  for (guint i = 0; i < legend->len; i++) {
    const FwLegendEntry *entry = &g_array_index(legend, FwLegendEntry, i);
    g_autofree char *colour = format_colour(entry->colour);

    fw_page_add(page, "<li><i style=\"--fill: %s\"></i>", colour);
    fw_page_add_text(page, "", entry->text, "</li>\n");
  }
  if (tree->outline->has_inlined)
    fw_page_add(page, "<li class=\"inlined\"><i></i>%s</li>\n", _("Inlined"));
  fw_page_add(page, "</ul>\n");
}

static void
add_controls(FwPageText *page)
{
  fw_page_add(page,
              "<div class=\"controls\">\n"
              "<input id=\"search\" type=\"search\" placeholder=\"%s\" aria-label=\"%s\">\n",
              _("Find a function"), _("Find a function"));
  /* Translators: {} stands for a percentage. */
  fw_page_add(page, "<output id=\"found\" data-exact=\"%s\"", _("{} of the cost"));
  fw_page_add(page, " data-least=\"%s\"", _("At least {} of the cost"));
  fw_page_add(page, " data-none=\"%s\"></output>\n", _("No box on this page matches"));
  fw_page_add(page,
              "<label><input id=\"bottom-up\" type=\"checkbox\"> %s</label>\n"
              "<button id=\"reset\" type=\"button\">%s</button>\n</div>\n",
              _("Bottom-up"), _("Reset Zoom"));
}

void
fw_page_add_graph(FwPageText *page, FwSelection *selection, FwTreeOptions options)
{
  /* A box here has one colour, and so cannot be divided between levels. */
  if (options.colour == FW_FLAME_BY_LEVEL)
    options.colour = FW_FLAME_BY_KIND;
  add_controls(page);
  fw_page_add(page,
              "<noscript><p>%s</p></noscript>\n"
              "<div id=\"graph\" tabindex=\"0\" role=\"application\" aria-label=\"%s\">"
              "<div id=\"boxes\"></div></div>\n<div id=\"tip\" role=\"status\" hidden></div>\n",
              _("The flame graph needs JavaScript."),
              _("Flame graph. The arrow keys move between boxes, Enter zooms in, and Escape out."));
  for (int is_bottom_up = FALSE; is_bottom_up <= TRUE; is_bottom_up++) {
    g_autoptr(FwTree) tree = NULL;

    options.outline.bottom_up = is_bottom_up;
    tree = fw_tree_new(selection, options);
    if (!is_bottom_up)
      add_legend(page, tree);
    add_data(page, tree, is_bottom_up ? "bottom-up-data" : "top-down-data");
  }
}
