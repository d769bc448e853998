#include "model/profile.h"

#include "base/text.h"

G_STATIC_ASSERT(FW_N_SLOTS <= 32);

FwProfile *
fw_profile_new(void)
{
  FwProfile *profile = g_atomic_rc_box_new0(FwProfile);

  profile->meta = g_hash_table_new(g_str_hash, g_str_equal);
  profile->notes = g_ptr_array_new();
  profile->events = g_ptr_array_new_with_free_func((GDestroyNotify)fw_event_free);
  profile->strings = g_string_chunk_new(65536);
  return profile;
}

FwProfile *
fw_profile_ref(FwProfile *profile)
{
  return g_atomic_rc_box_acquire(profile);
}

static void
forget(FwMemo *memo)
{
  if (memo->value)
    g_atomic_rc_box_release_full(g_steal_pointer(&memo->value), memo->clear);
}

static void
clear(gpointer data)
{
  FwProfile *profile = data;

  for (FwMemoSlot slot = 0; slot < FW_N_MEMOS; slot++)
    forget(&profile->memos[slot]);
  g_hash_table_unref(profile->meta);
  g_ptr_array_unref(profile->notes);
  g_ptr_array_unref(profile->events);
  g_string_chunk_free(profile->strings);
  g_free(profile->dsos);
  g_free(profile->symbols);
  g_free(profile->frames);
  g_free(profile->stacks);
  g_free(profile->tasks);
  g_free(profile->data);
  g_free(profile->datum);
  g_free(profile->event);
  g_free(profile->task);
  g_free(profile->stack);
  g_free(profile->present);
  for (guint slot = 0; slot < FW_N_SLOTS; slot++)
    g_free(profile->column[slot]);
}

void
fw_profile_unref(FwProfile *profile)
{
  g_atomic_rc_box_release_full(profile, clear);
}

gpointer
fw_profile_memo(FwProfile *profile, FwMemoSlot slot, guint64 key,
                gpointer (*make)(const FwProfile *profile, gconstpointer data),
                GDestroyNotify clear_value, gconstpointer data)
{
  FwMemo *memo = &profile->memos[slot];
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&memo->lock);

  if (!memo->value || memo->key != key) {
    forget(memo);
    memo->value = make(profile, data);
    memo->key = key;
    memo->clear = clear_value;
  }
  return g_atomic_rc_box_acquire(memo->value);
}

const char *
fw_profile_meta(const FwProfile *profile, const char *key)
{
  return g_hash_table_lookup(profile->meta, key);
}

const FwEvent *
fw_profile_find_event(const FwProfile *profile, const char *name, GError **error)
{
  g_autoptr(GString) known = g_string_new(NULL);
  g_autofree char *wanted = name ? g_strstrip(g_strdup(name)) : NULL;
  const FwEvent *loose = NULL;

  for (guint i = 0; i < profile->events->len; i++) {
    const FwEvent *event = profile->events->pdata[i];
    g_autofree char *printable = fw_printable(event->name);

    if (wanted ? strcmp(wanted, event->name) == 0 : event->counts.kept > 0)
      return event;
    /* Any letter case, and with or without modifiers. */
    if (!loose && (!wanted || (g_ascii_strncasecmp(wanted, event->name, strlen(wanted)) == 0 &&
                               strchr(":/", event->name[strlen(wanted)]))))
      loose = event;
    g_string_append_printf(known, "%s%s", i ? ", " : "", printable);
  }
  if (loose)
    return loose;
  return fw_fail_null(error, FW_ERROR_EVENT,
                      _("This session has no event “%s”. Choose one of: %s."), name ? name : "",
                      known->str);
}

const char *
fw_profile_write_path(const FwProfile *profile, guint32 stack, GString *path)
{
  gsize length = 0;

  for (guint32 at = stack; at; at = profile->stacks[at].parent)
    length += strlen(fw_profile_leaf(profile, at)->name) + (at != stack);
  g_string_set_size(path, length);
  for (; stack; stack = profile->stacks[stack].parent) {
    const char *name = fw_profile_leaf(profile, stack)->name;
    gsize size = strlen(name);

    length -= size;
    g_string_overwrite_len(path, length, name, (gssize)size);
    if (profile->stacks[stack].parent)
      path->str[--length] = ';';
  }
  return path->str;
}

FwValues
fw_profile_values(const FwProfile *profile, guint32 sample)
{
  FwValues values = {.present = profile->present[sample]};

  for (FwField slot = 0; slot < FW_N_SLOTS; slot++)
    values.slot[slot] = fw_profile_value(profile, sample, slot);
  return values;
}

char *
fw_profile_data_name(const FwProfile *profile, guint32 sample)
{
  const FwData *data = fw_profile_data(profile, sample);

  return data ? fw_data_name(data, profile->column[FW_FIELD_ADDR][sample]) : NULL;
}

const FwDso *
fw_profile_take_heaviest(const FwProfile *profile, guint64 *weights)
{
  guint32 best = 0;

  weights[0] = 0;
  for (guint32 id = 1; id < profile->n_dsos; id++)
    best = weights[id] > weights[best] ? id : best;
  weights[best] = 0;
  return best ? &profile->dsos[best] : NULL;
}
