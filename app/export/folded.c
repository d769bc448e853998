/* Each node of the call tree that has samples of its own gives one line, which is the path from the
 * root to that node. The tree is walked depth first, so a node's line is its parent's line and one
 * more name. One buffer holds the line: it is cut back to the parent and extended, and so the work
 * is proportional to the size of the output. */
#include "export/folded.h"

#include "analysis/calls/tree.h"
#include "base/text.h"

/* A path has the root and the group of its thread before its frames. */
#define MAX_PATH_NODES (FW_MAX_DEPTH + 2)

/* What the number at the end of a line is. */
typedef enum { NUMBER_IS_SAMPLES, NUMBER_IS_COST } NumberKind;

typedef struct {
  guint32 node;
  gsize line_length; /* up to the end of this node's name */
} PathStep;

/* The one place that decides between samples and cost. Events that perf samples count samples, as
 * other tools' folded stacks do and as users' scripts expect. An event whose samples stand for very
 * different amounts must be given NUMBER_IS_COST here, because a count of its samples means
 * nothing. */
static NumberKind
number_kind_of(const FwSelection *selection)
{
  const FwEvent *event = selection->event;

  if (fw_event_is_simulated(event) || fw_event_has_waits(event) ||
      fw_selection_is_of_heap(selection) || selection->profile->is_summed)
    return NUMBER_IS_COST;
  return NUMBER_IS_SAMPLES;
}

/* The format has no escapes, so a semicolon in a name becomes a colon. */
static char *
escape_name(const char *name)
{
  return g_strdelimit(fw_printable(*name ? name : FW_UNKNOWN), ";", ':');
}

/* @cache has a place for each of the outline's names, so that each is escaped only once. */
static const char *
name_of_node(const FwTree *tree, guint32 node, GPtrArray *cache)
{
  guint32 name = tree->nodes[node].name;

  if (!cache->pdata[name])
    cache->pdata[name] = escape_name(fw_tree_label(tree, node));
  return cache->pdata[name];
}

static void
write_number(const FwEvent *event, NumberKind kind, FwWeight weight, FILE *out)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  /* Only counts that were imported with fractions have a scale. */
  if (kind == NUMBER_IS_COST && event->scale != 1)
    fprintf(out, " %s\n",
            g_ascii_formatd(text, sizeof text, "%.15g", (double)weight.cost * event->scale));
  else
    fprintf(out, " %" G_GUINT64_FORMAT "\n", kind == NUMBER_IS_COST ? weight.cost : weight.samples);
}

void
fw_write_folded(FwSelection *selection, FILE *out)
{
  g_autoptr(FwTree) tree = fw_tree_new_plain(selection);
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GString) line = g_string_new(NULL);
  /* The nodes that the line has, from the root at index 0 to the last at @depth. */
  g_autofree PathStep *path = g_new0(PathStep, MAX_PATH_NODES);
  guint depth = 0;
  NumberKind kind = number_kind_of(selection);

  g_ptr_array_set_size(names, (int)tree->outline->n_names);
  for (guint32 node = fw_tree_next(tree, 0); node != 0; node = fw_tree_next(tree, node)) {
    FwWeight self = fw_tree_self(tree, node);

    while (path[depth].node != tree->nodes[node].parent)
      depth--;
    g_string_truncate(line, path[depth].line_length);
    if (depth > 0)
      g_string_append_c(line, ';');
    g_string_append(line, name_of_node(tree, node, names));
    depth++;
    path[depth] = (PathStep){.node = node, .line_length = line->len};

    if (self.samples == 0)
      continue;
    fwrite(line->str, 1, line->len, out);
    write_number(selection->event, kind, self, out);
    if (ferror_unlocked(out))
      return;
  }
}
