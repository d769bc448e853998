#include "render/flame-colours.h"

#include "analysis/memory/memory.h"
#include "model/code.h"
#include "render/heatmap-colours.h"
#include "render/wait-colours.h"

#include <math.h>

#define WHITE 0xffffff
#define UNKNOWN_GREY 0xcfcdd2
#define UNCHANGED_GREY 0xe4e3e6
#define MORE_RED 0xf66151
#define LESS_BLUE 0x5a9cea

/* How much white lightens the colours that other views use at full strength. */
#define TIER_WHITENING 0.35
#define BINARY_WHITENING 0.45
#define WAIT_WHITENING 0.45
#define RUNNING_WHITENING 0.25
/* How much ink is in the grey of a group, and how much paper dims a box in the dark style. */
#define GROUP_INK 0.12
#define DARK_DIMMING 0.14
/* A change is multiplied by this, so that the full colour comes before a function is all new. */
#define CHANGE_GAIN 1.6

#define LEGEND_SHADE 0.3
/* In pixels, for a sentence that takes the place of a legend. */
#define SENTENCE_WIDTH 800
#define SENTENCE_GAP 16

typedef enum {
  CODE_PROGRAM,
  CODE_LIBRARY,
  CODE_JIT,
  CODE_KERNEL,
  CODE_UNKNOWN,
  CODE_CUT,
  N_CODE_KINDS,
} CodeKind;

/* A function's colour is a shade between the two of its kind. */
static const struct {
  const char *title;
  guint32 from, to;
} code_kinds[N_CODE_KINDS] = {
    [CODE_PROGRAM] = {.title = N_("Program"), .from = 0xff9f6b, .to = 0xffc078},
    [CODE_LIBRARY] = {.title = N_("Library"), .from = 0xf9d566, .to = 0xf7e79a},
    [CODE_JIT] = {.title = N_("JIT"), .from = 0xa9e3a0, .to = 0xc9efb9},
    [CODE_KERNEL] = {.title = N_("Kernel"), .from = 0x8fbcf0, .to = 0xb5d8f7},
    [CODE_UNKNOWN] = {.title = N_("Unknown code"), .from = UNKNOWN_GREY, .to = UNKNOWN_GREY},
    [CODE_CUT] = {.title = N_("Cut stack"), .from = 0xe3a6dd, .to = 0xe3a6dd},
};

static CodeKind
kind_of(const FwSymbol *symbol)
{
  const FwDso *dso = symbol->dso;

  if (!dso)
    return fw_symbol_is_mark(symbol) ? CODE_CUT : CODE_UNKNOWN;
  switch (dso->kind) {
  case FW_CODE_KERNEL:
    return CODE_KERNEL;
  case FW_CODE_JIT:
    return CODE_JIT;
  case FW_CODE_PROGRAM:
    return CODE_PROGRAM;
  default:
    return CODE_LIBRARY;
  }
}

/* A number from 0 to 1 that depends only on @name. So neighbouring boxes mostly differ, and a
 * function has the same shade in every graph. */
static double
shade_of(const char *name)
{
  /* Knuth's multiplicative hash spreads the differences between similar names into the top byte. */
  guint32 hash = g_str_hash(name) * 2654435761U;

  return (hash >> 24) / 255.0;
}

static FwColour
kind_colour(const FwPen *pen, CodeKind kind, double shade)
{
  FwColour colour = fw_colour_mix(fw_colour_hex(code_kinds[kind].from),
                                  fw_colour_hex(code_kinds[kind].to), shade);

  if (pen->is_dark)
    return fw_colour_mix(colour, pen->paper, DARK_DIMMING);
  return colour;
}

FwColour
fw_flame_symbol_colour(const FwPen *pen, const FwSymbol *symbol)
{
  return kind_colour(pen, kind_of(symbol), shade_of(symbol->name));
}

