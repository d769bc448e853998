/* A command shares our process group, so the terminal's Ctrl-C and its hang-up reach both. What
 * they mean is then for the command to say: it may clean up for a while, or go on. The recording
 * ends when the command does. Only a second Ctrl-C soon after, or a signal that was sent to us on
 * purpose, stops it sooner.
 *
 * GLib's sources do not tell who sent a signal, so a handler of our own passes that through a pipe.
 */
#include "cli/interrupts.h"

#include "base/signals.h"
#include "cli/terminal.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <signal.h>

/* An interactive program gets Ctrl-C now and then, and must not be ended for that. */
#define REPEAT_SECONDS 10

typedef struct {
  int number;
  gboolean is_from_terminal;
} Arrival;

static int pipe_ends[2];
static gboolean command_runs;
static gint64 last_ctrl_c_us; /* or 0 */

static void
on_signal(int number, siginfo_t *info, void *context)
{
  Arrival arrival = {.number = number, .is_from_terminal = info->si_code == SI_KERNEL};
  int reason = errno;

  /* If the pipe is full, it has asked for the end often enough. */
  if (write(pipe_ends[1], &arrival, sizeof arrival) < 0)
    errno = reason;
}

static gboolean
is_repeated_ctrl_c(void)
{
  gint64 now_us = g_get_monotonic_time();

  if (last_ctrl_c_us != 0 && now_us - last_ctrl_c_us < (gint64)REPEAT_SECONDS * G_USEC_PER_SEC)
    return TRUE;
  last_ctrl_c_us = now_us;
  fw_say(_("The command got Ctrl-C, and is recorded until it ends. Another within %d seconds sends "
           "it SIGTERM."),
         REPEAT_SECONDS);
  return FALSE;
}

static gboolean
asks_for_end(Arrival arrival)
{
  if (!command_runs)
    return TRUE;
  /* A shell passes its own hang-up on to its jobs, so that one looks as if it were sent to us. */
  if (arrival.number == SIGHUP)
    return FALSE;
  if (!arrival.is_from_terminal)
    return TRUE;
  return arrival.number == SIGINT && is_repeated_ctrl_c();
}

static gboolean
on_arrival(int fd, GIOCondition condition, gpointer stop)
{
  Arrival arrival;

  if (read(fd, &arrival, sizeof arrival) == sizeof arrival && asks_for_end(arrival))
    g_cancellable_cancel(stop);
  return G_SOURCE_CONTINUE;
}

void
fw_interrupts_connect(GCancellable *stop)
{
  static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
  struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};

  /* Without descriptors, the recording does not start either, and says why. */
  if (pipe2(pipe_ends, O_CLOEXEC | O_NONBLOCK) != 0)
    return;
  g_unix_fd_add_full(G_PRIORITY_DEFAULT, pipe_ends[0], G_IO_IN, on_arrival, g_object_ref(stop),
                     g_object_unref);
  for (guint i = 0; i < G_N_ELEMENTS(numbers); i++)
    if (!fw_signal_was_ignored(numbers[i]))
      sigaction(numbers[i], &action, NULL);
}

void
fw_interrupts_leave_to_command(void)
{
  command_runs = TRUE;
}
