#include "analysis/select/suggest.h"

#include "model/field-text.h"

typedef struct {
  const char *typed;
  gboolean at_start; /* whether this round takes the values that start with @typed, or the others */
  guint most;
  GPtrArray *values;
  GHashTable *seen; /* borrows @values */
} Search;

/* @value may be NULL. */
static void
offer(Search *search, const char *value)
{
  const char *found;
  char *copy;

  if (!value || search->values->len >= search->most)
    return;
  found = strcasestr(value, search->typed);
  if (!found || (found == value) != search->at_start || g_hash_table_contains(search->seen, value))
    return;
  copy = g_strdup(value);
  g_ptr_array_add(search->values, copy);
  g_hash_table_add(search->seen, copy);
}

static void
offer_text(Search *search, const FwTerm *term, FwTextSource source)
{
  source.wants_path = term->suggests_paths;
  offer(search, fw_field_text(term->field, &source));
}

static void
offer_texts(Search *search, const FwProfile *profile, const FwTerm *term)
{
  if (term->traits & FW_FROM_TASK) {
    for (guint32 id = 1; id < profile->n_tasks; id++)
      offer_text(search, term, (FwTextSource){.task = &profile->tasks[id]});
  } else if (term->traits & FW_FROM_EVENT) {
    for (guint i = 0; i < profile->events->len; i++)
      offer_text(search, term, (FwTextSource){.event = profile->events->pdata[i]});
  } else if (term->traits & FW_FROM_FRAME) {
    for (guint32 id = 1; id < profile->n_frames; id++)
      offer_text(search, term, (FwTextSource){.frame = &profile->frames[id]});
  } else {
    for (guint32 id = 1; id < profile->n_symbols; id++)
      offer_text(search, term, (FwTextSource){.symbol = &profile->symbols[id]});
  }
}

static void
offer_task_numbers(Search *search, const FwProfile *profile, FwField field)
{
  for (guint32 id = 1; id < profile->n_tasks; id++) {
    gint64 number = fw_task_number(&profile->tasks[id], field);
    char text[sizeof "9223372036854775807"];

    if (number >= 0) {
      g_snprintf(text, sizeof text, "%" G_GINT64_FORMAT, number);
      offer(search, text);
    }
  }
}

static void
offer_data_names(Search *search, const FwProfile *profile)
{
  for (guint32 id = 1; id < profile->n_data; id++) {
    const FwData *data = &profile->data[id];
    g_autofree char *member = g_strconcat(data->object, data->path, NULL);

    offer(search, data->object);
    offer(search, member);
  }
}

/* Only the outermost fields, because the others are too many to list at each keystroke. */
static void
offer_fields(Search *search, const FwProfile *profile)
{
  const FwType *last = NULL;

  for (guint32 id = 1; id < profile->n_data; id++) {
    const FwType *type = profile->data[id].type;

    if (!type || type == last)
      continue;
    last = type;
    type = fw_type_innermost(type);
    for (guint32 i = 0; i < type->n_members; i++)
      if (*type->members[i].name)
        offer(search, type->members[i].name);
  }
}

static void
offer_all(Search *search, const FwProfile *profile, const FwTerm *term)
{
  if (fw_field_has_text(term->field))
    offer_texts(search, profile, term);
  else if (term->traits & FW_FROM_TASK)
    offer_task_numbers(search, profile, term->field);
  else if (term->field == FW_FIELD_DATA_OBJECT)
    offer_data_names(search, profile);
  else if (term->field == FW_FIELD_DATA_FIELD)
    offer_fields(search, profile);
}

GPtrArray *
fw_suggest_values(const FwProfile *profile, FwField field, const char *typed, guint most)
{
  const FwTerm *term = fw_term_for_field(field);
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  Search search = {
      .typed = typed,
      .at_start = TRUE,
      .most = most,
      .values = g_ptr_array_new_with_free_func(g_free),
      .seen = seen,
  };

  offer_all(&search, profile, term);
  search.at_start = FALSE;
  offer_all(&search, profile, term);
  return search.values;
}
