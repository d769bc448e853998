/* The checks that the helper and the recorder share, called directly. They meet cases here that the
 * command line never sends. */
#include "model/perf-abi.h"
#include "protocol/channel.h"
#include "protocol/grant.h"
#include "system/processes.h"
#include "tests/support/support.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define COULD_GAIN_PRIVILEGES "the allocations of a process that could gain privileges"

/* A valid request for the page faults of process @pid in user space. */
static FwRequest *
new_request(int pid)
{
  FwRequest *request = fw_request_new();
  FwEventSpec *spec = fw_event_spec_new("faults");

  fw_event_spec_add_part(spec, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
  spec->period = 1;
  g_ptr_array_add(request->events, spec);
  request->target = FW_TARGET_PROCESS;
  request->pid = pid;
  request->session_fd = open("/dev/null", O_RDWR | O_CLOEXEC);
  return request;
}

static const char *
excess_for_self(const FwRequest *request, int task_fd)
{
  g_autoptr(FwCaller) self = fw_caller_self();

  return fw_request_exceeds_own(request, self, task_fd);
}

static const char *
excess_of_allocations(int task_fd)
{
  g_autoptr(FwRequest) request = new_request(getpid());

  request->allocator.least_bytes = 1;
  return excess_for_self(request, task_fd);
}

static void *
stay_idle(void *unused)
{
  for (;;)
    pause();
  return NULL;
}

static void
add_idle_thread(void)
{
  pthread_t thread;

  pthread_create(&thread, NULL, stay_idle, NULL);
}

/* Not even root may inspect a process that has capabilities which the inspector lacks. */
static void
drop_capabilities(void)
{
  struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
  struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{0}};

  syscall(SYS_capset, &header, none);
}

/* Forks a child that calls @prepare and then stays idle. */
static int
start_child(void (*prepare)(void))
{
  int pid = fork();

  g_assert_cmpint(pid, >=, 0);
  if (pid == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    drop_capabilities();
    prepare();
    stay_idle(NULL);
  }
  return pid;
}

static void
end_child(int pid)
{
  kill(pid, SIGKILL);
  waitpid(pid, NULL, 0);
}

static void
restrict_both_threads(void)
{
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  add_idle_thread();
}

static void
restrict_first_thread(void)
{
  add_idle_thread();
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
}

static const char *
excess_of_allocations_in_child(void (*prepare)(void))
{
  int pid = start_child(prepare);
  fw_autofd int task_fd = fw_task_open(pid);
  const char *excess;

  wait_until("grep -q 'NoNewPrivs:.1' /proc/%d/status && [ $(ls /proc/%d/task | wc -l) -ge 2 ]",
             pid, pid);
  excess = excess_of_allocations(task_fd);
  end_child(pid);
  return excess;
}

static void
test_every_thread_is_restricted(void)
{
  if (prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1) {
    g_test_skip("this process has no_new_privs already");
    return;
  }
  g_assert_null(excess_of_allocations_in_child(restrict_both_threads));
  g_assert_cmpstr(excess_of_allocations_in_child(restrict_first_thread), ==, COULD_GAIN_PRIVILEGES);
}

