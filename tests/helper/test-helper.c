/* The privilege boundary, from unprivileged clients on a real bus with the real polkitd. */
#include "tests/helper/bus.h"

#include "filter/filter.h"
#include "model/perf-abi.h"
#include "protocol/bus.h"
#include "protocol/grant.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/pidfd.h>

#define RECORD "flamewatch-cli record -o s "
#define CALL                                                                                       \
  "gdbus call --system -d " FW_HELPER_NAME " -o " FW_HELPER_PATH " -m " FW_HELPER_INTERFACE "."
/* All that the command line sees of sudo, when the user nobody runs it. */
#define UNDER_SUDO "env SUDO_UID=65534 SUDO_GID=65534 "
#define WORK "dd if=/dev/zero of=/dev/null bs=64 count=500000"

/* Runs the function @test in an empty folder. */
static void
run_test(gconstpointer test)
{
  if (skip_unless_root())
    return;
  shell("rm -f ./*");
  ((void (*)(void))test)();
}

static void
assert_no_file(void)
{
  g_assert_cmpstr(shell("ls -A | grep -v '^log$' || true"), ==, "");
}

/* The workload waits until finish() closes its input, and then runs for a moment. */
static Job
start_idle(const char *user)
{
  Job job = start("%s split 300 wait", user);

  wait_until("grep -q split /proc/%d/comm", job.pid);
  return job;
}

static Job
start_recording(const char *user, const char *name, GPid target)
{
  Job job = start("%s flamewatch-cli record -o %s -p %d 2>%s.log", user, name, target, name);

  wait_until("grep -q 'Ctrl-C stops' %s.log", name);
  return job;
}

static void
test_own(void)
{
  assert_matches(shell(AS_OWNER RECORD "--filter 'time > 5ms' -- " WORK " 2>&1"),
                 "*Only user space was sampled*");
  g_assert_cmpstr(shell("stat -c '%%u %%g %%a' s"), ==, "65534 65534 600");
  g_assert_cmpstr(sql("s", "SELECT count(*) > 0, sum(ip < 0) FROM samples"), ==, "1|0");
  g_assert_cmpstr(sql("s", "SELECT count(*) FROM stack_frames WHERE dso LIKE '[kernel%%'"), ==,
                  "0");
  shell("rm s && " AS_OWNER RECORD
        "-e page-faults -c 1 --filter 'addr in 0x500000000000..0x500000028000' -- pages 100");
  g_assert_cmpstr(
      sql("s", "SELECT kept, filtered_in_kernel >= 360, filtered = filtered_in_kernel FROM events"),
      ==, "40|1|1");
}

static void
test_own_watchpoint(void)
{
  shell(AS_OWNER RECORD "--watch shared --filter 'value < 0' -- race 2 3000 store");
  g_assert_cmpstr(sql("s", "SELECT symbol, value, (SELECT seen FROM events) FROM samples"), ==,
                  "rogue|-1|6001");
}

/* The kernel writes its jiffies at every tick. */
static void
test_own_pointer(void)
{
  const char *jiffies = shell("awk '$3 == \"jiffies_64\" {a = $1} END {print a ? a : "
                              "\"ffffffff81000000\"}' /proc/kallsyms");

  shell(AS_OWNER RECORD "--watch 'conn->timeout' -- pointers step");
  g_assert_cmpstr(sql("s", "SELECT group_concat(value, ' ') FROM samples"), ==, "1 2 3 4");
  shell("ADDRESS=%s " AS_OWNER RECORD "--force --watch 'conn->unused[0]' -- pointers kernel",
        jiffies);
  g_assert_cmpstr(sql("s", "SELECT count(*), (SELECT count(*) FROM watch_spans WHERE state = "
                           "'watched') FROM samples"),
                  ==, "0|0");
}

/* Probes would stay in a process that executed a setuid program, so it must be unable to. */
static void
test_own_allocations(void)
{
  Job running = start_idle(AS_OWNER);

  expect_failure("*could gain privileges was denied*", AS_OWNER RECORD "--allocations -p %d",
                 running.pid);
  finish(&running, SIGKILL);
  shell("head -c 65536 /dev/zero >f && chmod 644 f && " AS_OWNER RECORD
        "--mem=decoded --allocations -- places f");
  assert_matches(sql("s", "SELECT max(data_object) FROM samples WHERE symbol = 'in_second'"),
                 "heap: make_second*");
}

/* Records a process of the owner's, which @writer wakes through a named pipe. With the filter, the
 * counters would tell whether a hidden waker was there. */
