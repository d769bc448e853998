#include "render/flame-text.h"

#include "analysis/calls/baseline.h"
#include "analysis/calls/change-text.h"
#include "base/text.h"

#include <math.h>

/* In characters. */
#define MAX_BRIEF_NAME 200
/* In pixels. */
#define USUAL_CHAR_WIDTH 6.5

static void
begin_line(GString *text)
{
  if (text->len > 0)
    g_string_append_c(text, '\n');
}

static void
add_weight(GString *text, const char *title, const FwTree *tree, FwWeight weight)
{
  g_autofree char *cost = fw_event_format_cost(tree->selection->event, weight.cost);
  g_autofree char *share = fw_format_share(weight.cost, tree->selection->cost);
  g_autofree char *samples = fw_format_count(weight.samples);

  begin_line(text);
  g_string_append_printf(text, "%s: %s (%s)", title, cost, share);
  if (tree->selection->profile->is_summed)
    return;
  g_string_append(text, ", ");
  g_string_append_printf(text, ngettext("%s sample", "%s samples", weight.samples), samples);
}

/* When shares are compared, the cost before is scaled. People are told what was measured. */
static void
add_baseline(GString *text, const FwTree *tree, guint32 node)
{
  const FwSelection *selection = tree->selection;
  g_autofree char *cost = NULL;

  begin_line(text);
  if (selection->by_share) {
    double factor = fw_baseline_factor(selection);
    guint64 measured;
    g_autofree char *share = NULL;

    if (factor == 0) {
      g_string_append(text, _("There are no shares to compare."));
      return;
    }
    measured = fw_round_cost(tree->changes[node].before / factor);
    share = fw_format_share(measured, selection->baseline->cost);
    cost = fw_event_format_cost(selection->baseline->event, measured);
    g_string_append_printf(text, _("Before: %s (%s)"), cost, share);
  } else {
    cost = fw_event_format_cost(selection->event, fw_round_cost(tree->changes[node].before));
    g_string_append_printf(text, _("Before: %s"), cost);
  }
}

static char *
describe_change(const FwSelection *selection, FwChange change)
{
  double points = 100 * fw_change_size(change) / (double)MAX(selection->cost, 1);

  if (!selection->by_share)
    return fw_change_describe(selection->event, change);
  return g_strdup_printf(fw_change_is_noise(change) ? _("%s%.1f points, within the noise")
                                                    : _("%s%.1f points"),
                         fw_sign_of_tenths(points), fabs(points));
}

static void
add_change(GString *text, const FwSelection *selection, FwChange change)
{
  g_autofree char *size = describe_change(selection, change);

  begin_line(text);
  g_string_append_printf(text, _("Change of the total: %s"), size);
}

/* Adds a line for the part of @node that is in @sums, unless that is empty. */
static void
add_part(GString *text, const char *title, const FwTree *tree, const FwWeight *sums, guint32 node)
{
  FwWeight weight = fw_tree_part(tree, sums, node);

  if (weight.samples > 0)
    add_weight(text, title, tree, weight);
}

static void
add_own_figures(GString *text, const FwTree *tree, guint32 node)
{
  const FwSymbol *symbol = fw_tree_symbol(tree, node);

  add_weight(text, _("Total"), tree, fw_tree_total(tree, node));
  if (tree->changes)
    add_baseline(text, tree, node);
  if (symbol && fw_symbol_is_truncation(symbol))
    g_string_append_printf(text, "\n%s",
                           _("These stacks were cut short, so their outer callers are unknown."));
  else if (symbol && !tree->options.outline.bottom_up)
    add_weight(text, _("Self"), tree, fw_tree_self(tree, node));
  if (tree->changes)
    add_change(text, tree->selection, tree->changes[node]);
  for (FwTier tier = 0; tier < FW_N_TIERS; tier++)
    add_part(text, fw_tier_title(tier), tree, tree->tier_sums[tier], node);
  for (guint place = 0; place < FW_N_TIME_USES; place++) {
    FwTimeUse use = fw_time_use_at(place);

    add_part(text, fw_time_use_title(use), tree, tree->use_sums[use], node);
  }
  add_part(text, _("Estimated from short waits"), tree, tree->drawn_sums, node);
  add_part(text, _("Cut short by the recording’s start or end"), tree, tree->cut_sums, node);
}

