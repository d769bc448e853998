/* bench-passes SESSION FILTER: times passes over a session. Each line of its output has a name and
 * a number of milliseconds:
 *
 *   preview   loading a preview and making its call tree, as the live page does
 *   plain     adding up a plain array with a number of 8 bytes for each sample, on all cores
 *   cancel    from cancelling a filter, its call tree and its time strip until that work has ended
 */
#include "analysis/calls/tree.h"
#include "analysis/tables/activity.h"
#include "base/bulk.h"
#include "session/session.h"

#define N_ROUNDS 9

static void
print_since(const char *name, guint64 start_ns)
{
  g_print("%s %.2f\n", name, (double)(fw_now_ns() - start_ns) / 1e6);
}

static void
show(FwProfile *profile, const FwFilter *filter)
{
  g_autoptr(FwSelection) selection = fw_selection_new(profile, filter, NULL);

  fw_tree_free(fw_tree_new(selection, (FwTreeOptions){0}));
  fw_activity_free(fw_activity_new(selection));
}

static void
time_preview(const char *path)
{
  guint64 start_ns = fw_now_ns();
  guint one_in;
  g_autoptr(FwProfile) profile = fw_session_load_preview(path, &one_in, NULL);

  show(profile, NULL);
  print_since("preview", start_ns);
}

static void
add_up(gpointer data, guint part, gsize from, gsize to)
{
  const guint64 *numbers = data;
  guint64 sum = 0;

  for (gsize i = from; i < to; i++)
    sum += numbers[i];
  /* This keeps the compiler from dropping the sum. */
  __asm__ volatile("" : : "r"(sum) : "memory");
}

static void
time_plain_passes(guint32 n_samples)
{
  g_autofree guint64 *numbers = fw_bulk_new(guint64, n_samples);

  memset(numbers, 1, n_samples * sizeof *numbers);
  for (int round = 0; round < N_ROUNDS; round++) {
    guint64 start_ns = fw_now_ns();

    fw_bulk_pass(n_samples, add_up, numbers);
    print_since("plain", start_ns);
  }
}

static gboolean
is_past(gpointer deadline_ns)
{
  return fw_now_ns() >= *(guint64 *)deadline_ns;
}

/* The deadlines are spread over the time that the work takes. */
static void
time_cancelling(FwProfile *profile, const FwFilter *filter)
{
  guint64 deadline_ns, whole_ns, start_ns;
  const FwCancel cancel = {.is_cancelled = is_past, .data = &deadline_ns};

  show(profile, filter);
  start_ns = fw_now_ns();
  show(profile, filter);
  whole_ns = fw_now_ns() - start_ns;
  fw_cancel_swap(&cancel);
  for (int round = 0; round < N_ROUNDS; round++) {
    deadline_ns = fw_now_ns() + whole_ns * round / N_ROUNDS;
    show(profile, filter);
    if (is_past(&deadline_ns))
      print_since("cancel", deadline_ns);
  }
  fw_cancel_swap(NULL);
}

int
main(int argc, char **argv)
{
  g_autoptr(FwFilter) filter = fw_filter_parse(argv[2], NULL, NULL);
  g_autoptr(FwProfile) profile = NULL;

  for (int round = 0; round < N_ROUNDS; round++)
    time_preview(argv[1]);
  profile = fw_session_load(argv[1], NULL, NULL);
  time_plain_passes(profile->n_samples);
  time_cancelling(profile, filter);
  return 0;
}
