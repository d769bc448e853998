/* A name is tried in several ways, from the strictest to the loosest, and the first way that finds
 * anything decides. It is looked up in the whole session, so that a filter which leaves an object
 * no samples does not make it unknown. */
#include "analysis/memory/layout-objects.h"

#include "analysis/memory/memory.h"
#include "base/int-map.h"
#include "base/text.h"

#define MAX_LISTED 8

static int
costliest_first(gconstpointer left, gconstpointer right)
{
  const FwLayoutObject *a = left, *b = right;

  return FW_COMPARE(b->cost, a->cost);
}

/* An FwLayoutObject for each object of the session, the costliest first. */
static GArray *
list_all(const FwSelection *selection)
{
  const FwProfile *profile = selection->profile;
  g_autofree guint32 *first_rows = fw_profile_group_data(profile);
  g_autofree guint64 *row_costs = g_new0(guint64, profile->n_data);
  g_autofree guint64 *type_costs = g_new0(guint64, profile->n_data); /* by a type's first row */
  g_autofree guint32 *numbers = g_new0(guint32, profile->n_data);    /* 1 + an object's index */
  GArray *objects = g_array_new(FALSE, TRUE, sizeof(FwLayoutObject));
  g_auto(FwIntMap) type_rows = {0};

  for (guint32 i = 0; fw_goes_on(i, selection->n_samples); i++) {
    guint32 sample = selection->samples[i];

    row_costs[fw_profile_data_id(profile, sample)] += fw_selection_cost(selection, sample);
  }
  for (guint32 id = 1; id < profile->n_data; id++) {
    const FwData *data = &profile->data[id];
    guint32 first = first_rows[id];
    guint64 key = fw_pair(first, data->type ? data->type->id : 0);
    guint32 type_row = fw_int_map_intern(&type_rows, key, id);
    FwLayoutObject *object;

    if (numbers[first] == 0) {
      g_array_append_vals(objects, &(FwLayoutObject){.data = data}, 1);
      numbers[first] = objects->len;
    }
    object = &g_array_index(objects, FwLayoutObject, numbers[first] - 1);
    object->cost += row_costs[id];
    object->size = MAX(object->size, data->size);
    type_costs[type_row] += row_costs[id];
    if (type_costs[type_row] > type_costs[object->data->id])
      object->data = &profile->data[type_row];
  }
  g_array_sort(objects, costliest_first);
  return objects;
}

static gboolean
has_offsets(const FwProfile *profile)
{
  return FW_HAS(profile->fields, FW_FIELD_DATA_OFFSET);
}

static gboolean
is_worth_listing(const FwData *data)
{
  if (data->type)
    return fw_type_innermost(data->type)->n_members > 0;
  return data->kind == FW_DATA_BLOCK;
}

GArray *
fw_layout_objects_list(const FwSelection *selection)
{
  g_autoptr(GArray) all = list_all(selection);
  GArray *listed = g_array_new(FALSE, FALSE, sizeof(FwLayoutObject));

  for (guint i = 0; i < all->len && has_offsets(selection->profile); i++) {
    const FwLayoutObject *object = &g_array_index(all, FwLayoutObject, i);

    if (object->cost > 0 && is_worth_listing(object->data))
      g_array_append_vals(listed, object, 1);
  }
  return listed;
}

/* Errors */

/* Appends the first @objects, each with its share, and ends the sentence. */
static void
append_objects(GString *text, const FwSelection *selection, const GArray *objects)
{
  for (guint i = 0; i < MIN(objects->len, MAX_LISTED); i++) {
    const FwLayoutObject *object = &g_array_index(objects, FwLayoutObject, i);
    g_autofree char *name = fw_printable(object->data->object);
    g_autofree char *share = fw_format_share(object->cost, selection->cost);

    g_string_append_printf(text, "%s “%s” (%s)", i > 0 ? "," : "", name, share);
  }
  g_string_append(text, objects->len > MAX_LISTED ? ", …" : ".");
}

