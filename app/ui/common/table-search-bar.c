#include "ui/common/table-search-bar.h"

#include "analysis/tables/table-search.h"
#include "base/text.h"

struct _FwTableSearchBar {
  AdwBin parent;

  /* Template */
  GtkEditable *entry;
  GtkLabel *status;

  /* Owned */
  FwTable *table;     /* or NULL */
  FwMatches *matches; /* or NULL */
  GCancellable *searching;

  FwSort sort;
  guint current;          /* the number of the match that the user is at, from 1; or 0 */
  gboolean goes_to_first; /* when the search under way is done */
};

G_DEFINE_FINAL_TYPE(FwTableSearchBar, fw_table_search_bar, ADW_TYPE_BIN)

static guint
count_matches(FwTableSearchBar *self)
{
  return self->matches ? self->matches->rows->len : 0;
}

static char *
describe_matches(FwTableSearchBar *self)
{
  guint n_matches = count_matches(self);
  g_autofree char *count = fw_format_count(n_matches);
  g_autofree char *current = fw_format_count(self->current);

  if (!self->matches)
    return g_strdup("");
  if (self->matches->problem)
    return g_strdup_printf(_("Not a regular expression: %s"), self->matches->problem);
  if (n_matches == 0)
    return g_strdup(_("No matches"));
  if (self->current == 0)
    return g_strdup_printf(ngettext("%s match", "%s matches", n_matches), count);
  /* Translators: the third of twelve matches is "3 of 12". */
  return g_strdup_printf(_("%s of %s"), current, count);
}

static void
show_status(FwTableSearchBar *self)
{
  g_autofree char *status = describe_matches(self);
  gboolean has_matches = count_matches(self) > 0;

  gtk_label_set_text(self->status, status);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->status), status);
  fw_set_css_class(self->entry, "error", self->matches && !has_matches);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "search.next", has_matches);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "search.previous", has_matches);
}

void
fw_table_search_bar_step(FwTableSearchBar *self, gboolean backwards)
{
  guint n_matches = count_matches(self);

  if (n_matches == 0)
    return;
  if (backwards)
    self->current = self->current > 1 ? self->current - 1 : n_matches;
  else
    self->current = self->current % n_matches + 1;
  show_status(self);
  g_signal_emit_by_name(self, "found",
                        g_array_index(self->matches->rows, guint32, self->current - 1));
}

GRegex *
fw_table_search_bar_get_regex(FwTableSearchBar *self)
{
  return self->matches ? self->matches->regex : NULL;
}

/* Searching */

typedef struct {
  FwTable *table; /* a reference */
  FwSort sort;
  char *text;
} Request;

static gpointer
run_search(gpointer input, GCancellable *cancellable, GError **error)
{
  const Request *request = input;

  return fw_table_search(request->table, request->sort, request->text);
}

static void
free_request(gpointer input)
{
  Request *request = input;

  fw_table_unref(request->table);
  g_free(request->text);
  g_free(request);
}

/* @matches may be NULL. */
static void
take_matches(gpointer owner, gpointer matches, const GError *error)
{
  FwTableSearchBar *self = owner;

  g_clear_pointer(&self->matches, fw_matches_free);
  self->matches = matches;
  self->current = 0;
  show_status(self);
  g_signal_emit_by_name(self, "searched");
  if (self->goes_to_first)
    fw_table_search_bar_step(self, FALSE);
  self->goes_to_first = FALSE;
}

static void
search(FwTableSearchBar *self)
{
  static const FwWork work = {
      .run = run_search,
      .done = take_matches,
      .free_input = free_request,
      .free_result = (GDestroyNotify)fw_matches_free,
  };
  g_autofree char *text = fw_editable_dup_stripped(self->entry);
  Request *request;

  /* The old matches may be rows of another table, so nobody may step to them meanwhile. */
  g_clear_pointer(&self->matches, fw_matches_free);
  if (!text || !self->table || !gtk_widget_get_visible(GTK_WIDGET(self))) {
    fw_work_cancel(&self->searching);
    take_matches(self, NULL, NULL);
    return;
  }
  request = g_new(Request, 1);
  *request = (Request){
      .table = fw_table_ref(self->table),
      .sort = self->sort,
      .text = g_steal_pointer(&text),
  };
  fw_work_start(&self->searching, &work, self, request);
}

void
fw_table_search_bar_set_table(FwTableSearchBar *self, FwTable *table, FwSort sort)
{
  if (table)
    fw_table_ref(table);
  g_clear_pointer(&self->table, fw_table_unref);
  self->table = table;
  self->sort = sort;
  search(self);
}

static void
on_text_changed(FwTableSearchBar *self)
{
  self->goes_to_first = TRUE;
  search(self);
}

/* Opening and closing */

void
fw_table_search_bar_open(FwTableSearchBar *self)
{
  if (!gtk_widget_get_visible(GTK_WIDGET(self))) {
    gtk_widget_set_visible(GTK_WIDGET(self), TRUE);
    search(self);
  }
  gtk_widget_grab_focus(GTK_WIDGET(self->entry));
  gtk_editable_select_region(self->entry, 0, -1);
}

static void
close_bar(FwTableSearchBar *self)
{
  g_signal_emit_by_name(self, "closed");
  gtk_widget_set_visible(GTK_WIDGET(self), FALSE);
  search(self);
}

static void
go_to_next(FwTableSearchBar *self)
{
  fw_table_search_bar_step(self, FALSE);
}

static void
go_to_previous(FwTableSearchBar *self)
{
  fw_table_search_bar_step(self, TRUE);
}

static void
on_step(GtkWidget *widget, const char *action, GVariant *parameter)
{
  fw_table_search_bar_step(FW_TABLE_SEARCH_BAR(widget), strcmp(action, "search.previous") == 0);
}

static void
dispose(GObject *object)
{
  FwTableSearchBar *self = FW_TABLE_SEARCH_BAR(object);

  fw_work_cancel(&self->searching);
  g_clear_pointer(&self->matches, fw_matches_free);
  g_clear_pointer(&self->table, fw_table_unref);
  G_OBJECT_CLASS(fw_table_search_bar_parent_class)->dispose(object);
}

static void
fw_table_search_bar_class_init(FwTableSearchBarClass *klass)
{
  GType type = FW_TYPE_TABLE_SEARCH_BAR;

  G_OBJECT_CLASS(klass)->dispose = dispose;
  g_signal_new("searched", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new("found", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
  g_signal_new("closed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);

  FW_TEMPLATE("common/table-search-bar.ui");
  FW_CHILD(FwTableSearchBar, entry);
  FW_CHILD(FwTableSearchBar, status);
  FW_CALLBACK(on_text_changed);
  FW_CALLBACK(go_to_next);
  FW_CALLBACK(go_to_previous);
  FW_CALLBACK(close_bar);

  FW_ACTION("search.next", NULL, on_step);
  FW_ACTION("search.previous", NULL, on_step);
  FW_KEY(GDK_KEY_Return, GDK_SHIFT_MASK, "search.previous");
}

static void
fw_table_search_bar_init(FwTableSearchBar *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
