/* What a recorder does when its target changes while it is being attached.
 *
 * The linker sends some of the recorder's calls through this file, so that each change happens at
 * the worst moment, on every run. The targets are children of this program, running as nobody. */
#include "tests/support/support.h"

#include "recorder/attach.h"
#include "recorder/resources.h"
#include "system/processes.h"

#include <fcntl.h>
#include <grp.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define NOBODY 65534
/* As docs/security.md promises. */
#define MAX_OWN_DESCRIPTORS 262144

/* A target has two threads. It takes these commands, and answers each with the second's number. */
typedef enum { BE_READY, END_SECOND_THREAD, PROTECT_ITSELF, FIRST_THREAD_NO_NEW_PRIVS } Command;

typedef struct {
  pid_t pid, second_tid;
  int socket;
} Target;

/* When thread @tid has been given its counters, the target carries out @command. */
static struct {
  const Target *target;
  int tid;
  Command command;
} interruption;

static gboolean next_listing_misses_threads;

static int second_thread_tid;
static pthread_barrier_t barrier;

static void *
run_second_thread(void *data)
{
  second_thread_tid = gettid();
  pthread_barrier_wait(&barrier);
  pthread_barrier_wait(&barrier);
  return NULL;
}

static G_NORETURN void
run_target(int socket)
{
  pthread_t second;
  Command command;

  if (setgroups(0, NULL) != 0 || setgid(NOBODY) != 0 || setuid(NOBODY) != 0)
    _exit(1);
  prctl(PR_SET_DUMPABLE, 1, 0, 0, 0);
  pthread_barrier_init(&barrier, NULL, 2);
  pthread_create(&second, NULL, run_second_thread, NULL);
  pthread_barrier_wait(&barrier);

  while (read(socket, &command, sizeof command) > 0) {
    switch (command) {
    case BE_READY:
      break;
    case END_SECOND_THREAD:
      pthread_barrier_wait(&barrier);
      pthread_join(second, NULL);
      break;
    case PROTECT_ITSELF:
      prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
      break;
    case FIRST_THREAD_NO_NEW_PRIVS:
      prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
      break;
    }
    if (write(socket, &second_thread_tid, sizeof second_thread_tid) < 0)
      break;
  }
  _exit(0);
}

static pid_t
tell(const Target *target, Command command)
{
  pid_t second_tid = 0;

  g_assert_cmpint(write(target->socket, &command, sizeof command), ==, sizeof command);
  g_assert_cmpint(read(target->socket, &second_tid, sizeof second_tid), ==, sizeof second_tid);
  /* A thread can be joined a moment before it leaves /proc. */
  if (command == END_SECOND_THREAD)
    wait_until("[ ! -e /proc/%d/task/%d ]", target->pid, second_tid);
  return second_tid;
}

static Target
start_target(void)
{
  Target target = {0};
  int sockets[2];

  g_assert_no_errno(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets));
  target.pid = fork();
  if (target.pid == 0) {
    close(sockets[0]);
    run_target(sockets[1]);
  }
  close(sockets[1]);
  target.socket = sockets[0];
  target.second_tid = tell(&target, BE_READY);
  return target;
}

static void
end_target(const Target *target)
{
  shutdown(target->socket, SHUT_RDWR);
  close(target->socket);
  waitpid(target->pid, NULL, 0);
}

gboolean __real_fw_capture_sample(FwCapture *capture, int tid, gboolean is_watched, GError **error);
gboolean __wrap_fw_capture_sample(FwCapture *capture, int tid, gboolean is_watched, GError **error);
GArray *__real_fw_thread_ids(int task_fd);
GArray *__wrap_fw_thread_ids(int task_fd);

gboolean
__wrap_fw_capture_sample(FwCapture *capture, int tid, gboolean is_watched, GError **error)
{
  gboolean succeeded = __real_fw_capture_sample(capture, tid, is_watched, error);

  if (interruption.target && tid == interruption.tid) {
    tell(interruption.target, interruption.command);
    interruption.target = NULL;
  }
  return succeeded;
}

/* /proc may miss a thread that starts while it is being read. */
GArray *
__wrap_fw_thread_ids(int task_fd)
{
  GArray *tids = __real_fw_thread_ids(task_fd);

  if (next_listing_misses_threads)
    g_array_set_size(tids, 1);
  next_listing_misses_threads = FALSE;
  return tids;
}

