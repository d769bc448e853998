#include "base/text.h"
#include "export/formats.h"

/* The format has no escapes, so a semicolon in a name becomes a colon. */
static char *
frame_text(const char *name)
{
  return g_strdelimit(fw_printable(*name ? name : FW_UNKNOWN), ";", ':');
}

void
fw_write_folded(FwSelection *selection, FILE *out)
{
  g_autoptr(FwTree) tree = fw_tree_new_plain(selection);
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GString) line = g_string_new(NULL);
  /* The nodes that the line has, and its length after each. */
  g_autofree guint32 *path = g_new0(guint32, FW_MAX_DEPTH + 2);
  g_autofree gsize *lengths = g_new0(gsize, FW_MAX_DEPTH + 2);

  g_ptr_array_set_size(names, (int)tree->outline->n_names);
  for (guint32 node = 0, depth = 0; (node = fw_tree_next(tree, node)) && !ferror_unlocked(out);) {
    gpointer *name = &names->pdata[tree->nodes[node].name];
    guint64 samples = fw_tree_self(tree, node).samples;

    while (path[depth] != tree->nodes[node].parent)
      depth--;
    *name = *name ? *name : frame_text(fw_tree_label(tree, node));
    g_string_truncate(line, lengths[depth]);
    g_string_append(depth ? g_string_append_c(line, ';') : line, *name);
    path[++depth] = node;
    lengths[depth] = line->len;
    if (samples) {
      fwrite(line->str, 1, line->len, out);
      fprintf(out, " %" G_GUINT64_FORMAT "\n", samples);
    }
  }
}
