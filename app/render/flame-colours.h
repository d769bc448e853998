/* The colours of a flame graph's boxes, and what each means. All are light enough for
 * dark text, except the plain ones. */
#pragma once

#include "analysis/calls/tree.h"
#include "render/paint.h"

/* Whether the box is nearly the colour of the paper, which may be dark. Such are the root, the
 * groups of tasks, and the calls that only lead to vanished ones. */
gboolean fw_flame_is_plain(const FwTree *tree, guint32 node);

/* By the kind of its code, as in a flame graph with the usual colours. */
FwColour fw_flame_symbol_colour(const FwPen *pen, const FwSymbol *symbol);

/* A tree with a baseline is coloured by its changes, whatever its options say. */
FwColour fw_flame_node_colour(const FwTree *tree, const FwPen *pen, guint32 node);

/* Whether the boxes are divided between the memory levels, in these colours. */
gboolean fw_flame_shows_tiers(const FwTree *tree);
FwColour fw_flame_tier_colour(FwTier tier);

/* Whether the boxes are divided between running and the reasons for waiting, in these colours. */
gboolean fw_flame_shows_waits(const FwTree *tree);
FwColour fw_flame_use_colour(const FwPen *pen, FwTimeUse use);

typedef struct {
  FwColour colour;
  char *text; /* untrusted */
} FwLegendEntry;

/* An FwLegendEntry for each colour. With @in_full, those of waits say how much time they have, and
 * changes have more steps. */
GArray *fw_flame_list_colours(const FwTree *tree, const FwPen *pen, gboolean in_full);
