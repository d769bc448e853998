/* A flame graph has a box for each node, in the row of its depth and as wide as its total cost.
 * Children lie side by side over their parent, from its left edge and in order of name.
 *
 * The layout is worked out afresh for every paint. The zoomed node and its ancestors fill the whole
 * width. Below that node the tree is visited breadth first, with the list of boxes as the queue. A
 * node that is too narrow to see gets no box, and so its subtree is never visited. A row thus has a
 * bounded number of boxes, and the work depends on the size of the view and on how many children
 * the visible nodes have, and not on the size of the tree. */
#include "render/flame.h"

#include "base/text.h"

#include <math.h>

/* These are in pixels. */
#define MIN_BOX_WIDTH 0.6
#define MIN_WIDTH_FOR_GAP 3
#define MIN_WIDTH_FOR_UNDERLINE 5
#define MIN_WIDTH_FOR_LABEL 26
#define GAP 1 /* to the right of a box and below it */
#define BOX_HEIGHT (FW_FLAME_ROW - GAP)
#define UNDERLINE_HEIGHT 2
#define LABEL_PADDING 4
#define LEGEND_HEIGHT 28
#define LEGEND_MIDDLE 10 /* from the bottom of a picture */

/* cairo's images end at 32,767 pixels. */
#define MAX_PICTURE_ROWS 1500

#define BLACK 0x000000
#define DARK_INK 0x241f31
#define MATCH_GREEN 0x6fdc9e
/* How much of the paper's colour is in a faded box. */
#define LIGHT_FADING 0.65
#define DARK_FADING 0.82
/* How much black is in an underline. */
#define UNDERLINE_DARKENING 0.2
#define FADED_UNDERLINE_DARKENING 0.08

typedef struct {
  guint32 node;
  guint depth;
  double x, width;
} Box;

/* How much of a box whose weight is @whole goes to @part. Space is divided by cost. Only if the
 * whole box costs nothing is it divided by samples, so that there is still something to see. */
static guint64
amount(FwWeight part, FwWeight whole)
{
  return whole.cost > 0 ? part.cost : part.samples;
}

/* The boxes of the zoomed node and its ancestors, from the root on. */
static GArray *
lay_out_zoom(const FwFlame *flame, double width)
{
  const FwNode *nodes = flame->tree->nodes;
  GArray *boxes = g_array_new(FALSE, FALSE, sizeof(Box));
  guint n_rows = 1;
  guint32 node;

  for (node = flame->zoom; node != 0; node = nodes[node].parent)
    n_rows++;
  g_array_set_size(boxes, n_rows);
  node = flame->zoom;
  for (guint row = n_rows; row > 0; row--) {
    g_array_index(boxes, Box, row - 1) = (Box){.node = node, .depth = row - 1, .width = width};
    node = nodes[node].parent;
  }
  return boxes;
}

/* A box for every node up to @max_depth that is wide enough to see, in order of depth. */
static GArray *
lay_out(const FwFlame *flame, double width, guint max_depth)
{
  const FwTree *tree = flame->tree;
  GArray *boxes = lay_out_zoom(flame, width);
  FwWeight whole = fw_tree_total(tree, flame->zoom);
  double scale = width / (double)MAX(amount(whole, whole), 1);

  for (guint i = boxes->len - 1; i < boxes->len; i++) {
    Box parent = g_array_index(boxes, Box, i);
    double x = parent.x;

    if (parent.depth >= max_depth)
      break;
    for (guint32 child = fw_tree_first_child(tree, parent.node); child != 0;
         child = fw_tree_next_sibling(tree, child)) {
      Box box = {
          .node = child,
          .depth = parent.depth + 1,
          .x = x,
          .width = (double)amount(fw_tree_total(tree, child), whole) * scale,
      };

      if (box.width >= MIN_BOX_WIDTH)
        g_array_append_val(boxes, box);
      x += box.width;
    }
  }
  return boxes;
}

double
fw_flame_height(const FwFlame *flame, double width)
{
  g_autoptr(GArray) boxes = lay_out(flame, width, G_MAXUINT);
  const Box *deepest = &g_array_index(boxes, Box, boxes->len - 1);

  return (deepest->depth + 1.0) * FW_FLAME_ROW;
}