static void
record_woken_reader(const char *recorder_user, const char *writer, const char *filter)
{
  Job reader, recorder;

  shell("rm -f s s.log fifo && mkfifo -m 666 fifo");
  reader = start(AS_OWNER "sh -c 'exec head -c 1 <>fifo >/dev/null'");
  wait_until("grep -q head /proc/%d/comm && grep -q sleeping /proc/%d/status", reader.pid,
             reader.pid);
  recorder = start("%s" RECORD "--waits --filter 'wait_reason == poll %s' -p %d 2>s.log",
                   recorder_user, filter, reader.pid);
  wait_until("grep -q 'Ctrl-C stops' s.log");
  shell("sleep 0.01 && %s sh -c 'echo >fifo'", writer);
  finish(&reader, 0);
  g_assert_cmpint(finish(&recorder, 0), ==, 0);
}

static void
test_own_waits(void)
{
  const char *wakers = "SELECT count(*), count(waker_tid), count(waker_stack_id) FROM samples "
                       "WHERE wait_reason = 'poll'";

  shell(AS_OWNER RECORD "--waits -- sh -c '(sleep 0.1; echo) | head -c 1'");
  g_assert_cmpstr(sql("s", "%s", wakers), ==, "1|1|1");
  g_assert_cmpstr(sql("s", "SELECT count(*) FROM stack_frames WHERE dso LIKE '[kernel%%'"), ==,
                  "0");

  record_woken_reader(AS_OWNER, AS_ADMIN, "");
  g_assert_cmpstr(sql("s", "%s", wakers), ==, "1|0|0");
  /* It was blocked before the start, and has its stack all the same. */
  g_assert_cmpstr(sql("s", "SELECT count(*) FROM samples JOIN stack_frames AS f USING (stack_id) "
                           "WHERE wait_reason = 'poll' AND f.symbol = '__libc_start_main'"),
                  ==, "1");
  record_woken_reader(AS_OWNER, "", "&& waker_tid > 0");
  g_assert_cmpstr(sql("s", "SELECT kept + lost, filtered = filtered_in_kernel FROM events "
                           "WHERE name = 'waits'"),
                  ==, "0|1");
  /* The wider action shows that there was a waker to hide. */
  record_woken_reader(AS_ADMIN, "", "&& waker_tid > 0");
  g_assert_cmpstr(sql("s", "%s", wakers), ==, "1|1|1");
}

/* Neither a setuid program nor an unreadable one is in a sample, a counter or a waker. */
static void
test_protected_waits(void)
{
  static const char *const modes[] = {"4755", "711"};

  for (guint i = 0; i < G_N_ELEMENTS(modes); i++) {
    shell("rm -f s ../bin/hidden && install -m %s ../bin/waiter ../bin/hidden", modes[i]);
    shell(AS_OWNER RECORD "--waits -- sh -c 'hidden short 10000 | cat >/dev/null'");
    /* Its threads alone would give five hundred. */
    g_assert_cmpstr(sql("s", "SELECT seen < 100 FROM events WHERE name = 'waits'"), ==, "1");
    g_assert_cmpstr(sql("s", "SELECT count(*) FROM samples WHERE wait_reason = 'sleep'"), ==, "0");
    g_assert_cmpstr(sql("s", "SELECT count(*) > 0, count(waker_tid) FROM samples "
                             "WHERE comm = 'cat' AND wait_reason = 'poll'"),
                    ==, "1|0");
  }
}

static void
test_all(void)
{
  Job other = start_idle(AS_OWNER);
  Job recorder = start_recording(AS_ADMIN, "other", other.pid);

  finish(&other, 0);
  g_assert_cmpint(finish(&recorder, 0), ==, 0);
  g_assert_cmpint(sql_number("other", "SELECT count(*) FROM samples WHERE symbol = 'heavy'"), >, 0);
  shell(AS_ADMIN RECORD "-- " WORK);
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM stack_frames WHERE symbol = 'vfs_read'"), >,
                  0);
  g_assert_cmpstr(shell("stat -c %%u s other | xargs"), ==, "1 1");
}

