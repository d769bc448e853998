/* Whether a frame stays depends only on the frame and on what is left of its callers. A stack's
 * parent has a lower id than the stack, so one pass over the stacks decides all of them.
 *
 * Functions are merged before libraries are collapsed, so the order of a list does not matter. */
#include "analysis/select/transforms.h"

#include "base/bulk.h"
#include "base/text.h"
#include "model/code.h"

static gint n_lists;

static FwTransforms *
new_list(guint capacity)
{
  FwTransforms *transforms = g_atomic_rc_box_new0(FwTransforms);

  transforms->serial = g_atomic_int_add(&n_lists, 1) + 1;
  transforms->items = g_new0(FwTransform, capacity);
  return transforms;
}

static void
append(FwTransforms *transforms, FwTransformKind kind, const char *name)
{
  transforms->items[transforms->n_items++] = (FwTransform){.kind = kind, .name = g_strdup(name)};
}

FwTransforms *
fw_transforms_with(FwTransforms *transforms, FwTransformKind kind, const char *name)
{
  guint n_items = transforms ? transforms->n_items : 0;
  FwTransforms *longer;

  for (guint i = 0; i < n_items; i++)
    if (transforms->items[i].kind == kind && strcmp(transforms->items[i].name, name) == 0)
      return fw_transforms_ref(transforms);

  longer = new_list(n_items + 1);
  for (guint i = 0; i < n_items; i++)
    append(longer, transforms->items[i].kind, transforms->items[i].name);
  append(longer, kind, name);
  return longer;
}

FwTransforms *
fw_transforms_without(const FwTransforms *transforms, guint index)
{
  FwTransforms *shorter;

  g_assert(index < transforms->n_items);
  if (transforms->n_items == 1)
    return NULL;
  shorter = new_list(transforms->n_items - 1);
  for (guint i = 0; i < transforms->n_items; i++)
    if (i != index)
      append(shorter, transforms->items[i].kind, transforms->items[i].name);
  return shorter;
}

FwTransforms *
fw_transforms_ref(FwTransforms *transforms)
{
  return transforms ? g_atomic_rc_box_acquire(transforms) : NULL;
}

static void
clear_list(gpointer data)
{
  FwTransforms *transforms = data;

  for (guint i = 0; i < transforms->n_items; i++)
    g_free(transforms->items[i].name);
  g_free(transforms->items);
}

void
fw_transforms_unref(FwTransforms *transforms)
{
  if (transforms)
    g_atomic_rc_box_release_full(transforms, clear_list);
}

static gboolean
names_function(const char *name, const FwSymbol *symbol)
{
  g_autofree char *shortened = NULL;

  /* Without its mark, a stack that cannot be trusted would pass for a sound one. */
  if (fw_symbol_is_truncation(symbol))
    return FALSE;
  if (strcmp(name, symbol->name) == 0 || g_strcmp0(name, symbol->signature) == 0)
    return TRUE;
  if (!strstr(name, "…"))
    return FALSE;
  shortened = fw_short_name(symbol->name);
  return strcmp(name, shortened) == 0;
}

static gboolean
names_binary(const char *name, const FwDso *dso)
{
  return dso && (strcmp(name, dso->name) == 0 || g_strcmp0(name, dso->path) == 0);
}

static gboolean
concerns(const FwTransform *transform, const FwSymbol *symbol)
{
  if (transform->kind == FW_MERGE_FUNCTION)
    return names_function(transform->name, symbol);
  if (transform->kind == FW_HIDE_INTERPRETER)
    return symbol->dso && symbol->dso->kind == FW_CODE_RUNTIME;
  return names_binary(transform->name, symbol->dso);
}

gboolean
fw_transform_applies(const FwTransform *transform, const FwProfile *profile)
{
  for (guint32 id = 1; id < profile->n_symbols; id++)
    if (concerns(transform, &profile->symbols[id]))
      return TRUE;
  return FALSE;
}

