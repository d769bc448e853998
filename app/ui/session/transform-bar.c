#include "ui/session/transform-bar.h"

#define CHIP_SPACING 4
#define CHIP_MAX_CHARS 40

struct _FwTransformBar {
  AdwBin parent;

  /* From the template. */
  GtkWidget *bar;
  GtkBox *chips;

  FwDocument *document; /* kept alive by fw_document_watch() */
};

G_DEFINE_FINAL_TYPE(FwTransformBar, fw_transform_bar, ADW_TYPE_BIN)

static GtkWidget *
new_chip(const FwTransform *transform, guint index)
{
  g_autofree char *text = fw_transform_describe(transform);
  GtkWidget *label = gtk_label_new(text);
  GtkWidget *content = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, CHIP_SPACING);
  GtkWidget *chip = gtk_button_new();

  gtk_label_set_ellipsize(GTK_LABEL(label), PANGO_ELLIPSIZE_MIDDLE);
  gtk_label_set_max_width_chars(GTK_LABEL(label), CHIP_MAX_CHARS);
  gtk_box_append(GTK_BOX(content), label);
  gtk_box_append(GTK_BOX(content), gtk_image_new_from_icon_name("window-close-symbolic"));
  gtk_button_set_child(GTK_BUTTON(chip), content);
  gtk_widget_add_css_class(chip, "chip");
  gtk_widget_set_focus_on_click(chip, FALSE);
  gtk_widget_set_tooltip_text(chip, _("Undo This Transform"));
  gtk_actionable_set_action_target(GTK_ACTIONABLE(chip), "u", index);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(chip), "transform.remove");
  return chip;
}

static void
refresh(gpointer view, FwSelection *selection)
{
  FwTransformBar *self = view;
  const FwTransforms *transforms = selection->transforms;

  /* The window's shortcuts would go dead with the focus on a widget that is gone. */
  if (gtk_widget_get_focus_child(GTK_WIDGET(self)))
    gtk_window_set_focus(GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self))), NULL);
  fw_box_clear(self->chips);
  for (guint i = 0; transforms && i < transforms->n_items; i++)
    gtk_box_append(self->chips, new_chip(&transforms->items[i], i));
  gtk_widget_set_visible(self->bar, transforms != NULL);
}

static void
add(FwDocument *document, FwTransformKind kind, GVariant *name)
{
  FwTransforms *before = fw_document_get_transforms(document);

  fw_document_take_transforms(document,
                              fw_transforms_with(before, kind, g_variant_get_string(name, NULL)));
}

static void
merge(GSimpleAction *action, GVariant *name, gpointer document)
{
  add(document, FW_MERGE_FUNCTION, name);
}

static void
collapse(GSimpleAction *action, GVariant *name, gpointer document)
{
  add(document, FW_COLLAPSE_LIBRARY, name);
}

static void
hide_interpreter(GSimpleAction *action, GVariant *empty, gpointer document)
{
  add(document, FW_HIDE_INTERPRETER, empty);
}

static void
remove_transform(GSimpleAction *action, GVariant *index, gpointer document)
{
  FwTransforms *before = fw_document_get_transforms(document);

  /* Until the new selection is ready, the chips still count in the list that they were made for. */
  if (before && before == fw_document_get_selection(document)->transforms)
    fw_document_take_transforms(document,
                                fw_transforms_without(before, g_variant_get_uint32(index)));
}

static void
on_copy(FwTransformBar *self)
{
  g_autofree char *options = fw_transforms_to_options(fw_document_get_transforms(self->document));

  gtk_widget_activate_action(GTK_WIDGET(self), "session.copy", "s", options);
}

GtkWidget *
fw_transform_bar_new(FwDocument *document, GtkWidget *page)
{
  static const GActionEntry entries[] = {
      {.name = "merge", .activate = merge, .parameter_type = "s"},
      {.name = "collapse", .activate = collapse, .parameter_type = "s"},
      {.name = "hide-interpreter", .activate = hide_interpreter, .parameter_type = "s"},
      {.name = "remove", .activate = remove_transform, .parameter_type = "u"},
  };
  FwTransformBar *self = g_object_new(FW_TYPE_TRANSFORM_BAR, NULL);
  g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();

  self->document = document;
  g_action_map_add_action_entries(G_ACTION_MAP(actions), entries, G_N_ELEMENTS(entries), document);
  gtk_widget_insert_action_group(page, "transform", G_ACTION_GROUP(actions));
  fw_document_watch(document, self, refresh);
  return GTK_WIDGET(self);
}

static void
fw_transform_bar_class_init(FwTransformBarClass *klass)
{
  FW_TEMPLATE("session/transform-bar.ui");
  FW_CHILD(FwTransformBar, bar);
  FW_CHILD(FwTransformBar, chips);
  FW_CALLBACK(on_copy);
}

static void
fw_transform_bar_init(FwTransformBar *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