static void
test_beyond_own(void)
{
  static const struct {
    const char *options, *excess;
  } cases[] = {
      {.options = "--kernel", .excess = "the kernel"},
      {.options = "-e cpu-clock:k", .excess = "the kernel"},
      {.options = "--waits --kernel", .excess = "the kernel"},
      {.options = "-e cs", .excess = "the kernel"},
      {.options = "-e sched:sched_switch", .excess = "a tracepoint"},
      {.options = "-e page-faults --filter 'PHYS_ADDR > 0'", .excess = "physical addresses"},
      {.options = "-e page-faults --fields phys_addr", .excess = "physical addresses"},
      {.options = "-a --filter 'pid == 1'", .excess = "the whole machine"},
      {.options = "-e mem:0xffffffff81000000/8:w", .excess = "the kernel"},
      {.options = "--cgroup / --filter 'pid == 1'", .excess = "a control group"},
  };
  Job other = start_idle(AS_ADMIN);

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *message =
        g_strdup_printf("*Permission to record %s was denied*" FW_ACTION_ALL "*", cases[i].excess);

    expect_failure(message, AS_OWNER RECORD "%s -- touch ran", cases[i].options);
  }
  expect_failure("*another user’s*denied*", AS_OWNER RECORD "-p %d", other.pid);
  expect_failure("*another user’s*denied*", AS_OWNER RECORD "-t %d", other.pid);
  assert_no_file();
  finish(&other, SIGKILL);
}

static gpointer
open_bus_connection(gpointer unused)
{
  g_autofree char *address = g_dbus_address_get_for_bus_sync(G_BUS_TYPE_SYSTEM, NULL, NULL);

  return g_dbus_connection_new_for_address_sync(address,
                                                G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT |
                                                    G_DBUS_CONNECTION_FLAGS_MESSAGE_BUS_CONNECTION,
                                                NULL, NULL, NULL);
}

/* The bus knows a connection by the ids of the thread that opened it. */
static GDBusConnection *
connect_as_owner(void)
{
  /* This starts GDBus's own thread, which would otherwise inherit those ids. */
  G_GNUC_UNUSED g_autoptr(GDBusConnection) own = g_bus_get_sync(G_BUS_TYPE_SYSTEM, NULL, NULL);
  g_autoptr(FwCaller) owner = fw_caller_new(OWNER_ID, OWNER_ID, NULL, 0);

  return fw_caller_run(owner, open_bus_connection, NULL);
}

/* Asks to record the page faults of @pid as the user who has only record-own. The command line
 * would check @filter itself, so this calls Start directly. */
