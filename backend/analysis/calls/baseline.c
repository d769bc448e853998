#include "analysis/calls/baseline.h"

#include "analysis/tables/captions.h"
#include "analysis/tables/task-groups.h"
#include "base/int-map.h"
#include "base/text.h"

/* A key of the profile's meta that is never saved. */
#define META_FILE_NAME "baseline_file"

/* Linux gives this number to no thread. */
#define NO_SUCH_ID G_MAXINT32

void
fw_selection_compare(FwSelection *selection, FwSelection *baseline, gboolean by_share)
{
  selection->baseline = fw_selection_ref(baseline);
  selection->by_share = by_share;
}

void
fw_selection_add_run(FwSelection *selection, FwSelection *run)
{
  if (!selection->other_runs)
    selection->other_runs = g_ptr_array_new_with_free_func((GDestroyNotify)fw_selection_unref);
  g_ptr_array_add(selection->other_runs, fw_selection_ref(run));
}

static gboolean
is_clock(const FwEvent *event)
{
  return fw_event_nanoseconds(event) != 0;
}

/* Time on the CPU can be compared whichever clock measured it, but not with time off the CPU. */
static gboolean
is_cpu_time(const FwEvent *event)
{
  return is_clock(event) && !fw_event_has_waits(event);
}

const FwEvent *
fw_comparable_event(const FwProfile *profile, const FwEvent *event, GError **error)
{
  const FwEvent *same = fw_profile_find_event(profile, event->name, NULL);

  if (fw_profile_is_simulated(profile) != fw_event_is_simulated(event))
    return fw_fail_null(error, FW_ERROR_EVENT,
                        _("Only one of the two sessions is simulated, so their costs cannot be "
                          "compared. Record both with --mem=simulated, or neither."));
  if (same)
    return same;
  if (fw_event_has_waits(event))
    return fw_fail_null(
        error, FW_ERROR_EVENT,
        _("The baseline has no %s, so the times cannot be compared. Record both with --waits."),
        event->name);
  if (fw_event_is_heap(event))
    return fw_fail_null(error, FW_ERROR_EVENT,
                        _("The baseline has no heap to compare with. Record both with --heap."));
  if (is_cpu_time(event)) {
    for (guint i = 0; i < profile->events->len; i++)
      if (is_cpu_time(profile->events->pdata[i]))
        return profile->events->pdata[i];
  }
  return fw_fail_null(error, FW_ERROR_EVENT,
                      _("The baseline has no event like %s, so the costs cannot be compared. "
                        "Record both with the same event."),
                      event->name);
}

double
fw_unit_factor(const FwSelection *selection, const FwSelection *run)
{
  if (is_clock(run->event) && is_clock(selection->event))
    return fw_event_nanoseconds(run->event) / fw_event_nanoseconds(selection->event);
  return run->event->scale / selection->event->scale;
}

double
fw_run_factor(const FwSelection *selection, const FwSelection *run)
{
  if (selection->by_share)
    return (double)selection->cost / (double)MAX(run->cost, 1);
  return fw_unit_factor(selection, run);
}

void
fw_baseline_name_file(FwProfile *profile, const char *path)
{
  g_autofree char *name = g_filename_display_basename(path);

  g_hash_table_insert(profile->meta, META_FILE_NAME, g_string_chunk_insert(profile->strings, name));
}

/* Two runs of one command differ by their files and their dates. */
static void
append_session(GString *text, const FwProfile *baseline, const FwProfile *profile)
{
  const char *name = fw_profile_meta(baseline, META_FILE_NAME);
  const char *stored_date = fw_profile_meta(baseline, FW_META_DATE);
  const char *target = fw_profile_meta(baseline, FW_META_TARGET);
  g_autoptr(GDateTime) date = stored_date ? g_date_time_new_from_iso8601(stored_date, NULL) : NULL;
  g_autoptr(GDateTime) local = date ? g_date_time_to_local(date) : NULL;

  if (name)
    g_string_append_printf(text, "%s · ", name);
  if (local) {
    g_autofree char *when = g_date_time_format(local, "%F %T");

    g_string_append_printf(text, "%s · ", when);
  }
  if (target && g_strcmp0(target, fw_profile_meta(profile, FW_META_TARGET)) != 0)
    g_string_append_printf(text, "%s · ", target);
}

char *
fw_baseline_describe(const FwSelection *selection)
{
  const FwSelection *baseline = selection->baseline;
  g_autofree char *counts = fw_selection_describe(baseline);
  g_autoptr(GString) which = g_string_new(NULL);
  g_autofree char *text = NULL;

  if (baseline->profile != selection->profile)
    append_session(which, baseline->profile, selection->profile);
  if (*baseline->filter)
    g_string_append_printf(which, "%s · ", baseline->filter);
  g_string_append(which, counts);

  if (selection->by_share)
    text = g_strdup_printf(_("Shares compared with: %s"), which->str);
  else
    text = g_strdup_printf(_("Compared with: %s"), which->str);
  return fw_printable(text);
}