/* The rank FW_COLOURED_BINARIES is for all those that have no colour of their own. */
static FwColour
binary_colour(guint rank)
{
  if (rank == FW_COLOURED_BINARIES)
    return fw_colour_hex(UNKNOWN_GREY);
  return fw_colour_mix(fw_colour_series(rank), fw_colour_hex(WHITE), BINARY_WHITENING);
}

static guint
rank_of_binary(const FwTree *tree, const FwDso *dso)
{
  /* A profile interns its strings, so equal names have the same address. */
  for (guint rank = 0; rank < FW_COLOURED_BINARIES; rank++)
    if (tree->binaries[rank] == dso->name)
      return rank;
  return FW_COLOURED_BINARIES;
}

/* @change runs from -1, for a function that is gone, to 1, for one that is new. */
static FwColour
change_colour(double change)
{
  return fw_colour_mix(fw_colour_hex(UNCHANGED_GREY),
                       fw_colour_hex(change > 0 ? MORE_RED : LESS_BLUE),
                       MIN(CHANGE_GAIN * fabs(change), 1));
}

static FwTimeUse
main_use(const FwTree *tree, guint32 node)
{
  guint64 costs[FW_N_TIME_USES];

  for (FwTimeUse use = 0; use < FW_N_TIME_USES; use++)
    costs[use] = fw_tree_part(tree, tree->use_sums[use], node).cost;
  return fw_time_uses_main(costs);
}

gboolean
fw_flame_is_plain(const FwTree *tree, guint32 node)
{
  if (tree->is_gone)
    return !tree->is_gone[node];
  return !tree->before && !fw_tree_symbol(tree, node);
}

FwColour
fw_flame_node_colour(const FwTree *tree, const FwPen *pen, guint32 node)
{
  const FwSymbol *symbol = fw_tree_symbol(tree, node);

  if (fw_flame_is_plain(tree, node))
    return fw_colour_mix(pen->paper, pen->ink, GROUP_INK);
  if (tree->is_gone)
    return change_colour(-1);
  if (tree->before) {
    double before = tree->before[node];
    double after = (double)fw_tree_total(tree, node).cost;
    double larger = MAX(before, after);

    return change_colour((after - before) / MAX(larger, 1));
  }
  if (fw_flame_shows_waits(tree))
    return fw_flame_use_colour(pen, main_use(tree, node));
  if (tree->options.colour == FW_FLAME_BY_BINARY && symbol->dso)
    return binary_colour(rank_of_binary(tree, symbol->dso));
  return fw_flame_symbol_colour(pen, symbol);
}

gboolean
fw_flame_shows_tiers(const FwTree *tree)
{
  return tree->options.colour == FW_FLAME_BY_LEVEL && !tree->before && !tree->is_gone;
}

FwColour
fw_flame_tier_colour(FwTier tier)
{
  return fw_colour_mix(fw_tier_colour(tier), fw_colour_hex(WHITE), TIER_WHITENING);
}

gboolean
fw_flame_shows_waits(const FwTree *tree)
{
  return tree->options.colour == FW_FLAME_BY_KIND && fw_event_has_waits(tree->selection->event) &&
         !tree->before && !tree->is_gone;
}

FwColour
fw_flame_use_colour(const FwPen *pen, FwTimeUse use)
{
  FwColour colour = fw_colour_mix(fw_time_use_colour(use), fw_colour_hex(WHITE),
                                  use == FW_USE_RUNNING ? RUNNING_WHITENING : WAIT_WHITENING);

  return pen->is_dark ? fw_colour_mix(colour, pen->paper, DARK_DIMMING) : colour;
}

/* Each of these paints one kind of legend from @x on, and returns where it ends. */

static double
paint_changes_legend(FwPen *pen, double x, double middle)
{
  static const struct {
    const char *title;
    double change;
  } steps[] = {
      {.title = N_("Much less, or gone"), .change = -0.6},
      {.title = N_("Less"), .change = -0.3},
      {.title = N_("The same"), .change = 0},
      {.title = N_("More"), .change = 0.3},
      {.title = N_("Much more, or new"), .change = 0.6},
  };

  for (guint i = 0; i < G_N_ELEMENTS(steps); i++)
    x = fw_pen_legend(pen, change_colour(steps[i].change), _(steps[i].title), x, middle);
  return x;
}

