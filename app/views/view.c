#include "views/view.h"

gboolean
fw_view_has_table(const FwView *view)
{
  return view->table || view->table_with_options;
}

gboolean
fw_view_has_picture(const FwView *view)
{
  return view->picture != NULL;
}

gboolean
fw_view_is_available(const FwView *view, const FwSelection *selection)
{
  if (view->needs_baseline && !selection->baseline)
    return FALSE;
  return !view->need || view->need->is_in_profile(selection->profile);
}

static gboolean
is_met(const FwNeed *need, const FwSelection *selection, const FwViewOptions *options)
{
  if (options->only_this_event && !need->is_in_event(selection->event))
    return FALSE;
  return need->is_in_profile(selection->profile);
}

FwSelection *
fw_view_select(const FwView *view, FwSelection *selection, const FwViewOptions *options,
               GError **error)
{
  const FwNeed *need = view->need;

  if (!need)
    return fw_selection_ref(selection);
  if (selection->profile->is_summed)
    return fw_fail_null(error, FW_ERROR_EVENT,
                        _("The view %s needs single samples with their times or addresses, and the "
                          "imported file has none. It has only a sum for each stack, which the "
                          "views tree and functions show."),
                        view->name);
  if (!is_met(need, selection, options))
    return fw_fail_null(error, FW_ERROR_EVENT, _(need->lacking), view->name,
                        selection->event->name);
  return need->select(selection, options->only_this_event, error);
}

char *
fw_view_describe_source(const FwView *view, const FwSelection *selection)
{
  if (!view->need || !view->need->describe)
    return fw_profile_describe_simulation(selection->profile);
  return view->need->describe(selection);
}

FwTable *
fw_view_make_table(const FwView *view, FwSelection *selection, const FwViewOptions *options,
                   GError **error)
{
  if (view->table_with_options)
    return view->table_with_options(selection, options, error);
  return view->table(selection);
}
