#include "render/flame.h"

#include "base/text.h"
#include "render/heatmap.h"

#include <math.h>

#define NARROWEST 0.6
#define NARROWEST_LABEL 26
/* cairo's images end at 32,767 pixels. */
#define MAX_PICTURE_ROWS 1500

typedef enum {
  CODE_PROGRAM,
  CODE_LIBRARY,
  CODE_JIT,
  CODE_KERNEL,
  CODE_UNKNOWN,
  CODE_CUT,
  N_CODES,
  CODE_GROUP = N_CODES
} Code;

/* A function's colour lies between two, by its name, so that neighbours differ and it never
 * changes. */
static const struct {
  const char *meaning;
  guint32 ends[2];
} codes[] = {
    {N_("Program"), {0xff9f6b, 0xffc078}},      {N_("Library"), {0xf9d566, 0xf7e79a}},
    {N_("JIT"), {0xa9e3a0, 0xc9efb9}},          {N_("Kernel"), {0x8fbcf0, 0xb5d8f7}},
    {N_("Unknown code"), {0xcfcdd2, 0xcfcdd2}}, {N_("Cut stack"), {0xe3a6dd, 0xe3a6dd}},
};

static Code
code_of(const FwSymbol *symbol)
{
  if (!symbol)
    return CODE_GROUP;
  if (!symbol->dso)
    return fw_symbol_is_truncation(symbol) ? CODE_CUT : CODE_UNKNOWN;
  if (symbol->dso->is_kernel)
    return CODE_KERNEL;
  if (g_str_has_prefix(symbol->dso->name, "perf-") && g_str_has_suffix(symbol->dso->name, ".map"))
    return CODE_JIT;
  return strstr(symbol->dso->name, ".so") || symbol->dso->name[0] == '[' ? CODE_LIBRARY
                                                                         : CODE_PROGRAM;
}

/* Light enough for dark text. */
static FwColour
tier_colour(FwTier tier)
{
  return fw_colour_mix(fw_tier_colour(tier), fw_colour_hex(0xffffff), 0.35);
}

static FwColour
colour_of(const FwPen *pen, Code code, double shade)
{
  FwColour colour;

  if (code == CODE_GROUP)
    return fw_colour_mix(pen->paper, pen->ink, 0.12);
  colour =
      fw_colour_mix(fw_colour_hex(codes[code].ends[0]), fw_colour_hex(codes[code].ends[1]), shade);
  return fw_colour_mix(colour, pen->paper, pen->is_dark ? 0.14 : 0);
}

typedef struct {
  guint32 node;
  guint depth;
  double x, width;
} Place;

/* Every node that is wide enough to see, up to @max_depth: the zoom's callers, then its subtree. */
static GArray *
lay_out(const FwFlame *flame, double width, guint max_depth)
{
  const FwNode *nodes = flame->tree->nodes;
  GArray *places = g_array_new(FALSE, FALSE, sizeof(Place));
  gboolean by_cost = fw_tree_total(flame->tree, flame->zoom).cost > 0;
  double scale =
      width / (double)(by_cost ? fw_tree_total(flame->tree, flame->zoom).cost
                               : MAX(fw_tree_total(flame->tree, flame->zoom).samples, 1));
  guint depth = 0;

  for (guint32 node = flame->zoom; node; node = nodes[node].parent)
    depth++;
  g_array_set_size(places, depth + 1);
  for (guint32 node = flame->zoom, at = depth + 1; at-- > 0; node = nodes[node].parent)
    g_array_index(places, Place, at) = (Place){node, at, 0, width};
  for (guint i = depth; i < places->len && g_array_index(places, Place, i).depth < max_depth; i++) {
    Place place = g_array_index(places, Place, i);

    place.depth++;
    for (place.node = fw_tree_first_child(flame->tree, place.node); place.node;
         place.node = fw_tree_next_sibling(flame->tree, place.node)) {
      place.width = (double)(by_cost ? fw_tree_total(flame->tree, place.node).cost
                                     : fw_tree_total(flame->tree, place.node).samples) *
                    scale;
      if (place.width >= NARROWEST)
        g_array_append_val(places, place);
      place.x += place.width;
    }
  }
  return places;
}

double
fw_flame_height(const FwFlame *flame, double width)
{
  g_autoptr(GArray) places = lay_out(flame, width, G_MAXUINT);

  return (g_array_index(places, Place, places->len - 1).depth + 1.0) * FW_FLAME_ROW;
}

static FwColour
binary_colour(guint rank)
{
  return rank < FW_COLOURED_BINARIES
             ? fw_colour_mix(fw_colour_series(rank), fw_colour_hex(0xffffff), 0.45)
             : fw_colour_hex(codes[CODE_UNKNOWN].ends[0]);
}