static double
paint_tiers_legend(const FwTree *tree, FwPen *pen, double x, double middle)
{
  const char *why_not = fw_why_no_levels(tree->selection);

  if (why_not)
    return x + fw_pen_text(pen, pen->ink, why_not, x, middle, SENTENCE_WIDTH, 0) + SENTENCE_GAP;
  for (FwTier tier = 0; tier < FW_N_TIERS; tier++)
    if (fw_tree_tier_samples(tree, 0, tier) > 0)
      x = fw_pen_legend(pen, fw_flame_tier_colour(tier), fw_tier_title(tier), x, middle);
  return x;
}

static char *
describe_use(const FwTree *tree, FwTimeUse use)
{
  return fw_time_use_describe(use, fw_tree_part(tree, tree->use_sums[use], 0).cost,
                              tree->selection->cost);
}

/* It has each use's share, unless that makes it wider than @width. */
static double
paint_waits_legend(const FwTree *tree, FwPen *pen, double x, double middle, double width)
{
  double full_width = 0;

  for (FwTimeUse use = 0; use < FW_N_TIME_USES; use++) {
    g_autofree char *text = describe_use(tree, use);

    if (tree->use_sums[use])
      full_width += FW_LEGEND_INDENT + fw_pen_measure(pen, text) + SENTENCE_GAP;
  }
  for (guint place = 0; place < FW_N_TIME_USES; place++) {
    FwTimeUse use = fw_time_use_at(place);
    g_autofree char *text = describe_use(tree, use);

    if (tree->use_sums[use])
      x = fw_pen_legend(pen, fw_flame_use_colour(pen, use),
                        full_width <= width ? text : fw_time_use_title(use), x, middle);
  }
  return x;
}

static double
paint_binaries_legend(const FwTree *tree, FwPen *pen, double x, double middle)
{
  for (guint rank = 0; rank < FW_COLOURED_BINARIES; rank++) {
    if (!tree->binaries[rank])
      return x;
    x = fw_pen_legend(pen, binary_colour(rank), tree->binaries[rank], x, middle);
  }
  return fw_pen_legend(pen, binary_colour(FW_COLOURED_BINARIES), _("Others"), x, middle);
}

static double
paint_kinds_legend(FwPen *pen, double x, double middle)
{
  for (CodeKind kind = 0; kind < N_CODE_KINDS; kind++)
    x = fw_pen_legend(pen, kind_colour(pen, kind, LEGEND_SHADE), _(code_kinds[kind].title), x,
                      middle);
  return x;
}

/* Its swatch is only the underline that inlined functions have. */
static void
paint_inlined_legend(FwPen *pen, double x, double middle)
{
  const double underline_drop = 3, underline_height = 2, text_width = 200;

  fw_pen_fill(pen, pen->faint_ink, round(x), round(middle + underline_drop), FW_SWATCH_SIZE,
              underline_height);
  fw_pen_text(pen, pen->faint_ink, _("Inlined"), x + FW_LEGEND_INDENT, middle, text_width, 0);
}

void
fw_flame_paint_legend(const FwTree *tree, FwPen *pen, double width, double middle)
{
  double x = 0;

  if (tree->before)
    x = paint_changes_legend(pen, x, middle);
  else if (tree->options.colour == FW_FLAME_BY_LEVEL)
    x = paint_tiers_legend(tree, pen, x, middle);
  else if (tree->options.colour == FW_FLAME_BY_BINARY)
    x = paint_binaries_legend(tree, pen, x, middle);
  else if (fw_flame_shows_waits(tree))
    x = paint_waits_legend(tree, pen, x, middle, width);
  else
    x = paint_kinds_legend(pen, x, middle);
  if (tree->outline->has_inlined)
    paint_inlined_legend(pen, x, middle);
}
