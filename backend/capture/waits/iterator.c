/* An iterator that reads a process's memory waits for every page that it needs, and no signal ends
 * that wait. So it runs in a thread, which its caller can abandon. The two share a counted Run. */
#include "capture/waits/iterator.h"

/* A byte stands for a wait. So many of the largest fit into a ring of the least usual size. */
#define BYTES_IN_A_STEP 8

enum { STEPPED = 1, ENDED };

typedef struct {
  int fd;
  GAsyncQueue *news;
  int is_abandoned;
} Run;

gboolean
fw_iterator_step(int fd)
{
  char bytes[BYTES_IN_A_STEP];
  gssize n_read = read(fd, bytes, sizeof bytes);

  if (n_read < 0)
    return errno == EAGAIN || errno == EINTR;
  return n_read > 0;
}

static void
clear_run(gpointer data)
{
  Run *run = data;

  fw_close(&run->fd);
  g_async_queue_unref(run->news);
}

static gpointer
take_steps(gpointer data)
{
  Run *run = data;

  while (!g_atomic_int_get(&run->is_abandoned) && fw_iterator_step(run->fd))
    g_async_queue_push(run->news, GINT_TO_POINTER(STEPPED));
  g_async_queue_push(run->news, GINT_TO_POINTER(ENDED));
  g_atomic_rc_box_release_full(run, clear_run);
  return NULL;
}

gboolean
fw_iterator_run(int fd, guint64 timeout_us)
{
  Run *run = g_atomic_rc_box_new0(Run);
  int news = STEPPED;

  *run = (Run){.fd = fd, .news = g_async_queue_new()};
  g_thread_unref(g_thread_new("iterator", take_steps, g_atomic_rc_box_acquire(run)));
  while (news == STEPPED)
    news = GPOINTER_TO_INT(g_async_queue_timeout_pop(run->news, timeout_us));
  g_atomic_int_set(&run->is_abandoned, TRUE);
  g_atomic_rc_box_release_full(run, clear_run);
  return news == ENDED;
}
