#include "analysis/waits/chart-text.h"

#include "analysis/tables/lanes.h"
#include "analysis/waits/awaited.h"
#include "analysis/waits/locks.h"
#include "analysis/waits/wait-sample.h"
#include "base/text.h"

#define SEPARATOR " · "
#define NS_PER_SECOND 1e9

const char *
fw_chart_state_label(const FwChart *chart, guint state)
{
  switch (state) {
  case FW_STATE_RUNNING:
    return chart->waits ? _("Running") : _("Sampled");
  case FW_STATE_FILTERED_OUT:
    return _("Filtered out");
  default:
    return fw_time_use_title(state);
  }
}

static void
add_sentence(GString *text, const char *sentence)
{
  if (text->len > 0)
    g_string_append_c(text, ' ');
  g_string_append(text, sentence);
}

static gboolean
has_drawn_waits(const FwChart *chart)
{
  for (guint i = 0; i < chart->n_threads; i++)
    if (fw_chart_has_unseen_waits(&chart->threads[i]))
      return TRUE;
  return FALSE;
}

char *
fw_chart_caveat(const FwChart *chart)
{
  GString *text = g_string_new(NULL);

  if (chart->waits)
    add_sentence(text, _("“Running” is the time that no kept wait covers."));
  if (chart->waits && (chart->waits->counts.filtered > 0 || chart->waits->counts.lost > 0))
    add_sentence(text, _("That includes the waits that the recording dropped."));
  if (has_drawn_waits(chart))
    add_sentence(text, _("Waits under 1 ms are kept by chance; pale colours estimate the rest."));
  if (chart->sampled)
    add_sentence(text, _("Stacks between samples are inferred."));
  add_sentence(text, _("Of stacks that share a pixel, one is drawn."));
  return g_string_free(text, FALSE);
}

/* Threads */

char *
fw_chart_thread_title(const FwChartThread *thread)
{
  g_autofree char *title = fw_lane_title(&(FwLane){.task = thread->task, .n_threads = 1});

  return fw_printable(title);
}

char *
fw_chart_thread_clause(const FwChartThread *thread)
{
  return fw_lane_clause(&(FwLane){.task = thread->task, .n_threads = 1});
}

char *
fw_chart_explain_thread(const FwChart *chart, const FwChartThread *thread)
{
  g_autofree char *title = fw_chart_thread_title(thread);
  GString *text = g_string_new(title);
  guint64 times[FW_N_STATES];
  guint64 life = fw_chart_divide_life(chart, thread, times);

  for (guint place = 0; place < FW_N_STATES; place++) {
    guint state = fw_state_at(place);
    g_autofree char *time = fw_format_duration((double)times[state]);
    g_autofree char *share = fw_format_share(times[state], life);

    if (times[state] > 0)
      g_string_append_printf(text, "\n%s" SEPARATOR "%s" SEPARATOR "%s",
                             fw_chart_state_label(chart, state), time, share);
  }
  return g_string_free(text, FALSE);
}

static char *
title_of_thread_with(const FwChart *chart, const FwSlice *slice)
{
  return fw_chart_thread_title(&chart->threads[fw_chart_thread_of(chart, slice)]);
}

/* Slices */

static char *
format_time(guint64 ns)
{
  return g_strdup_printf("%.6f s", (double)ns / NS_PER_SECOND);
}

static char *
format_length(const FwChart *chart, const FwSlice *wait)
{
  guint64 ns = fw_wait_duration(chart->selection->profile, wait->sample);
  g_autofree char *length = fw_format_duration((double)ns);

  if (fw_wait_cut(chart->selection->profile, wait->sample))
    return g_strdup_printf(_("at least %s"), length);
  return g_steal_pointer(&length);
}

