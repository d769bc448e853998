#include "ui/waits/waits-view.h"

#include "analysis/tables/captions.h"
#include "analysis/waits/wait-tables.h"
#include "ui/common/function-menu.h"
#include "ui/common/table-menu.h"
#include "ui/common/table-view.h"
#include "ui/waits/wait-details.h"

struct _FwWaitsView {
  AdwBin parent;

  /* Template */
  GtkStack *stack;  /* "waits", or "empty" for a session without any */
  GtkStack *tables; /* its pages are called as their views */
  FwTableView *locks, *waits;
  GtkButton *narrow;
  GtkStack *lower; /* "details", or "none" if the table has no rows */
  FwWaitDetails *details;
  GtkLabel *why_none;
  AdwStatusPage *empty;

  /* Borrowed */
  FwDocument *document;

  /* Owned */
  GCancellable *working;

  guint row; /* the selected one, in the table in sight */
};

G_DEFINE_FINAL_TYPE(FwWaitsView, fw_waits_view, ADW_TYPE_BIN)

static FwTableView *
view_in_sight(FwWaitsView *self)
{
  return FW_TABLE_VIEW(gtk_stack_get_visible_child(self->tables));
}

static gboolean
shows_locks(FwWaitsView *self)
{
  return view_in_sight(self) == self->locks;
}

/* A row and its links */

static void
on_row_selected(FwWaitsView *self, guint row, FwTableView *view)
{
  const FwTable *table = fw_table_view_get_table(view);

  if (view != view_in_sight(self))
    return;
  self->row = row;
  fw_wait_details_show(self->details, table->selection, fw_wait_of_row(table, row),
                       shows_locks(self));
}

/* A lock leads to its waits. A wait narrows the session to the time that it lasted. */
static void
follow_row(FwWaitsView *self, guint row)
{
  const FwTable *table = fw_table_view_get_table(view_in_sight(self));
  g_autofree char *clause = table->kind->get_clause(table, row);
  g_autofree char *filter = NULL;

  if (!shows_locks(self)) {
    gtk_widget_activate_action(GTK_WIDGET(self), "session.narrow", "s", clause);
    return;
  }
  /* A finding's link has put the clause there already. */
  if (strstr(table->selection->filter, clause))
    filter = g_strdup(table->selection->filter);
  else
    filter = fw_filter_join(table->selection->filter, clause);
  /* The place may name only the page, and then Back would not turn to this table. */
  fw_document_note_place(self->document, &(FwPlace){.view = "locks"});
  fw_go_to(self, &(FwPlace){.view = "waits", .filter = filter});
}

static gboolean
on_row_activated(FwWaitsView *self, guint row)
{
  follow_row(self, row);
  return TRUE;
}

static void
on_narrow(FwWaitsView *self)
{
  follow_row(self, self->row);
}

static GMenu *
on_row_menu(FwWaitsView *self, guint row, FwTableView *view)
{
  const FwTable *table = fw_table_view_get_table(view);
  FwPlace code = fw_row_place(table, row);
  FwPlace time = {
      .view = "chart",
      .filter = "",
      .event = table->selection->profile->waits,
      .sample = FW_PLACE_SAMPLE(fw_wait_of_row(table, row)),
  };
  GMenu *menu;

  code.event = table->selection->event;
  menu = fw_row_menu_new(table, row, &code);
  fw_menu_add_place(code.function ? fw_function_menu_section(menu, FW_MENU_LINKS) : menu,
                    _("Show in T_imeline"), &time);
  return menu;
}

/* The tables */

static gpointer
make_locks(gpointer selection, GCancellable *cancellable, GError **error)
{
  return fw_locks_table(selection);
}

static gpointer
make_waits(gpointer selection, GCancellable *cancellable, GError **error)
{
  return fw_waits_table(selection);
}

static void
show_table(gpointer owner, gpointer result, const GError *error)
{
  FwWaitsView *self = owner;
  g_autoptr(FwTable) table = result;
  g_autofree char *why_none = NULL;

  if (table->selection->n_samples == 0)
    why_none = fw_selection_why_empty(table->selection);
  gtk_label_set_text(self->why_none, why_none ? why_none : _("Longest Waits lists the others."));
  gtk_stack_set_visible_child_name(self->lower, table->n_rows > 0 ? "details" : "none");
  gtk_widget_set_sensitive(GTK_WIDGET(self->narrow), table->n_rows > 0);
  fw_table_view_set_table(view_in_sight(self), table, 0);
  fw_table_view_select(view_in_sight(self), shows_locks(self) ? fw_locks_first_held(table) : 0);
  fw_table_view_reveal(view_in_sight(self), FALSE);
}

