/* Wall time is added up by thread, so two threads that wait for a second count as two seconds.
 *
 * The clock's samples and the waits need not fill a thread's life, which is taken to last from its
 * first sample to its last. The clock may not see the kernel, or the session may have no clock. The
 * rest is kept as a part of its own, or else the waits would seem a larger share than they are. A
 * small rest is only the noise of sampling. Under a filter, the rest is what the filter left out,
 * and so it does not count. */
#include "analysis/waits/wall-time.h"

#include "analysis/waits/wait-sample.h"
#include "analysis/watch/watchpoints.h"

/* With a clock, a rest of less than one part in this many of a thread's life is noise. */
#define NOISE_PARTS 20

typedef struct {
  guint64 start, end;
} Life;

guint64
fw_time_split_total(const FwTimeSplit *split)
{
  guint64 total = split->running + split->unsampled;

  for (guint reason = 0; reason < FW_N_WAIT_REASONS; reason++)
    total += split->waiting[reason];
  return total;
}

void
fw_time_split_add(FwTimeSplit *sum, const FwTimeSplit *more)
{
  sum->running += more->running;
  sum->unsampled += more->unsampled;
  for (guint reason = 0; reason < FW_N_WAIT_REASONS; reason++)
    sum->waiting[reason] += more->waiting[reason];
}

/* The idle task, whose number is 0, is no thread of any program. */
static void
add_samples(FwWallTime *wall, const FwSelection *selection)
{
  const FwProfile *profile = selection->profile;

  for (guint32 i = 0; fw_goes_on(i, selection->n_samples); i++) {
    guint32 sample = selection->samples[i];
    gint64 tid = fw_wait_task(profile, sample)->tid;
    guint64 cost = fw_selection_cost(selection, sample);
    FwTimeSplit *thread;
    guint32 number;

    if (tid == 0)
      continue;
    number = fw_int_map_intern(&wall->numbers, (guint64)tid, wall->threads->len + 1);
    if (number > wall->threads->len)
      g_array_set_size(wall->threads, number);
    thread = &g_array_index(wall->threads, FwTimeSplit, number - 1);
    if (selection->event == profile->waits)
      thread->waiting[fw_profile_wait_reason(profile, sample)] += cost;
    else
      thread->running += cost;
  }
}

static void
add_rests(FwWallTime *wall, const FwProfile *profile)
{
  g_autofree Life *lives = g_new0(Life, wall->threads->len + 1); /* by a thread's number */

  for (guint32 sample = 0; sample < profile->n_samples; sample++) {
    Life *life = &lives[fw_int_map_get(&wall->numbers, fw_wait_task(profile, sample)->tid)];
    guint64 start = fw_profile_value(profile, sample, FW_FIELD_TIME);

    if (!fw_profile_has(profile, sample, FW_FIELD_TIME))
      continue;
    life->start = life->end == 0 ? start : MIN(life->start, start);
    life->end = MAX(life->end, fw_profile_end_time(profile, sample));
  }
  for (guint i = 0; i < wall->threads->len; i++) {
    FwTimeSplit *thread = &g_array_index(wall->threads, FwTimeSplit, i);
    guint64 length = lives[i + 1].end - lives[i + 1].start;
    guint64 rest = length - MIN(fw_time_split_total(thread), length);

    if (!profile->clock || rest > length / NOISE_PARTS)
      thread->unsampled = rest;
  }
}

static gboolean
leaves_samples_out(const FwEvent *event)
{
  return event && (event->filter || event->cpus);
}

FwWallTime
fw_wall_time_measure(FwSelection *selection)
{
  const FwProfile *profile = selection->profile;
  g_autoptr(FwSelection) waits = fw_selection_for_waits(selection);
  gboolean has_lives = !*selection->filter && !leaves_samples_out(profile->waits) &&
                       !leaves_samples_out(profile->clock);
  FwWallTime wall = {
      .threads = g_array_new(FALSE, TRUE, sizeof(FwTimeSplit)),
      .is_whole = has_lives || profile->clock,
  };

  add_samples(&wall, waits);
  if (profile->clock) {
    g_autoptr(FwSelection) running = fw_selection_for_event(selection, profile->clock);

    add_samples(&wall, running);
  }
  if (has_lives)
    add_rests(&wall, profile);
  for (guint i = 0; i < wall.threads->len; i++)
    fw_time_split_add(&wall.all, &g_array_index(wall.threads, FwTimeSplit, i));
  return wall;
}

