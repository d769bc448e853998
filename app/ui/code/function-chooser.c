#include "ui/code/function-chooser.h"

#include "analysis/code/choice.h"
#include "base/text.h"

/* The rest are reached by typing more. */
#define MAX_ROWS 50
#define NAME_CHARS 50
#define SHARE_CHARS 6

struct _FwFunctionChooser {
  GtkPopover parent;

  /* Template */
  GtkEditable *entry;
  GtkListBox *list;

  GArray *choices; /* or NULL */
  guint64 whole;
  const FwSymbol *listed[MAX_ROWS]; /* by row */
  guint n_rows;
};

G_DEFINE_FINAL_TYPE(FwFunctionChooser, fw_function_chooser, GTK_TYPE_POPOVER)

static GtkWidget *
new_row(FwFunctionChooser *self, const FwCodeChoice *choice, const char *name)
{
  g_autofree char *share = fw_format_share(choice->self.cost, self->whole);
  g_autofree char *printable = fw_printable(name);
  GtkBox *row = g_object_new(GTK_TYPE_BOX, "spacing", 12, NULL);

  gtk_box_append(row, g_object_new(GTK_TYPE_LABEL, "label", share, "xalign", 1.0, "width-chars",
                                   SHARE_CHARS, NULL));
  gtk_box_append(row, g_object_new(GTK_TYPE_LABEL, "label", printable, "xalign", 0.0, "hexpand",
                                   TRUE, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "max-width-chars",
                                   NAME_CHARS, NULL));
  if (choice->is_inlined) {
    GtkWidget *remark = gtk_label_new(_("inlined"));

    gtk_widget_add_css_class(remark, "dim-label");
    gtk_box_append(row, remark);
  }
  return GTK_WIDGET(row);
}

/* Lists the functions whose name is the typed text or, without @is_exact, only contains it. What is
 * not shown of a name is not searched. */
static void
add_matches(FwFunctionChooser *self, gboolean is_exact)
{
  g_autofree char *wanted = g_ascii_strdown(gtk_editable_get_text(self->entry), -1);

  for (guint i = 0; i < self->choices->len && self->n_rows < MAX_ROWS; i++) {
    const FwCodeChoice *choice = &g_array_index(self->choices, FwCodeChoice, i);
    g_autofree char *name = fw_short_name(fw_symbol_label(choice->symbol));
    g_autofree char *lower = g_ascii_strdown(name, -1);

    if (!strstr(lower, wanted) || (strcmp(lower, wanted) == 0) != is_exact)
      continue;
    self->listed[self->n_rows++] = choice->symbol;
    gtk_list_box_append(self->list, new_row(self, choice, name));
  }
}

static void
fill_list(FwFunctionChooser *self)
{
  fw_list_box_clear(self->list);
  self->n_rows = 0;
  if (!self->choices)
    return;
  add_matches(self, TRUE);
  add_matches(self, FALSE);
}

static void
on_show(FwFunctionChooser *self)
{
  gtk_editable_set_text(self->entry, "");
  fill_list(self);
  gtk_widget_grab_focus(GTK_WIDGET(self->entry));
}

void
fw_function_chooser_offer(FwFunctionChooser *self, GArray *choices, guint64 whole)
{
  g_clear_pointer(&self->choices, g_array_unref);
  self->choices = g_array_ref(choices);
  self->whole = whole;
}

static void
on_row_activated(FwFunctionChooser *self, GtkListBoxRow *row)
{
  const FwSymbol *symbol = self->listed[gtk_list_box_row_get_index(row)];

  gtk_popover_popdown(GTK_POPOVER(self));
  g_signal_emit_by_name(self, "chosen", symbol);
}

static void
choose_first(FwFunctionChooser *self)
{
  GtkListBoxRow *first = gtk_list_box_get_row_at_index(self->list, 0);

  if (first)
    on_row_activated(self, first);
}

static void
finalize(GObject *object)
{
  g_clear_pointer(&FW_FUNCTION_CHOOSER(object)->choices, g_array_unref);
  G_OBJECT_CLASS(fw_function_chooser_parent_class)->finalize(object);
}

static void
fw_function_chooser_class_init(FwFunctionChooserClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = finalize;
  g_signal_new("chosen", FW_TYPE_FUNCTION_CHOOSER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 1, G_TYPE_POINTER);
  FW_TEMPLATE("code/function-chooser.ui");
  FW_CHILD(FwFunctionChooser, entry);
  FW_CHILD(FwFunctionChooser, list);
  FW_CALLBACK(gtk_popover_popdown);
  FW_CALLBACK(fill_list);
  FW_CALLBACK(on_show);
  FW_CALLBACK(on_row_activated);
  FW_CALLBACK(choose_first);
}

static void
fw_function_chooser_init(FwFunctionChooser *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
