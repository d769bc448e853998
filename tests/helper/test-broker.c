/* What the broker opens and refuses. The test takes the place of the helper and the recorder, and
 * asks only about processes that it has started. */
#include "protocol/channel.h"
#include "protocol/grant.h"
#include "system/maps.h"
#include "tests/support/support.h"

#include <elf.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>

#define NOBODY 65534
#define AS_NOBODY "setpriv --reuid 65534 --regid 65534 --clear-groups "
#define NO_TARGET 0

typedef struct {
  GSubprocess *process;
  int pid;
  GSocket *channel;
} Broker;

static Broker
start_broker_for(guint32 uid, FwGrant grant, guint32 target)
{
  g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);
  g_autoptr(FwCaller) caller = fw_caller_new(uid, uid, NULL, 0);
  GVariantDict dictionary = G_VARIANT_DICT_INIT(NULL);
  Broker broker;
  int ends[2];

  g_assert_cmpint(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends), ==, 0);
  broker.channel = g_socket_new_from_fd(ends[0], NULL);
  g_subprocess_launcher_take_stdin_fd(launcher, ends[1]);
  broker.process =
      g_subprocess_launcher_spawn(launcher, NULL, "flamewatch-helper", "--broker", NULL);
  broker.pid = (int)g_ascii_strtoll(g_subprocess_get_identifier(broker.process), NULL, 10);
  if (target != NO_TARGET)
    g_variant_dict_insert(&dictionary, "pid", "u", target);
  g_assert_true(
      fw_channel_send(broker.channel,
                      g_variant_new(FW_MESSAGE_START_FORMAT, grant, fw_caller_write(caller),
                                    g_variant_dict_end(&dictionary)),
                      NULL));
  return broker;
}

static Broker
start_broker(FwGrant grant, guint32 target)
{
  return start_broker_for(NOBODY, grant, target);
}

static void
stop_broker(Broker *broker)
{
  g_object_unref(broker->channel);
  g_assert_true(g_subprocess_wait_check(broker->process, NULL, NULL));
  g_object_unref(broker->process);
}

/* Returns the broker's descriptor, or -1. */
static int
send_question(const Broker *broker, GVariant *question)
{
  g_autoptr(GUnixFDList) fds = NULL;
  g_autoptr(GVariant) answer = NULL;

  g_assert_true(fw_channel_send(broker->channel, question, NULL));
  answer = fw_channel_receive(broker->channel, FW_MESSAGE_OPENED, &fds);
  g_assert_nonnull(answer);
  if (!g_variant_get_boolean(answer)) {
    g_assert_cmpint(g_unix_fd_list_get_length(fds), ==, 0);
    return -1;
  }
  return g_unix_fd_list_get(fds, 0, NULL);
}

/* A mapped file is the first one that @pid has. */
static int
ask(const Broker *broker, guint32 kind, int pid)
{
  g_autofree char *maps = fw_read_line("/proc/%d/maps", pid);
  FwMapsEntry first;
  char *rest = maps;

  /* A build with sanitizers has anonymous mappings below its program. */
  do {
    g_assert_true(fw_maps_next(&rest, &first));
  } while (first.path[0] != '/');
  return send_question(
      broker, g_variant_new(FW_MESSAGE_OPEN_FORMAT, kind, pid, first.start, first.end, ""));
}

static gboolean
opens(const Broker *broker, guint32 kind, int pid)
{
  fw_autofd int fd = ask(broker, kind, pid);

  return fd >= 0;
}

static void
assert_opens_nothing_of(const Broker *broker, int pid)
{
  g_assert_false(opens(broker, FW_OPEN_MAPS, pid));
  g_assert_false(opens(broker, FW_OPEN_ROOT, pid));
  g_assert_false(opens(broker, FW_OPEN_MAPPED_FILE, pid));
}

static void
assert_opens_all_of(const Broker *broker, int pid)
{
  g_assert_true(opens(broker, FW_OPEN_MAPS, pid));
  g_assert_true(opens(broker, FW_OPEN_ROOT, pid));
  g_assert_true(opens(broker, FW_OPEN_MAPPED_FILE, pid));
}

/* Each of these processes ends when finish() closes its input. */
static Job
start_idle(const char *user)
{
  Job job = start("%s cat", user);

  wait_until("grep -qx cat /proc/%d/comm", job.pid);
  return job;
}

static void
test_confined_to_target(void)
{
  Job target, outsider, own_outsider;
  Broker broker;
  int child;

  if (skip_unless_root())
    return;
  target = start("sh -c 'cat; true'");
  wait_until("pgrep -P %d -x cat", target.pid);
  child = (int)shell_number("pgrep -P %d -x cat", target.pid);
  outsider = start_idle("");
  own_outsider = start_idle(AS_NOBODY);
  broker = start_broker(FW_GRANT_ALL, target.pid);

  assert_opens_all_of(&broker, target.pid);
  assert_opens_all_of(&broker, child);
  /* Elsewhere it has the caller's rights, and those do not reach into map_files. */
  assert_opens_nothing_of(&broker, outsider.pid);
  g_assert_true(opens(&broker, FW_OPEN_MAPS, own_outsider.pid));
  g_assert_false(opens(&broker, FW_OPEN_MAPPED_FILE, own_outsider.pid));
  /* The end of the target does not lift the confinement. */
  finish(&target, 0);
  assert_opens_nothing_of(&broker, outsider.pid);

  stop_broker(&broker);
  finish(&outsider, 0);
  finish(&own_outsider, 0);
}

