#include "cli/transform-options.h"

#include "base/text.h"

void
fw_add_transform(FwTransforms **transforms, FwTransformKind kind, const char *name)
{
  g_autoptr(FwTransforms) before = *transforms;

  *transforms = fw_transforms_with(before, kind, name);
}

static gboolean
check_name(const FwTransform *transform, const FwSelection *selection, GError **error)
{
  g_autofree char *name = fw_printable(transform->name);

  if (fw_transform_applies(transform, selection->profile))
    return TRUE;
  if (selection->baseline && fw_transform_applies(transform, selection->baseline->profile))
    return TRUE;
  if (transform->kind == FW_HIDE_INTERPRETER)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("No sample is in Python, Java, Node or .NET. Leave out --hide-interpreter."));
  if (transform->kind == FW_MERGE_FUNCTION)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("There is no function “%s” to merge. “report --view functions” lists them."),
                   name);
  return fw_fail(error, FW_ERROR_INVALID,
                 _("There is no binary “%s” to collapse. “report --view functions” names each "
                   "function’s binary."),
                 name);
}

gboolean
fw_check_transforms(const FwView *view, const FwSelection *selection, GError **error)
{
  const FwTransforms *transforms = selection->transforms;

  if (!transforms)
    return TRUE;
  if (!view->follows_transforms)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("--merge-function and --collapse-library do not change the view %s. Use them "
                     "with a view of calls, such as functions."),
                   view->name);
  for (guint i = 0; i < transforms->n_items; i++)
    if (!check_name(&transforms->items[i], selection, error))
      return FALSE;
  return TRUE;
}
