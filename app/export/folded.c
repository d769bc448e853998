#include "export/formats.h"
#include "model/text.h"

/* The format has no escapes, so a semicolon in a name becomes a colon. */
static char *
frame_text(const char *name)
{
  return g_strdelimit(fw_printable(*name ? name : FW_UNKNOWN), ";", ':');
}

void
fw_write_folded(FwSelection *selection, FILE *out)
{
  g_autoptr(FwTree) tree = fw_tree_new(selection, (FwTreeOptions){FW_GROUP_BY_NAME});
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  g_autofree gsize *line_length = g_new0(gsize, tree->n_nodes);
  g_autoptr(GString) line = g_string_new(NULL);

  g_ptr_array_set_size(names, (int)selection->profile->n_symbols);
  for (guint32 node = 0; (node = fw_tree_next(tree, node)) && !ferror(out);) {
    guint32 symbol = tree->nodes[node].symbol;
    guint64 samples = fw_tree_self(tree, node).samples;

    /* The groups take turns in the place of "no symbol". */
    if (!symbol)
      g_clear_pointer(&names->pdata[0], g_free);
    if (!names->pdata[symbol])
      names->pdata[symbol] = frame_text(fw_tree_label(tree, node));
    g_string_truncate(line, line_length[tree->nodes[node].parent]);
    g_string_append(symbol ? g_string_append_c(line, ';') : line, names->pdata[symbol]);
    line_length[node] = line->len;
    if (samples) {
      fwrite(line->str, 1, line->len, out);
      fprintf(out, " %" G_GUINT64_FORMAT "\n", samples);
    }
  }
}
