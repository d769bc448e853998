#include "ui/flame/flame-search.h"

#include "base/text.h"
#include "ui/flame/tree-steps.h"

struct _FwFlameSearch {
  GtkBox parent;

  /* Template */
  GtkEditable *entry;
  GtkLabel *result;
  GtkWidget *steps; /* the buttons for the previous and the next match */

  /* Borrowed */
  FwFlameArea *area;
  const FwSymbol *function; /* what the text stands for, or NULL if the user typed it */

  /* Owned */
  char *text; /* what the area's matches are for, which lags behind the entry; or NULL */

  FwWeight matched;
  FwTreeMatch match; /* its node and position are 0 until the user has taken a step */
};

G_DEFINE_FINAL_TYPE(FwFlameSearch, fw_flame_search, GTK_TYPE_BOX)

static const FwFlame *
flame_of(FwFlameSearch *self)
{
  return fw_flame_area_get(self->area);
}

static const char *
explain_no_match(FwFlameSearch *self)
{
  g_autoptr(GRegex) regex = g_regex_new(self->text, 0, 0, NULL);

  return regex || self->function ? _("No matches") : _("Not a regular expression");
}

static char *
describe_result(FwFlameSearch *self)
{
  FwTreeMatch match = self->match;
  g_autofree char *share = NULL;
  g_autofree char *count = fw_format_count(match.count);
  g_autofree char *position = fw_format_count(match.position);

  if (match.count == 0)
    return g_strdup(explain_no_match(self));
  share = fw_format_share(self->matched.cost, flame_of(self)->tree->selection->cost);
  if (match.position == 0)
    return g_strdup_printf(ngettext("%s match · %s", "%s matches · %s", match.count), count, share);
  /* Translators: as in "2 of 7 · 12.5%". The share is that of all matches together. */
  return g_strdup_printf(_("%s of %s · %s"), position, count, share);
}

static void
show_result(FwFlameSearch *self)
{
  gboolean is_searching = flame_of(self)->matches != NULL;
  g_autofree char *text = is_searching ? describe_result(self) : NULL;

  fw_label_show(self->result, text);
  gtk_widget_set_sensitive(self->steps, self->match.count > 0);
}

static guint8 *
search_tree(FwFlameSearch *self, const FwTree *tree, FwWeight *matched)
{
  if (!tree || !self->text)
    return NULL;
  if (self->function)
    return fw_tree_search_name(tree, fw_symbol_label(self->function), matched);
  return fw_tree_search(tree, self->text, matched);
}

/* Returns the item of the costliest match, or 0. */
static guint32
mark_matches(FwFlameSearch *self)
{
  const FwTree *tree = flame_of(self)->tree;
  FwWeight in_baseline;
  FwTreeMatch first;

  fw_flame_area_set_matches(self->area, search_tree(self, tree, &self->matched),
                            search_tree(self, tree ? tree->vanished : NULL, &in_baseline));
  first = fw_flame_step_match(flame_of(self), 0, FALSE);
  self->match = (FwTreeMatch){.count = first.count};
  show_result(self);
  return first.node;
}

void
fw_flame_search_update(FwFlameSearch *self)
{
  mark_matches(self);
}

/* Typing scrolls, but it does not take away the zoom that the user has chosen. */
static void
follow_entry(FwFlameSearch *self)
{
  g_autofree char *text = fw_editable_dup_stripped(self->entry);
  guint32 first;

  if (g_strcmp0(text, self->text) == 0)
    return;
  g_free(self->text);
  self->text = g_steal_pointer(&text);
  self->function = NULL;
  first = mark_matches(self);
  if (first != 0 && fw_flame_zoom_shows(flame_of(self), first))
    fw_flame_area_scroll_to(self->area, first);
}

static void
go_to_match(FwFlameSearch *self, FwTreeMatch match)
{
  if (match.count == 0)
    return;
  self->match = match;
  fw_flame_area_reveal(self->area, match.node);
  show_result(self);
}

void
fw_flame_search_step(FwFlameSearch *self, gboolean backwards)
{
  /* The entry reports a change only after a pause, and Enter may come sooner. */
  follow_entry(self);
  go_to_match(self, fw_flame_step_match(flame_of(self), self->match.node, backwards));
}

void
fw_flame_search_show_function(FwFlameSearch *self, const FwSymbol *function, guint32 item)
{
  g_autofree char *shortened = fw_short_name(fw_symbol_label(function));
  char *text = g_strstrip(fw_printable(shortened));
  FwTreeMatch previous;

  /* This comes first, because the entry reports that it is empty on the way to its new text. */
  gtk_editable_set_text(self->entry, text);
  g_free(self->text);
  self->text = text;
  self->function = function;
  mark_matches(self);
  if (item == 0)
    return;

  /* A step back and one forward give the item's position. A recursion is one match, so the inner
   * calls have none of their own. */
  previous = fw_flame_step_match(flame_of(self), item, TRUE);
  self->match = fw_flame_step_match(flame_of(self), previous.node, FALSE);
  fw_flame_area_reveal(self->area, item);
  show_result(self);
}

const FwSymbol *
fw_flame_search_get_function(FwFlameSearch *self)
{
  return self->function;
}

void
fw_flame_search_clear(FwFlameSearch *self)
{
  gtk_editable_set_text(self->entry, "");
  follow_entry(self);
}

static void
on_stop(FwFlameSearch *self)
{
  fw_flame_search_clear(self);
  gtk_widget_grab_focus(GTK_WIDGET(self->area));
}

static void
on_next(FwFlameSearch *self)
{
  fw_flame_search_step(self, FALSE);
}

static void
on_previous(FwFlameSearch *self)
{
  fw_flame_search_step(self, TRUE);
}

void
fw_flame_search_set_area(FwFlameSearch *self, FwFlameArea *area)
{
  self->area = area;
}

static gboolean
grab_focus(GtkWidget *widget)
{
  return gtk_widget_grab_focus(GTK_WIDGET(FW_FLAME_SEARCH(widget)->entry));
}

static void
finalize(GObject *object)
{
  g_free(FW_FLAME_SEARCH(object)->text);
  G_OBJECT_CLASS(fw_flame_search_parent_class)->finalize(object);
}

static void
fw_flame_search_class_init(FwFlameSearchClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = finalize;
  GTK_WIDGET_CLASS(klass)->grab_focus = grab_focus;

  FW_TEMPLATE("flame/flame-search.ui");
  FW_CHILD(FwFlameSearch, entry);
  FW_CHILD(FwFlameSearch, result);
  FW_CHILD(FwFlameSearch, steps);
  FW_CALLBACK(follow_entry);
  FW_CALLBACK(on_stop);
  FW_CALLBACK(on_next);
  FW_CALLBACK(on_previous);
}

static void
fw_flame_search_init(FwFlameSearch *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