static void
expect_refused_filter(const char *message, GPid pid, const char *filter)
{
  g_autoptr(GDBusConnection) bus = connect_as_owner();
  g_autoptr(FwRequest) request = fw_request_new();
  g_autoptr(GUnixFDList) fds = g_unix_fd_list_new();
  g_autoptr(GError) error = NULL;
  FwEventSpec *spec = fw_event_spec_new("faults");

  fw_event_spec_add_part(spec, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
  spec->period = 1;
  spec->filter = g_strdup(filter);
  g_ptr_array_add(request->events, spec);
  request->target = FW_TARGET_PROCESS;
  request->pidfd = pidfd_open(pid, 0);
  request->session_fd = open("s", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  g_assert_null(g_dbus_connection_call_with_unix_fd_list_sync(
      bus, FW_HELPER_NAME, FW_HELPER_PATH, FW_HELPER_INTERFACE, "Start",
      g_variant_new("(@a{sv})", fw_request_write(request, fds)), NULL, G_DBUS_CALL_FLAGS_NONE, -1,
      fds, NULL, NULL, &error));
  assert_matches(error->message, message);
  g_dbus_connection_close_sync(bus, NULL, NULL);
}

static void
test_physical_addresses(void)
{
  const char *denied = "*Permission to record physical addresses was denied*";
  const FwTerm *term = fw_term_for_field(FW_FIELD_PHYS_ADDR);
  g_autofree char *too_deep = g_strnfill(FW_FILTER_MAX_BYTES, '(');
  g_autofree char *too_long = g_strnfill(FW_FILTER_MAX_BYTES + 1, ' ');
  Job target = start_idle(AS_OWNER);

  /* In a text, the word is not the term. */
  shell(AS_OWNER "flamewatch-cli record -o quoted -e page-faults -c 1 "
                 "--filter 'comm != \"phys_addr\"' -- pages 10");
  g_assert_cmpint(sql_number("quoted", "SELECT count(*) FROM samples"), >, 0);

  expect_refused_filter(denied, target.pid, "phys_addr > 0");
  expect_refused_filter(denied, target.pid, "Phys_ADDR > 0");
  expect_refused_filter(denied, target.pid, "pid > 0, !(cpu == 0 || phys_addr & 1)");
  for (guint i = 0; term->aliases[i]; i++) {
    g_autofree char *filter = g_strconcat(term->aliases[i], " > 0", NULL);

    expect_refused_filter(denied, target.pid, filter);
  }

  expect_refused_filter("*Error.Filter*filter ends here*", target.pid, "phys_addr >");
  expect_refused_filter("*Error.Filter*can nest*", target.pid, too_deep);
  expect_refused_filter("*Error.Filter*bytes long*", target.pid, too_long);
  g_assert_cmpint(shell_number("stat -c %%s s"), ==, 0);
  finish(&target, SIGKILL);
}

static void
test_kernel_filter_counts_nothing(void)
{
  shell(AS_OWNER RECORD "--filter 'ip < 0x8000000000000000' -- " WORK);
  g_assert_cmpstr(sql("s", "SELECT kept > 0, filtered FROM events"), ==, "1|0");
}

static void
test_setuid(void)
{
  Job parent, recorder;

  shell("cp ../bin/pages ../bin/secret && chmod 4755 ../bin/secret");
  shell(AS_OWNER RECORD
        "-e page-faults -c 1 -e cpu-clock -- sh -c 'pages 10; secret 1000; exec secret 1000'");
  g_assert_cmpstr(sql("s", "SELECT count(*) FROM samples WHERE event = 'page-faults' AND symbol = "
                           "'touch' AND addr >> 32 = 0x5000"),
                  ==, "40");
  g_assert_cmpstr(sql("s", "SELECT count(*) FROM stack_frames WHERE dso = 'secret'"), ==, "0");
  g_assert_cmpstr(
      sql("s", "SELECT count < 1000 AND seen < 1000 FROM events WHERE name = 'page-faults'"), ==,
      "1");

  parent = start(AS_OWNER "sh -c 'secret 1000 wait; true'");
  wait_until("pgrep -u 0 -x secret");
  expect_failure("*protected process*denied*",
                 AS_OWNER "flamewatch-cli record -o t -p $(pgrep -x secret)");
  recorder = start_recording(AS_OWNER, "t", parent.pid);
  finish(&parent, 0);
  g_assert_cmpint(finish(&recorder, 0), ==, 0);
  assert_matches(shell("cat t.log"), "*1 child process was left out*");
  g_assert_cmpstr(sql("t", "SELECT count(*) FROM samples WHERE pid != %d", parent.pid), ==, "0");
}

/* Neither program could be traced: one is setuid, and the other cannot be read. The stranger's
 * programs could be, but are not the target's. */
static void
test_own_arguments(void)
{
  Job stranger = start(AS_OWNER "sh -c 'while sleep 0.0101; do :; done'");

  shell("install -m 4755 /usr/bin/env ../bin/raised && install -m 711 /usr/bin/env ../bin/closed");
  shell(
      "echo 'raised /bin/true hidden; closed /bin/true hidden; sleep 0.05; exec raised true hidden'"
      " >script && chmod 644 script");
  shell(AS_OWNER RECORD "-- sh script");
  finish(&stranger, SIGKILL);
  g_assert_cmpstr(sql("s", "SELECT command FROM processes ORDER BY start_ns"), ==,
                  "sh script\nsh script\nsh script\nsleep 0.05");
  shell("! grep -q 'true hidden\\|raised\\|0\\.0101' s");
}

/* Records as the user who is prompted, and gives @answer to the prompt. Returns the exit status,
 * and leaves the messages in the file "log". The client waits until its agent is registered. */
static int
record_with_agent(Answer answer, const char *options, const char *expected_action)
{
  Job client =
      start(AS_PROMPTED "sh -c 'read -r line; exec " RECORD "%s -- split 100' 2>log", options);
  const char **action;
  int status;

  wait_until("[ $(stat -c %%u /proc/%d) = %d ]", client.pid, PROMPTED_UID);
  action = bus_add_agent(client.pid, answer);
  status = finish(&client, 0);
  g_test_message("%s", shell("cat log"));
  g_assert_cmpstr(*action, ==, expected_action);
  return status;
}

static void
test_prompts(void)
{
  expect_failure("*was denied*", AS_REFUSED RECORD "-- touch ran");
  expect_failure("*no authentication agent*", AS_PROMPTED RECORD "-- touch ran");
  g_assert_cmpint(record_with_agent(AGENT_DISMISSES, "", FW_ACTION_OWN), ==, 1);
  assert_matches(shell("cat log"), "*prompt was dismissed*");
  g_assert_cmpint(record_with_agent(AGENT_FAILS, "", FW_ACTION_OWN), ==, 1);
  assert_matches(shell("cat log"), "*was denied*");
  g_assert_cmpint(record_with_agent(AGENT_WAITS, "--auth-timeout 2", FW_ACTION_OWN), ==, 1);
  assert_matches(shell("cat log"), "*not answered within 2 seconds*");
  assert_no_file();
  g_assert_cmpstr(shell("pgrep -u %d || true", PROMPTED_UID), ==, "");
  g_assert_cmpint(record_with_agent(AGENT_ACCEPTS, "--kernel", FW_ACTION_ALL), ==, 0);
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM samples WHERE symbol = 'heavy'"), >, 0);
}

static void
count_signal(GDBusConnection *bus, const char *sender, const char *path, const char *interface,
             const char *name, GVariant *parameters, gpointer count)
{
  (*(guint *)count)++;
}

/* This IBS is only listed, in the test's own mount namespace. The slow suite has one that works. */
static void
test_automatic_memory(void)
{
  const char *event = "SELECT name, (SELECT max(addr_source) FROM samples WHERE event = name), "
                      "filter IS NULL FROM events";

  shell("cd /sys/bus/event_source && mount -t tmpfs -o mode=755 none devices && "
        "mkdir -m 755 devices/ibs_op && echo 99999 >devices/ibs_op/type");
  assert_matches(shell(AS_OWNER RECORD "--mem -- split 50 2>&1"),
                 "*decoded from timer samples, because*needs the wider permission*");
  g_assert_cmpstr(sql("s", "%s", event), ==, "cpu-clock|decoded|1");
  shell("! flamewatch-cli report s | grep 'from the hardware' && rm s");
  shell(AS_OWNER RECORD "--mem -c 1000 -- split 50");
  g_assert_cmpstr(sql("s", "SELECT DISTINCT period FROM samples"), ==, "250062");
  shell("rm s");
  expect_failure("*AMD’s IBS was denied*", AS_OWNER RECORD "--mem=hardware -- true");
  expect_failure("*wider permission*come without mem_lvl*",
                 AS_OWNER RECORD "--mem --filter 'mem_lvl == ram' -- true");

  assert_matches(shell(AS_ADMIN RECORD "-e cpu-clock --mem -- split 50 2>&1"),
                 "*decoded from timer samples, because the kernel lists ibs_op// but*");
  g_assert_cmpstr(sql("s", "%s", event), ==, "cpu-clock|NULL|1\ncpu-clock#2|decoded|1");
  shell("rm s");
  g_assert_cmpint(record_with_agent(AGENT_DISMISSES, "--mem", FW_ACTION_ALL), ==, 1);
  g_assert_cmpint(record_with_agent(AGENT_FAILS, "--mem", FW_ACTION_OWN), ==, 1);
  assert_matches(shell("flamewatch-cli doctor"), "*limited  Memory sampling: *did not open it*");
  assert_matches(shell(AS_OWNER "flamewatch-cli doctor"), "*untried  Memory sampling: *");
  shell("umount /sys/bus/event_source/devices");
}

static void
test_ownership(void)
{
  g_autoptr(GDBusConnection) bus = g_bus_get_sync(G_BUS_TYPE_SYSTEM, NULL, NULL);
  guint overheard = 0;
  guint listener =
      g_dbus_connection_signal_subscribe(bus, NULL, FW_HELPER_INTERFACE, NULL, NULL, NULL,
                                         G_DBUS_SIGNAL_FLAGS_NONE, count_signal, &overheard, NULL);
  Job workload = start_idle(AS_OWNER);
  Job client = start_recording(AS_OWNER, "s", workload.pid);
  gint64 recorder = shell_number("pgrep -x flamewatch-reco");

  assert_matches(shell("grep -h '^Uid\\|^Gid\\|^CapPrm\\|^CapEff\\|^NoNewPrivs\\|^Seccomp:' "
                       "/proc/%d/task/*/status | sort -u | xargs",
                       (int)recorder),
                 "CapEff: 0000000000000000 CapPrm: 0000000000000000 Gid: 65534 65534 65534 65534 "
                 "NoNewPrivs: 1 Seccomp: 2 Uid: 65534 65534 65534 65534");
  expect_failure("*Permission denied*", AS_OWNER "cat /proc/%d/maps", (int)recorder);
  /* The recording has one of these ids, and another connection of the same user cannot stop it. */
  for (int id = 1; id < 40; id++)
    expect_failure("*org.flamewatch.Error.Denied*", AS_OWNER CALL "Stop %d {}", id);
  g_assert_cmpint(kill((int)recorder, 0), ==, 0);

  finish(&client, SIGKILL);
  wait_until("! pgrep -x flamewatch-reco");
  g_assert_cmpstr(shell("flamewatch-cli report s --format json | jq -r .state"), ==, "complete");
  g_assert_cmpuint(overheard, ==, 0);
  g_dbus_connection_signal_unsubscribe(bus, listener);
  finish(&workload, SIGKILL);
}

/* Records a process of root's, and checks which user and group the recorder has meanwhile. */
static void
expect_recorder_ids(const char *user, const char *name, int id)
{
  g_autofree char *ids = g_strdup_printf("Gid: %1$d %1$d %1$d %1$d Uid: %1$d %1$d %1$d %1$d", id);
  Job target = start_idle("");
  Job client = start_recording(user, name, target.pid);

  g_assert_cmpstr(shell("grep -h '^[UG]id' /proc/$(pgrep -nx flamewatch-reco)/task/*/status | "
                        "sort -u | xargs"),
                  ==, ids);
  finish(&target, 0);
  g_assert_cmpint(finish(&client, 0), ==, 0);
  g_assert_cmpint(sql_number(name, "SELECT count(*) FROM samples WHERE symbol = 'heavy'"), >, 0);
  g_assert_cmpstr(shell("stat -c '%%u %%g %%a' %s", name), ==, "0 0 600");
}

static void
test_sudo(void)
{
  shell("mkdir -m 700 users roots thirds && chown %d users && chown 1 thirds", OWNER_ID);
  expect_recorder_ids(UNDER_SUDO, "users/s", OWNER_ID);
  expect_recorder_ids(UNDER_SUDO, "roots/s", 0);
  expect_recorder_ids(UNDER_SUDO, "thirds/s", 0);
  expect_recorder_ids("", "s", 0);
  bus_install_helper(FALSE);
  expect_recorder_ids(UNDER_SUDO, "users/private", OWNER_ID);
  bus_install_helper(TRUE);

  /* A recording that never starts gives the old session back. */
  shell("cp users/s before");
  expect_failure("*no control group*",
                 UNDER_SUDO "flamewatch-cli record -o users/s --force --cgroup /made-up");
  shell("cmp users/s before");
  g_assert_cmpstr(shell("ls -A users | grep -v log | xargs"), ==, "private s");
  shell("rm -r users roots thirds");
}

/* The invoking user can read neither the program nor its debug file. */
static void
test_sudo_keeps_names(void)
{
  shell("mkdir -m 700 roots && objcopy --only-keep-debug ../bin/split roots/split.debug && "
        "objcopy --strip-all --add-gnu-debuglink roots/split.debug ../bin/split roots/split");
  /* The recorder is held up until the program has ended, so only its path leads to it. */
  shell(UNDER_SUDO RECORD "-- sh -c 'r=$(pgrep -nx flamewatch-reco); kill -STOP $r; "
                          "roots/split 100; kill -CONT $r'");
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM samples WHERE symbol = 'heavy'"), >, 0);
  shell("rm -r roots");
}

/* Only root can read the JIT's map, which is in a /tmp of the command's own. */
static void
test_sudo_keeps_jit_names(void)
{
  shell(UNDER_SUDO RECORD "-- unshare -mpf sh -c 'mount -t tmpfs none /tmp; cd /tmp; umask 077; "
                          "exec node --perf-basic-prof -' <" SOURCE_ROOT
                          "/tests/workloads/languages/burn.js");
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM samples WHERE symbol LIKE '%%*count %%'"),
                  >, 0);
}

/* With hidepid, a recorder in a Landlock domain would take its target for ended, and so would one
 * that is another user. The mount is the test's own. */
static void
test_hidden_processes(void)
{
  shell("mount -t proc -o hidepid=2 proc /proc");
  shell(AS_OWNER "sh -c 'split 1500 & exec " RECORD "-p $!'");
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM samples WHERE symbol = 'late'"), >, 0);
  expect_recorder_ids(UNDER_SUDO, "t", 0);
  shell("umount -l /proc");
}

static void
test_limit(void)
{
  static const char *const names[] = {"a", "b", "c", "d"};
  Job workload = start_idle(AS_OWNER);
  Job clients[G_N_ELEMENTS(names)];

  for (guint i = 0; i < G_N_ELEMENTS(names); i++)
    clients[i] = start_recording(AS_OWNER, names[i], workload.pid);
  expect_failure("*4 recordings at once*", AS_OWNER RECORD "-- true");
  shell(AS_ADMIN RECORD "-- true");
  finish(&workload, 0);
  for (guint i = 0; i < G_N_ELEMENTS(names); i++)
    g_assert_cmpint(finish(&clients[i], 0), ==, 0);
}

#define VALID_EVENTS                                                                               \
  "'events': <[{'name': <'x'>, 'frequency': <uint32 9>, "                                          \
  "'parts': <@a(utttts) [(1, 0, 0, 0, 0, '')]>}]>"

static void
test_requests(void)
{
  static const struct {
    const char *entries, *message;
  } cases[] = {
      {.entries = "", .message = "*from 1 to 32 events*"},
      {.entries = "'bpf': <'code'>", .message = "*does not know “bpf”*"},
      {.entries = "'target': <7>", .message = "*wrong type*"},
      {.entries = "'session': <handle 5>", .message = "*wrong type or value*"},
      {.entries = "'events': <[{'name': <'x'>}]>",
       .message = "*Event 1 of the request is not valid*"},
      {.entries = VALID_EVENTS ", 'fields': <7>", .message = "*wrong type*"},
      {.entries = VALID_EVENTS, .message = "*has no session*"},
  };

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++)
    expect_failure(cases[i].message, AS_OWNER CALL "Start \"{%s}\"", cases[i].entries);
  assert_matches(shell(AS_REFUSED CALL "ListProcesses"),
                 "*'dbus-daemon', 'dbus-daemon --config-file*");
  expect_failure("*cannot be written*", AS_OWNER "flamewatch-cli record -o ../bin/s -- true");
}

