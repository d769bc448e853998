#include "analysis/select/suggest.h"

typedef struct {
  const char *typed;
  GHashTable *seen;
  GPtrArray *values;
  gboolean at_start;
  guint most;
} Search;

static void
offer(Search *search, const char *value)
{
  const char *found =
      value && search->values->len < search->most ? strcasestr(value, search->typed) : NULL;

  if (found && (found == value) == search->at_start &&
      !g_hash_table_contains(search->seen, value)) {
    g_ptr_array_add(search->values, g_strdup(value));
    g_hash_table_add(search->seen, search->values->pdata[search->values->len - 1]);
  }
}

static void
offer_task(Search *search, const FwTask *task, FwField field)
{
  char number[24];

  if (field == FW_FIELD_COMM || field == FW_FIELD_CGROUP) {
    offer(search, field == FW_FIELD_COMM ? task->comm : task->cgroup);
  } else if (fw_task_number(task, field) >= 0) {
    g_snprintf(number, sizeof number, "%" G_GINT64_FORMAT, fw_task_number(task, field));
    offer(search, number);
  }
}

static void
offer_all(Search *search, const FwProfile *profile, FwField field)
{
  for (guint32 id = 1; FW_HAS(FW_FIELDS_OF_TASK, field) && id < profile->n_tasks; id++)
    offer_task(search, &profile->tasks[id], field);
  for (guint32 id = 1; FW_HAS(FW_BIT(SYMBOL) | FW_BIT(STACK), field) && id < profile->n_symbols;
       id++)
    offer(search, profile->symbols[id].name);
  for (guint32 id = 1; field == FW_FIELD_DSO && id < profile->n_dsos; id++)
    offer(search, profile->dsos[id].name);
  for (guint32 id = 1; field == FW_FIELD_FILE && id < profile->n_frames; id++)
    offer(search, profile->frames[id].file);
  for (guint32 id = 1; field == FW_FIELD_DATA_OBJECT && id < profile->n_data; id++) {
    g_autofree char *field_name =
        g_strconcat(profile->data[id].object, profile->data[id].path, NULL);

    offer(search, profile->data[id].object);
    offer(search, field_name);
  }
  for (guint i = 0; field == FW_FIELD_EVENT && i < profile->events->len; i++)
    offer(search, ((FwEvent *)profile->events->pdata[i])->name);
}

GPtrArray *
fw_suggest_values(const FwProfile *profile, FwField field, const char *typed, guint most)
{
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  Search search = {typed, seen, g_ptr_array_new_with_free_func(g_free), TRUE, most};

  offer_all(&search, profile, field);
  search.at_start = FALSE;
  offer_all(&search, profile, field);
  return search.values;
}
