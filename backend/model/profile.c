#include "model/profile.h"

#include "base/cancel.h"
#include "base/text.h"
#include "model/code.h"

#define STRING_CHUNK_BYTES 65536

FwProfile *
fw_profile_new(void)
{
  FwProfile *profile = g_atomic_rc_box_new0(FwProfile);

  profile->meta = g_hash_table_new(g_str_hash, g_str_equal);
  profile->notes = g_ptr_array_new();
  profile->events = g_ptr_array_new_with_free_func((GDestroyNotify)fw_event_free);
  profile->strings = g_string_chunk_new(STRING_CHUNK_BYTES);
  profile->code = fw_code_set_new();
  return profile;
}

FwProfile *
fw_profile_ref(FwProfile *profile)
{
  return g_atomic_rc_box_acquire(profile);
}

static void
clear_memo(FwMemo *memo)
{
  if (memo->value)
    g_atomic_rc_box_release_full(g_steal_pointer(&memo->value), memo->clear);
}

void
fw_profile_drop_samples(FwProfile *profile)
{
  profile->n_samples = 0;
  g_clear_pointer(&profile->stack, g_free);
  g_clear_pointer(&profile->datum, g_free);
  g_clear_pointer(&profile->waker_stack, g_free);
  g_clear_pointer(&profile->free_stack, g_free);
  fw_packed_clear(&profile->event_indexes);
  fw_packed_clear(&profile->task_ids);
  for (guint slot = 0; slot < FW_N_SLOTS; slot++)
    fw_packed_clear(&profile->columns[slot]);
}

static void
clear(gpointer data)
{
  FwProfile *profile = data;

  for (FwMemoSlot slot = 0; slot < FW_N_MEMOS; slot++)
    clear_memo(&profile->memos[slot]);
  g_hash_table_unref(profile->meta);
  g_ptr_array_unref(profile->notes);
  g_ptr_array_unref(profile->events);
  g_clear_pointer(&profile->wall_clock, fw_event_free);
  g_string_chunk_free(profile->strings);
  fw_code_set_free(profile->code);
  g_free(profile->dsos);
  g_free(profile->symbols);
  g_free(profile->frames);
  g_free(profile->stacks);
  g_free(profile->tasks);
  g_free(profile->data);
  g_free(profile->types);
  g_free(profile->members);
  g_free(profile->executions);
  g_free(profile->resident_sizes);
  g_free(profile->watch_spans);
  fw_profile_drop_samples(profile);
}

void
fw_profile_unref(FwProfile *profile)
{
  g_atomic_rc_box_release_full(profile, clear);
}

/* The sums are of one selection, and may be cancelled with it. All else serves every selection, so
 * it is made whole. */
gpointer
fw_profile_memo(FwProfile *profile, FwMemoSlot slot, guint64 key,
                gpointer (*make)(const FwProfile *profile, gconstpointer data),
                GDestroyNotify clear_value, gconstpointer data)
{
  FwMemo *memo = &profile->memos[slot];
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&memo->lock);
  const FwCancel *cancel = fw_cancel_current();
  gboolean is_whole;
  gpointer value;

  if (memo->value && memo->key == key)
    return g_atomic_rc_box_acquire(memo->value);

  clear_memo(memo);
  fw_cancel_swap(slot == FW_MEMO_SUMS ? cancel : NULL);
  value = make(profile, data);
  is_whole = !fw_is_cancelled();
  fw_cancel_swap(cancel);
  if (is_whole) {
    memo->value = g_atomic_rc_box_acquire(value);
    memo->key = key;
    memo->clear = clear_value;
  }
  return value;
}

const char *
fw_profile_meta(const FwProfile *profile, const char *key)
{
  return g_hash_table_lookup(profile->meta, key);
}

gint64
fw_profile_date(const FwProfile *profile)
{
  const char *text = fw_profile_meta(profile, FW_META_DATE);
  g_autoptr(GDateTime) date = text ? g_date_time_new_from_iso8601(text, NULL) : NULL;

  return date ? g_date_time_to_unix(date) : profile->saved_at;
}

static const FwEvent *
first_event_with_samples(const FwProfile *profile)
{
  for (guint i = 0; i < profile->events->len; i++) {
    const FwEvent *event = profile->events->pdata[i];

    if (event->counts.kept > 0)
      return event;
  }
  return profile->events->len > 0 ? profile->events->pdata[0] : NULL;
}

/* Whether @name is @wanted in any letter case, perhaps followed by modifiers such as ":u". */
static gboolean
is_loosely_named(const char *name, const char *wanted)
{
  gsize length = strlen(wanted);

  if (g_ascii_strncasecmp(wanted, name, length) != 0)
    return FALSE;
  return name[length] == '\0' || name[length] == ':' || name[length] == '/';
}

static gboolean
is_cpu_clock(const FwEvent *event)
{
  return (is_loosely_named(event->name, "cpu-clock") ||
          is_loosely_named(event->name, "task-clock")) &&
         (event->frequency != 0 || event->period != 0 || event->counts.kept > 0);
}

