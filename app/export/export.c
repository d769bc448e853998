#include "export/export.h"

#include "base/output.h"
#include "export/findings.h"
#include "export/folded.h"
#include "export/html-page.h"
#include "export/picture-view.h"
#include "export/pprof.h"
#include "export/summary.h"
#include "export/tables.h"

gboolean
fw_export_is_summary(const FwExport *export)
{
  if (export->format != FW_FORMAT_TEXT && export->format != FW_FORMAT_JSON)
    return FALSE;
  return export->view->summary != NULL;
}

static gboolean
write_table_view(const FwExport *export, FwSelection *selection, FILE *out, GError **error)
{
  g_autoptr(FwTable) table = NULL;
  g_autofree guint32 *order = NULL;

  if (fw_export_is_summary(export)) {
    g_autoptr(FwSummary) summary = export->view->summary(selection);

    fw_write_summary(summary, selection, export->format, export->max_rows, out);
    return TRUE;
  }
  if (export->view->findings && export->format == FW_FORMAT_TEXT && !export->options.sort.column) {
    g_autoptr(FwFindings) findings = export->view->findings(selection, &export->options);

    fw_write_findings(findings, export->max_rows, out);
    return TRUE;
  }
  table = fw_view_make_table(export->view, selection, &export->options, error);
  if (!table)
    return FALSE;
  if (export->options.sort.column) {
    order = fw_table_sort(table, export->options.sort, error);
    if (!order)
      return FALSE;
  }
  fw_write_table_in_order(table, order, export->format, export->max_rows, out);
  return TRUE;
}

gboolean
fw_export_write(const FwExport *export, FwSelection *selection, FILE *out, GError **error)
{
  FwPictureFile file = {
      .format = export->format, .width = export->width, .is_dark = export->is_dark};

  switch (fw_format_content(export->format)) {
  case FW_CONTENT_TABLE:
    return write_table_view(export, selection, out, error);
  case FW_CONTENT_PICTURE:
    return fw_write_picture_view(export->view, selection, &export->options, &file, out, error);
  case FW_CONTENT_PAGE:
    fw_write_html(selection, &export->options, export->verdict, out);
    return TRUE;
  case FW_CONTENT_STACKS:
    break;
  }
  if (export->format == FW_FORMAT_FOLDED)
    fw_write_folded(selection, out);
  else
    fw_write_pprof(selection, out);
  return TRUE;
}

gboolean
fw_export_save(const FwExport *export, FwSelection *selection, const char *session,
               const char *path, gboolean replace, GError **error)
{
  g_autoptr(FwOutput) output = fw_output_new(path, replace ? FW_OUTPUT_REPLACE : 0, error);
  gboolean write_failed;
  FILE *out;

  if (!output || !fw_output_spares(output, session, error))
    return FALSE;
  out = fopen(output->temporary, "we");
  if (!out)
    return fw_fail_output(path, error);
  if (!fw_export_write(export, selection, out, error)) {
    fclose(out);
    return FALSE;
  }
  write_failed = ferror(out);
  if (fclose(out) != 0 || write_failed)
    return fw_fail_output(path, error);
  return fw_output_commit(output, error);
}
