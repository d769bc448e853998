#include "analysis/select/nearest-name.h"

#include "base/text.h"
#include "filter/compare.h"

static void
add_name(GPtrArray *names, const char *name)
{
  if (name)
    g_ptr_array_add(names, (gpointer)name);
}

/* Row 0 of each table is unused. */
static GPtrArray *
list_names(const FwProfile *profile, FwField field)
{
  GPtrArray *names = g_ptr_array_new_null_terminated(1, NULL, TRUE);

  if (field == FW_FIELD_SYMBOL || field == FW_FIELD_STACK)
    for (guint32 i = 1; i < profile->n_symbols; i++)
      add_name(names, profile->symbols[i].name);
  if (field == FW_FIELD_DSO)
    for (guint32 i = 1; i < profile->n_dsos; i++)
      add_name(names, profile->dsos[i].name);
  if (field == FW_FIELD_COMM)
    for (guint32 i = 1; i < profile->n_tasks; i++)
      add_name(names, profile->tasks[i].comm);
  return names;
}

/* People leave out a function's scope, which can be longer than its name. */
static const char *
find_nearest(const GPtrArray *names, const char *wanted)
{
  g_autofree char *in_scope = g_strconcat("::", wanted, NULL);

  if (g_strv_contains((const char *const *)names->pdata, wanted))
    return NULL;
  for (guint i = 0; i < names->len; i++)
    if (g_str_has_suffix(names->pdata[i], in_scope))
      return names->pdata[i];
  return fw_nearest_word(wanted, (const char *const *)names->pdata);
}

const char *
fw_nearest_name(const FwProfile *profile, const FwFilter *filter, const char **unknown)
{
  const char *nearest = NULL;

  if (filter->kind == FW_FILTER_COMPARISON && filter->op == FW_OP_EQ) {
    g_autoptr(GPtrArray) names = list_names(profile, filter->term->field);

    *unknown = filter->value.text;
    return names->len > 0 ? find_nearest(names, *unknown) : NULL;
  }
  if (filter->kind == FW_FILTER_COMPARISON || filter->kind == FW_FILTER_NOT)
    return NULL;
  for (guint i = 0; i < filter->children->len && !nearest; i++)
    nearest = fw_nearest_name(profile, filter->children->pdata[i], unknown);
  return nearest;
}

gboolean
fw_profile_lacks_name(const FwProfile *profile, const FwFilter *comparison)
{
  FwField field = comparison->term->field;
  g_autoptr(GPtrArray) names = list_names(profile, field);

  if (names->len == 0 || (comparison->op != FW_OP_EQ && comparison->op != FW_OP_GLOB))
    return FALSE;
  for (guint32 i = 1; field == FW_FIELD_DSO && i < profile->n_dsos; i++)
    add_name(names, profile->dsos[i].path);
  for (guint32 i = 1; FW_HAS(FW_BIT(SYMBOL) | FW_BIT(STACK), field) && i < profile->n_symbols; i++)
    add_name(names, profile->symbols[i].signature);
  for (guint i = 0; i < names->len; i++)
    if (fw_comparison_finds(comparison, names->pdata[i]))
      return FALSE;
  return TRUE;
}