void
fw_wall_time_clear(FwWallTime *wall)
{
  g_clear_pointer(&wall->threads, g_array_unref);
  fw_int_map_clear(&wall->numbers);
}

const FwTimeSplit *
fw_wall_time_of_thread(const FwWallTime *wall, gint64 tid)
{
  guint32 number = fw_int_map_get(&wall->numbers, (guint64)tid);

  return number != 0 ? &g_array_index(wall->threads, FwTimeSplit, number - 1) : NULL;
}

/* The table */

typedef struct {
  const char *state; /* for programs */
  const char *title; /* untranslated */
  FwWaitReason reason;
  guint64 ns, whole_ns;
} Part;

static const FwColumn columns[] = {
    {.key = "percent", .title = N_("Share"), .type = FW_CELL_SHARE},
    {.key = "wall_ns", .title = N_("Wall Time"), .type = FW_CELL_DURATION},
    {.key = "state", .type = FW_CELL_TEXT},
    {.key = "description", .title = N_("Spent"), .type = FW_CELL_TEXT},
    {0},
};

static void
get_row(const FwTable *table, guint row, FwCell *cells)
{
  const Part *part = &g_array_index(table->rows, Part, row);

  *cells++ = FW_SHARE(part->ns, part->whole_ns);
  *cells++ = FW_NUMBER(part->ns);
  *cells++ = fw_text_cell(part->state);
  *cells = fw_text_cell(_(part->title));
}

static char *
get_clause(const FwTable *table, guint row)
{
  const Part *part = &g_array_index(table->rows, Part, row);

  if (part->reason == FW_WAIT_NO_REASON)
    return NULL;
  return g_strconcat("wait_reason == ", part->state, NULL);
}

static void
add_part(GArray *parts, const FwTimeSplit *all, Part part)
{
  part.whole_ns = fw_time_split_total(all);
  if (part.ns > 0)
    g_array_append_val(parts, part);
}

static int
largest_first(gconstpointer left, gconstpointer right)
{
  const Part *a = left, *b = right;

  return FW_COMPARE(b->ns, a->ns);
}

static GArray *
list_parts(const FwTimeSplit *all)
{
  static const char *const titles[FW_N_WAIT_REASONS] = {
      [FW_WAIT_NO_REASON] = N_("Waiting for an unknown reason"),
      [FW_WAIT_LOCK] = N_("Waiting for a lock or a condition"),
      [FW_WAIT_IO] = N_("Waiting for a disk"),
      [FW_WAIT_POLL] = N_("Waiting for a socket, a pipe or a terminal"),
      [FW_WAIT_SLEEP] = N_("Sleeping"),
      [FW_WAIT_CHILD] = N_("Waiting for a child"),
      [FW_WAIT_CPU] = N_("Waiting for a CPU"),
      [FW_WAIT_OTHER] = N_("Waiting for something else"),
  };
  GArray *parts = g_array_new(FALSE, FALSE, sizeof(Part));

  add_part(parts, all, (Part){.state = "running", .title = N_("Running"), .ns = all->running});
  add_part(parts, all,
           (Part){.state = "unsampled",
                  .title = N_("Neither sampled nor waiting, as when running in the kernel"),
                  .ns = all->unsampled});
  for (guint reason = 0; reason < FW_N_WAIT_REASONS; reason++) {
    Part part = {
        .state = reason == FW_WAIT_NO_REASON ? "unknown" : fw_wait_reason_word(reason),
        .title = titles[reason],
        .reason = reason,
        .ns = all->waiting[reason],
    };

    add_part(parts, all, part);
  }
  g_array_sort(parts, largest_first);
  return parts;
}

FwTable *
fw_wall_time_table(FwSelection *selection)
{
  static const FwTableKind kind = {
      .columns = columns, .get_row = get_row, .get_clause = get_clause};
  g_auto(FwWallTime) wall = fw_wall_time_measure(selection);
  FwTable *table = fw_table_new(&kind, selection, list_parts(&wall.all));
  guint n_threads = wall.threads->len;

  if (!wall.is_whole)
    table->note = _("The time on the CPU is missing. Record with -e cpu-clock to have it.");
  else if (n_threads > 1)
    table->note = fw_table_keep(table, g_strdup_printf(_("Added up over %u threads."), n_threads));
  return table;
}
