/* A thread that writes a watched pointer is stopped by a signal (bpf/watch/pointers.bpf.h), and the
 * tracer then has the watch moved before it goes on. Where no signal is free for that, nothing
 * announces the change. So a second thread looks at the pointers every millisecond.
 *
 * A pointer can change again while its register is being set. So after each move the pointers are
 * read once more, until they are as the recorder has them. */
#include "client/steering.h"

#include "isa/isa.h"
#include "system/processes.h"

#include <sys/socket.h>

#define MAX_LABEL_BYTES (FW_AIM_TEXT_BYTES * 3 / 4)
#define LOOK_INTERVAL_US 1000
#define STOP_WAIT_US 200
/* Without pointers, only the end of a library is looked for. */
#define IDLE_INTERVAL_US 20000
/* The program waits for no recorder longer than this. */
#define ANSWER_SECONDS 2
/* Pointers that change all the time are left to the next stop. */
#define MAX_MOVES_AT_ONCE 4
/* A thread that was being started during a move may have missed it. */
#define THREAD_START_NS 100000000

typedef enum { ORDINARY, WRAPPER, CHECKS_LEAKS } Role;

struct FwSteering {
  GMutex lock; /* guards all that follows */
  GCond stopped;
  GPtrArray *watches;
  GHashTable *roles; /* a Role for each pid that was looked at */
  int socket_fd;     /* -1 once the recorder has failed to answer */
  guint64 last_move_ns;
  gboolean is_stopping;
  GThread *looker;
};