static FwEvent *
make_wall_clock(const FwEvent *waits, const FwEvent *clock)
{
  FwEvent *both = fw_event_new(waits->index, FW_WALL_CLOCK);

  both->is_wall_clock = TRUE;
  both->clock_index = clock->index;
  both->unit = g_strdup("ns");
  both->call_graph = g_strdup(clock->call_graph);
  both->frequency = clock->frequency;
  both->period = clock->period;
  both->skid = clock->skid;
  both->counts = (FwCounts){
      .filtered = waits->counts.filtered + clock->counts.filtered,
      .filtered_in_kernel = waits->counts.filtered_in_kernel + clock->counts.filtered_in_kernel,
      .kept = waits->counts.kept + clock->counts.kept,
      .lost = waits->counts.lost + clock->counts.lost,
  };
  return both;
}

void
fw_profile_find_event_roles(FwProfile *profile)
{
  profile->is_summed = fw_profile_meta(profile, FW_META_SUMMED) != NULL;
  for (guint i = 0; i < profile->events->len; i++) {
    const FwEvent *event = profile->events->pdata[i];

    if (!profile->waits && fw_event_is_waits(event))
      profile->waits = event;
    if (!profile->heap && fw_event_is_heap(event))
      profile->heap = event;
    if (!profile->clock && is_cpu_clock(event))
      profile->clock = event;
  }
  g_clear_pointer(&profile->wall_clock, fw_event_free);
  if (profile->waits && profile->clock)
    profile->wall_clock = make_wall_clock(profile->waits, profile->clock);
}

static const FwEvent *
event_named(const FwProfile *profile, const char *name)
{
  g_autofree char *wanted = g_strstrip(g_strdup(name));
  const FwEvent *loose_match = NULL;

  for (guint i = 0; i < profile->events->len; i++) {
    const FwEvent *event = profile->events->pdata[i];

    if (strcmp(wanted, event->name) == 0)
      return event;
    if (!loose_match && is_loosely_named(event->name, wanted))
      loose_match = event;
  }
  if (!loose_match && g_ascii_strcasecmp(wanted, FW_WALL_CLOCK) == 0)
    return profile->wall_clock;
  return loose_match;
}

const FwEvent *
fw_profile_find_event(const FwProfile *profile, const char *name, GError **error)
{
  const FwEvent *found = name ? event_named(profile, name) : first_event_with_samples(profile);
  g_autoptr(GString) known = NULL;

  if (found)
    return found;
  if (name && g_ascii_strcasecmp(name, FW_WALL_CLOCK) == 0)
    return fw_fail_null(
        error, FW_ERROR_EVENT, "%s",
        profile->waits
            ? _("This session has waits but no cpu-clock or task-clock, so it has no "
                "wall clock. Use --event waits, or record with -e cpu-clock --waits.")
            : _("This session has no waits, so it has no wall clock. Record with --waits."));
  known = g_string_new(NULL);
  for (guint i = 0; i < profile->events->len; i++) {
    const FwEvent *event = profile->events->pdata[i];
    g_autofree char *printable = fw_printable(event->name);

    g_string_append_printf(known, "%s%s", i > 0 ? ", " : "", printable);
  }
  if (profile->wall_clock)
    g_string_append(known, ", " FW_WALL_CLOCK);
  return fw_fail_null(error, FW_ERROR_EVENT,
                      _("This session has no event “%s”. Choose one of: %s."), name ? name : "",
                      known->str);
}

/* A stack leads from the leaf to the root, so the path is measured, and then filled backwards. */
const char *
fw_profile_write_path(const FwProfile *profile, guint32 stack, GString *path)
{
  gsize position = 0;

  for (guint32 at = stack; at; at = profile->stacks[at].parent) {
    position += strlen(fw_profile_leaf(profile, at)->name);
    if (profile->stacks[at].parent)
      position += strlen(";");
  }
  g_string_set_size(path, position);
  for (guint32 at = stack; at; at = profile->stacks[at].parent) {
    const char *name = fw_profile_leaf(profile, at)->name;
    gsize length = strlen(name);

    position -= length;
    g_string_overwrite_len(path, position, name, (gssize)length);
    if (profile->stacks[at].parent) {
      position--;
      path->str[position] = ';';
    }
  }
  return path->str;
}

FwValues
fw_profile_values(const FwProfile *profile, guint32 sample)
{
  FwValues values = {0};

  for (FwField slot = 0; slot < FW_N_SLOTS; slot++) {
    if (fw_profile_has(profile, sample, slot)) {
      values.present |= 1ULL << slot;
      values.slot[slot] = fw_profile_value(profile, sample, slot);
    }
  }
  return values;
}

char *
fw_profile_data_name(const FwProfile *profile, guint32 sample)
{
  const FwData *data = fw_profile_data(profile, sample);

  return data ? fw_data_name(data, fw_profile_value(profile, sample, FW_FIELD_ADDR)) : NULL;
}

const FwDso *
fw_profile_take_heaviest(const FwProfile *profile, guint64 *weights)
{
  guint32 heaviest = 0;

  weights[0] = 0;
  for (guint32 id = 1; id < profile->n_dsos; id++)
    if (weights[id] > weights[heaviest])
      heaviest = id;
  if (heaviest == 0)
    return NULL;
  weights[heaviest] = 0;
  return &profile->dsos[heaviest];
}