/* @change is from -1, for gone, to 1, for new. */
static FwColour
change_colour(double change)
{
  return fw_colour_mix(fw_colour_hex(0xe4e3e6), fw_colour_hex(change > 0 ? 0xf66151 : 0x5a9cea),
                       MIN(1.6 * fabs(change), 1));
}

static FwColour
node_colour(const FwTree *tree, const FwPen *pen, guint32 node)
{
  const FwSymbol *symbol = fw_tree_symbol(tree, node);
  double cost = (double)fw_tree_total(tree, node).cost;
  guint rank = 0;

  if (tree->before)
    return change_colour((cost - tree->before[node]) / MAX(MAX(cost, tree->before[node]), 1));
  if (tree->options.colour != FW_FLAME_BY_BINARY || !symbol || !symbol->dso)
    return colour_of(pen, code_of(symbol),
                     (g_str_hash(fw_tree_label(tree, node)) * 2654435761U >> 24) / 255.0);
  while (rank < FW_COLOURED_BINARIES && tree->binaries[rank] != symbol->dso->name)
    rank++;
  return binary_colour(rank);
}

/* Each level gets as much of the box as it has of its samples. */
static void
paint_tiers(const FwTree *tree, FwPen *pen, guint32 node, double x, double y, double width)
{
  guint64 done = 0;

  for (FwTier tier = 0; tier < FW_N_TIERS; tier++) {
    double left = round(width * (double)done / (double)fw_tree_total(tree, node).samples);

    done += fw_tree_tier(tree, node, tier);
    if (fw_tree_tier(tree, node, tier))
      fw_pen_fill(pen, tier_colour(tier), x + left, y,
                  round(width * (double)done / (double)fw_tree_total(tree, node).samples) - left,
                  FW_FLAME_ROW - 1);
  }
}

static void
paint_place(const FwFlame *flame, FwPen *pen, const Place *place, double y, gboolean is_above_zoom)
{
  FwColour colour = node_colour(flame->tree, pen, place->node);
  g_autofree char *label = NULL;
  gboolean is_faded =
      flame->matches ? !flame->matches[flame->tree->nodes[place->node].name] : is_above_zoom;
  double x = round(place->x), width = MAX(round(place->x + place->width) - x, 1);

  FwColour ink = is_faded ? pen->faint_ink
                 : flame->matches || flame->tree->before || fw_tree_symbol(flame->tree, place->node)
                     ? fw_colour_hex(0x241f31)
                     : pen->ink;

  if (is_faded)
    colour = fw_colour_mix(colour, pen->paper, pen->is_dark ? 0.82 : 0.65);
  else if (flame->matches)
    colour = fw_colour_hex(0x6fdc9e);
  if (pen->is_high_contrast && !is_faded && width > 2)
    fw_pen_fill(pen, pen->ink, x - 1, y - 1, width + 1, FW_FLAME_ROW + 1);
  fw_pen_fill(pen, colour, x, y, width > 2 ? width - 1 : width, FW_FLAME_ROW - 1);
  if (flame->tree->tier_sums && !flame->tree->before && !is_faded && !flame->matches) {
    paint_tiers(flame->tree, pen, place->node, x, y, width > 2 ? width - 1 : width);
    ink = fw_colour_hex(0x241f31);
  }
  fw_pen_box(pen, x, y, width, FW_FLAME_ROW, place->node);
  /* An inlined function is underlined. */
  if (!flame->tree->nodes[place->node].was_called && width > 4)
    fw_pen_fill(pen, fw_colour_mix(colour, fw_colour_hex(0), is_faded ? 0.08 : 0.2), x,
                y + FW_FLAME_ROW - 3, width - 1, 2);
  if (width >= NARROWEST_LABEL)
    fw_pen_text(pen, ink, label = fw_short_name(fw_tree_label(flame->tree, place->node)), x + 4,
                y + (FW_FLAME_ROW - 1) / 2.0, width - 8, 0);
}

void
fw_flame_paint(const FwFlame *flame, FwPen *pen, double width, double height)
{
  g_autoptr(GArray) places =
      lay_out(flame, width, (guint)((flame->scroll + height) / FW_FLAME_ROW));
  gboolean is_above_zoom = TRUE;

  for (guint i = 0; i < places->len; i++) {
    const Place *place = &g_array_index(places, Place, i);
    double from_root = round((double)place->depth * FW_FLAME_ROW - flame->scroll);

    is_above_zoom &= place->node != flame->zoom;
    if (from_root > -FW_FLAME_ROW && from_root < height)
      paint_place(flame, pen, place,
                  flame->tree->options.outline.bottom_up ? from_root
                                                         : height - from_root - FW_FLAME_ROW,
                  is_above_zoom);
  }
}

