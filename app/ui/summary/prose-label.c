#include "ui/summary/prose-label.h"

#include "analysis/findings/finding.h"
#include "ui/common/dialog-words.h"

/* The style is set through attributes, so no name is ever parsed as markup. */
void
fw_label_set_prose(GtkLabel *label, const char *prose)
{
  g_autofree char *reworded = fw_in_dialog_words(prose);
  g_auto(GStrv) parts = g_strsplit(reworded, FW_NAME_MARK, -1);
  g_autoptr(GString) text = g_string_new(NULL);
  g_autoptr(PangoAttrList) attributes = pango_attr_list_new();

  /* A hyphen at the end of a line would look like a part of a name. */
  pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(FALSE));
  for (guint i = 0; parts[i]; i++) {
    gboolean is_name = i % 2 == 1;

    if (is_name) {
      PangoAttribute *bold = pango_attr_weight_new(PANGO_WEIGHT_BOLD);

      bold->start_index = text->len;
      bold->end_index = text->len + strlen(parts[i]);
      pango_attr_list_insert(attributes, bold);
    }
    g_string_append(text, parts[i]);
  }
  gtk_label_set_text(label, text->str);
  gtk_label_set_attributes(label, attributes);
}