FwSteering *
fw_steering_new(GPtrArray *watches, int *recorder_fd, GError **error)
{
  struct timeval patience = {.tv_sec = ANSWER_SECONDS};
  FwSteering *steering;
  int fds[2];

  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, fds) != 0) {
    g_ptr_array_unref(watches);
    return fw_fail_null(error, FW_ERROR_LIMIT,
                        _("A socket cannot be made: %s. Raise the limit on open files."),
                        g_strerror(errno));
  }
  setsockopt(fds[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  *recorder_fd = fds[1];
  steering = g_new0(FwSteering, 1);
  steering->watches = watches;
  steering->roles = g_hash_table_new(NULL, NULL);
  steering->socket_fd = fds[0];
  g_mutex_init(&steering->lock);
  g_cond_init(&steering->stopped);
  return steering;
}

/* Moves */

static gsize
write_news(FwSteeredWatch *watch, char *text)
{
  const char *labels = watch->placed ? watch->placed->watch.labels : NULL;
  g_autofree char *caveat = g_strdup(watch->caveat);
  gsize used;

  if (watch->failure)
    fw_caveat_add(&caveat, g_strdup(watch->failure));
  watch->has_news = FALSE;
  g_strlcpy(text, labels ? labels : "", MAX_LABEL_BYTES);
  used = strlen(text) + 1;
  g_strlcpy(text + used, caveat ? caveat : "", FW_AIM_TEXT_BYTES - used);
  return used + strlen(text + used) + 1;
}

static void
send_aim(FwSteering *steering, guint number, FwAim aim)
{
  FwSteeredWatch *watch = steering->watches->pdata[number];
  gsize length = sizeof aim;
  FwAimMessage message;
  char answer;

  watch->aim = aim;
  message.aim = aim;
  message.aim.event = number;
  if (watch->has_news)
    length += write_news(watch, message.text);
  if (send(steering->socket_fd, &message, length, MSG_NOSIGNAL | MSG_DONTWAIT) != (gssize)length ||
      TEMP_FAILURE_RETRY(recv(steering->socket_fd, &answer, 1, 0)) != 1)
    fw_close(&steering->socket_fd);
}

static gboolean
is_same_aim(const FwAim *a, const FwAim *b)
{
  return a->pid == b->pid && a->state == b->state && a->address == b->address &&
         memcmp(a->pointers, b->pointers, sizeof a->pointers) == 0;
}

typedef enum {
  BY_LOOKING,
  AT_STOP,    /* one thread waits */
  AT_START,   /* all threads wait */
  FOR_THREAD, /* that may have missed the last move */
} Occasion;

static void
move(FwSteering *steering, guint number, Occasion occasion)
{
  FwSteeredWatch *watch = steering->watches->pdata[number];
  /* Where a trap comes before its write, only the recorder knows whether one has come. */
  gboolean must_send = occasion == FOR_THREAD || occasion == AT_START ||
                       (fw_isa_host()->traps_before_access && watch->aim.n_pointers > 0);

  for (guint i = 0; i < MAX_MOVES_AT_ONCE && steering->socket_fd >= 0; i++) {
    FwAim aim = fw_steered_watch_look(watch, occasion == AT_START);

    if (!is_same_aim(&aim, &watch->aim))
      steering->last_move_ns = fw_now_ns();
    else if (!watch->has_news && (!must_send || i > 0))
      return;
    aim.is_forced = occasion == FOR_THREAD && i == 0;
    send_aim(steering, number, aim);
  }
}

static gboolean
has_pointers(const FwSteering *steering, guint32 pid)
{
  for (guint i = 0; i < steering->watches->len; i++) {
    const FwSteeredWatch *watch = steering->watches->pdata[i];

    if (fw_steered_watch_moves_in(watch, pid ? pid : watch->pid))
      return TRUE;
  }
  return FALSE;
}

static gboolean
has_any_moved(FwSteering *steering)
{
  for (guint i = 0; i < steering->watches->len; i++) {
    FwSteeredWatch *watch = steering->watches->pdata[i];
    FwAim aim = fw_steered_watch_look(watch, FALSE);

    if (!is_same_aim(&aim, &watch->aim) || watch->has_news)
      return TRUE;
  }
  return FALSE;
}

static gpointer
keep_looking(gpointer data)
{
  FwSteering *steering = data;

  g_mutex_lock(&steering->lock);
  while (!steering->is_stopping) {
    gint64 pause_us = has_pointers(steering, 0) ? LOOK_INTERVAL_US : IDLE_INTERVAL_US;

    g_cond_wait_until(&steering->stopped, &steering->lock, g_get_monotonic_time() + pause_us);
    /* A move at a stop leaves no gap, so one that is about to come is waited for. */
    if (has_any_moved(steering))
      g_cond_wait_until(&steering->stopped, &steering->lock, g_get_monotonic_time() + STOP_WAIT_US);
    else if (!fw_isa_host()->traps_before_access)
      continue;
    for (guint i = 0; i < steering->watches->len && !steering->is_stopping; i++)
      move(steering, i, BY_LOOKING);
  }
  g_mutex_unlock(&steering->lock);
  return NULL;
}

/* Programs */

/* A new library can bring a name only to a watch that has none. */
static void
offer(FwSteering *steering, guint32 pid, gboolean is_new_program, Occasion occasion)
{
  g_autoptr(FwImage) image = fw_image_of_process(pid, NULL);

  if (!image)
    return;
  g_hash_table_remove(steering->roles, GUINT_TO_POINTER(pid));
  for (guint i = 0; i < steering->watches->len; i++) {
    FwSteeredWatch *watch = steering->watches->pdata[i];

    if (is_new_program || fw_steered_watch_is_seeking(watch))
      move(steering, i, fw_steered_watch_offer(watch, image, pid) ? occasion : BY_LOOKING);
  }
}

static gboolean
has_failure(const FwSteering *steering, guint32 pid)
{
  for (guint i = 0; i < steering->watches->len; i++) {
    const FwSteeredWatch *watch = steering->watches->pdata[i];

    if (watch->failure && watch->failure_pid == pid)
      return TRUE;
  }
  return FALSE;
}

/* A hook of the tracer. */
static void
observe(FwTraced what, guint32 pid, gpointer data)
{
  FwSteering *steering = data;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&steering->lock);
  gboolean may_have_missed = fw_now_ns() - steering->last_move_ns < THREAD_START_NS;

  if (what == FW_TRACED_RELOCATION && !has_failure(steering, pid))
    return;
  if (what == FW_TRACED_PROGRAM || what == FW_TRACED_LIBRARY || what == FW_TRACED_RELOCATION) {
    offer(steering, pid, what == FW_TRACED_PROGRAM, AT_START);
    return;
  }
  for (guint i = 0; i < steering->watches->len; i++)
    if (fw_steered_watch_moves_in(steering->watches->pdata[i], pid))
      move(steering, i, what == FW_TRACED_THREAD && may_have_missed ? FOR_THREAD : AT_STOP);
}