/* A real status is unreadable only in a race, so an ordinary folder stands in for the task's. */
static void
test_unreadable_thread_status(void)
{
  fw_autofd int task_fd = -1;

  shell("mkdir -p process/task && cp /proc/%d/status process && ln -s / process/root", getpid());
  task_fd = open("process", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  g_assert_cmpstr(excess_of_allocations(task_fd), ==, COULD_GAIN_PRIVILEGES);

  shell("mkdir process/task/1 && printf 'Name:\\ta\\nNoNewPrivs:\\t1\\n' >process/task/1/status");
  g_assert_null(excess_of_allocations(task_fd));

  shell("mkdir process/task/2");
  g_assert_cmpstr(excess_of_allocations(task_fd), ==, COULD_GAIN_PRIVILEGES);
}

/* A process with the request's number but another start time is a later one. */
static void
test_reused_process_number(void)
{
  g_autoptr(FwRequest) request = new_request(getpid());
  fw_autofd int self_fd = fw_task_open(getpid());
  fw_autofd int task_fd = -1;
  g_autoptr(GError) error = NULL;
  FwTaskStat stat;

  g_assert_true(fw_task_stat(self_fd, &stat));
  request->start_time = stat.start_time;
  task_fd = fw_request_open_task(request, &error);
  g_assert_no_error(error);

  request->start_time--;
  g_assert_cmpint(fw_request_open_task(request, &error), ==, -1);
  g_assert_error(error, FW_ERROR, FW_ERROR_TARGET);
}

static void
test_number_of_counters(void)
{
  g_autoptr(FwRequest) request = new_request(getpid());
  fw_autofd int task_fd = fw_task_open(getpid());
  FwEventSpec *spec = request->events->pdata[0];

  while (spec->parts->len < 4)
    fw_event_spec_add_part(spec, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
  g_assert_null(excess_for_self(request, task_fd));
  fw_event_spec_add_part(spec, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
  g_assert_cmpstr(excess_for_self(request, task_fd), ==, "an event with this many counters");
}

static void
test_decoding_a_precise_event(void)
{
  g_autoptr(FwRequest) request = new_request(getpid());
  fw_autofd int task_fd = fw_task_open(getpid());
  FwEventSpec *spec = request->events->pdata[0];

  spec->is_decoded = TRUE;
  g_assert_null(excess_for_self(request, task_fd));
  spec->precise = 1;
  g_assert_cmpstr(excess_for_self(request, task_fd), ==, "decoded addresses of a precise event");
}

/* The recorder asks only fw_request_exceeds_own(), so that must refuse such a filter by itself. */
static void
test_filter_that_does_not_parse(void)
{
  g_autoptr(FwRequest) request = new_request(getpid());
  fw_autofd int task_fd = fw_task_open(getpid());
  FwEventSpec *spec = request->events->pdata[0];

  spec->filter = g_strdup("pid >");
  g_assert_nonnull(excess_for_self(request, task_fd));
}

/* Writes a valid request, replaces the value of @key with the variant @text, and reads it. */
static FwRequest *
read_changed_request(const char *key, const char *text, GError **error)
{
  g_autoptr(FwRequest) valid = new_request(getpid());
  g_autoptr(GUnixFDList) fds = g_unix_fd_list_new();
  g_autoptr(GVariant) written = g_variant_ref_sink(fw_request_write(valid, fds));
  g_autoptr(GVariantDict) dictionary = g_variant_dict_new(written);
  g_autoptr(GVariant) changed = NULL;

  g_variant_dict_insert_value(dictionary, key, g_variant_new_parsed(text));
  changed = g_variant_ref_sink(g_variant_dict_end(dictionary));
  return fw_request_read(changed, fds, error);
}

static void
test_invalid_requests(void)
{
  static const struct {
    const char *key, *value, *message;
  } cases[] = {
      {.key = "fields", .value = "'phys_addr'", .message = "*“fields”*wrong type*"},
      {.key = "fields", .value = "['nonsense']", .message = "*does not know the field*"},
      {.key = "target", .value = "'moon'", .message = "*“target”*wrong type or value*"},
      {.key = "target", .value = "'machine'", .message = "*does not name one target*"},
      {.key = "target", .value = "'cgroup'", .message = "*does not name one target*"},
      {.key = "cgroup", .value = "'/'", .message = "*does not name one target*"},
      {.key = "pid", .value = "uint32 0", .message = "*does not name one target*"},
      {.key = "session", .value = "handle -1", .message = "*“session”*wrong type or value*"},
      {.key = "allocation-bytes", .value = "uint64 1", .message = "*allocator's file*"},
      {.key = "stack-bytes", .value = "uint32 12", .message = "*multiple of 8*"},
      {.key = "stack-bytes", .value = "uint32 65536", .message = "*multiple of 8*"},
  };

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GError) error = NULL;

    g_assert_null(read_changed_request(cases[i].key, cases[i].value, &error));
    assert_matches(error->message, cases[i].message);
  }
}

/* Whether a request is accepted whose one event has these dictionary entries and this part. */
static gboolean
accepts_event(const char *entries, guint32 type, guint64 config1, guint64 config2)
{
  g_autofree char *events =
      g_strdup_printf("[{'name': <'e'>, %s, 'parts': <@a(utttts) [(%u, 0, %" G_GUINT64_FORMAT
                      ", %" G_GUINT64_FORMAT ", 0, '')]>}]",
                      entries, type, config1, config2);
  g_autoptr(FwRequest) request = read_changed_request("events", events, NULL);

  return request != NULL;
}

#define PERIOD "'period': <uint64 1>"
#define WATCH                                                                                      \
  PERIOD ", 'watch-access': <'w'>, 'watch-address': <uint64 4096>, 'watch-length': <uint64 8>"

#define WAITS(entries, config)                                                                     \
  "{'name': <'waits'>, 'waits': <true>, 'period': <uint64 1000000>, " entries                      \
  "'parts': <@a(utttts) [(1, " config ", 0, 0, 0, '')]>}"

static void
test_events_of_waits(void)
{
  static const struct {
    const char *events;
    gboolean is_valid;
  } cases[] = {
      {.events = "[" WAITS("", "9") "]", .is_valid = TRUE},
      {.events = "[" WAITS("", "0") "]"},
      {.events = "[" WAITS("'or-decoded': <true>, ", "9") "]"},
      {.events = "[" WAITS("", "9") ", " WAITS("", "9") "]"},
  };

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(FwRequest) request = read_changed_request("events", cases[i].events, NULL);

    g_assert_cmpint(request != NULL, ==, cases[i].is_valid);
  }
}