/* Whether the session was written before types and offsets were stored. */
static gboolean
is_from_before_layouts(const FwProfile *profile)
{
  for (guint32 id = 1; id < profile->n_data && !has_offsets(profile); id++)
    if (profile->data[id].kind == FW_DATA_VARIABLE || profile->data[id].kind == FW_DATA_BLOCK)
      return TRUE;
  return FALSE;
}

static const char *
why_there_are_none(const FwSelection *selection)
{
  if (is_from_before_layouts(selection->profile))
    return _("This session is from a version that stored no types. Record again, or add the types "
             "of variables with “flamewatch-cli names”.");
  if (*selection->filter)
    return _("No struct has a sample that matches the filter. Widen the filter.");
  return _("No sampled data is known to be a struct. Build the program with -g, do not strip it, "
           "and record with --allocations if its data is on the heap.");
}

/* The message is @problem, and then what the user can choose from. */
static gboolean
fail_with_choices(const FwSelection *selection, FwError code, const char *problem, GError **error)
{
  g_autoptr(GArray) objects = fw_layout_objects_list(selection);
  g_autoptr(GString) text = g_string_new(problem);

  g_string_append_c(text, ' ');
  if (objects->len > 0) {
    g_string_append(text, _("The hottest objects that have a layout are:"));
    append_objects(text, selection, objects);
  } else {
    g_string_append(text, why_there_are_none(selection));
  }
  return fw_fail(error, code, "%s", text->str);
}

/* NULL if @data has a layout. Otherwise a format, which takes its name. */
static const char *
why_it_has_none(const FwData *data)
{
  switch (data->kind) {
  case FW_DATA_BLOCK:
    return NULL;
  case FW_DATA_VARIABLE:
    if (data->type)
      return NULL;
    return _("The type of “%s” is not known, because its binary had no DWARF for it. Build with -g "
             "and record again, or install the debug file and run “flamewatch-cli names”.");
  case FW_DATA_BINARY:
    return _("“%s” is data that no symbol names, as in a stripped binary. Record a build with -g, "
             "or install the debug file and run “flamewatch-cli names”.");
  case FW_DATA_HEAP:
  case FW_DATA_ANONYMOUS:
    return _("“%s” is a stretch of memory, and has no type. Record with --allocations to see the "
             "heap blocks in it, or with --allocations=16 if those are small.");
  default:
    return _("“%s” has no type. Only variables and heap blocks have a layout.");
  }
}

static gboolean
check_layout(const FwSelection *selection, const FwData *data, GError **error)
{
  const char *format = why_it_has_none(data);
  g_autofree char *name = fw_printable(data->object);

  if (is_from_before_layouts(selection->profile))
    return fw_fail(error, FW_ERROR_EVENT, "%s", why_there_are_none(selection));
  if (format)
    return fw_fail(error, FW_ERROR_EVENT, format, name);
  return TRUE;
}

gboolean
fw_layout_object_choose(const FwSelection *selection, FwLayoutObject *object, GError **error)
{
  g_autoptr(GArray) objects = fw_layout_objects_list(selection);

  if (objects->len == 0)
    return fw_fail(error, FW_ERROR_EVENT, "%s", why_there_are_none(selection));
  for (guint i = 0; i < objects->len; i++) {
    *object = g_array_index(objects, FwLayoutObject, i);
    if (object->data->type)
      return TRUE;
  }
  *object = g_array_index(objects, FwLayoutObject, 0);
  return TRUE;
}

/* Names */

static char *
remove_spaces(const char *text)
{
  GString *kept = g_string_new(NULL);

  for (const char *at = text; *at; at++)
    if (!g_ascii_isspace(*at))
      g_string_append_c(kept, *at);
  return g_string_free(kept, FALSE);
}

/* Each of these is given a name without spaces. If that means @data, it returns the rest of the
 * name, and otherwise NULL. */
typedef const char *(*Matcher)(const char *typed, const FwData *data);

