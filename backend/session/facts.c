#include "session/facts.h"

#include "model/field-text.h"

void
fw_facts_count_samples(FwProfile *profile)
{
  for (guint i = 0; i < profile->events->len; i++)
    ((FwEvent *)profile->events->pdata[i])->counts.kept = 0;
  for (guint32 start = 0; start < profile->n_samples; start += FW_SEGMENT_SAMPLES) {
    guint length = fw_segment_length(start, profile->n_samples);

    if (fw_packed_segment(&profile->event_indexes, start)->span == 0) {
      fw_profile_event(profile, start)->counts.kept += length;
      continue;
    }
    for (guint32 sample = start; sample < start + length; sample++)
      fw_profile_event(profile, sample)->counts.kept++;
  }
}

typedef struct {
  guint64 earliest, latest;
} Extent;

/* Widens @extent to the samples of the segment at @start. */
static void
add_segment(Extent *extent, const FwProfile *profile, guint32 start)
{
  const FwSegment *times = fw_packed_segment(&profile->columns[FW_FIELD_TIME], start);
  gboolean has_ends =
      profile->columns[FW_FIELD_DURATION].segments || profile->columns[FW_FIELD_FREED].segments;
  guint32 end = start + fw_segment_length(start, profile->n_samples);

  if (!has_ends && times->is_full && times->span <= G_MAXUINT64 - times->base) {
    extent->earliest = MIN(extent->earliest, times->base);
    extent->latest = MAX(extent->latest, times->base + times->span);
    return;
  }
  for (guint32 sample = start; sample < end; sample++) {
    guint64 freed = fw_profile_value(profile, sample, FW_FIELD_FREED);

    if (fw_profile_has(profile, sample, FW_FIELD_TIME)) {
      guint64 time = fw_profile_value(profile, sample, FW_FIELD_TIME);
      guint64 end_time = fw_profile_end_time(profile, sample);

      extent->earliest = MIN(extent->earliest, time);
      extent->latest = MAX(extent->latest, end_time);
    }
    extent->latest = MAX(extent->latest, freed);
  }
}

void
fw_facts_find_start_and_end(FwProfile *profile)
{
  const char *stated_start = fw_profile_meta(profile, FW_META_START);
  const char *stated_end = fw_profile_meta(profile, FW_META_END);
  Extent extent = {.earliest = profile->columns[FW_FIELD_TIME].segments ? G_MAXUINT64 : 0};

  for (guint32 start = 0; start < profile->n_samples; start += FW_SEGMENT_SAMPLES)
    add_segment(&extent, profile, start);
  profile->start_ns = stated_start ? g_ascii_strtoull(stated_start, NULL, 10) : extent.earliest;
  if (stated_end)
    extent.latest = MAX(extent.latest, g_ascii_strtoull(stated_end, NULL, 10));
  profile->end_ns = MAX(extent.latest, profile->start_ns);
}

static gboolean
some_task_has(const FwProfile *profile, const FwTerm *term)
{
  for (guint32 id = 1; id < profile->n_tasks; id++) {
    const FwTask *task = &profile->tasks[id];

    if (term->kind == FW_KIND_TEXT) {
      if (fw_field_text(term->field, &(FwTextSource){.task = task}))
        return TRUE;
    } else if (fw_task_number(task, term->field) >= 0) {
      return TRUE;
    }
  }
  return FALSE;
}

static gboolean
some_wait_has_waker_stack(const FwProfile *profile)
{
  for (guint32 i = 0; profile->waker_stack && i < profile->n_samples; i++)
    if (profile->waker_stack[i] != 0)
      return TRUE;
  return FALSE;
}

void
fw_facts_find_fields(FwProfile *profile)
{
  profile->fields &= FW_FIELDS_WITH(FW_FROM_FRAME);
  for (FwField slot = 0; slot < FW_N_SLOTS; slot++)
    if (profile->columns[slot].segments)
      profile->fields |= 1ULL << slot;
  for (const FwTerm *term = fw_terms(); term->name; term++)
    if ((term->traits & FW_FROM_TASK) && some_task_has(profile, term))
      profile->fields |= 1ULL << term->field;

  profile->fields |= FW_FIELDS_WITH(FW_FROM_EVENT);
  if (profile->n_stacks > 1)
    profile->fields |= FW_FIELDS_WITH(FW_FROM_SYMBOL | FW_FROM_STACK);
  if (some_wait_has_waker_stack(profile))
    profile->fields |= FW_BIT(WAKER_STACK);
  if (profile->datum)
    profile->fields |= FW_BIT(DATA_OBJECT);
  if (profile->n_members > 1)
    profile->fields |= FW_BIT(DATA_FIELD);
  if (profile->fields & FW_BIT(DATA_SRC))
    profile->fields |= FW_FIELDS_MEM;
}
