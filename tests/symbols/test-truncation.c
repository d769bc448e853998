/* A binary that is cut short while it is mapped does not kill its reader, and every other SIGBUS
 * goes where it would have gone. Each case runs in a child, which starts without our handler. */
#include "tests/support/support.h"

#include "symbols/binary.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

/* Where the workloads have their code. */
#define CODE_OFFSET 0x1000
#define CODE_BYTES 0x1000

#define HANDLED_STATUS 42
#define KILLED_BY_SIGBUS (128 + SIGBUS)

static const volatile guint8 *expected_fault;

static void
exit_as_handled(int number)
{
  _exit(HANDLED_STATUS);
}

static void
exit_if_expected(int number, siginfo_t *info, void *context)
{
  _exit(info->si_addr == expected_fault ? HANDLED_STATUS : 1);
}

static void
handle_with_info(void)
{
  struct sigaction action = {.sa_sigaction = exit_if_expected, .sa_flags = SA_SIGINFO};

  sigaction(SIGBUS, &action, NULL);
}

static FwBinary *
open_binary(void)
{
  fw_autofd int fd = fw_open_regular("program");
  FwBinary *binary = fw_binary_new("program", fd, NULL, NULL);

  g_assert_true(fw_binary_dso(binary)->was_read);
  return binary;
}

/* Looks up names, rules and lines, and decodes instructions. */
static void
read_all_code(FwBinary *binary)
{
  for (guint64 offset = CODE_OFFSET; offset < CODE_OFFSET + CODE_BYTES; offset++)
    fw_binary_decode(binary, offset, fw_binary_site(binary, offset));
}

/* Maps a file of its own at @wanted if that is not NULL, cuts the file short, and reads it. */
static void
fault_in_other_file(void *wanted)
{
  fw_autofd int fd = open("other", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  int flags = wanted ? MAP_PRIVATE | MAP_FIXED_NOREPLACE : MAP_PRIVATE;

  expected_fault = mmap(wanted, 1, PROT_READ, flags, fd, 0);
  g_assert_true(expected_fault != MAP_FAILED);
  g_assert_cmpint(ftruncate(fd, 0), ==, 0);
  g_assert_cmpint(*expected_fault, ==, 0);
}

static void
read_truncated_binary(void)
{
  FwBinary *binary;

  /* A fault that is passed on would end the child with another status than 0. */
  signal(SIGBUS, exit_as_handled);
  binary = open_binary();
  g_assert_cmpint(truncate("program", 0), ==, 0);
  read_all_code(binary);
  fw_binary_free(binary);
}

static void
fault_without_handler(void)
{
  open_binary();
  fault_in_other_file(NULL);
}

static void
fault_with_earlier_handler(void)
{
  handle_with_info();
  open_binary();
  fault_in_other_file(NULL);
}

static void
fault_with_later_handler(void)
{
  struct sigaction action;

  open_binary();
  signal(SIGBUS, exit_as_handled);
  open_binary();
  sigaction(SIGBUS, NULL, &action);
  g_assert_true(action.sa_handler == exit_as_handled);
  fault_in_other_file(NULL);
}

static void
fault_where_binary_was(void)
{
  g_autofree char *maps = NULL;
  FwBinary *binary;
  char *line;

  handle_with_info();
  binary = open_binary();
  g_assert_true(g_file_get_contents("/proc/self/maps", &maps, NULL, NULL));
  line = strstr(maps, "/program\n");
  g_assert_nonnull(line);
  while (line > maps && line[-1] != '\n')
    line--;
  fw_binary_free(binary);
  fault_in_other_file(GSIZE_TO_POINTER(g_ascii_strtoull(line, NULL, 16)));
}

static void
send_without_handler(void)
{
  open_binary();
  raise(SIGBUS);
}

static void
send_with_earlier_handler(void)
{
  signal(SIGBUS, exit_as_handled);
  open_binary();
  raise(SIGBUS);
}

static void
send_while_ignored(void)
{
  FwBinary *binary;

  signal(SIGBUS, SIG_IGN);
  binary = open_binary();
  raise(SIGBUS);
  g_assert_cmpint(truncate("program", 0), ==, 0);
  read_all_code(binary);
}

typedef struct {
  const char *path;
  void (*run)(void);
  int status; /* the child's exit status, or 128 + the signal that kills it */
} Case;

static void
run_case(gconstpointer data)
{
  const Case *test = data;
  int status;
  pid_t child;

  shell("cp $(command -v scenes) program");
  child = fork();
  if (child == 0) {
    /* A sanitiser has a handler of its own, and a core dump would only take time. */
    signal(SIGBUS, SIG_DFL);
    prctl(PR_SET_DUMPABLE, 0);
    test->run();
    _exit(0);
  }
  g_assert_cmpint(waitpid(child, &status, 0), ==, child);
  g_assert_cmpint(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), ==,
                  test->status);
}

int
main(int argc, char **argv)
{
  static const Case cases[] = {
      {.path = "/truncation/own-binary", .run = read_truncated_binary, .status = 0},
      {.path = "/truncation/other-file/no-handler",
       .run = fault_without_handler,
       .status = KILLED_BY_SIGBUS},
      {.path = "/truncation/other-file/earlier-handler",
       .run = fault_with_earlier_handler,
       .status = HANDLED_STATUS},
      {.path = "/truncation/other-file/later-handler",
       .run = fault_with_later_handler,
       .status = HANDLED_STATUS},
      {.path = "/truncation/other-file/reused-address",
       .run = fault_where_binary_was,
       .status = HANDLED_STATUS},
      {.path = "/truncation/sent/no-handler",
       .run = send_without_handler,
       .status = KILLED_BY_SIGBUS},
      {.path = "/truncation/sent/earlier-handler",
       .run = send_with_earlier_handler,
       .status = HANDLED_STATUS},
      {.path = "/truncation/sent/ignored", .run = send_while_ignored, .status = 0},
  };

  support_init(&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++)
    g_test_add_data_func(cases[i].path, &cases[i], run_case);
  return support_run(NULL);
}