/* Gives each memory level as much of a box as it has of the node's cost. Edges are rounded, and not
 * widths, so that the parts fill the box exactly. */
static void
paint_tiers(const FwTree *tree, FwPen *pen, guint32 node, double x, double y, double width)
{
  FwWeight whole = fw_tree_total(tree, node);
  guint64 painted = 0;
  double left = 0;

  for (FwTier tier = 0; tier < FW_N_TIERS; tier++) {
    guint64 part = amount(fw_tree_tier_weight(tree, node, tier), whole);
    double right;

    if (part == 0)
      continue;
    painted += part;
    right = round(width * (double)painted / (double)amount(whole, whole));
    fw_pen_fill(pen, fw_flame_tier_colour(tier), x + left, y, right - left, BOX_HEIGHT);
    left = right;
  }
}

typedef struct {
  FwColour fill, ink;
  gboolean is_faded;
  gboolean shows_tiers;
} BoxStyle;

/* A search fades the boxes that do not match it. Otherwise the zoomed node's ancestors fade. */
static BoxStyle
style_of(const FwFlame *flame, const FwPen *pen, guint32 node, gboolean is_ancestor)
{
  const FwTree *tree = flame->tree;
  BoxStyle style = {.fill = fw_flame_node_colour(tree, pen, node), .ink = fw_colour_hex(DARK_INK)};

  style.is_faded = flame->matches ? !flame->matches[tree->nodes[node].name] : is_ancestor;
  if (style.is_faded) {
    style.fill = fw_colour_mix(style.fill, pen->paper, pen->is_dark ? DARK_FADING : LIGHT_FADING);
    style.ink = pen->faint_ink;
  } else if (flame->matches) {
    style.fill = fw_colour_hex(MATCH_GREEN);
  } else if (fw_flame_shows_tiers(tree)) {
    style.shows_tiers = TRUE;
  } else if (!tree->before && !fw_tree_symbol(tree, node)) {
    /* The root and the groups are nearly the colour of the paper, which may be dark. */
    style.ink = pen->ink;
  }
  return style;
}

static void
paint_box(const FwFlame *flame, FwPen *pen, const Box *box, double y, gboolean is_ancestor)
{
  const FwTree *tree = flame->tree;
  BoxStyle style = style_of(flame, pen, box->node, is_ancestor);
  double x = round(box->x);
  double width = MAX(round(box->x + box->width) - x, 1);
  gboolean has_gap = width >= MIN_WIDTH_FOR_GAP;
  double fill_width = has_gap ? width - GAP : width;

  /* For high contrast, the gaps on all sides become an outline. */
  if (pen->is_high_contrast && has_gap && !style.is_faded)
    fw_pen_fill(pen, pen->ink, x - GAP, y - GAP, width + GAP, FW_FLAME_ROW + GAP);
  fw_pen_fill(pen, style.fill, x, y, fill_width, BOX_HEIGHT);
  if (style.shows_tiers)
    paint_tiers(tree, pen, box->node, x, y, fill_width);
  fw_pen_box(pen, x, y, width, FW_FLAME_ROW, box->node);

  /* An inlined function is underlined. */
  if (!tree->nodes[box->node].was_called && width >= MIN_WIDTH_FOR_UNDERLINE) {
    double darkening = style.is_faded ? FADED_UNDERLINE_DARKENING : UNDERLINE_DARKENING;

    fw_pen_fill(pen, fw_colour_mix(style.fill, fw_colour_hex(BLACK), darkening), x,
                y + BOX_HEIGHT - UNDERLINE_HEIGHT, fill_width, UNDERLINE_HEIGHT);
  }
  if (width >= MIN_WIDTH_FOR_LABEL) {
    g_autofree char *label = fw_short_name(fw_tree_label(tree, box->node));

    fw_pen_text(pen, style.ink, label, x + LABEL_PADDING, y + BOX_HEIGHT / 2.0,
                width - 2 * LABEL_PADDING, 0);
  }
}

