#include "ui/watch/hit-pane.h"

#include "analysis/watch/hits.h"
#include "base/text.h"
#include "ui/common/stack-button.h"

#define LABEL_SPACING 8

struct _FwHitPane {
  AdwBin parent;

  GtkLabel *change, *details;
  GtkBox *frames;

  /* What @frames shows. Most hits have the stack of the one before. */
  const FwEvent *event;
  guint32 stack;
};

G_DEFINE_FINAL_TYPE(FwHitPane, fw_hit_pane, ADW_TYPE_BIN)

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
  g_autofree char *name = fw_short_name(frame->symbol->name);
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
show_stack(FwHitPane *self, const FwProfile *profile, const FwEvent *event, guint32 stack)
{
  if (event == self->event && stack == self->stack)
    return;
  self->event = event;
  self->stack = stack;
  fw_box_clear(self->frames);
  for (guint32 at = stack; at != 0; at = profile->stacks[at].parent) {
    GtkMenuButton *button = GTK_MENU_BUTTON(gtk_menu_button_new());

    gtk_menu_button_set_child(button, describe_frame(&profile->frames[profile->stacks[at].frame]));
    gtk_menu_button_set_has_frame(button, FALSE);
    gtk_widget_set_halign(GTK_WIDGET(button), GTK_ALIGN_START);
    gtk_widget_add_css_class(GTK_WIDGET(button), "stack-frame");
    fw_menu_button_set_stack(button, profile, event, at);
    gtk_box_append(self->frames, GTK_WIDGET(button));
  }
}

void
fw_hit_pane_show(FwHitPane *self, const FwProfile *profile, guint32 sample)
{
  g_autofree char *text = NULL;
  g_auto(GStrv) lines = NULL;

  if (sample == FW_NO_SAMPLE) {
    gtk_label_set_text(self->change, _("No Hits"));
    gtk_label_set_text(self->details,
                       _("The watched bytes were not touched, or no hit matches the filter."));
    show_stack(self, profile, NULL, 0);
    return;
  }
  text = fw_hit_explain(profile, sample);
  lines = g_strsplit(text, "\n", -1);
  gtk_label_set_text(self->change, lines[0]);
  gtk_label_set_text(self->details, lines[1]);
  show_stack(self, profile, profile->events->pdata[profile->event[sample]], profile->stack[sample]);
}

static void
fw_hit_pane_class_init(FwHitPaneClass *klass)
{
  FW_TEMPLATE("watch/hit-pane.ui");
  FW_CHILD(FwHitPane, change);
  FW_CHILD(FwHitPane, details);
  FW_CHILD(FwHitPane, frames);
}

static void
fw_hit_pane_init(FwHitPane *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