/* What @user, in @sandbox, is told in place of the command line of process @pid. */
static const char *
listed_command(const char *sandbox, const char *user, GPid pid)
{
  return shell("%s %s " CALL
               "ListProcesses | grep -oP \"[(](uint32 )?%d, [^']*'split', '\\K[^']*\"",
               sandbox, user, pid);
}

static void
test_sandboxed_listing(void)
{
  static const char *const sandboxes[] = {
      "unshare --pid --fork",
      /* This is how Flatpak runs its proxy for the bus. */
      "bwrap --cap-add ALL --ro-bind /usr /usr --symlink usr/lib /lib --symlink usr/lib64 /lib64 "
      "--bind /run /run --dir /var --symlink /run /var/run --ro-bind /dev/null /.flatpak-info",
  };
  Job own = start_idle(AS_OWNER);
  Job refused = start_idle(AS_REFUSED);

  g_assert_cmpstr(listed_command("", AS_REFUSED, own.pid), ==, "split 300 wait");
  for (guint i = 0; i < G_N_ELEMENTS(sandboxes); i++) {
    const char *sandbox = sandboxes[i];

    g_assert_cmpstr(listed_command(sandbox, AS_REFUSED, refused.pid), ==, "split");
    g_assert_cmpstr(listed_command(sandbox, AS_PROMPTED, own.pid), ==, "split");
    g_assert_cmpstr(listed_command(sandbox, AS_OWNER, own.pid), ==, "split 300 wait");
    g_assert_cmpstr(listed_command(sandbox, AS_OWNER, refused.pid), ==, "split");
    g_assert_cmpstr(listed_command(sandbox, AS_ADMIN, refused.pid), ==, "split 300 wait");
  }
  finish(&own, SIGKILL);
  finish(&refused, SIGKILL);
}