/* For each symbol, whether a transform of @kind concerns it. */
static guint8 *
find_concerned(const FwTransforms *transforms, FwTransformKind kind, const FwProfile *profile)
{
  guint8 *is_concerned = g_new0(guint8, profile->n_symbols);

  for (guint i = 0; i < transforms->n_items; i++) {
    if (transforms->items[i].kind != kind)
      continue;
    for (guint32 id = 1; id < profile->n_symbols; id++)
      if (concerns(&transforms->items[i], &profile->symbols[id]))
        is_concerned[id] = TRUE;
  }
  return is_concerned;
}

guint32 *
fw_transforms_map_stacks(const FwTransforms *transforms, const FwProfile *profile)
{
  g_autofree guint8 *is_merged = NULL;
  g_autofree guint8 *is_collapsed = NULL;
  g_autofree guint8 *is_interpreter = NULL;
  g_autofree guint8 *has_generated_code = NULL;
  guint32 *left;

  if (!transforms)
    return NULL;
  is_merged = find_concerned(transforms, FW_MERGE_FUNCTION, profile);
  is_collapsed = find_concerned(transforms, FW_COLLAPSE_LIBRARY, profile);
  is_interpreter = find_concerned(transforms, FW_HIDE_INTERPRETER, profile);
  has_generated_code = g_new0(guint8, profile->n_stacks);
  left = fw_bulk_new(guint32, profile->n_stacks);
  for (guint32 id = 1; id < profile->n_stacks; id++) {
    const FwSymbol *symbol = fw_profile_leaf(profile, id);
    guint32 callers = left[profile->stacks[id].parent];
    gboolean is_inner_call = is_collapsed[symbol->id] && callers != 0 &&
                             fw_profile_leaf(profile, callers)->dso == symbol->dso;
    gboolean is_hidden;

    has_generated_code[id] =
        has_generated_code[profile->stacks[id].parent] || fw_dso_is_jit(symbol->dso);
    is_hidden = is_interpreter[symbol->id] && has_generated_code[id];
    left[id] = is_merged[symbol->id] || is_inner_call || is_hidden ? callers : id;
  }
  return left;
}

char *
fw_transforms_to_options(const FwTransforms *transforms)
{
  GString *text = g_string_new(NULL);

  for (guint i = 0; transforms && i < transforms->n_items; i++) {
    const FwTransform *transform = &transforms->items[i];
    const char *option =
        transform->kind == FW_MERGE_FUNCTION ? "--merge-function" : "--collapse-library";
    /* The text will be pasted into a terminal, which a control character could steer. */
    g_autofree char *printable = fw_printable(transform->name);
    g_autofree char *quoted = g_shell_quote(printable);

    if (i > 0)
      g_string_append_c(text, ' ');
    if (transform->kind == FW_HIDE_INTERPRETER)
      g_string_append(text, "--hide-interpreter");
    else
      g_string_append_printf(text, "%s=%s", option, quoted);
  }
  return g_string_free(text, FALSE);
}

char *
fw_transform_describe(const FwTransform *transform)
{
  g_autofree char *shortened = fw_short_name(transform->name);
  g_autofree char *name = fw_printable(shortened);

  if (transform->kind == FW_MERGE_FUNCTION)
    return g_strdup_printf(_("Merged: %s"), name);
  if (transform->kind == FW_HIDE_INTERPRETER)
    return g_strdup(_("Interpreter hidden"));
  return g_strdup_printf(_("Collapsed: %s"), name);
}

char *
fw_transforms_describe(const FwTransforms *transforms)
{
  GString *text;

  if (!transforms)
    return NULL;
  text = g_string_new(NULL);
  for (guint i = 0; i < transforms->n_items; i++) {
    g_autofree char *item = fw_transform_describe(&transforms->items[i]);

    g_string_append_printf(text, "%s%s", i > 0 ? " · " : "", item);
  }
  return g_string_free(text, FALSE);
}
