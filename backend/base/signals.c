#include "base/signals.h"

#include <signal.h>

/* No command writes nearly as many files at once. */
#define MAX_TEMPORARIES 16

static sigset_t ignored, blocked;
static gpointer temporaries[MAX_TEMPORARIES];

void
fw_signals_init(void)
{
  static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};

  sigprocmask(SIG_SETMASK, NULL, &blocked);
  for (int number = 1; number < NSIG; number++) {
    struct sigaction action;

    if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
      sigaddset(&ignored, number);
  }
  for (guint i = 0; i < G_N_ELEMENTS(fatal); i++)
    if (!fw_signal_was_ignored(fatal[i]))
      signal(fatal[i], fw_end_by_signal);
  /* While this one is ignored, the kernel discards the exit status of every child. */
  signal(SIGCHLD, SIG_DFL);
}

gboolean
fw_signal_was_ignored(int number)
{
  return sigismember(&ignored, number) == 1;
}

void
fw_signals_restore(void)
{
  for (int number = 1; number < NSIG; number++)
    signal(number, fw_signal_was_ignored(number) ? SIG_IGN : SIG_DFL);
  sigprocmask(SIG_SETMASK, &blocked, NULL);
}

void
fw_end_by_signal(int number)
{
  for (guint i = 0; i < MAX_TEMPORARIES; i++)
    if (temporaries[i])
      unlink(temporaries[i]);
  signal(number, SIG_DFL);
  raise(number);
}

static void
replace_temporary(gconstpointer old_path, gconstpointer new_path)
{
  for (guint i = 0; i < MAX_TEMPORARIES; i++)
    if (g_atomic_pointer_compare_and_exchange(&temporaries[i], (gpointer)old_path,
                                              (gpointer)new_path))
      return;
}

void
fw_temporary_remember(const char *path)
{
  replace_temporary(NULL, path);
}

void
fw_temporary_forget(const char *path)
{
  replace_temporary(path, NULL);
}