static FwRequest *
request_for(pid_t pid)
{
  FwRequest *request = fw_request_new();
  FwEventSpec *spec = fw_event_spec_new("cpu-clock");
  fw_autofd int task_fd = fw_task_open(pid);
  FwTaskStat stat;

  g_assert_true(fw_task_stat(task_fd, &stat));
  fw_event_spec_add_part(spec, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
  spec->frequency = 99;
  g_ptr_array_add(request->events, spec);
  request->target = FW_TARGET_PROCESS;
  request->pid = pid;
  request->start_time = stat.start_time;
  return request;
}

static FwAttachment *
attach_as_nobody(FwRequest *request, GError **error)
{
  g_autoptr(FwCaller) caller = fw_caller_new(NOBODY, NOBODY, NULL, 0);

  return fw_attach(request, FW_GRANT_OWN, caller, error);
}

static guint
count_counters(FwCapture *capture, int tid)
{
  const FwSource *source = fw_capture_sources(capture)->pdata[0];
  guint count = 0;

  for (guint i = 0; i < source->counters->len; i++)
    if (g_array_index(source->counters, FwCounter, i).pid == tid)
      count++;
  return count;
}

/* Its number may have been another user's when the counters were opened. */
static void
test_ended_thread(void)
{
  g_autoptr(FwRequest) request = NULL;
  g_autoptr(FwAttachment) attachment = NULL;
  g_autoptr(GError) error = NULL;
  Target target;

  if (skip_unless_root())
    return;
  target = start_target();
  request = request_for(target.pid);
  interruption.target = &target;
  interruption.tid = target.second_tid;
  interruption.command = END_SECOND_THREAD;
  attachment = attach_as_nobody(request, &error);

  g_assert_no_error(error);
  g_assert_null(interruption.target);
  g_assert_cmpuint(count_counters(attachment->capture, target.pid), >, 0);
  g_assert_cmpuint(count_counters(attachment->capture, target.second_tid), ==, 0);
  end_target(&target);
}

gboolean __real_fw_capture_attach_probes(FwCapture *capture, int pid, int task_fd, GError **error);
gboolean __wrap_fw_capture_attach_probes(FwCapture *capture, int pid, int task_fd, GError **error);

/* How many counters the process had after all its threads were attached. */
static guint counters_before_probes;

gboolean
__wrap_fw_capture_attach_probes(FwCapture *capture, int pid, int task_fd, GError **error)
{
  counters_before_probes = count_counters(capture, pid);
  return __real_fw_capture_attach_probes(capture, pid, task_fd, error);
}

/* To the check, this looks the same as having executed a setuid program. */
static void
test_newly_protected_process(void)
{
  g_autoptr(FwRequest) request = NULL;
  g_autoptr(FwAttachment) attachment = NULL;
  g_autoptr(GError) error = NULL;
  Target target;

  if (skip_unless_root())
    return;
  target = start_target();
  request = request_for(target.pid);
  interruption.target = &target;
  interruption.tid = target.pid;
  interruption.command = PROTECT_ITSELF;
  counters_before_probes = G_MAXUINT;
  attachment = attach_as_nobody(request, &error);

  g_assert_error(error, FW_ERROR, FW_ERROR_DENIED);
  g_assert_cmpuint(counters_before_probes, ==, 0);
  end_target(&target);
}

/* The first check misses the thread that could gain privileges, so the second must refuse. */
static void
test_second_check(void)
{
  g_autoptr(FwRequest) request = NULL;
  g_autoptr(FwAttachment) attachment = NULL;
  g_autoptr(GError) error = NULL;
  Target target;

  if (skip_unless_root())
    return;
  if (prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1) {
    g_test_skip("every thread inherits no_new_privs here");
    return;
  }
  target = start_target();
  tell(&target, FIRST_THREAD_NO_NEW_PRIVS);
  request = request_for(target.pid);
  request->allocator.least_bytes = 1;
  next_listing_misses_threads = TRUE;
  attachment = attach_as_nobody(request, &error);

  g_assert_error(error, FW_ERROR, FW_ERROR_DENIED);
  assert_matches(error->message, "The process is another user*");
  end_target(&target);
}

/* One target has ended, and the other stands for the process that got its number. */
static void
test_probe_on_reused_number(void)
{
  FwCaptureOptions options = {.is_privileged = TRUE, .per_task = TRUE};
  g_autoptr(FwRequest) request = NULL;
  fw_autofd int binary = -1;
  fw_autofd int ended_fd = -1;
  fw_autofd int running_fd = -1;
  Target ended, running;
  FwCapture *capture;

  if (skip_unless_root())
    return;
  ended = start_target();
  ended_fd = fw_task_open(ended.pid);
  end_target(&ended);
  running = start_target();
  running_fd = fw_task_open(running.pid);

  /* Nothing maps this file, so its probe never fires. */
  shell("head -c 4096 /dev/zero >allocator");
  binary = open("allocator", O_RDONLY | O_CLOEXEC);
  options.allocator = (FwAllocator){.least_bytes = 1, .fd = binary, .offsets[FW_FREE] = 64};
  request = request_for(running.pid);
  capture = fw_capture_new(request->events, &options, NULL);
  g_assert_nonnull(capture);
  g_assert_false(fw_capture_attach_probes(capture, running.pid, ended_fd, NULL));
  g_assert_true(fw_capture_attach_probes(capture, running.pid, running_fd, NULL));
  fw_capture_free(capture);
  end_target(&running);
}

int __wrap_setrlimit64(int resource, const struct rlimit *limit);

/* Only the request is noted, because in a container even root may not raise its limit. */
static rlim_t requested_descriptors;

int
__wrap_setrlimit64(int resource, const struct rlimit *limit)
{
  if (resource == RLIMIT_NOFILE)
    requested_descriptors = limit->rlim_max;
  return 0;
}

static void
test_descriptor_limit(void)
{
  gint64 kernel_limit = shell_number("cat /proc/sys/fs/nr_open");
  int niceness = getpriority(PRIO_PROCESS, 0);

  fw_claim_resources(FW_GRANT_OWN);
  g_assert_cmpuint(requested_descriptors, ==, MIN(kernel_limit, MAX_OWN_DESCRIPTORS));
  fw_claim_resources(FW_GRANT_ALL);
  g_assert_cmpuint(requested_descriptors, ==, kernel_limit);
  setpriority(PRIO_PROCESS, 0, niceness);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/attach/ended-thread", test_ended_thread);
  g_test_add_func("/attach/newly-protected-process", test_newly_protected_process);
  g_test_add_func("/attach/second-check", test_second_check);
  g_test_add_func("/attach/probe-on-reused-number", test_probe_on_reused_number);
  g_test_add_func("/attach/descriptor-limit", test_descriptor_limit);
  return support_run(NULL);
}
