#include "export/export.h"

#include "analysis/calls/changes.h"
#include "base/output.h"
#include "export/findings.h"
#include "export/folded.h"
#include "export/picture.h"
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

    fw_write_summary(summary, selection, export->format, out);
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

/* The lines above a picture: what a reader who has only the picture needs to know. */
static GPtrArray *
make_captions(const FwView *view, const FwSelection *selection)
{
  GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
  const char *target = fw_profile_meta(selection->profile, FW_META_TARGET);
  char *source = fw_view_describe_source(view, selection);
  char *qualification = fw_selection_qualify(selection);

  if (target)
    g_ptr_array_add(lines, g_strdup(target));
  /* A need's description has the amounts in it. */
  if (!view->need || !view->need->describe)
    g_ptr_array_add(lines, fw_selection_describe(selection));
  if (source)
    g_ptr_array_add(lines, source);
  if (qualification)
    g_ptr_array_add(lines, qualification);
  if (*selection->filter)
    g_ptr_array_add(lines, g_strdup_printf(_("Filter: %s"), selection->filter));
  if (selection->transforms && view->follows_transforms)
    g_ptr_array_add(lines, fw_transforms_describe(selection->transforms));
  if (selection->baseline && view->draws_call_tree)
    g_ptr_array_add(lines, fw_baseline_describe(selection));
  g_ptr_array_extend_and_steal(lines, fw_selection_warnings(selection));
  if (selection->n_samples == 0)
    g_ptr_array_add(lines, fw_selection_why_empty(selection));
  return lines;
}

static gboolean
write_picture_view(const FwExport *export, FwSelection *given, FILE *out, GError **error)
{
  const FwView *view = export->view;
  FwPictureFile file = {
      .format = export->format,
      .width = export->width,
      .is_dark = export->is_dark,
  };
  g_autoptr(FwSelection) selection = NULL;
  g_autoptr(FwPicture) picture = NULL;
  g_autoptr(GPtrArray) captions = NULL;

  /* The captions must give the same cost as the boxes. */
  if (view->draws_call_tree && export->options.tree.by_latency)
    selection = fw_selection_by_latency(given);
  else
    selection = fw_selection_ref(given);
  picture = view->picture(selection, &export->options, error);
  if (!picture)
    return FALSE;
  captions = make_captions(view, selection);
  fw_write_picture(picture, captions, &file, out);
  return TRUE;
}

gboolean
fw_export_write(const FwExport *export, FwSelection *selection, FILE *out, GError **error)
{
  switch (fw_format_content(export->format)) {
  case FW_CONTENT_TABLE:
    return write_table_view(export, selection, out, error);
  case FW_CONTENT_PICTURE:
    return write_picture_view(export, selection, out, error);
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
