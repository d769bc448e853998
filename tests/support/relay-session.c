#include "tests/support/relay-session.h"

#include "tests/support/script.h"

#define SEED 16
#define N_HANDLERS 7
#define N_STACKS (N_HANDLERS * FW_N_WAIT_REASONS)

void
relay_session(const char *path)
{
  static const ScriptSpan spans[] = {
      {.stack = "front|main|serve|parse", .start = 0, .length = 10},
      {.stack = "middle|worker|update_book|prepare", .start = 0, .length = 15},
      {
          .stack = "back|logger|flush|fsync",
          .length = 40,
          .reason = FW_WAIT_IO,
          .cut = FW_WAIT_BEGAN_BEFORE,
      },
      {.stack = "back|logger|encode", .start = 40, .length = 15},
      {
          .stack = "middle|worker|update_book|read",
          .start = 15,
          .length = 35,
          .reason = FW_WAIT_POLL,
          .waker = "back|logger|send_reply",
      },
      {.stack = "middle|worker|update_book|apply", .start = 50, .length = 30},
      {.stack = "front|main|serve|lock_book", .start = 60, .length = 2, .reason = FW_WAIT_CPU},
      {.stack = "front|main|serve|answer", .start = 62, .length = 8},
      {
          .stack = "front|main|nap",
          .start = 70,
          .length = 30,
          .reason = FW_WAIT_SLEEP,
          .cut = FW_WAIT_UNFINISHED,
      },
      {
          .stack = "front|main|serve|lock_book",
          .start = 10,
          .length = 50,
          .reason = FW_WAIT_LOCK,
          .lock = "book_lock",
          .waker = "middle|worker|update_book|unlock_book",
      },
      {0},
  };

  script_waits_session(path, spans);
}

/* In milliseconds. */
static double
draw_length(GRand *random)
{
  if (g_rand_int_range(random, 0, 2000) == 0)
    return g_rand_double_range(random, 100, 1000);
  if (g_rand_int_range(random, 0, 4) == 0)
    return g_rand_double_range(random, 0.005, 1);
  return g_rand_double_range(random, 1, 4);
}

void
relay_crowded_session(const char *path, guint n_threads, guint n_waits)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
  g_autoptr(GArray) spans = g_array_new(TRUE, TRUE, sizeof(ScriptSpan));
  g_autoptr(GPtrArray) stacks = g_ptr_array_new_with_free_func(g_free);

  for (guint thread = 0; thread < n_threads; thread++) {
    guint first_stack = stacks->len;
    double now = 0;

    /* The stacks of FW_WAIT_NO_REASON are those that run. */
    for (guint i = 0; i < N_STACKS; i++)
      g_ptr_array_add(stacks, g_strdup_printf("worker-%u|start_thread|work|dispatch|handler_%u|"
                                              "lookup|step_%u|call_%u",
                                              thread, i % N_HANDLERS, i % 3, i / N_HANDLERS));
    for (guint i = 0; i < n_waits / n_threads; i++) {
      guint handler = first_stack + g_rand_int_range(random, 0, N_HANDLERS);
      ScriptSpan wait = {.start = now, .period = 1};
      ScriptSpan run = {.stack = stacks->pdata[handler], .length = 1};

      wait.reason = g_rand_int_range(random, FW_WAIT_LOCK, FW_N_WAIT_REASONS);
      wait.stack = stacks->pdata[handler + wait.reason * N_HANDLERS];
      wait.length = draw_length(random);
      g_array_append_val(spans, wait);
      now += wait.length + g_rand_double_range(random, 0.001, 0.5);
      if (g_rand_boolean(random)) {
        run.start = now;
        g_array_append_val(spans, run);
        now += run.length;
      }
    }
  }
  script_waits_session(path, (const ScriptSpan *)spans->data);
}
