/* A flame graph has a box for each node, in the row of its depth and as wide as its total cost.
 * Children lie side by side over their parent, from its left edge and in order of name.
 *
 * The layout is worked out afresh for every paint. The zoomed node and its ancestors fill the whole
 * width. Below that node the tree is visited breadth first, with the list of boxes as the queue. A
 * node that is too narrow to see gets no box, and so its subtree is never visited. A row thus has a
 * bounded number of boxes, and the work depends on the size of the view and on how many children
 * the visible nodes have, and not on the size of the tree.
 *
 * A call that only the baseline has costs nothing now, so it has no width in the tree's own graph.
 * Those calls get a second graph beside it, on the same scale. A zoom shows only one of the two. */
#include "render/flame.h"

#include "analysis/calls/baseline.h"
#include "base/text.h"

#include <math.h>

/* These are in pixels. */
#define MIN_BOX_WIDTH 0.6
#define MIN_FRAME_WIDTH 10
#define MIN_WIDTH_FOR_GAP 3
#define MIN_WIDTH_FOR_UNDERLINE 5
#define MIN_WIDTH_FOR_LABEL 26
#define GAP 1 /* to the right of a box and below it */
#define BOX_HEIGHT (FW_FLAME_ROW - GAP)
#define GAP_BEFORE_VANISHED 12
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

/* One of the two graphs. */
typedef struct {
  const FwTree *tree;
  guint32 side; /* what makes items of its nodes */
  guint32 zoom; /* a node */
  const guint8 *matches;
  double x, width;
} Graph;

#define MAX_GRAPHS 2

/* How much of the width the vanished stacks need, from 0 to 1. */
static double
vanished_part(const FwTree *tree)
{
  double own = (double)fw_tree_total(tree, FW_FLAME_ROOT).cost;
  double vanished = fw_baseline_factor(tree->selection) *
                    (double)fw_tree_total(tree->vanished, FW_FLAME_ROOT).cost;

  if (fw_tree_total(tree, FW_FLAME_ROOT).samples == 0)
    return 1;
  return vanished > 0 ? vanished / (own + vanished) : 0;
}

/* Fills in the graphs that are in sight, and returns their number. */
static guint
place_graphs(const FwFlame *flame, double width, Graph graphs[MAX_GRAPHS])
{
  const FwTree *tree = flame->tree;
  guint32 side = fw_flame_side(flame->zoom);
  double vanished_width;

  graphs[0] = (Graph){
      .tree = fw_flame_tree(tree, side),
      .side = side,
      .zoom = fw_flame_node(flame->zoom),
      .matches = side ? flame->vanished_matches : flame->matches,
      .width = width,
  };
  if (!tree->vanished || flame->zoom != FW_FLAME_ROOT)
    return 1;

  vanished_width = MAX(round((width - GAP_BEFORE_VANISHED) * vanished_part(tree)), 1);
  graphs[0].width = width - GAP_BEFORE_VANISHED - vanished_width;
  graphs[1] = (Graph){
      .tree = tree->vanished,
      .side = FW_FLAME_VANISHED,
      .matches = flame->vanished_matches,
      .x = width - vanished_width,
      .width = vanished_width,
  };
  return MAX_GRAPHS;
}

/* How much of a box whose weight is @whole goes to @part. Space is divided by cost. Only if the
 * whole box costs nothing is it divided by samples, so that there is still something to see. */
static guint64
amount(FwWeight part, FwWeight whole)
{
  return whole.cost > 0 ? part.cost : part.samples;
}

/* The boxes of the zoomed node and its ancestors, from the root on. */
static GArray *
lay_out_zoom(const Graph *graph)
{
  GArray *boxes = g_array_new(FALSE, FALSE, sizeof(Box));
  guint n_rows = fw_flame_depth(graph->tree, graph->zoom) + 1;
  guint32 node = graph->zoom;

  g_array_set_size(boxes, n_rows);
  for (guint row = n_rows; row > 0; row--) {
    g_array_index(boxes, Box, row - 1) =
        (Box){.node = node, .depth = row - 1, .x = graph->x, .width = graph->width};
    node = graph->tree->nodes[node].parent;
  }
  return boxes;
}