void
fw_flame_paint(const FwFlame *flame, FwPen *pen, double width, double height)
{
  guint max_depth = (guint)((flame->scroll + height) / FW_FLAME_ROW);
  g_autoptr(GArray) boxes = lay_out(flame, width, max_depth);
  gboolean is_root_at_top = flame->tree->options.outline.bottom_up;

  for (guint i = 0; i < boxes->len; i++) {
    const Box *box = &g_array_index(boxes, Box, i);
    double from_root = round((double)box->depth * FW_FLAME_ROW - flame->scroll);
    double y = is_root_at_top ? from_root : height - from_root - FW_FLAME_ROW;
    /* A node's subtree follows it, so only its ancestors have lower numbers here. */
    gboolean is_ancestor = box->node < flame->zoom;

    if (from_root > -FW_FLAME_ROW && from_root < height)
      paint_box(flame, pen, box, y, is_ancestor);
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

static void
explain_binary(GString *text, const FwDso *dso, gboolean was_called)
{
  g_autofree char *path = fw_printable(dso->path);

  if (was_called)
    g_string_append_printf(text, "\n%s", path);
  else
    g_string_append_printf(text, _("\nInlined, in %s"), path);
}

static void
explain_baseline(GString *text, const FwTree *tree, guint32 node)
{
  /* A larger real might not convert to a 64-bit integer. */
  guint64 before = (guint64)MIN(tree->before[node], (double)G_MAXINT64);
  g_autofree char *cost = fw_event_format_cost(tree->selection->event, before);

  if (tree->selection->by_share)
    g_string_append_printf(text, _("\nBefore, scaled to this total: %s"), cost);
  else
    g_string_append_printf(text, _("\nBefore: %s"), cost);
}

char *
fw_flame_explain(const FwTree *tree, guint32 node)
{
  const FwSymbol *symbol = fw_tree_symbol(tree, node);
  g_autofree char *name = fw_printable(fw_tree_label(tree, node));
  GString *text = g_string_new(name);

  if (symbol && symbol->dso)
    explain_binary(text, symbol->dso, tree->nodes[node].was_called);
  explain_weight(text, _("Total"), tree, fw_tree_total(tree, node));
  if (tree->before)
    explain_baseline(text, tree, node);
  if (symbol && fw_symbol_is_truncation(symbol))
    g_string_append_printf(text, "\n%s",
                           _("These stacks were cut short, so their outer callers are unknown."));
  else if (symbol && !tree->options.outline.bottom_up)
    explain_weight(text, _("Self"), tree, fw_tree_self(tree, node));
  for (FwTier tier = 0; tier < FW_N_TIERS; tier++) {
    FwWeight weight = fw_tree_tier_weight(tree, node, tier);

    if (weight.samples > 0)
      explain_weight(text, fw_tier_title(tier), tree, weight);
  }
  return g_string_free(text, FALSE);
}

typedef struct {
  FwPicture picture;
  FwTree *tree;
} FlamePicture;

static FwTree *
tree_of(FwPicture *picture)
{
  return ((FlamePicture *)picture)->tree;
}

static double
picture_height(FwPicture *picture, double width)
{
  FwFlame flame = {.tree = tree_of(picture)};
  double height = fw_flame_height(&flame, width);

  return MIN(height, MAX_PICTURE_ROWS * FW_FLAME_ROW) + LEGEND_HEIGHT;
}

static void
paint_picture(FwPicture *picture, FwPen *pen, double width, double height)
{
  FwFlame flame = {.tree = tree_of(picture)};

  fw_flame_paint(&flame, pen, width, height - LEGEND_HEIGHT);
  fw_flame_paint_legend(flame.tree, pen, 0, height - LEGEND_MIDDLE);
}

static char *
explain_picture(FwPicture *picture, guint32 node)
{
  return fw_flame_explain(tree_of(picture), node);
}

static void
free_picture(FwPicture *picture)
{
  fw_tree_free(tree_of(picture));
  g_free(picture);
}

FwPicture *
fw_flame_picture(FwSelection *selection, FwTreeOptions options)
{
  FlamePicture *self = g_new(FlamePicture, 1);

  self->picture = (FwPicture){
      .height = picture_height,
      .paint = paint_picture,
      .explain = explain_picture,
      .free = free_picture,
  };
  self->tree = fw_tree_new(selection, options);
  return &self->picture;
}
