#include "ui/summary/findings-group.h"

#include "analysis/findings/findings.h"
#include "ui/summary/finding-row.h"
#include "ui/summary/prose-label.h"

enum { ICON_COLUMN, TITLE_COLUMN, TEXT_COLUMN, N_COLUMNS };

#define HEADING_MARGIN 6

struct _FwFindingsGroup {
  AdwBin parent;

  /* Template */
  GtkSpinner *spinner;
  GtkListBox *list;
  GtkLabel *status; /* takes the place of @list while that is empty */
  GtkGrid *remarks;

  /* Owned */
  char *shown_filter; /* NULL until the first findings have come */
  GCancellable *working;
};

G_DEFINE_FINAL_TYPE(FwFindingsGroup, fw_findings_group, ADW_TYPE_BIN)

static gboolean
may_go_on(double fraction, gpointer cancellable)
{
  return !g_cancellable_is_cancelled(cancellable);
}

static gpointer
search(gpointer selection, GCancellable *cancellable, GError **error)
{
  FwProgress progress = {.report = may_go_on, .data = cancellable};

  return fw_findings_new(selection, FALSE, &progress, error);
}

static GtkWidget *
new_label(const char *text, const char *css_class)
{
  GtkWidget *label =
      g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "yalign", 0.0, NULL);

  if (css_class)
    gtk_widget_add_css_class(label, css_class);
  return label;
}

static void
add_remark(FwFindingsGroup *self, const FwRemark *remark, int row)
{
  gboolean is_clear = remark->outcome == FW_OUTCOME_CLEAR;
  GtkWidget *icon =
      g_object_new(GTK_TYPE_IMAGE, "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, "icon-name",
                   is_clear ? "object-select-symbolic" : "list-remove-symbolic", NULL);
  GtkWidget *text = new_label(NULL, "dim-label");

  gtk_widget_add_css_class(icon, is_clear ? "success" : "dim-label");
  gtk_widget_set_valign(icon, GTK_ALIGN_START);
  gtk_widget_set_hexpand(text, TRUE);
  gtk_label_set_wrap(GTK_LABEL(text), TRUE);
  gtk_label_set_wrap_mode(GTK_LABEL(text), PANGO_WRAP_WORD_CHAR);
  fw_label_set_prose(GTK_LABEL(text), remark->text);
  gtk_grid_attach(self->remarks, icon, ICON_COLUMN, row, 1, 1);
  gtk_grid_attach(self->remarks, new_label(remark->check, NULL), TITLE_COLUMN, row, 1, 1);
  gtk_grid_attach(self->remarks, text, TEXT_COLUMN, row, 1, 1);
}

/* Returns the row after the last that it has filled. */
static int
add_remarks(FwFindingsGroup *self, const FwFindings *findings, FwOutcome outcome, int first_row)
{
  int row = first_row;

  for (guint i = 0; i < findings->remarks->len; i++) {
    const FwRemark *remark = &g_array_index(findings->remarks, FwRemark, i);

    if (remark->outcome != outcome)
      continue;
    if (row == first_row) {
      GtkWidget *heading = new_label(fw_outcome_title(outcome), "caption-heading");

      gtk_widget_set_margin_top(heading, row > 0 ? HEADING_MARGIN : 0);
      gtk_grid_attach(self->remarks, heading, ICON_COLUMN, row++, N_COLUMNS, 1);
    }
    add_remark(self, remark, row++);
  }
  return row;
}

static void
show_remarks(FwFindingsGroup *self, const FwFindings *findings)
{
  int n_rows;

  while (gtk_grid_get_child_at(self->remarks, ICON_COLUMN, 0))
    gtk_grid_remove_row(self->remarks, 0);
  n_rows = add_remarks(self, findings, FW_OUTCOME_CLEAR, 0);
  n_rows = add_remarks(self, findings, FW_OUTCOME_UNKNOWN, n_rows);
  gtk_widget_set_visible(GTK_WIDGET(self->remarks), n_rows > 0);
}

static void
show_findings(gpointer owner, gpointer result, const GError *error)
{
  FwFindingsGroup *self = owner;
  g_autoptr(FwFindings) findings = result;
  gboolean has_any = findings->list->len > 0;
  gboolean had_focus = gtk_widget_get_focus_child(GTK_WIDGET(self)) != NULL;

  fw_list_box_clear(self->list);
  for (guint i = 0; i < findings->list->len; i++)
    gtk_list_box_append(self->list, fw_finding_row_new(fw_findings_get(findings, i)));
  gtk_widget_set_visible(GTK_WIDGET(self->list), has_any);
  fw_label_show(self->status, has_any ? NULL : fw_findings_why_none(findings));
  show_remarks(self, findings);
  gtk_spinner_stop(self->spinner);
  if (had_focus && has_any)
    gtk_widget_grab_focus(GTK_WIDGET(gtk_list_box_get_row_at_index(self->list, 0)));
  gtk_widget_set_focusable(GTK_WIDGET(self->spinner), FALSE);

  g_free(self->shown_filter);
  self->shown_filter = g_strdup(findings->selection->filter);
}

static gboolean
is_shown(FwFindingsGroup *self, const FwSelection *selection)
{
  return g_strcmp0(self->shown_filter, selection->filter) == 0;
}

void
fw_findings_group_expect(FwFindingsGroup *self, const FwSelection *selection)
{
  fw_work_cancel(&self->working);
  gtk_spinner_set_spinning(self->spinner, !is_shown(self, selection));
}

void
fw_findings_group_search(FwFindingsGroup *self, FwSelection *selection)
{
  static const FwWork work = {
      .run = search,
      .ends_early = TRUE,
      .done = show_findings,
      .free_input = (GDestroyNotify)fw_selection_unref,
      .free_result = (GDestroyNotify)fw_findings_free,
  };

  if (!is_shown(self, selection))
    fw_work_start(&self->working, &work, self, fw_selection_ref(selection));
}

static void
dispose(GObject *object)
{
  FwFindingsGroup *self = FW_FINDINGS_GROUP(object);

  fw_work_cancel(&self->working);
  g_clear_pointer(&self->shown_filter, g_free);
  G_OBJECT_CLASS(fw_findings_group_parent_class)->dispose(object);
}

static void
fw_findings_group_class_init(FwFindingsGroupClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;

  FW_TEMPLATE("summary/findings-group.ui");
  FW_CHILD(FwFindingsGroup, spinner);
  FW_CHILD(FwFindingsGroup, list);
  FW_CHILD(FwFindingsGroup, status);
  FW_CHILD(FwFindingsGroup, remarks);
}

static void
fw_findings_group_init(FwFindingsGroup *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