typedef struct {
  guint listed, refused;
} ListAnswers;

static void
count_list_answer(GObject *bus, GAsyncResult *result, gpointer data)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(GVariant) list = g_dbus_connection_call_finish(G_DBUS_CONNECTION(bus), result, &error);
  ListAnswers *answers = data;

  if (list) {
    answers->listed++;
    return;
  }
  assert_matches(error->message, "*Error.Limit*list of processes is not ready*");
  answers->refused++;
}

/* The helper is stopped while the calls are sent, so that it finds them all waiting together. */
static void
test_one_list_at_a_time(void)
{
  const guint n_calls = 16;
  g_autoptr(GDBusConnection) bus = g_bus_get_sync(G_BUS_TYPE_SYSTEM, NULL, NULL);
  ListAnswers answers = {0};
  int helper;

  shell(AS_OWNER CALL "ListProcesses");
  helper = (int)shell_number("pgrep -ox flamewatch-help");
  kill(helper, SIGSTOP);
  for (guint i = 0; i < n_calls; i++)
    g_dbus_connection_call(bus, FW_HELPER_NAME, FW_HELPER_PATH, FW_HELPER_INTERFACE,
                           "ListProcesses", NULL, NULL, G_DBUS_CALL_FLAGS_NONE, -1, NULL,
                           count_list_answer, &answers);
  g_dbus_connection_flush_sync(bus, NULL, NULL);
  kill(helper, SIGCONT);
  while (answers.listed + answers.refused < n_calls)
    g_main_context_iteration(NULL, TRUE);
  g_assert_cmpuint(answers.listed, >, 0);
  g_assert_cmpuint(answers.refused, >, 0);
  /* The user's turn comes again. */
  wait_until(CALL "ListProcesses");
}