char *
fw_flame_figures(const FwTree *tree, guint32 item)
{
  const FwTree *own = fw_flame_tree(tree, item);
  guint32 node = fw_flame_node(item);
  GString *text = g_string_new(NULL);

  if (own->is_gone) {
    const char *title =
        own->is_gone[node] ? _("Only in the baseline") : _("Calls from here that are gone");

    add_weight(text, title, own, fw_tree_total(own, node));
    if (own->is_gone[node])
      add_change(text, tree->selection, own->changes[node]);
  } else {
    add_own_figures(text, own, node);
  }
  return g_string_free(text, FALSE);
}

static GString *
explain_as(const char *name, const FwTree *tree, guint32 item)
{
  const FwTree *own = fw_flame_tree(tree, item);
  guint32 node = fw_flame_node(item);
  const FwSymbol *symbol = fw_tree_symbol(own, node);
  g_autofree char *printable = fw_printable(name);
  g_autofree char *figures = fw_flame_figures(tree, item);
  GString *text = g_string_new(printable);

  if (symbol && symbol->dso) {
    g_autofree char *path = fw_printable(symbol->dso->path);

    if (own->nodes[node].was_called)
      g_string_append_printf(text, "\n%s", path);
    else
      g_string_append_printf(text, _("\nInlined, in %s"), path);
  }
  g_string_append_printf(text, "\n%s", figures);
  return text;
}

char *
fw_flame_explain(const FwTree *tree, guint32 item)
{
  return g_string_free(explain_as(fw_flame_label(tree, item), tree, item), FALSE);
}

/* Leaves out the middle of a long name. Its end has the method, and its start the class. */
static char *
abridge(const char *name)
{
  g_autofree char *printable = fw_printable(name);
  glong n_chars = g_utf8_strlen(printable, -1);
  g_autofree char *start = NULL;

  if (n_chars <= MAX_BRIEF_NAME)
    return g_steal_pointer(&printable);
  start = g_utf8_substring(printable, 0, MAX_BRIEF_NAME / 2);
  return g_strconcat(start, " … ",
                     g_utf8_offset_to_pointer(printable, n_chars - MAX_BRIEF_NAME / 2), NULL);
}

char *
fw_flame_explain_briefly(const FwTree *tree, guint32 item)
{
  const char *name = fw_flame_label(tree, item);
  g_autofree char *shortened = fw_short_name(name);
  g_autofree char *heading = abridge(shortened);
  GString *text = explain_as(heading, tree, item);

  /* Only their arguments tell the instances of a template apart. */
  if (strcmp(shortened, name) != 0) {
    g_autofree char *with_arguments = abridge(name);

    g_string_append_printf(text, "\n\n%s", with_arguments);
  }
  return g_string_free(text, FALSE);
}

char *
fw_flame_describe_largest_change(const FwTree *tree)
{
  const FwTree *own = tree->vanished && tree->vanished->largest_change ? tree->vanished : tree;
  g_autofree char *shortened = NULL;
  g_autofree char *name = NULL;
  g_autofree char *size = NULL;

  if (own->largest_change == 0)
    return NULL;
  shortened = fw_short_name(fw_tree_label(own, own->largest_change));
  name = abridge(shortened);
  size = describe_change(tree->selection, own->changes[own->largest_change]);
  /* Translators: as in “Largest change: −120 ms ± 9.00 ms in parse”. */
  return g_strdup_printf(_("Largest change: %s in %s"), size, name);
}

/* A qualified name that would be cut loses its outer scopes first, because many start alike. */
char *
fw_flame_fit_label(const char *name, double width)
{
  g_autofree char *label = fw_short_name(name);
  glong max_chars = (glong)(width / USUAL_CHAR_WIDTH);
  const char *start = label;
  int depth = 0; /* of brackets */

  for (const char *p = label; *p; p++) {
    if (strchr("<({[", *p))
      depth++;
    else if (strchr(">)}]", *p))
      depth--;
    else if (depth == 0 && g_str_has_prefix(p, "::") && g_utf8_strlen(start, -1) > max_chars)
      start = p + strlen("::");
  }
  return g_strdup(start);
}
