/* The stacks of precise events, against the truth.
 *
 * A real program is stopped at some instruction, and its stack is unwound there. Then it is stepped
 * on as a CPU would run until its interrupt, and the sample is made as PEBS and IBS make it. */
#include "tests/support/support.h"

#include "records/decoder.h"

#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

#define N_SAMPLES 600
#define STACK_BYTES 65536
/* The samples are up to this many instructions apart. Stepping covers the program's loop evenly,
 * where an interrupt would favour its slow instructions, and more so on a busy machine. */
#define LONGEST_GAP 199

typedef struct {
  guint64 ip;
  guint64 registers[FW_MAX_PERF_REGISTERS]; /* as in a sample */
  guint n_registers, ip_index;
  guint8 stack[STACK_BYTES];
  gsize stack_bytes;
} Moment;

typedef struct {
  FwSink sink;
  char *stack; /* the last one: its functions that were not inlined, from the leaf */
} Collector;

typedef struct {
  guint right, marked, cut, wrong;
} Score;

static void
collect(FwSink *sink, const FwSample *sample)
{
  GString *text = g_string_new(NULL);

  for (guint i = 0; i < sample->n_frames; i++)
    if (!sample->frames[i]->is_inlined)
      g_string_append_printf(text, "%s;", sample->frames[i]->symbol->name);
  ((Collector *)sink)->stack = g_string_free(text, FALSE);
}

static int
open_mapping(FwFileSource *file_source, guint32 pid, const FwMapping *mapping)
{
  return fw_open_regular(mapping->file->path);
}

static int
open_nothing(FwFileSource *file_source, guint32 pid, const char *path)
{
  return -1;
}

static void
await_stop(pid_t pid)
{
  int status;

  g_assert_cmpint(waitpid(pid, &status, 0), ==, pid);
  g_assert_true(WIFSTOPPED(status));
}

static void
step(pid_t pid, guint n_instructions)
{
  for (guint i = 0; i < n_instructions; i++) {
    g_assert_no_errno(ptrace(PTRACE_SINGLESTEP, pid, NULL, NULL));
    await_stop(pid);
  }
}

static void
capture(pid_t pid, Moment *moment)
{
  const FwIsa *isa = fw_isa_host();
  guint64 words[sizeof(struct user_regs_struct) / sizeof(guint64)];
  struct iovec local = {.iov_base = moment->stack, .iov_len = STACK_BYTES};
  struct iovec remote;

  g_assert_no_errno(ptrace(PTRACE_GETREGS, pid, NULL, words));
  moment->n_registers = 0;
  moment->ip_index = 0;
  for (guint number = 0; number < isa->n_perf_registers; number++) {
    if (number == isa->perf_ip)
      moment->ip_index = moment->n_registers;
    if (FW_HAS(isa->sampled_registers, number))
      moment->registers[moment->n_registers++] = words[fw_isa_pt_regs_index(isa, number)];
  }
  moment->ip = words[fw_isa_pt_regs_index(isa, isa->perf_ip)];
  remote = (struct iovec){
      .iov_base = GSIZE_TO_POINTER(words[fw_isa_pt_regs_index(isa, isa->perf_sp)]),
      .iov_len = STACK_BYTES,
  };
  moment->stack_bytes = process_vm_readv(pid, &local, 1, &remote, 1, 0);
}

typedef enum { NOT_PRECISE, OWN_REGISTERS, MIXED_REGISTERS } Kind;

/* The stack of a sample at @ip, with the registers and the stack of @moment. */
static char *
resolve(FwDecoder *decoder, Collector *collector, pid_t pid, guint64 ip, const Moment *moment,
        Kind kind)
{
  guint64 registers[FW_MAX_PERF_REGISTERS];
  FwRawSample raw = {
      .is_precise = kind != NOT_PRECISE,
      .regs_may_be_mixed = kind == MIXED_REGISTERS,
      .regs_abi = PERF_SAMPLE_REGS_ABI_64,
      .regs = {.at = (guint8 *)registers, .end = (guint8 *)(registers + moment->n_registers)},
      .stack = {.at = moment->stack, .end = moment->stack + moment->stack_bytes},
  };

  memcpy(registers, moment->registers, sizeof registers);
  if (kind == MIXED_REGISTERS)
    registers[moment->ip_index] = ip;
  fw_values_set(&raw.values, FW_FIELD_IP, ip);
  fw_values_set(&raw.values, FW_FIELD_PID, pid);
  fw_values_set(&raw.values, FW_FIELD_TID, pid);
  fw_decoder_feed_parsed(decoder, fw_decoder_streams(decoder)->pdata[0], &raw);
  return g_steal_pointer(&collector->stack);
}

