#include "analysis/calls/changes.h"
#include "analysis/memory/memory.h"
#include "analysis/views.h"
#include "base/output.h"
#include "export/formats.h"
#include "render/flame.h"
#include "render/heatmap.h"
#include "render/timeline.h"

const char *const fw_format_names[] = {"text",  "csv", "json", "folded",
                                       "pprof", "svg", "png",  NULL};
const char *const fw_picture_names[] = {"flame", "heatmap", "timeline", NULL};

static void
write_table_view(const FwExport *export, FwSelection *selection, FILE *out)
{
  const FwNamedTable *view = fw_named_tables();
  g_autoptr(FwTable) table = NULL;

  /* One CSV file holds one table, which for the summary is that of the events. */
  if (strcmp(export->view, "summary") == 0 && export->format != FW_FORMAT_CSV) {
    fw_write_summary(selection, export->format, out);
    return;
  }
  while (view->name && strcmp(view->name, export->view) != 0)
    view++;
  table = view->name ? view->make(selection) : fw_changes_table(selection);
  fw_write_table(table, export->format, export->max_rows, out);
}

void
fw_export_write(const FwExport *export, FwSelection *given, FILE *out)
{
  g_autoptr(FwSelection) selection =
      fw_view_need(export->view) == FW_NEEDS_ADDRESSES             ? fw_selection_for_memory(given)
      : export->tree.by_latency && export->format >= FW_FORMAT_SVG ? fw_selection_by_latency(given)
                                                                   : fw_selection_ref(given);
  g_autoptr(FwPicture) picture = NULL;

  if (export->format <= FW_FORMAT_JSON) {
    write_table_view(export, selection, out);
  } else if (export->format == FW_FORMAT_FOLDED) {
    fw_write_folded(selection, out);
  } else if (export->format == FW_FORMAT_PPROF) {
    fw_write_pprof(selection, out);
  } else {
    picture = strcmp(export->view, "timeline") == 0  ? fw_timeline_picture(selection)
              : strcmp(export->view, "heatmap") == 0 ? fw_heatmap_picture(selection, export->heat)
                                                     : fw_flame_picture(selection, export->tree);
    fw_write_picture(picture, selection, export, out);
  }
}

gboolean
fw_export_save(const FwExport *export, FwSelection *selection, const char *session,
               const char *path, gboolean replace, GError **error)
{
  g_autoptr(FwOutput) output = fw_output_new(path, replace ? FW_OUTPUT_REPLACE : 0, error);
  gboolean failed;
  FILE *out;

  if (!output || !fw_output_spares(output, session, error))
    return FALSE;
  if (!(out = fopen(output->temporary, "we")))
    return fw_fail_output(path, error);
  fw_export_write(export, selection, out);
  failed = ferror(out);
  return fclose(out) != 0 || failed ? fw_fail_output(path, error) : fw_output_commit(output, error);
}