/* LeakSanitizer traces its own program at the end, and fails it if that is traced already. */
static gboolean
checks_leaks(FwImage *image, guint32 pid)
{
  FwModule *program = fw_image_program(image);
  fw_autofd int task_fd = fw_task_open(pid);
  gsize length = 0;
  g_autofree char *environment = fw_task_read(task_fd, "environ", &length);
  const char *is_off = "detect_leaks=0";

  fw_module_objects(program);
  if (!program->objects || !fw_objects_have_sanitizer(program->objects))
    return FALSE;
  return !environment || !memmem(environment, length, is_off, strlen(is_off));
}

static Role
examine_role(FwSteering *steering, guint32 pid)
{
  g_autoptr(FwImage) image = fw_image_of_process(pid, NULL);

  if (image && fw_image_is_wrapper(image))
    return WRAPPER;
  if (!image || !checks_leaks(image, pid))
    return ORDINARY;
  for (guint i = 0; i < steering->watches->len; i++)
    fw_steered_watch_add_caveat(
        steering->watches->pdata[i],
        g_strdup_printf(_("%s was not traced, because its leak check would fail. Set "
                          "ASAN_OPTIONS=detect_leaks=0."),
                        fw_image_program(image)->name));
  return CHECKS_LEAKS;
}

/* A fork runs what its parent does, so one that is not known yet is looked at. */
static Role
find_role(FwSteering *steering, guint32 pid)
{
  gpointer role;

  if (!g_hash_table_lookup_extended(steering->roles, GUINT_TO_POINTER(pid), NULL, &role)) {
    role = GINT_TO_POINTER(examine_role(steering, pid));
    g_hash_table_insert(steering->roles, GUINT_TO_POINTER(pid), role);
  }
  return GPOINTER_TO_INT(role);
}

/* A hook of the tracer. Any process may run the program again, and so stays traced. Only one that
 * has every watch is left alone, if those never move. */
static FwTraceMode
choose_mode(guint32 pid, gpointer data)
{
  FwSteering *steering = data;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&steering->lock);
  Role role = find_role(steering, pid);
  gboolean has_all = TRUE;

  if (steering->socket_fd < 0 || role == CHECKS_LEAKS)
    return FW_TRACE_NOT;
  if (role == WRAPPER)
    return FW_TRACE_EVENTS;
  for (guint i = 0; i < steering->watches->len; i++) {
    FwSteeredWatch *watch = steering->watches->pdata[i];

    if (fw_steered_watch_is_seeking(watch))
      return FW_TRACE_LOADING;
    has_all &= watch->pid == pid;
  }
  return has_all && !has_pointers(steering, pid) ? FW_TRACE_NOT : FW_TRACE_EVENTS;
}

void
fw_steering_start(FwSteering *steering, FwTracer *tracer, guint32 pid, gboolean is_held)
{
  FwTraceHooks hooks = {.observe = observe, .choose_mode = choose_mode, .data = steering};

  offer(steering, pid, TRUE, is_held ? AT_START : BY_LOOKING);
  steering->looker = g_thread_new("looker", keep_looking, steering);
  fw_tracer_go(tracer, &hooks);
}

void
fw_steering_free(FwSteering *steering)
{
  g_mutex_lock(&steering->lock);
  steering->is_stopping = TRUE;
  g_cond_signal(&steering->stopped);
  g_mutex_unlock(&steering->lock);
  g_clear_pointer(&steering->looker, g_thread_join);
  fw_close(&steering->socket_fd);
  g_ptr_array_unref(steering->watches);
  g_hash_table_unref(steering->roles);
  g_cond_clear(&steering->stopped);
  g_mutex_clear(&steering->lock);
  g_free(steering);
}