/* The kernel calls every futex a lock, but the stack may know better. */
static const char *
name_reason(const FwChart *chart, guint32 sample)
{
  static const char *const futexes[] = {
      [FW_AWAITED_CONDITION] = N_("Condition"),
      [FW_AWAITED_SEMAPHORE] = N_("Semaphore"),
      [FW_AWAITED_BARRIER] = N_("Barrier"),
      /* Translators: a wait for another thread to end. */
      [FW_AWAITED_THREAD] = N_("Join"),
  };
  const FwProfile *profile = chart->selection->profile;
  FwWaitReason reason = fw_profile_wait_reason(profile, sample);
  const char *futex = NULL;

  if (reason == FW_WAIT_LOCK)
    futex = futexes[fw_awaited_by(profile, profile->stack[sample])];
  return futex ? _(futex) : fw_chart_state_label(chart, reason);
}

/* Its variable or else its address, as in the table of locks. NULL if it has neither. */
static char *
name_lock(const FwProfile *profile, guint32 sample)
{
  const FwData *data = fw_profile_data(profile, sample);
  guint64 address = fw_profile_value(profile, sample, FW_FIELD_ADDR);

  if (data && data->kind == FW_DATA_VARIABLE)
    return fw_lock_name(data, address);
  return address != 0 ? g_strdup_printf("0x%" G_GINT64_MODIFIER "x", address) : NULL;
}

char *
fw_chart_slice_title(const FwChart *chart, const FwSlice *slice)
{
  const FwProfile *profile = chart->selection->profile;
  g_autofree char *lock = NULL;
  g_autofree char *length = NULL;
  g_autofree char *title = NULL;

  if (!slice->is_wait) {
    title = g_strdup_printf(_("Sample of %s"), chart->sampled->name);
    return fw_printable(title);
  }
  lock = name_lock(profile, slice->sample);
  length = format_length(chart, slice);
  /* Without a lock, the list ends one item earlier. */
  title = g_strjoin(SEPARATOR, name_reason(chart, slice->sample), length, lock, NULL);
  return fw_printable(title);
}

char *
fw_chart_fit_title(const FwChart *chart, const FwSlice *slice, glong max_chars)
{
  char *title = fw_chart_slice_title(chart, slice);

  while (g_utf8_strlen(title, -1) > max_chars) {
    char *last_part = g_strrstr(title, SEPARATOR);

    if (!last_part) {
      g_free(title);
      return NULL;
    }
    *last_part = '\0';
  }
  return title;
}

char *
fw_chart_slice_details(const FwChart *chart, const FwSlice *slice)
{
  const FwProfile *profile = chart->selection->profile;
  g_autofree char *thread = title_of_thread_with(chart, slice);
  g_autofree char *time = format_time(fw_chart_time_of(chart, slice->sample));
  GString *text = g_string_new(NULL);

  if (slice->is_wait) {
    /* Translators: a thread, and when its wait began. */
    g_string_printf(text, _("%s, from %s."), thread, time);
  } else {
    /* Translators: a thread, and when its sample was taken. */
    g_string_printf(text, _("%s, at %s. The time around it is inferred."), thread, time);
  }
  if (fw_wait_cut(profile, slice->sample) & FW_WAIT_BEGAN_BEFORE)
    add_sentence(text, _("It began before the recording."));
  if (slice->is_drawn) {
    g_autofree char *period = fw_format_duration((double)fw_profile_cost(profile, slice->sample));
    g_autofree char *sentence = g_strdup_printf(_("Kept by chance, it stands for %s."), period);

    add_sentence(text, sentence);
  }
  if (!slice->is_selected)
    add_sentence(text, _("The filter leaves it out."));
  return g_string_free(text, FALSE);
}

/* Wakers */

static char *
name_waker(const FwChart *chart, const FwWakeup *wakeup)
{
  g_autofree char *tid = NULL;

  if (wakeup->thread >= 0)
    return fw_chart_thread_title(&chart->threads[wakeup->thread]);
  tid = g_strdup_printf("%" G_GINT64_FORMAT, wakeup->tid);
  return g_strdup_printf(_("thread %s"), tid);
}

