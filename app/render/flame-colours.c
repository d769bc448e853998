#include "render/flame-colours.h"

#include "model/code.h"
#include "render/heatmap-colours.h"
#include "render/wait-colours.h"

#include <math.h>

#define WHITE 0xffffff
#define UNKNOWN_GREY 0xcfcdd2
#define UNCHANGED_GREY 0xe4e3e6
#define MORE_RED 0xf66151
#define LESS_BLUE 0x5a9cea
/* The same in the dark style, where the text on them is light. */
#define DARK_UNCHANGED_GREY 0x47464b
#define DARK_MORE_RED 0xc9252d
#define DARK_LESS_BLUE 0x1c68c9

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
change_colour(const FwPen *pen, double change)
{
  guint32 grey = pen->is_dark ? DARK_UNCHANGED_GREY : UNCHANGED_GREY;
  guint32 red = pen->is_dark ? DARK_MORE_RED : MORE_RED;
  guint32 blue = pen->is_dark ? DARK_LESS_BLUE : LESS_BLUE;

  return fw_colour_mix(fw_colour_hex(grey), fw_colour_hex(change > 0 ? red : blue),
                       MIN(CHANGE_GAIN * fabs(change), 1));
}

/* The part of a change that is beyond the noise, from -1 to 1. So a box that is only just beyond it
 * is nearly grey, as one in twenty is by chance. */
static double
certain_part(FwChange change)
{
  double size = fw_change_size(change);

  if (fw_change_is_noise(change))
    return 0;
  return copysign(fabs(size) - change.margin, size) / fmax(change.before, change.after);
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
  return !tree->changes && !fw_tree_symbol(tree, node);
}

FwColour
fw_flame_node_colour(const FwTree *tree, const FwPen *pen, guint32 node)
{
  const FwSymbol *symbol = fw_tree_symbol(tree, node);

  if (fw_flame_is_plain(tree, node))
    return fw_colour_mix(pen->paper, pen->ink, GROUP_INK);
  if (tree->changes)
    return change_colour(pen, certain_part(tree->changes[node]));
  if (fw_flame_shows_waits(tree))
    return fw_flame_use_colour(pen, main_use(tree, node));
  if (tree->options.colour == FW_FLAME_BY_BINARY && symbol->dso)
    return binary_colour(rank_of_binary(tree, symbol->dso));
  return fw_flame_symbol_colour(pen, symbol);
}

gboolean
fw_flame_shows_tiers(const FwTree *tree)
{
  return tree->options.colour == FW_FLAME_BY_LEVEL && !tree->changes;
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
         !tree->changes;
}

FwColour
fw_flame_use_colour(const FwPen *pen, FwTimeUse use)
{
  FwColour colour = fw_colour_mix(fw_time_use_colour(use), fw_colour_hex(WHITE),
                                  use == FW_USE_RUNNING ? RUNNING_WHITENING : WAIT_WHITENING);

  return pen->is_dark ? fw_colour_mix(colour, pen->paper, DARK_DIMMING) : colour;
}

static void
add_entry(GArray *legend, FwColour colour, const char *text)
{
  FwLegendEntry entry = {.colour = colour, .text = g_strdup(text)};

  g_array_append_val(legend, entry);
}

static void
clear_entry(gpointer entry)
{
  g_free(((FwLegendEntry *)entry)->text);
}

static void
list_changes(const FwPen *pen, gboolean in_full, GArray *legend)
{
  if (in_full)
    add_entry(legend, change_colour(pen, -0.6), _("Much less, or gone"));
  add_entry(legend, change_colour(pen, -0.3), _("Less"));
  add_entry(legend, change_colour(pen, 0), _("Within the noise"));
  add_entry(legend, change_colour(pen, 0.3), _("More"));
  if (in_full)
    add_entry(legend, change_colour(pen, 0.6), _("Much more, or new"));
}

static void
list_tiers(const FwTree *tree, GArray *legend)
{
  for (FwTier tier = 0; tier < FW_N_TIERS; tier++)
    if (fw_tree_tier_samples(tree, 0, tier) > 0)
      add_entry(legend, fw_flame_tier_colour(tier), fw_tier_title(tier));
}

static void
list_uses(const FwTree *tree, const FwPen *pen, gboolean with_shares, GArray *legend)
{
  for (guint place = 0; place < FW_N_TIME_USES; place++) {
    FwTimeUse use = fw_time_use_at(place);
    g_autofree char *text = fw_time_use_describe(
        use, fw_tree_part(tree, tree->use_sums[use], 0).cost, tree->selection->cost);

    if (tree->use_sums[use])
      add_entry(legend, fw_flame_use_colour(pen, use), with_shares ? text : fw_time_use_title(use));
  }
}

static void
list_binaries(const FwTree *tree, GArray *legend)
{
  for (guint rank = 0; rank < FW_COLOURED_BINARIES; rank++) {
    if (!tree->binaries[rank])
      return;
    add_entry(legend, binary_colour(rank), tree->binaries[rank]);
  }
  add_entry(legend, binary_colour(FW_COLOURED_BINARIES), _("Others"));
}

static void
list_kinds(const FwPen *pen, GArray *legend)
{
  for (CodeKind kind = 0; kind < N_CODE_KINDS; kind++)
    add_entry(legend, kind_colour(pen, kind, LEGEND_SHADE), _(code_kinds[kind].title));
}

GArray *
fw_flame_list_colours(const FwTree *tree, const FwPen *pen, gboolean in_full)
{
  GArray *legend = g_array_new(FALSE, FALSE, sizeof(FwLegendEntry));

  g_array_set_clear_func(legend, clear_entry);
  if (tree->changes)
    list_changes(pen, in_full, legend);
  else if (tree->options.colour == FW_FLAME_BY_LEVEL)
    list_tiers(tree, legend);
  else if (tree->options.colour == FW_FLAME_BY_BINARY)
    list_binaries(tree, legend);
  else if (fw_flame_shows_waits(tree))
    list_uses(tree, pen, in_full, legend);
  else
    list_kinds(pen, legend);
  return legend;
}