/* A box for every node up to @max_depth that is wide enough to see, in order of depth. */
static GArray *
lay_out(const Graph *graph, guint max_depth)
{
  const FwTree *tree = graph->tree;
  GArray *boxes = lay_out_zoom(graph);
  FwWeight whole = fw_tree_total(tree, graph->zoom);
  double scale = graph->width / (double)MAX(amount(whole, whole), 1);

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

      if (box.width >= MIN_BOX_WIDTH || fw_tree_leads_to_largest_change(tree, child))
        g_array_append_val(boxes, box);
      x += box.width;
    }
  }
  return boxes;
}

double
fw_flame_height(const FwFlame *flame, double width)
{
  Graph graphs[MAX_GRAPHS];
  guint n_graphs = place_graphs(flame, width, graphs);
  guint depth = 0;

  for (guint i = 0; i < n_graphs; i++) {
    g_autoptr(GArray) boxes = lay_out(&graphs[i], G_MAXUINT);

    depth = MAX(depth, g_array_index(boxes, Box, boxes->len - 1).depth);
  }
  return (depth + 1.0) * FW_FLAME_ROW;
}

/* A box that is painted in parts, from left to right. */
typedef struct {
  double x, y, width;
  FwWeight whole;
  guint64 painted;
} Division;

/* Gives @part as much of the box as it has of the node's cost. Edges are rounded, and not widths,
 * so that the parts fill the box exactly. */
static void
paint_part(Division *box, FwPen *pen, FwColour colour, FwWeight part)
{
  double scale = box->width / (double)MAX(amount(box->whole, box->whole), 1);
  double left = round(scale * (double)box->painted);
  double right;

  box->painted += amount(part, box->whole);
  right = round(scale * (double)box->painted);
  if (right > left)
    fw_pen_fill(pen, colour, box->x + left, box->y, right - left, BOX_HEIGHT);
}

static void
paint_tiers(const FwTree *tree, FwPen *pen, guint32 node, Division box)
{
  for (FwTier tier = 0; tier < FW_N_TIERS; tier++)
    if (tree->tier_sums[tier])
      paint_part(&box, pen, fw_flame_tier_colour(tier), fw_tree_tier_weight(tree, node, tier));
}

static void
paint_waits(const FwTree *tree, FwPen *pen, guint32 node, Division box)
{
  for (guint place = 0; place < FW_N_TIME_USES; place++) {
    FwTimeUse use = fw_time_use_at(place);

    if (tree->use_sums[use])
      paint_part(&box, pen, fw_flame_use_colour(pen, use),
                 fw_tree_part(tree, tree->use_sums[use], node));
  }
}

typedef struct {
  FwColour fill, ink;
  gboolean is_faded;
  gboolean shows_tiers, shows_waits;
} BoxStyle;

/* A search fades the boxes that do not match it. Otherwise the zoomed node's ancestors fade. */
static BoxStyle
style_of(const Graph *graph, const FwPen *pen, guint32 node)
{
  const FwTree *tree = graph->tree;
  /* A node's subtree follows it, so only its ancestors have lower numbers here. */
  gboolean is_ancestor = node < graph->zoom;
  BoxStyle style = {.fill = fw_flame_node_colour(tree, pen, node), .ink = fw_colour_hex(DARK_INK)};

  style.is_faded = graph->matches ? !graph->matches[tree->nodes[node].name] : is_ancestor;
  if (style.is_faded) {
    style.fill = fw_colour_mix(style.fill, pen->paper, pen->is_dark ? DARK_FADING : LIGHT_FADING);
    style.ink = pen->faint_ink;
  } else if (graph->matches) {
    style.fill = fw_colour_hex(MATCH_GREEN);
  } else if (fw_flame_shows_tiers(tree)) {
    style.shows_tiers = TRUE;
  } else if (fw_flame_shows_waits(tree)) {
    style.shows_waits = TRUE;
  } else if (fw_flame_is_plain(tree, node) || (tree->changes && pen->is_dark)) {
    style.ink = pen->ink;
  }
  return style;
}

