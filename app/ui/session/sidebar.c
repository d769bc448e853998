#include "ui/session/sidebar.h"

#include "ui/session/pages.h"

struct _FwSidebar {
  GtkBox parent;

  FwDocument *document; /* borrowed from the session's page */
  GtkWidget *current;   /* the button of the page that is in sight */
};

G_DEFINE_FINAL_TYPE(FwSidebar, fw_sidebar, GTK_TYPE_BOX)

/* Each button is named after its page. */
static void
mark_current_page(FwSidebar *self)
{
  const FwPage *page = fw_page_find(fw_document_get_place(self->document)->view);

  for (GtkWidget *button = gtk_widget_get_first_child(GTK_WIDGET(self)); button;
       button = gtk_widget_get_next_sibling(button)) {
    gboolean is_current = strcmp(gtk_widget_get_name(button), page->name) == 0;

    fw_set_css_class(button, "current", is_current);
    gtk_accessible_update_state(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_STATE_SELECTED, is_current,
                                -1);
    if (is_current)
      self->current = button;
  }
}

static void
on_clicked(FwSidebar *self, GtkWidget *button)
{
  if (button != self->current)
    fw_go_to(self, &(FwPlace){.view = gtk_widget_get_name(button)});
}

/* A caption asks for the width of its label, but does without it if a page needs the room. */
static void
measure_caption(GtkWidget *caption, GtkOrientation orientation, int for_size, int *minimum,
                int *natural, int *minimum_baseline, int *natural_baseline)
{
  gtk_widget_measure(gtk_widget_get_first_child(caption), orientation, -1, minimum, natural, NULL,
                     NULL);
  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    *minimum = 0;
}

static void
allocate_caption(GtkWidget *caption, int width, int height, int baseline)
{
  GtkWidget *label = gtk_widget_get_first_child(caption);
  int needed;

  gtk_widget_measure(label, GTK_ORIENTATION_HORIZONTAL, -1, &needed, NULL, NULL, NULL);
  gtk_widget_set_child_visible(label, needed <= width);
  if (needed <= width)
    gtk_widget_allocate(label, width, height, baseline, NULL);
}

/* All labels are as wide as the widest, so that they come and go together. */
static GtkWidget *
new_caption(const char *text, GtkSizeGroup *labels)
{
  GtkWidget *label = gtk_label_new(text);
  GtkWidget *caption = g_object_new(ADW_TYPE_BIN, "child", label, NULL);

  gtk_size_group_add_widget(labels, label);
  gtk_widget_set_layout_manager(caption,
                                gtk_custom_layout_new(NULL, measure_caption, allocate_caption));
  return caption;
}

static char *
describe_page(const FwPage *page, gboolean has_data)
{
  g_autoptr(GtkShortcutTrigger) trigger =
      gtk_shortcut_trigger_parse_string(fw_page_get_shortcut(page));
  g_autofree char *keys = gtk_shortcut_trigger_to_label(trigger, gdk_display_get_default());

  if (has_data)
    return g_strdup_printf("%s (%s)", _(page->title), keys);
  return g_strdup_printf(_("%s (%s): not recorded in this session"), _(page->title), keys);
}

static gboolean
has_data_for(const FwPage *page, const FwProfile *profile)
{
  const FwNeed *need = fw_page_get_need(page);

  if (page->needs_times && profile->is_summed)
    return FALSE;
  return !need || need->is_in_profile(profile);
}

static void
add_button(FwSidebar *self, const FwPage *page, GtkSizeGroup *labels)
{
  gboolean has_data = has_data_for(page, fw_document_get_selection(self->document)->profile);
  g_autofree char *tooltip = describe_page(page, has_data);
  GtkWidget *content = gtk_box_new(GTK_ORIENTATION_VERTICAL, 3);
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "accessible-role", GTK_ACCESSIBLE_ROLE_TAB,
                                   "name", page->name, "child", content, "tooltip-text", tooltip,
                                   "has-frame", FALSE, "focus-on-click", FALSE, NULL);

  gtk_box_append(GTK_BOX(content), gtk_image_new_from_icon_name(page->icon));
  gtk_box_append(GTK_BOX(content), new_caption(_(page->title), labels));
  fw_set_css_class(content, "dim-label", !has_data);
  gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 _(page->title), -1);
  g_signal_connect_swapped(button, "clicked", G_CALLBACK(on_clicked), self);
  gtk_box_append(GTK_BOX(self), button);
}

void
fw_sidebar_set_document(FwSidebar *self, FwDocument *document)
{
  g_autoptr(GtkSizeGroup) labels = gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL);

  self->document = document;
  for (const FwPage *page = fw_pages(); page->name; page++)
    add_button(self, page, labels);
  g_signal_connect_object(document, "place-changed", G_CALLBACK(mark_current_page), self,
                          G_CONNECT_SWAPPED);
  mark_current_page(self);
}

static gboolean
move_focus(GtkWidget *widget, GtkDirectionType direction)
{
  FwSidebar *self = FW_SIDEBAR(widget);
  GtkWidget *next;

  if (!gtk_widget_get_focus_child(widget))
    return gtk_widget_grab_focus(self->current);
  if (direction == GTK_DIR_UP)
    next = gtk_widget_get_prev_sibling(self->current);
  else if (direction == GTK_DIR_DOWN)
    next = gtk_widget_get_next_sibling(self->current);
  else
    return FALSE;

  if (next) {
    on_clicked(self, next);
    gtk_widget_grab_focus(next);
  }
  return TRUE;
}

static void
fw_sidebar_class_init(FwSidebarClass *klass)
{
  GTK_WIDGET_CLASS(klass)->focus = move_focus;
  gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(klass), GTK_ACCESSIBLE_ROLE_TAB_LIST);
}

static void
fw_sidebar_init(FwSidebar *self)
{
  gtk_orientable_set_orientation(GTK_ORIENTABLE(self), GTK_ORIENTATION_VERTICAL);
  gtk_widget_add_css_class(GTK_WIDGET(self), "pages");
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, _("Views"),
                                 -1);
}
