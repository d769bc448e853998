#include "ui/strip/threads-button.h"

#include "analysis/tables/threads.h"
#include "ui/common/table-view.h"

#define TABLE_WIDTH 640
#define TABLE_HEIGHT 300

struct _FwThreadsButton {
  AdwBin parent;

  FwTableView *table;
  GCancellable *listing;
};

G_DEFINE_FINAL_TYPE(FwThreadsButton, fw_threads_button, ADW_TYPE_BIN)

static gpointer
list_threads(gpointer selection, GCancellable *cancellable, GError **error)
{
  return fw_thread_choices_table(selection);
}

static void
show_threads(gpointer owner, gpointer result, const GError *error)
{
  FwThreadsButton *self = owner;
  g_autoptr(FwTable) table = result;

  fw_table_view_set_table(self->table, table, 0);
}

/* The table watches the document by itself, so that it is made only while it is shown. */
static void
refresh(gpointer table_view, FwSelection *selection)
{
  static const FwWork work = {
      .run = list_threads,
      .ends_early = TRUE,
      .done = show_threads,
      .free_input = (GDestroyNotify)fw_selection_unref,
      .free_result = (GDestroyNotify)fw_table_unref,
  };
  FwThreadsButton *self =
      FW_THREADS_BUTTON(gtk_widget_get_ancestor(table_view, FW_TYPE_THREADS_BUTTON));

  fw_work_start(&self->listing, &work, self, fw_selection_ref(selection));
}

GtkWidget *
fw_threads_button_new(FwDocument *document)
{
  FwThreadsButton *self = g_object_new(FW_TYPE_THREADS_BUTTON, NULL);

  fw_document_watch(document, self->table, refresh);
  return GTK_WIDGET(self);
}

static void
dispose(GObject *object)
{
  fw_work_cancel(&FW_THREADS_BUTTON(object)->listing);
  G_OBJECT_CLASS(fw_threads_button_parent_class)->dispose(object);
}

static void
fw_threads_button_class_init(FwThreadsButtonClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
}

static void
fw_threads_button_init(FwThreadsButton *self)
{
  static const char *const classes[] = {"flat", "caption", "small", NULL};
  GtkWidget *popover = gtk_popover_new();

  self->table = g_object_new(FW_TYPE_TABLE_VIEW, NULL);
  gtk_widget_set_size_request(GTK_WIDGET(self->table), TABLE_WIDTH, TABLE_HEIGHT);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->table), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 _("Threads"), -1);
  gtk_popover_set_child(GTK_POPOVER(popover), GTK_WIDGET(self->table));
  adw_bin_set_child(ADW_BIN(self), g_object_new(GTK_TYPE_MENU_BUTTON, "css-classes", classes,
                                                "label", _("Threads"), "popover", popover, NULL));
}