static const char *
match_start(const char *typed, const char *name, gboolean ignores_case)
{
  g_autofree char *start = remove_spaces(name);
  gsize length = strlen(start);
  int order =
      ignores_case ? g_ascii_strncasecmp(typed, start, length) : strncmp(typed, start, length);

  if (length == 0 || order != 0 || (typed[length] != '\0' && !strchr(".[+", typed[length])))
    return NULL;
  return typed + length;
}

static const char *
match_exactly(const char *typed, const FwData *data)
{
  return match_start(typed, data->object, FALSE);
}

static const char *
match_any_case(const char *typed, const FwData *data)
{
  return match_start(typed, data->object, TRUE);
}

/* "table" for "store::table", or for the heap block that a pointer of that name received. */
static const char *
match_short_name(const char *typed, const FwData *data)
{
  const char *last_scope = g_strrstr(data->object, "::");

  if (data->kind == FW_DATA_BLOCK)
    return data->receiver ? match_start(typed, data->receiver, TRUE) : NULL;
  return last_scope ? match_start(typed, last_scope + strlen("::"), TRUE) : NULL;
}

/* "struct node" or "node", for a "const struct node". */
static const char *
match_type(const char *typed, const FwData *data)
{
  const char *rest = NULL;
  const char *name;

  if (!data->type || !is_worth_listing(data))
    return NULL;
  name = fw_type_innermost(data->type)->name;
  if (*name == '\0')
    return NULL;
  for (; name && !rest; name = strchr(name + 1, ' '))
    rest = match_start(typed, name, TRUE);
  return rest;
}

/* Any part of a heap block's name, such as "table.c:12". */
static const char *
match_site(const char *typed, const FwData *data)
{
  g_autofree char *site = remove_spaces(data->object);

  return data->kind == FW_DATA_BLOCK && strcasestr(site, typed) ? "" : NULL;
}

/* Adds to @found the objects that @typed means, and returns the rest of the name. */
static const char *
match_objects(const GArray *objects, const char *typed, GArray *found)
{
  static const Matcher matchers[] = {match_exactly, match_any_case, match_short_name, match_type,
                                     match_site};
  const char *path = NULL;

  for (guint way = 0; way < G_N_ELEMENTS(matchers) && !path; way++) {
    for (guint i = 0; i < objects->len; i++) {
      const FwLayoutObject *object = &g_array_index(objects, FwLayoutObject, i);
      const char *rest = matchers[way](typed, object->data);

      /* A name may have a dot in it, so a longer one wins. */
      if (!rest || (path && strlen(rest) > strlen(path)))
        continue;
      if (path && strlen(rest) < strlen(path))
        g_array_set_size(found, 0);
      path = rest;
      g_array_append_vals(found, object, 1);
    }
  }
  return path;
}

gboolean
fw_layout_object_find(const FwSelection *selection, const char *name, FwLayoutObject *object,
                      char **path, GError **error)
{
  g_autofree char *valid = g_utf8_make_valid(name ? name : "", -1);
  g_autofree char *typed = remove_spaces(valid);
  g_autofree char *printable = fw_printable(g_strstrip(valid));
  g_autoptr(GArray) objects = list_all(selection);
  g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(FwLayoutObject));
  g_autoptr(GString) problem = g_string_new(NULL);
  const char *rest;

  if (*typed == '\0')
    return fail_with_choices(selection, FW_ERROR_INVALID,
                             _("No object was named. Add --object NAME."), error);
  rest = match_objects(objects, typed, found);
  if (!rest) {
    g_string_printf(problem, _("No sampled object is called “%s”."), printable);
    return fail_with_choices(selection, FW_ERROR_EVENT, problem->str, error);
  }
  if (found->len > 1) {
    g_string_printf(problem, _("“%s” fits several objects. Name one of them:"), printable);
    append_objects(problem, selection, found);
    return fw_fail(error, FW_ERROR_EVENT, "%s", problem->str);
  }
  *object = g_array_index(found, FwLayoutObject, 0);
  if (!check_layout(selection, object->data, error))
    return FALSE;
  *path = g_strdup(rest);
  return TRUE;
}