/* Only the table in sight is made. */
static void
refresh(gpointer view, FwSelection *selection)
{
  static const FwWork locks = {
      .run = make_locks,
      .done = show_table,
      .free_input = (GDestroyNotify)fw_selection_unref,
      .free_result = (GDestroyNotify)fw_table_unref,
  };
  static const FwWork waits = {
      .run = make_waits,
      .ends_early = TRUE,
      .done = show_table,
      .free_input = (GDestroyNotify)fw_selection_unref,
      .free_result = (GDestroyNotify)fw_table_unref,
  };
  FwWaitsView *self = view;

  gtk_widget_set_sensitive(GTK_WIDGET(self->narrow), FALSE);
  fw_work_start(&self->working, shows_locks(self) ? &locks : &waits, self,
                fw_selection_ref(selection));
}

static void
on_table_turned(FwWaitsView *self)
{
  const char *view = gtk_stack_get_visible_child_name(self->tables);

  if (!self->document || !view)
    return;
  gtk_button_set_label(self->narrow,
                       shows_locks(self) ? _("Show _Its Waits") : _("_Only This Time"));
  fw_document_note_place(self->document, &(FwPlace){.view = view});
  refresh(self, fw_document_get_selection(self->document));
}

void
fw_waits_view_show(FwWaitsView *self, const char *view)
{
  gtk_stack_set_visible_child_name(self->tables, view);
}

static void
search(FwWaitsView *self)
{
  fw_table_view_search_in(GTK_WIDGET(self));
}

/* The widget */

static const char *
why_no_waits(const FwProfile *profile)
{
  if (fw_profile_is_simulated(profile))
    return _("A simulation has no real time, so it cannot show what threads wait for. Record the "
             "command again without the simulator.");
  if (fw_profile_meta(profile, FW_META_IMPORTED))
    return _("This file does not say when its threads were off the CPU. Record here with Waits "
             "switched on, or with “perf record --switch-events”.");
  return _("Waits show what threads stand still for, such as a lock, and who lets them go on. This "
           "session was recorded without them. Switch on Waits, or use “record --waits”.");
}

GtkWidget *
fw_waits_view_new(FwDocument *document)
{
  FwWaitsView *self = g_object_new(FW_TYPE_WAITS_VIEW, NULL);
  const FwProfile *profile = fw_document_get_selection(document)->profile;

  if (!profile->waits) {
    adw_status_page_set_description(self->empty, why_no_waits(profile));
    gtk_stack_set_visible_child_name(self->stack, "empty");
    return GTK_WIDGET(self);
  }
  self->document = document;
  fw_document_watch(document, self, refresh);
  return GTK_WIDGET(self);
}

static void
dispose(GObject *object)
{
  FwWaitsView *self = FW_WAITS_VIEW(object);

  self->document = NULL;
  fw_work_cancel(&self->working);
  G_OBJECT_CLASS(fw_waits_view_parent_class)->dispose(object);
}

static void
fw_waits_view_class_init(FwWaitsViewClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  g_type_ensure(FW_TYPE_TABLE_VIEW);
  g_type_ensure(FW_TYPE_WAIT_DETAILS);
  FW_TEMPLATE("waits/waits-view.ui");
  FW_CHILD(FwWaitsView, stack);
  FW_CHILD(FwWaitsView, tables);
  FW_CHILD(FwWaitsView, locks);
  FW_CHILD(FwWaitsView, waits);
  FW_CHILD(FwWaitsView, narrow);
  FW_CHILD(FwWaitsView, lower);
  FW_CHILD(FwWaitsView, details);
  FW_CHILD(FwWaitsView, why_none);
  FW_CHILD(FwWaitsView, empty);
  FW_CALLBACK(on_row_selected);
  FW_CALLBACK(on_row_activated);
  FW_CALLBACK(on_row_menu);
  FW_CALLBACK(on_narrow);
  FW_CALLBACK(on_table_turned);
  FW_CALLBACK(search);
}

static void
fw_waits_view_init(FwWaitsView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