void
fw_flame_paint_legend(const FwTree *tree, FwPen *pen, double x, double middle)
{
  const char *const changes[] = {_("Much less"), _("Less"), _("The same"), _("More"),
                                 _("Much more, or new")};
  FwFlameColour by = tree->options.colour;

  for (guint i = 0; tree->before && i < G_N_ELEMENTS(changes); i++)
    x = fw_pen_legend(pen, change_colour((i - 2.0) * 0.3), changes[i], x, middle);
  for (FwTier tier = 0; !tree->before && by == FW_FLAME_BY_LEVEL && tier < FW_N_TIERS; tier++)
    if (fw_tree_tier(tree, 0, tier))
      x = fw_pen_legend(pen, tier_colour(tier), fw_tier_title(tier), x, middle);
  for (guint rank = 0; !tree->before && by == FW_FLAME_BY_BINARY && rank <= FW_COLOURED_BINARIES;
       rank++)
    if (tree->binaries[MIN(rank, FW_COLOURED_BINARIES - 1)])
      x = fw_pen_legend(pen, binary_colour(rank),
                        rank < FW_COLOURED_BINARIES ? tree->binaries[rank] : _("Others"), x,
                        middle);
  for (Code code = 0; !tree->before && by == FW_FLAME_BY_KIND && code < N_CODES; code++)
    x = fw_pen_legend(pen, colour_of(pen, code, 0.3), _(codes[code].meaning), x, middle);
  if (tree->outline->has_inlined) {
    fw_pen_fill(pen, pen->faint_ink, round(x), round(middle + 3), 10, 2);
    fw_pen_text(pen, pen->faint_ink, _("Inlined"), x + 15, middle, 200, 0);
  }
}

static void
explain_weight(GString *text, const char *title, const FwTree *tree, FwWeight weight)
{
  g_autofree char *cost = fw_event_format_cost(tree->selection->event, weight.cost);
  g_autofree char *share = fw_format_share(weight.cost, tree->selection->cost);
  g_autofree char *samples = fw_format_count(weight.samples);

  g_string_append_printf(text, "\n%s: %s (%s), ", title, cost, share);
  g_string_append_printf(text, ngettext("%s sample", "%s samples", weight.samples), samples);
}

char *
fw_flame_explain(const FwTree *tree, guint32 node)
{
  const FwSymbol *symbol = fw_tree_symbol(tree, node);
  g_autofree char *name = fw_printable(fw_tree_label(tree, node));
  g_autofree char *binary = symbol && symbol->dso ? fw_printable(symbol->dso->path) : NULL;
  GString *text = g_string_new(name);

  if (binary)
    g_string_append_printf(text, tree->nodes[node].was_called ? "\n%s" : _("\nInlined, in %s"),
                           binary);
  explain_weight(text, _("Total"), tree, fw_tree_total(tree, node));
  if (tree->before) {
    g_autofree char *before =
        fw_event_format_cost(tree->selection->event, (guint64)MIN(tree->before[node], 0x1p63));

    g_string_append_printf(text,
                           tree->selection->by_share ? _("\nBefore, scaled to this total: %s")
                                                     : _("\nBefore: %s"),
                           before);
  }
  if (code_of(symbol) == CODE_CUT)
    g_string_append_printf(text, "\n%s",
                           _("These stacks were cut short, so their outer callers are unknown."));
  else if (symbol && !tree->options.outline.bottom_up)
    explain_weight(text, _("Self"), tree, fw_tree_self(tree, node));
  for (FwTier tier = 0; tree->tier_sums && tier < FW_N_TIERS; tier++)
    if (fw_tree_tier(tree, node, tier))
      g_string_append_printf(text, "\n%s: %u", fw_tier_title(tier), fw_tree_tier(tree, node, tier));
  return g_string_free(text, FALSE);
}

typedef struct {
  FwPicture picture;
  FwTree *tree;
} Picture;

#define LEGEND_HEIGHT 28

static double
picture_height(FwPicture *picture, double width)
{
  return LEGEND_HEIGHT + MIN(fw_flame_height(&(FwFlame){((Picture *)picture)->tree}, width),
                             MAX_PICTURE_ROWS * FW_FLAME_ROW);
}

static void
paint_picture(FwPicture *picture, FwPen *pen, double width, double height)
{
  fw_flame_paint(&(FwFlame){((Picture *)picture)->tree}, pen, width, height - LEGEND_HEIGHT);
  fw_flame_paint_legend(((Picture *)picture)->tree, pen, 0, height - 10);
}

static char *
explain_picture(FwPicture *picture, guint32 node)
{
  return fw_flame_explain(((Picture *)picture)->tree, node);
}

static void
free_picture(FwPicture *picture)
{
  fw_tree_free(((Picture *)picture)->tree);
  g_free(picture);
}

FwPicture *
fw_flame_picture(FwSelection *selection, FwTreeOptions options)
{
  return g_memdup2(&(Picture){{picture_height, paint_picture, explain_picture, free_picture},
                              fw_tree_new(selection, options)},
                   sizeof(Picture));
}
