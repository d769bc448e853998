#include "export/picture-view.h"

#include "analysis/calls/baseline.h"
#include "analysis/calls/change-text.h"

GPtrArray *
fw_make_captions(const FwView *view, const FwSelection *selection)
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
  if (selection->baseline && view->draws_call_tree) {
    g_ptr_array_add(lines, fw_baseline_describe(selection));
    g_ptr_array_extend_and_steal(lines, fw_comparison_headlines(selection));
    g_ptr_array_add(lines, fw_comparison_describe_noise(selection));
    if (selection->other_runs)
      g_ptr_array_add(lines,
                      g_strdup(_("Widths and totals are those of the first of the new runs.")));
  }
  g_ptr_array_extend_and_steal(lines, fw_selection_warnings(selection));
  if (selection->n_samples == 0)
    g_ptr_array_add(lines, fw_selection_why_empty(selection));
  return lines;
}

gboolean
fw_write_picture_view(const FwView *view, FwSelection *given, const FwViewOptions *options,
                      const FwPictureFile *file, FILE *out, GError **error)
{
  g_autoptr(FwSelection) selection = NULL;
  g_autoptr(FwPicture) picture = NULL;
  g_autoptr(GPtrArray) captions = NULL;

  /* The captions must give the same cost as the boxes. */
  if (view->draws_call_tree && options->tree.by_latency)
    selection = fw_selection_by_latency(given);
  else
    selection = fw_selection_ref(given);
  picture = view->picture(selection, options, error);
  if (!picture)
    return FALSE;
  captions = fw_make_captions(view, selection);
  fw_write_picture(picture, captions, file, out);
  return TRUE;
}