static void
test_idle_exit(void)
{
  shell(AS_OWNER RECORD "-- true && pgrep -x flamewatch-help");
  wait_until("! pgrep -x flamewatch-help");
  shell(AS_OWNER RECORD "--force -- true");
  g_assert_cmpstr(shell("ldd ../bin/flamewatch-helper | grep -c 'sqlite\\|libdw\\|gtk' || true"),
                  ==, "0");
}

static void
test_pkexec(void)
{
  bus_install_helper(FALSE);
  expect_failure("*pkexec did not get permission*", AS_REFUSED RECORD "-- touch ran");
  g_assert_cmpint(record_with_agent(AGENT_DISMISSES, "", "org.freedesktop.policykit.exec"), ==, 1);
  assert_matches(shell("cat log"), "*prompt was dismissed*");
  g_assert_cmpint(
      record_with_agent(AGENT_WAITS, "--auth-timeout 2", "org.freedesktop.policykit.exec"), ==, 1);
  assert_matches(shell("cat log"), "*not answered*");
  assert_no_file();
  shell(AS_ADMIN RECORD "-- " WORK);
  g_assert_cmpstr(shell("stat -c %%u s"), ==, "1");
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM stack_frames WHERE symbol = 'vfs_read'"), >,
                  0);
  bus_install_helper(TRUE);
}

