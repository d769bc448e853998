#include "ui/flame/flame-preview.h"

#include "base/text.h"
#include "session/session.h"
#include "ui/flame/flame-area.h"

FwPreview *
fw_preview_load(const char *path)
{
  guint one_in;
  g_autoptr(FwProfile) profile = fw_session_load_preview(path, &one_in, NULL);
  FwPreview *preview;

  if (!profile || profile->n_samples == 0)
    return NULL;
  preview = g_new0(FwPreview, 1);
  preview->one_in = one_in;
  preview->selection = fw_selection_new(profile, NULL, NULL);
  preview->tree =
      fw_tree_new(preview->selection, (FwTreeOptions){.outline.grouping = FW_GROUP_BY_POOL});
  return preview;
}

void
fw_preview_free(FwPreview *preview)
{
  g_clear_pointer(&preview->tree, fw_tree_free);
  fw_selection_unref(preview->selection);
  g_free(preview);
}

struct _FwFlamePreview {
  GtkBox parent;

  /* Template */
  FwFlameArea *area;
  GtkLabel *caption;
};

G_DEFINE_FINAL_TYPE(FwFlamePreview, fw_flame_preview, GTK_TYPE_BOX)

void
fw_flame_preview_show(FwFlamePreview *self, FwPreview *preview)
{
  g_autofree char *caption = NULL;

  if (preview && preview->one_in > 1) {
    g_autofree char *one_in = fw_format_count(preview->one_in);

    caption = g_strdup_printf(_("Partial: estimated from one sample in %s"), one_in);
  }
  fw_label_show(self->caption, caption);
  fw_flame_area_take_tree(self->area, preview ? g_steal_pointer(&preview->tree) : NULL);
}

static void
fw_flame_preview_class_init(FwFlamePreviewClass *klass)
{
  g_type_ensure(FW_TYPE_FLAME_AREA);
  FW_TEMPLATE("flame/flame-preview.ui");
  FW_CHILD(FwFlamePreview, area);
  FW_CHILD(FwFlamePreview, caption);
}

static void
fw_flame_preview_init(FwFlamePreview *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