gboolean
fw_profiles_share_threads(const FwProfile *a, const FwProfile *b)
{
  g_auto(FwIntMap) tasks = {0}; /* from a thread to its first task in @a */

  for (guint32 id = 1; id < a->n_tasks; id++)
    fw_int_map_intern(&tasks, fw_pair(a->tasks[id].pid, a->tasks[id].tid), id);
  for (guint32 id = 1; id < b->n_tasks; id++)
    if (fw_int_map_get(&tasks, fw_pair(b->tasks[id].pid, b->tasks[id].tid)) != 0)
      return TRUE;
  return FALSE;
}

/* Counterparts.
 *
 * A thread's counterpart in another run has the same name. Where several threads have that name,
 * they are paired in the order of their numbers, which is the order in which they were started.
 * Processes are paired in the same way. */

typedef struct {
  gint64 id;
  const char *name;
} Member;

static int
compare_ids(gconstpointer a, gconstpointer b)
{
  return FW_COMPARE(((const Member *)a)->id, ((const Member *)b)->id);
}

/* The threads or the processes of @profile, in the order of their numbers. */
static GArray *
list_members(const FwProfile *profile, FwGrouping grouping)
{
  g_auto(FwTaskGroups) groups = fw_task_groups_find(profile, grouping, NULL);
  GArray *members = g_array_new(FALSE, FALSE, sizeof(Member));

  for (guint32 i = 0; i < groups.n_groups; i++) {
    const FwTask *task = groups.groups[i].task;
    Member member = {
        .id = grouping == FW_GROUP_BY_THREAD ? task->tid : task->pid,
        .name = task->comm,
    };

    g_array_append_val(members, member);
  }
  g_array_sort(members, compare_ids);
  return members;
}

static const Member *
find_member(const GArray *members, gint64 id)
{
  for (guint i = 0; i < members->len; i++)
    if (g_array_index(members, Member, i).id == id)
      return &g_array_index(members, Member, i);
  return NULL;
}

static gint64
find_counterpart(gint64 id, const GArray *ours, const GArray *theirs)
{
  const Member *own = find_member(ours, id);
  const Member *same_number = find_member(theirs, id);
  guint n_earlier = 0;

  if (!own || (same_number && g_strcmp0(same_number->name, own->name) == 0))
    return id;
  for (const Member *other = &g_array_index(ours, Member, 0); other < own; other++)
    if (g_strcmp0(other->name, own->name) == 0)
      n_earlier++;
  for (guint i = 0; i < theirs->len; i++) {
    const Member *other = &g_array_index(theirs, Member, i);

    if (g_strcmp0(other->name, own->name) != 0)
      continue;
    if (n_earlier == 0)
      return other->id;
    n_earlier--;
  }
  /* There is none, and a stranger that happens to have the number must not stand in. */
  return same_number ? NO_SUCH_ID : id;
}

static void
renumber(FwFilter *filter, FwField field, const GArray *ours, const GArray *theirs)
{
  gint64 id;

  if (filter->children) {
    for (guint i = 0; i < filter->children->len; i++)
      renumber(filter->children->pdata[i], field, ours, theirs);
    return;
  }
  if (filter->term->field != field || (filter->op != FW_OP_EQ && filter->op != FW_OP_NE))
    return;
  id = find_counterpart((gint64)filter->value.number, ours, theirs);
  if (id == (gint64)filter->value.number)
    return;
  g_free(filter->value.text);
  filter->value.text = g_strdup_printf("%" G_GINT64_FORMAT, id);
  filter->value.number = id;
}

static void
translate_term(FwFilter *filter, FwField field, const FwProfile *profile, const FwProfile *baseline)
{
  FwGrouping grouping = field == FW_FIELD_PID ? FW_GROUP_BY_PROCESS : FW_GROUP_BY_THREAD;
  g_autoptr(GArray) ours = list_members(profile, grouping);
  g_autoptr(GArray) theirs = list_members(baseline, grouping);

  renumber(filter, field, ours, theirs);
}

FwFilter *
fw_baseline_translate(const FwFilter *filter, const FwProfile *profile, const FwProfile *baseline)
{
  g_autofree char *text = fw_filter_print(filter);
  FwFilter *copy = fw_filter_parse(text, NULL, NULL);

  /* Printing adds spaces, which can take a filter past the limit on its length. */
  if (!copy)
    return fw_filter_ref(filter);
  translate_term(copy, FW_FIELD_TID, profile, baseline);
  translate_term(copy, FW_FIELD_WAKER_TID, profile, baseline);
  translate_term(copy, FW_FIELD_PID, profile, baseline);
  return copy;
}