/* The grant is chosen by an event's tracepoint and watched range, so its parts must match those. */
static void
test_inconsistent_events(void)
{
  g_assert_true(accepts_event(PERIOD, PERF_TYPE_SOFTWARE, 0, 0));
  g_assert_false(accepts_event(PERIOD ", 'frequency': <uint32 9>", PERF_TYPE_SOFTWARE, 0, 0));

  g_assert_true(accepts_event(PERIOD ", 'tracepoint': <'a:b'>", PERF_TYPE_TRACEPOINT, 0, 0));
  g_assert_false(accepts_event(PERIOD ", 'tracepoint': <'../a:b'>", PERF_TYPE_TRACEPOINT, 0, 0));
  g_assert_false(accepts_event(PERIOD ", 'tracepoint': <'a:b'>", PERF_TYPE_SOFTWARE, 0, 0));
  g_assert_false(accepts_event(PERIOD, PERF_TYPE_TRACEPOINT, 0, 0));

  g_assert_true(accepts_event(WATCH, PERF_TYPE_BREAKPOINT, 4096, 8));
  g_assert_false(accepts_event(WATCH, PERF_TYPE_BREAKPOINT, 8192, 8));
  g_assert_false(accepts_event(WATCH, PERF_TYPE_BREAKPOINT, 4096, 4));
  g_assert_false(accepts_event(WATCH, PERF_TYPE_SOFTWARE, 4096, 8));
  g_assert_false(accepts_event(PERIOD, PERF_TYPE_BREAKPOINT, 4096, 8));
}

static void
test_locale_names(void)
{
  g_autoptr(FwRequest) plain = read_changed_request("locale", "'de_DE.UTF-8'", NULL);
  g_autoptr(FwRequest) path = read_changed_request("locale", "'/tmp/de_DE'", NULL);

  g_assert_cmpstr(plain->locale, ==, "de_DE.UTF-8");
  g_assert_null(path->locale);
}

/* The kernel lets a caller inspect a process whose folder has a "root" that the caller can open.
 * That alone also holds for the owner of a user namespace, so the ids must be compared too. An
 * ordinary folder stands in for such a process. */
static void
test_trace_needs_same_ids(void)
{
  g_autoptr(FwCaller) self = fw_caller_self();
  fw_autofd int task_fd = -1;

  shell("mkdir nested && cp /proc/%d/status nested && ln -s / nested/root", getpid());
  task_fd = open("nested", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  g_assert_true(fw_caller_may_trace(self, task_fd));
  shell("sed -i 's/^Uid:\\t/&1/' nested/status");
  g_assert_false(fw_caller_may_trace(self, task_fd));
  shell("sed 's/^Gid:\\t/&1/' /proc/%d/status >nested/status", getpid());
  g_assert_false(fw_caller_may_trace(self, task_fd));
}

static void
end_first_thread(void)
{
  add_idle_thread();
  syscall(SYS_exit, 0);
}

static void
test_trace_without_first_thread(void)
{
  g_autoptr(FwCaller) self = fw_caller_self();
  int pid = start_child(end_first_thread);
  fw_autofd int task_fd = fw_task_open(pid);

  wait_until("grep -q '^State:.Z' /proc/%d/status", pid);
  g_assert_true(fw_caller_may_trace(self, task_fd));
  end_child(pid);
}

/* A recorder that ends without having read Stop must still get its last status through. */
static void
test_last_message_survives(void)
{
  g_autoptr(GSocket) helper = NULL;
  g_autoptr(GSocket) recorder = NULL;
  g_autoptr(GVariant) message = NULL;
  int ends[2];

  g_assert_cmpint(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), ==, 0);
  helper = g_socket_new_from_fd(ends[0], NULL);
  recorder = g_socket_new_from_fd(ends[1], NULL);
  g_assert_true(fw_channel_send(helper, g_variant_new_boolean(FALSE), NULL));
  g_assert_true(fw_channel_send(recorder, g_variant_new_boolean(TRUE), NULL));
  g_socket_close(recorder, NULL);
  message = fw_channel_receive(helper, "b", NULL);
  g_assert_nonnull(message);
  g_assert_null(fw_channel_receive(helper, "b", NULL));
}