/* A cut stack may have only a true beginning. */
static void
judge(Score *score, char *stack, const char *truth)
{
  char *cut = strstr(stack, FW_TRUNCATED);

  g_assert_true(strncmp(stack, truth, strcspn(truth, ";") + 1) == 0);
  if (strcmp(stack, truth) == 0)
    score->right++;
  else if (strstr(stack, FW_UNCERTAIN))
    score->marked++;
  else if (cut && strncmp(stack, truth, cut - stack) == 0)
    score->cut++;
  else
    score->wrong++;
  g_free(stack);
}

static void
report(const char *name, guint skid, const Score *score)
{
  g_test_message("%s, skid %u: %u right, %u marked, %u cut, %u wrong", name, skid, score->right,
                 score->marked, score->cut, score->wrong);
}

/* The floors keep the marks from taking over. In sqlite3, 69% and 43% of the stacks were right
 * after ten instructions, and 43% and 14% after fifty. The others were marked or cut. */
typedef struct {
  guint skid;
  guint least_own_percent, least_mixed_percent;
} Case;

static const Case short_skid = {.skid = 10, .least_own_percent = 55, .least_mixed_percent = 30};
static const Case long_skid = {.skid = 50, .least_own_percent = 30, .least_mixed_percent = 5};

static void
test_skid(gconstpointer data)
{
  const Case *expected = data;
  guint skid = expected->skid;
  const struct perf_event_attr attr = {
      .sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
      .sample_regs_user = fw_isa_host()->sampled_registers,
  };
  FwFileSource files = {.open = open_mapping, .open_path = open_nothing};
  Collector collector = {.sink = {.add = collect}};
  g_autoptr(FwEvent) event = fw_event_new(0, "precise");
  g_autoptr(FwDecoder) decoder = NULL;
  g_autofree Moment *before = g_new(Moment, 1);
  g_autofree Moment *after = g_new(Moment, 1);
  g_autofree char *maps = NULL;
  Score own = {0}, mixed = {0};
  Job job;

  if (fw_isa_host() != &fw_isa_x86_64) {
    g_test_skip("only x86 has such events");
    return;
  }
  job = start("sqlite3 :memory: 'WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n) "
              "SELECT max(hex(printf(\"%%%%d %%%%s\", i, upper(i * 3)))) FROM n'");
  wait_until("[ $(cut -d ' ' -f 14 /proc/%d/stat) -ge 3 ]", job.pid);
  g_assert_no_errno(ptrace(PTRACE_SEIZE, job.pid, NULL, NULL));
  g_assert_no_errno(ptrace(PTRACE_INTERRUPT, job.pid, NULL, NULL));
  await_stop(job.pid);

  decoder = fw_decoder_new(&files, &collector.sink);
  fw_stacks_set_arch(fw_decoder_stacks(decoder), "x86_64");
  fw_decoder_add_stream(decoder, &attr, event);
  maps = g_strdup(shell("cat /proc/%d/maps", job.pid));
  fw_machine_map_text(fw_decoder_machine(decoder), job.pid, maps);

  for (guint i = 0; i < N_SAMPLES; i++) {
    g_autofree char *truth = NULL;

    step(job.pid, i % LONGEST_GAP);
    capture(job.pid, before);
    step(job.pid, skid);
    capture(job.pid, after);
    truth = resolve(decoder, &collector, job.pid, before->ip, before, NOT_PRECISE);
    g_assert_null(strstr(truth, FW_TRUNCATED));
    judge(&own, resolve(decoder, &collector, job.pid, before->ip, after, OWN_REGISTERS), truth);
    judge(&mixed, resolve(decoder, &collector, job.pid, before->ip, after, MIXED_REGISTERS), truth);
  }
  finish(&job, SIGKILL);
  report("own registers", skid, &own);
  report("mixed registers", skid, &mixed);

  /* A function can return and be called again from elsewhere within the skid. Nothing shows that.
   */
  g_assert_cmpuint(own.wrong, <=, N_SAMPLES * 3 / 100);
  g_assert_cmpuint(mixed.wrong, <=, N_SAMPLES * 3 / 100);
  g_assert_cmpuint(own.cut, ==, 0);
  g_assert_cmpuint(own.right, >=, N_SAMPLES * expected->least_own_percent / 100);
  g_assert_cmpuint(mixed.right, >=, N_SAMPLES * expected->least_mixed_percent / 100);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_data_func("/skid/10", &short_skid, test_skid);
  g_test_add_data_func("/skid/50", &long_skid, test_skid);
  return support_run(NULL);
}
