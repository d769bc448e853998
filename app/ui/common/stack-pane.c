#include "ui/common/stack-pane.h"

#include "base/text.h"
#include "ui/common/stack-button.h"

#define LABEL_SPACING 8
#define HEADING_MARGIN 6

struct _FwStackPane {
  AdwBin parent;

  GtkLabel *title, *details;
  AdwBin *more;
  GtkBox *frames;

  /* What @frames shows. A sample often has the stack of the one before. */
  const FwEvent *event;
  const char *filter;
  guint32 stack;
  gboolean has_second;
};

G_DEFINE_FINAL_TYPE(FwStackPane, fw_stack_pane, ADW_TYPE_BIN)

static GtkWidget *
new_label(const char *text, PangoEllipsizeMode ellipsize)
{
  g_autofree char *printable = fw_printable(text);
  GtkWidget *label = gtk_label_new(printable);

  gtk_label_set_xalign(GTK_LABEL(label), 0);
  gtk_label_set_ellipsize(GTK_LABEL(label), ellipsize);
  return label;
}

static GtkWidget *
describe_frame(const FwFrame *frame)
{
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, LABEL_SPACING);
  g_autofree char *name = fw_short_name(fw_symbol_label(frame->symbol));
  GtkWidget *function = new_label(name, PANGO_ELLIPSIZE_MIDDLE);

  gtk_widget_add_css_class(function, "accent");
  gtk_box_append(GTK_BOX(box), function);
  if (frame->file) {
    g_autofree char *text = g_strdup_printf("%s:%u", fw_file_name(frame->file), frame->line);
    GtkWidget *line = new_label(text, PANGO_ELLIPSIZE_START);

    gtk_widget_add_css_class(line, "dim-label");
    gtk_box_append(GTK_BOX(box), line);
  }
  return box;
}

static void
append_frames(FwStackPane *self, const FwProfile *profile, const FwEvent *event, const char *filter,
              guint32 stack)
{
  for (guint32 at = stack; at != 0; at = profile->stacks[at].parent) {
    GtkMenuButton *button = GTK_MENU_BUTTON(gtk_menu_button_new());

    gtk_menu_button_set_child(button, describe_frame(&profile->frames[profile->stacks[at].frame]));
    gtk_menu_button_set_has_frame(button, FALSE);
    gtk_widget_set_halign(GTK_WIDGET(button), GTK_ALIGN_START);
    gtk_widget_add_css_class(GTK_WIDGET(button), "stack-frame");
    fw_menu_button_set_stack(button, profile, event, filter, at);
    gtk_box_append(self->frames, GTK_WIDGET(button));
  }
}

static void
show_frames(FwStackPane *self, const FwProfile *profile, const FwEvent *event, const char *filter,
            guint32 stack)
{
  if (event == self->event && filter == self->filter && stack == self->stack && !self->has_second)
    return;
  self->event = event;
  self->filter = filter;
  self->stack = stack;
  self->has_second = FALSE;
  fw_box_clear(self->frames);
  append_frames(self, profile, event, filter, stack);
}

void
fw_stack_pane_add_stack(FwStackPane *self, const char *heading, const FwProfile *profile,
                        guint32 stack)
{
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", heading, "xalign", 0.0, "wrap", TRUE,
                                  "wrap-mode", PANGO_WRAP_WORD_CHAR, "margin-start", HEADING_MARGIN,
                                  "margin-top", HEADING_MARGIN, NULL);

  gtk_widget_add_css_class(label, "heading");
  gtk_widget_add_css_class(label, "error");
  gtk_box_append(self->frames, label);
  append_frames(self, profile, NULL, "", stack);
  self->has_second = TRUE;
}

void
fw_stack_pane_set_stack(FwStackPane *self, const FwProfile *profile, const FwEvent *event,
                        guint32 stack)
{
  show_frames(self, profile, event, NULL, stack);
}

void
fw_stack_pane_set_waker_stack(FwStackPane *self, const FwProfile *profile, const FwEvent *event,
                              guint32 stack)
{
  show_frames(self, profile, event, "", stack);
}

void
fw_stack_pane_take_text(FwStackPane *self, char *title, char *details)
{
  gtk_label_set_text(self->title, title);
  fw_label_show(self->details, details);
  g_free(title);
  g_free(details);
}

void
fw_stack_pane_set_more(FwStackPane *self, GtkWidget *widget)
{
  adw_bin_set_child(self->more, widget);
  gtk_widget_show(GTK_WIDGET(self->more));
}

static void
fw_stack_pane_class_init(FwStackPaneClass *klass)
{
  FW_TEMPLATE("common/stack-pane.ui");
  FW_CHILD(FwStackPane, title);
  FW_CHILD(FwStackPane, details);
  FW_CHILD(FwStackPane, more);
  FW_CHILD(FwStackPane, frames);
}

static void
fw_stack_pane_init(FwStackPane *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
