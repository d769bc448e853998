#include "ui/common/suggestion-list.h"

#define MIN_WIDTH 340
#define MAX_WIDTH 640
#define MAX_HEIGHT 270
#define ROW_SPACING 18
#define DETAIL_CHARS 24

struct _FwSuggestionList {
  GtkPopover parent;

  /* Children */
  GtkLabel *problem;
  GtkScrolledWindow *scroller;
  GtkListBox *rows;
};

G_DEFINE_FINAL_TYPE(FwSuggestionList, fw_suggestion_list, GTK_TYPE_POPOVER)

int
fw_suggestion_list_get_selected(FwSuggestionList *self)
{
  GtkListBoxRow *row = gtk_list_box_get_selected_row(self->rows);

  return row ? gtk_list_box_row_get_index(row) : -1;
}

void
fw_suggestion_list_select(FwSuggestionList *self, int index)
{
  GtkAccessible *entry = GTK_ACCESSIBLE(gtk_widget_get_parent(GTK_WIDGET(self)));
  GtkListBoxRow *row = index >= 0 ? gtk_list_box_get_row_at_index(self->rows, index) : NULL;
  graphene_rect_t bounds;

  gtk_list_box_select_row(self->rows, row);
  if (!row) {
    gtk_accessible_reset_relation(entry, GTK_ACCESSIBLE_RELATION_ACTIVE_DESCENDANT);
    return;
  }
  gtk_accessible_update_relation(entry, GTK_ACCESSIBLE_RELATION_ACTIVE_DESCENDANT, row, -1);
  if (gtk_widget_compute_bounds(GTK_WIDGET(row), GTK_WIDGET(self->rows), &bounds))
    gtk_adjustment_clamp_page(gtk_scrolled_window_get_vadjustment(self->scroller), bounds.origin.y,
                              bounds.origin.y + bounds.size.height);
}

static GtkWidget *
new_row(const FwSuggestion *suggestion)
{
  GtkBox *box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, ROW_SPACING));

  gtk_box_append(box, g_object_new(GTK_TYPE_LABEL, "label", suggestion->label, "xalign", 0.0,
                                   "hexpand", TRUE, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL));
  if (suggestion->detail) {
    GtkWidget *detail = g_object_new(GTK_TYPE_LABEL, "label", suggestion->detail, "ellipsize",
                                     PANGO_ELLIPSIZE_END, "max-width-chars", DETAIL_CHARS, NULL);

    gtk_widget_add_css_class(detail, "dim-label");
    gtk_box_append(box, detail);
  }
  return GTK_WIDGET(box);
}

void
fw_suggestion_list_show(FwSuggestionList *self, const GPtrArray *suggestions, const char *problem)
{
  GtkPopover *popover = GTK_POPOVER(self);
  int width = gtk_widget_get_width(gtk_widget_get_parent(GTK_WIDGET(self)));

  fw_suggestion_list_select(self, -1);
  fw_list_box_clear(self->rows);
  for (guint i = 0; i < suggestions->len; i++)
    gtk_list_box_append(self->rows, new_row(suggestions->pdata[i]));
  gtk_adjustment_set_value(gtk_scrolled_window_get_vadjustment(self->scroller), 0);
  gtk_widget_set_visible(GTK_WIDGET(self->scroller), suggestions->len > 0);
  fw_label_show(self->problem, problem);

  gtk_widget_set_size_request(gtk_popover_get_child(popover), CLAMP(width, MIN_WIDTH, MAX_WIDTH),
                              -1);
  gtk_popover_popup(popover);
  /* An entry does not lay out a popover that it knows nothing of. */
  gtk_popover_present(popover);
}

void
fw_suggestion_list_hide(FwSuggestionList *self)
{
  fw_suggestion_list_select(self, -1);
  gtk_popover_popdown(GTK_POPOVER(self));
}

/* An entry claims every click that reaches it, also one that comes up from its popover. Unless the
 * list claims the press first, it never sees the release. */
static void
on_pressed(GtkGesture *click)
{
  gtk_gesture_set_state(click, GTK_EVENT_SEQUENCE_CLAIMED);
}

static void
on_released(FwSuggestionList *self, int n_presses, double x, double y)
{
  GtkListBoxRow *row = gtk_list_box_get_row_at_y(self->rows, (int)y);

  if (!row || !gtk_widget_contains(GTK_WIDGET(self->rows), x, y))
    return;
  gtk_list_box_select_row(self->rows, row);
  g_signal_emit_by_name(self, "clicked");
}

/* A turn of the wheel that the list has no use for must not scroll what is around the entry. */
static gboolean
on_unused_scroll(void)
{
  return GDK_EVENT_STOP;
}

static void
add_controllers(FwSuggestionList *self)
{
  GtkEventController *click = GTK_EVENT_CONTROLLER(gtk_gesture_click_new());
  GtkEventController *scroll =
      gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);

  gtk_event_controller_set_propagation_phase(click, GTK_PHASE_CAPTURE);
  g_signal_connect(click, "pressed", G_CALLBACK(on_pressed), NULL);
  g_signal_connect_swapped(click, "released", G_CALLBACK(on_released), self);
  gtk_widget_add_controller(GTK_WIDGET(self->rows), click);

  g_signal_connect(scroll, "scroll", G_CALLBACK(on_unused_scroll), NULL);
  gtk_widget_add_controller(GTK_WIDGET(self), scroll);
}

FwSuggestionList *
fw_suggestion_list_new(GtkEntry *entry)
{
  GtkWidget *self = g_object_new(FW_TYPE_SUGGESTION_LIST, "autohide", FALSE, "has-arrow", FALSE,
                                 "can-focus", FALSE, "halign", GTK_ALIGN_START, NULL);

  gtk_widget_set_parent(self, GTK_WIDGET(entry));
  return FW_SUGGESTION_LIST(self);
}

static void
fw_suggestion_list_class_init(FwSuggestionListClass *klass)
{
  g_signal_new("clicked", FW_TYPE_SUGGESTION_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 0);
}

static void
fw_suggestion_list_init(FwSuggestionList *self)
{
  GtkBox *box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 0));

  self->problem =
      g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                   "width-chars", 40, "max-width-chars", 40, NULL);
  self->rows = GTK_LIST_BOX(gtk_list_box_new());
  self->scroller = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->rows, "hscrollbar-policy",
                                GTK_POLICY_NEVER, "propagate-natural-height", TRUE,
                                "max-content-height", MAX_HEIGHT, NULL);

  gtk_widget_add_css_class(GTK_WIDGET(self), "suggestions");
  gtk_widget_add_css_class(GTK_WIDGET(self->problem), "error");
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->rows), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 _("Suggestions"), -1);
  gtk_box_append(box, GTK_WIDGET(self->problem));
  gtk_box_append(box, GTK_WIDGET(self->scroller));
  gtk_popover_set_child(GTK_POPOVER(self), GTK_WIDGET(box));
  add_controllers(self);
}