static void
test_unprivileged(void)
{
  if (shell_number("cat /proc/sys/kernel/perf_event_paranoid") != 2) {
    g_test_skip("kernel.perf_event_paranoid is not 2");
    return;
  }
  assert_matches(
      shell(AS_REFUSED RECORD
            "--unprivileged --filter 'comm == \"latecomer\", uid == 2' -- split 300 2>&1"),
      "*recorder and not the kernel decides*no BPF*Only user space*");
  g_assert_cmpstr(sql("s", "SELECT kept > 0, filtered > kept, filtered_in_kernel FROM events"), ==,
                  "1|1|0");
  expect_failure("*perf_event_paranoid is 2*",
                 AS_REFUSED RECORD "--force --unprivileged -a --filter 'pid == 1' -- true");
  expect_failure("*another user’s*", AS_REFUSED RECORD "--force --unprivileged -p 1");
}

int
main(int argc, char **argv)
{
  bus_enter_namespaces(argv);
  support_init(&argc, &argv);
  bus_start();
  g_test_add_data_func("/helper/own", test_own, run_test);
  g_test_add_data_func("/helper/own-watchpoint", test_own_watchpoint, run_test);
  g_test_add_data_func("/helper/own-pointer", test_own_pointer, run_test);
  g_test_add_data_func("/helper/own-allocations", test_own_allocations, run_test);
  g_test_add_data_func("/helper/own-waits", test_own_waits, run_test);
  g_test_add_data_func("/helper/protected-waits", test_protected_waits, run_test);
  g_test_add_data_func("/helper/all", test_all, run_test);
  g_test_add_data_func("/helper/beyond-own", test_beyond_own, run_test);
  g_test_add_data_func("/helper/kernel-filter-counts-nothing", test_kernel_filter_counts_nothing,
                       run_test);
  g_test_add_data_func("/helper/physical-addresses", test_physical_addresses, run_test);
  g_test_add_data_func("/helper/setuid", test_setuid, run_test);
  g_test_add_data_func("/helper/own-arguments", test_own_arguments, run_test);
  g_test_add_data_func("/helper/prompts", test_prompts, run_test);
  g_test_add_data_func("/helper/automatic-memory", test_automatic_memory, run_test);
  g_test_add_data_func("/helper/ownership", test_ownership, run_test);
  g_test_add_data_func("/helper/sudo", test_sudo, run_test);
  g_test_add_data_func("/helper/sudo-keeps-names", test_sudo_keeps_names, run_test);
  g_test_add_data_func("/helper/sudo-keeps-jit-names", test_sudo_keeps_jit_names, run_test);
  g_test_add_data_func("/helper/hidden-processes", test_hidden_processes, run_test);
  g_test_add_data_func("/helper/sandboxed-listing", test_sandboxed_listing, run_test);
  g_test_add_data_func("/helper/limit", test_limit, run_test);
  g_test_add_data_func("/helper/requests", test_requests, run_test);
  g_test_add_data_func("/helper/one-list-at-a-time", test_one_list_at_a_time, run_test);
  g_test_add_data_func("/helper/idle-exit", test_idle_exit, run_test);
  g_test_add_data_func("/helper/pkexec", test_pkexec, run_test);
  g_test_add_data_func("/helper/unprivileged", test_unprivileged, run_test);
  return support_run(bus_stop);
}