static void
paint_box(const Graph *graph, FwPen *pen, const Box *box, double y)
{
  const FwTree *tree = graph->tree;
  BoxStyle style = style_of(graph, pen, box->node);
  double x = round(box->x);
  double width = MAX(round(box->x + box->width) - x, 1);
  gboolean has_gap = width >= MIN_WIDTH_FOR_GAP;
  double fill_width = has_gap ? width - GAP : width;
  Division division = {
      .x = x, .y = y, .width = fill_width, .whole = fw_tree_total(tree, box->node)};

  /* For high contrast, the gaps on all sides become an outline. */
  if (pen->is_high_contrast && has_gap && !style.is_faded)
    fw_pen_fill(pen, pen->ink, x - GAP, y - GAP, width + GAP, FW_FLAME_ROW + GAP);
  fw_pen_fill(pen, style.fill, x, y, fill_width, BOX_HEIGHT);
  if (style.shows_tiers)
    paint_tiers(tree, pen, box->node, division);
  if (style.shows_waits)
    paint_waits(tree, pen, box->node, division);
  fw_pen_box(pen, x, y, width, FW_FLAME_ROW, box->node | graph->side);

  /* An inlined function is underlined. */
  if (!tree->nodes[box->node].was_called && width >= MIN_WIDTH_FOR_UNDERLINE) {
    double darkening = style.is_faded ? FADED_UNDERLINE_DARKENING : UNDERLINE_DARKENING;

    fw_pen_fill(pen, fw_colour_mix(style.fill, fw_colour_hex(BLACK), darkening), x,
                y + BOX_HEIGHT - UNDERLINE_HEIGHT, fill_width, UNDERLINE_HEIGHT);
  }
  if (width >= MIN_WIDTH_FOR_LABEL) {
    g_autofree char *label =
        fw_flame_fit_label(fw_tree_label(tree, box->node), width - 2 * LABEL_PADDING);

    fw_pen_text(pen, style.ink, label, x + LABEL_PADDING, y + BOX_HEIGHT / 2.0,
                width - 2 * LABEL_PADDING, 0);
  }
}

static void
frame_box(FwPen *pen, const Box *box, double y)
{
  double width = MAX(round(box->width), MIN_FRAME_WIDTH);

  fw_flame_paint_frame(pen, MAX(round(box->x + (box->width - width) / 2), 0), y - GAP, width,
                       FW_FLAME_ROW + GAP);
}

static void
paint_graph(const Graph *graph, FwPen *pen, double scroll, double height)
{
  guint max_depth = (guint)((scroll + height) / FW_FLAME_ROW);
  g_autoptr(GArray) boxes = lay_out(graph, max_depth);
  gboolean is_root_at_top = graph->tree->options.outline.bottom_up;
  const Box *framed = NULL;
  double framed_y = 0;

  for (guint i = 0; i < boxes->len; i++) {
    const Box *box = &g_array_index(boxes, Box, i);
    double from_root = round((double)box->depth * FW_FLAME_ROW - scroll);
    double y = is_root_at_top ? from_root : height - from_root - FW_FLAME_ROW;

    if (from_root <= -FW_FLAME_ROW || from_root >= height)
      continue;
    paint_box(graph, pen, box, y);
    if (box->node != FW_FLAME_ROOT && box->node == graph->tree->largest_change) {
      framed = box;
      framed_y = y;
    }
  }
  /* It comes last, because it may reach over its neighbours. */
  if (framed)
    frame_box(pen, framed, framed_y);
}

void
fw_flame_paint(const FwFlame *flame, FwPen *pen, double width, double height)
{
  Graph graphs[MAX_GRAPHS];
  guint n_graphs = place_graphs(flame, width, graphs);

  for (guint i = 0; i < n_graphs; i++)
    paint_graph(&graphs[i], pen, flame->scroll, height);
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
  fw_flame_paint_legend(flame.tree, pen, width, height - LEGEND_MIDDLE);
}

static char *
explain_picture(FwPicture *picture, guint32 item)
{
  return fw_flame_explain(tree_of(picture), item);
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
