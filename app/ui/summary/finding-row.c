#include "ui/summary/finding-row.h"

#include "analysis/findings/search.h"
#include "base/text.h"
#include "model/code.h"
#include "ui/common/function-menu.h"
#include "ui/summary/prose-label.h"

struct _FwFindingRow {
  GtkListBoxRow parent;

  /* Template */
  GtkLabel *figure;
  GtkLabel *measure;
  GtkProgressBar *bar;
  GtkLabel *title;
  GtkLabel *basis;
  GtkLabel *sentence;
  GtkLabel *details;
  GtkWidget *code;

  /* Owned */
  GMenu *menu; /* of the finding's function; NULL if it has none */
};

G_DEFINE_FINAL_TYPE(FwFindingRow, fw_finding_row, GTK_TYPE_LIST_BOX_ROW)

static FwPlace
place_of(const FwFinding *finding, const char *view)
{
  return (FwPlace){
      .view = view,
      .filter = finding->filter,
      .event = finding->event,
      .function = finding->function,
      .file = finding->file,
      .line = finding->line,
      .object = finding->object,
  };
}

static void
link_to(gpointer actionable, const char *view, const FwFinding *finding)
{
  g_autofree char *action = g_strconcat(FW_PLACE_ACTIONS ".", view, NULL);
  FwPlace place = place_of(finding, view);

  gtk_actionable_set_action_target_value(actionable, fw_place_to_variant(&place));
  gtk_actionable_set_action_name(actionable, action);
}

static void
link_function(FwFindingRow *self, const FwFinding *finding)
{
  FwPlace place = place_of(finding, NULL);

  self->menu = fw_function_menu_new(&place);
  if (fw_dso_is_jit(finding->function->dso)) {
    gtk_widget_hide(self->code);
    return;
  }
  link_to(self->code, "code", finding);
  g_object_bind_property(self->code, "sensitive", self->code, "visible", G_BINDING_SYNC_CREATE);
}

static void
show_menu_at(FwFindingRow *self, double x, double y)
{
  if (self->menu)
    fw_popup_menu(GTK_WIDGET(self), G_MENU_MODEL(self->menu), x, y);
}

static void
on_right_click(FwFindingRow *self, int n_presses, double x, double y)
{
  show_menu_at(self, x, y);
}

static void
on_menu_key(GtkWidget *widget, const char *action, GVariant *parameter)
{
  show_menu_at(FW_FINDING_ROW(widget), gtk_widget_get_width(widget) / 2.0,
               gtk_widget_get_height(widget) / 2.0);
}

static void
show_figure(FwFindingRow *self, const FwFinding *finding)
{
  g_autofree char *share = fw_format_share(finding->part, finding->whole);

  gtk_label_set_text(self->figure, share);
  gtk_label_set_text(self->measure, finding->measure);
  gtk_progress_bar_set_fraction(self->bar, fw_ratio(finding->part, finding->whole));
}

static void
show_words(FwFindingRow *self, const FwFinding *finding)
{
  const char *basis = fw_basis_title(finding->basis);
  g_autofree char *details = g_strjoin(" ", finding->evidence, finding->advice, NULL);
  g_autofree char *spoken = NULL;

  gtk_label_set_text(self->title, finding->title);
  fw_label_show(self->basis, basis);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->basis), fw_basis_explain(finding->basis));
  fw_label_set_prose(self->sentence, finding->sentence);
  fw_label_set_prose(self->details, details);

  spoken = g_strjoin(". ", finding->title, gtk_label_get_text(self->sentence), basis, NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, spoken,
                                 GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                 gtk_label_get_text(self->details), -1);
}

GtkWidget *
fw_finding_row_new(const FwFinding *finding)
{
  FwFindingRow *self = g_object_new(FW_TYPE_FINDING_ROW, NULL);

  show_figure(self, finding);
  show_words(self, finding);
  /* The view says what the finding is about, and so chooses its colour. */
  gtk_widget_add_css_class(GTK_WIDGET(self), finding->view);
  link_to(self, finding->view, finding);
  if (finding->function)
    link_function(self, finding);
  return GTK_WIDGET(self);
}

static void
dispose(GObject *object)
{
  g_clear_object(&FW_FINDING_ROW(object)->menu);
  G_OBJECT_CLASS(fw_finding_row_parent_class)->dispose(object);
}

static void
fw_finding_row_class_init(FwFindingRowClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;

  FW_TEMPLATE("summary/finding-row.ui");
  FW_CHILD(FwFindingRow, figure);
  FW_CHILD(FwFindingRow, measure);
  FW_CHILD(FwFindingRow, bar);
  FW_CHILD(FwFindingRow, title);
  FW_CHILD(FwFindingRow, basis);
  FW_CHILD(FwFindingRow, sentence);
  FW_CHILD(FwFindingRow, details);
  FW_CHILD(FwFindingRow, code);
  FW_CALLBACK(on_right_click);
  FW_ACTION("finding.menu", NULL, on_menu_key);
  FW_KEY(GDK_KEY_F10, GDK_SHIFT_MASK, "finding.menu");
  FW_KEY(GDK_KEY_Menu, 0, "finding.menu");
}

static void
fw_finding_row_init(FwFindingRow *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