static void
test_own_grant(void)
{
  fw_autofd int handle = -1;
  Job own, foreign;
  Broker broker;

  if (skip_unless_root())
    return;
  own = start_idle(AS_NOBODY);
  foreign = start_idle("");
  /* Both are children of the target, so only the grant tells them apart. */
  broker = start_broker(FW_GRANT_OWN, getpid());

  assert_opens_all_of(&broker, own.pid);
  handle = ask(&broker, FW_OPEN_MAPPED_FILE, own.pid);
  g_assert_true(fcntl(handle, F_GETFL) & O_PATH);
  assert_opens_nothing_of(&broker, foreign.pid);
  g_assert_false(opens(&broker, FW_OPEN_KALLSYMS, own.pid));

  stop_broker(&broker);
  finish(&own, 0);
  finish(&foreign, 0);
}

static void
test_without_target(void)
{
  Broker broker;

  if (skip_unless_root())
    return;
  broker = start_broker(FW_GRANT_ALL, NO_TARGET);
  assert_opens_all_of(&broker, getpid());
  g_assert_true(opens(&broker, FW_OPEN_KALLSYMS, getpid()));
  g_assert_false(opens(&broker, FW_N_OPEN_KINDS, getpid()));
  assert_opens_nothing_of(&broker, broker.pid);
  stop_broker(&broker);
}

static void
write_elf_header(const char *name, guint16 type)
{
  Elf64_Ehdr header = {.e_ident = ELFMAG, .e_type = type};

  g_assert_true(g_file_set_contents(name, (const char *)&header, sizeof header, NULL));
}

/* Maps the file @name into this process, and asks for that mapping. */
static gboolean
opens_mapping_of(const Broker *broker, const char *name)
{
  gsize size = sysconf(_SC_PAGESIZE);
  fw_autofd int file = open(name, O_RDONLY | O_CLOEXEC);
  void *mapping = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
  guint64 first = (guintptr)mapping;
  fw_autofd int fd = -1;

  g_assert_true(mapping != MAP_FAILED);
  fd = send_question(broker, g_variant_new(FW_MESSAGE_OPEN_FORMAT, FW_OPEN_MAPPED_FILE, getpid(),
                                           first, first + size, ""));
  munmap(mapping, size);
  return fd >= 0;
}

static void
test_only_binaries(void)
{
  Broker broker;

  if (skip_unless_root())
    return;
  write_elf_header("program", ET_EXEC);
  write_elf_header("library", ET_DYN);
  write_elf_header("dump", ET_CORE);
  shell("seq 100 >data && printf '\\177ELF' >short");
  broker = start_broker(FW_GRANT_ALL, getpid());
  g_assert_true(opens_mapping_of(&broker, "program"));
  g_assert_true(opens_mapping_of(&broker, "library"));
  g_assert_false(opens_mapping_of(&broker, "dump"));
  g_assert_false(opens_mapping_of(&broker, "data"));
  g_assert_false(opens_mapping_of(&broker, "short"));
  stop_broker(&broker);
}

static gboolean
opens_path(const Broker *broker, FwOpenKind kind, const char *name)
{
  const guint64 no_address = 0;
  g_autofree char *path = g_canonicalize_filename(name, NULL);
  fw_autofd int fd = send_question(
      broker, g_variant_new(FW_MESSAGE_OPEN_FORMAT, kind, getpid(), no_address, no_address, path));

  return fd >= 0;
}

static void
test_paths(void)
{
  g_autofree char *jit_map = g_strdup_printf("/tmp/perf-%d.map", getpid());
  Broker for_root, for_user;

  if (skip_unless_root())
    return;
  write_elf_header("roots", ET_DYN);
  write_elf_header("anothers", ET_DYN);
  shell("seq 100 >text && chmod 600 roots anothers text && chown %d anothers", NOBODY);
  shell("cp text %s", jit_map);
  for_root = start_broker_for(0, FW_GRANT_ALL, getpid());
  for_user = start_broker(FW_GRANT_ALL, getpid());

  g_assert_true(opens_path(&for_root, FW_OPEN_BINARY, "roots"));
  g_assert_true(opens_path(&for_root, FW_OPEN_JIT_MAP, jit_map));
  g_assert_false(opens_path(&for_user, FW_OPEN_BINARY, "roots"));
  g_assert_false(opens_path(&for_user, FW_OPEN_JIT_MAP, jit_map));
  g_assert_false(opens_path(&for_root, FW_OPEN_BINARY, "anothers"));
  g_assert_false(opens_path(&for_root, FW_OPEN_BINARY, "text"));
  g_assert_false(opens_path(&for_root, FW_OPEN_JIT_MAP, "text"));
  shell("ln -sf $PWD/text %s", jit_map);
  g_assert_false(opens_path(&for_root, FW_OPEN_JIT_MAP, jit_map));

  unlink(jit_map);
  stop_broker(&for_root);
  stop_broker(&for_user);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/broker/confined-to-target", test_confined_to_target);
  g_test_add_func("/broker/own-grant", test_own_grant);
  g_test_add_func("/broker/without-target", test_without_target);
  g_test_add_func("/broker/only-binaries", test_only_binaries);
  g_test_add_func("/broker/paths", test_paths);
  return support_run(NULL);
}