/* Sends @request with @value for the key "arguments", or without the key if that is NULL. */
static FwRequest *
resend_with_arguments(const FwRequest *request, GVariant *value)
{
  g_autoptr(GUnixFDList) fds = g_unix_fd_list_new();
  g_autoptr(GVariant) written = g_variant_ref_sink(fw_request_write(request, fds));
  g_autoptr(GVariantDict) dictionary = g_variant_dict_new(written);
  g_autoptr(GVariant) changed = NULL;

  g_variant_dict_remove(dictionary, "arguments");
  if (value)
    g_variant_dict_insert_value(dictionary, "arguments", value);
  changed = g_variant_ref_sink(g_variant_dict_end(dictionary));
  return fw_request_read(changed, fds, NULL);
}

static void
test_arguments_are_opt_in(void)
{
  g_autoptr(FwRequest) request = new_request(getpid());
  g_autoptr(FwRequest) silent = resend_with_arguments(request, NULL);
  g_autoptr(FwRequest) asking = resend_with_arguments(request, g_variant_new_boolean(TRUE));

  g_assert_true(silent->omits_arguments);
  g_assert_true(silent->predates_arguments);
  g_assert_false(asking->omits_arguments);
  g_assert_null(resend_with_arguments(request, g_variant_new_string("yes")));
}

/* Sends a request that has an allocator's own file, and @count times this place. */
static FwRequest *
resend_with_places(const char *kind, guint32 file, guint count)
{
  g_autoptr(FwRequest) request = new_request(getpid());
  g_autoptr(GUnixFDList) fds = g_unix_fd_list_new();
  GVariantBuilder places = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(sut)"));
  g_autoptr(GVariant) written = NULL;
  g_autoptr(GVariantDict) dictionary = NULL;
  g_autoptr(GVariant) changed = NULL;

  request->allocator.fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
  written = g_variant_ref_sink(fw_request_write(request, fds));
  dictionary = g_variant_dict_new(written);
  for (guint i = 0; i < count; i++)
    g_variant_builder_add(&places, "(sut)", kind, file, (guint64)i + 1);
  g_variant_dict_insert_value(dictionary, "allocator-places", g_variant_builder_end(&places));
  changed = g_variant_ref_sink(g_variant_dict_end(dictionary));
  return fw_request_read(changed, fds, NULL);
}

static void
test_allocator_places(void)
{
  g_autoptr(FwRequest) full = resend_with_places("new", 0, FW_MAX_ALLOCATOR_PLACES);
  const FwAllocatorPlace *last = &full->allocator.places[FW_MAX_ALLOCATOR_PLACES - 1];

  g_assert_cmpuint(full->allocator.n_places, ==, FW_MAX_ALLOCATOR_PLACES);
  g_assert_cmpuint(last->kind, ==, FW_NEW);
  g_assert_cmpuint(last->offset, ==, FW_MAX_ALLOCATOR_PLACES);
  g_assert_null(resend_with_places("new", 0, FW_MAX_ALLOCATOR_PLACES + 1));
  g_assert_null(resend_with_places("sbrk", 0, 1));
  g_assert_null(resend_with_places("new", 1, 1));
  g_assert_null(resend_with_places("new", FW_ALLOCATOR_OTHER_FILES + 1, 1));
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/grant/every-thread-is-restricted", test_every_thread_is_restricted);
  g_test_add_func("/grant/unreadable-thread-status", test_unreadable_thread_status);
  g_test_add_func("/grant/reused-process-number", test_reused_process_number);
  g_test_add_func("/grant/number-of-counters", test_number_of_counters);
  g_test_add_func("/grant/filter-that-does-not-parse", test_filter_that_does_not_parse);
  g_test_add_func("/grant/decoding-a-precise-event", test_decoding_a_precise_event);
  g_test_add_func("/request/invalid", test_invalid_requests);
  g_test_add_func("/request/inconsistent-events", test_inconsistent_events);
  g_test_add_func("/request/events-of-waits", test_events_of_waits);
  g_test_add_func("/request/arguments-are-opt-in", test_arguments_are_opt_in);
  g_test_add_func("/request/allocator-places", test_allocator_places);
  g_test_add_func("/request/locale-names", test_locale_names);
  g_test_add_func("/caller/trace-needs-same-ids", test_trace_needs_same_ids);
  g_test_add_func("/caller/trace-without-first-thread", test_trace_without_first_thread);
  g_test_add_func("/channel/last-message-survives", test_last_message_survives);
  return support_run(NULL);
}