char *
fw_chart_waker_title(const FwChart *chart, const FwSlice *slice)
{
  FwWakeup wakeup = fw_chart_find_wakeup(chart, slice);

  if (wakeup.wait) {
    g_autofree char *waker = name_waker(chart, &wakeup);

    return g_strdup_printf(_("Woken by %s"), waker);
  }
  if (fw_wait_cut(chart->selection->profile, slice->sample) & FW_WAIT_UNFINISHED)
    return g_strdup(_("Still waiting when the recording ended"));
  return g_strdup(_("No waker is known"));
}

char *
fw_chart_waker_details(const FwChart *chart, const FwSlice *slice)
{
  const FwProfile *profile = chart->selection->profile;
  FwWakeup wakeup = fw_chart_find_wakeup(chart, slice);

  if (wakeup.wait && wakeup.thread < 0)
    return g_strdup(_("That thread has no samples, and so no lane."));
  if (wakeup.wait || fw_wait_cut(profile, slice->sample) & FW_WAIT_UNFINISHED)
    return NULL;
  if (fw_profile_wait_reason(profile, slice->sample) == FW_WAIT_CPU)
    return g_strdup(_("The thread could run, but had no CPU."));
  if (!FW_HAS(profile->fields, FW_FIELD_WAKER_TID))
    return g_strdup(_("No wait in this session has one."));
  return g_strdup(_("It may be a timer, a device, or a process outside the recording."));
}

char *
fw_chart_wakeup_title(const FwChart *chart, const FwChartMark *mark)
{
  g_autofree char *waker = name_waker(chart, &mark->wakeup);
  g_autofree char *woken = title_of_thread_with(chart, mark->slice);

  /* Translators: two threads. */
  return g_strdup_printf(_("%s woke %s"), waker, woken);
}

char *
fw_chart_wakeup_details(const FwChart *chart, const FwChartMark *mark)
{
  g_autofree char *time = format_time(mark->wakeup.ns);
  g_autofree char *wait = fw_chart_slice_title(chart, mark->wakeup.wait);

  /* Translators: a time, and a wait such as “Lock · 50.0 ms · book_lock”. */
  return g_strdup_printf(_("At %s, it ended: %s"), time, wait);
}

char *
fw_chart_earlier_title(const FwChart *chart, const FwChartMark *mark)
{
  g_autofree char *wait = NULL;

  if (!mark->earlier)
    return g_strdup(_("No earlier wait of it was kept"));
  wait = fw_chart_slice_title(chart, mark->earlier);
  return g_strdup_printf(_("Before that: %s"), wait);
}

char *
fw_chart_earlier_details(const FwChart *chart, const FwChartMark *mark)
{
  g_autofree char *gap = NULL;
  g_autofree char *waker = NULL;
  GString *text;

  if (!mark->earlier)
    return NULL;
  gap = fw_format_duration((double)(mark->wakeup.ns - mark->earlier->end_ns));
  waker = fw_chart_waker_title(chart, mark->earlier);
  text = g_string_new(NULL);
  /* Translators: a length of time, and a phrase such as “Woken by worker 12”. */
  g_string_printf(text, _("It ended %s earlier. %s."), gap, waker);
  if (mark->earlier->end_ns <= mark->wakeup.wait->start_ns)
    add_sentence(text, _("It was over before the other wait began."));
  return g_string_free(text, FALSE);
}

char *
fw_chart_explain_slice(const FwChart *chart, const FwSlice *slice)
{
  const FwProfile *profile = chart->selection->profile;
  guint32 stack = fw_chart_shown_stack(chart, profile->stack[slice->sample]);
  g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);

  g_ptr_array_add(lines, fw_chart_slice_title(chart, slice));
  g_ptr_array_add(lines, fw_chart_slice_details(chart, slice));
  if (stack) {
    const FwSymbol *symbol =
        slice->is_wait ? fw_waiting_frame(profile, stack)->symbol : fw_profile_leaf(profile, stack);
    g_autofree char *function = fw_short_name(fw_symbol_label(symbol));

    g_ptr_array_add(lines, g_strdup_printf(_("In %s"), function));
  }
  if (slice->is_wait)
    g_ptr_array_add(lines, fw_chart_waker_title(chart, slice));
  return fw_printable_lines(lines);
}
