/* Our stacks against those of libdwfl, which is eu-stack's unwinder, for real programs that are
 * stopped at random moments.
 *
 * Some builds are shown to our unwinder without their unwind tables, or without their symbols too,
 * while the reference keeps both. Where the reference itself has no rules, as in musl, its stack
 * counts only as far as it is sure, and ours must also have main(). */
#include "tests/support/support.h"

#include "records/decoder.h"

#include <elfutils/libdwfl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

#define ERRANDS SOURCE_ROOT "/tests/workloads/languages/errands"
#define WITHOUT_TABLES "objcopy -R .eh_frame -R .eh_frame_hdr -R .debug_frame "
#define STACKS_PER_BUILD 800
#define STACK_BYTES 61440
#define LONGEST_RUN_US 300

typedef struct {
  const char *name;
  const char *build; /* makes "p", and perhaps "seen", which our unwinder gets in its place */
  gboolean is_32_bit;
  gboolean lacks_reference;
} Build;

typedef struct {
  FwSink sink;
  GArray *addresses; /* of the last stack, as their binaries number them; 0 if unknown */
  gboolean is_cut, has_main;
} Collector;

static struct {
  guint stacks, complete;
} total;

static void
collect(FwSink *sink, const FwSample *sample)
{
  Collector *collector = (Collector *)sink;

  g_array_set_size(collector->addresses, 0);
  collector->is_cut = fw_symbol_is_truncation(sample->frames[sample->n_frames - 1]->symbol);
  collector->has_main = FALSE;
  for (guint i = 0; i < sample->n_frames; i++) {
    const FwFrame *frame = sample->frames[i];
    guint64 address = frame->symbol->dso && frame->symbol->dso->was_read ? frame->address : 0;

    collector->has_main |= strcmp(frame->symbol->name, "main") == 0;
    if (!frame->is_inlined && !fw_symbol_is_mark(frame->symbol))
      g_array_append_val(collector->addresses, address);
  }
}

static int
open_mapping(FwFileSource *file_source, guint32 pid, const FwMapping *mapping)
{
  if (strcmp(mapping->file->path, "[vdso]") == 0)
    return mapping->start > G_MAXUINT32 ? fw_open_own_vdso() : -1;
  if (g_str_has_suffix(mapping->file->path, "/p") && access("seen", F_OK) == 0)
    return fw_open_regular("seen");
  return fw_open_regular(mapping->file->path);
}

static int
open_nothing(FwFileSource *file_source, guint32 pid, const char *path)
{
  return -1;
}

static void
unwind_ourselves(FwDecoder *decoder, pid_t pid, gboolean is_32_bit)
{
  static guint8 stack[STACK_BYTES];
  const FwIsa *isa = fw_isa_host();
  guint64 words[sizeof(struct user_regs_struct) / sizeof(guint64)];
  guint64 registers[FW_MAX_PERF_REGISTERS];
  struct iovec local = {.iov_base = stack, .iov_len = sizeof stack}, remote = local;
  FwRawSample raw = {.regs_abi = is_32_bit ? PERF_SAMPLE_REGS_ABI_32 : PERF_SAMPLE_REGS_ABI_64};
  guint n_registers = 0;

  g_assert_no_errno(ptrace(PTRACE_GETREGS, pid, NULL, words));
  for (guint number = 0; number < isa->n_perf_registers; number++)
    if (FW_HAS(isa->sampled_registers, number))
      registers[n_registers++] = words[fw_isa_pt_regs_index(isa, number)];
  remote.iov_base = GSIZE_TO_POINTER(words[fw_isa_pt_regs_index(isa, isa->perf_sp)]);
  raw.regs = (FwCursor){.at = (guint8 *)registers, .end = (guint8 *)(registers + n_registers)};
  raw.stack =
      (FwCursor){.at = stack, .end = stack + process_vm_readv(pid, &local, 1, &remote, 1, 0)};
  fw_values_set(&raw.values, FW_FIELD_IP, words[fw_isa_pt_regs_index(isa, isa->perf_ip)]);
  fw_values_set(&raw.values, FW_FIELD_PID, pid);
  fw_values_set(&raw.values, FW_FIELD_TID, pid);
  fw_decoder_feed_parsed(decoder, fw_decoder_streams(decoder)->pdata[0], &raw);
}

static gboolean
has_rule(Dwfl_Module *module, Dwarf_Addr pc)
{
  g_autofree Dwarf_Frame *row = NULL;
  Dwarf_Addr bias;
  Dwarf_CFI *table = dwfl_module_eh_cfi(module, &bias);

  if (dwarf_cfi_addrframe(table, pc - bias, &row) == 0)
    return TRUE;
  table = dwfl_module_dwarf_cfi(module, &bias);
  return dwarf_cfi_addrframe(table, pc - bias, &row) == 0;
}

/* Go preempts a goroutine by making it call this function from wherever it is. So the address in
 * the frame above is exact, which the reference does not know. */
static gboolean
follows_preemption(Dwfl_Module *module, Dwarf_Addr bias, const GArray *addresses)
{
  const char *callee = NULL;

  if (addresses->len > 0)
    callee =
        dwfl_module_addrname(module, g_array_index(addresses, guint64, addresses->len - 1) + bias);
  return callee &&
         g_strv_contains(
             (const char *[]){"runtime.asyncPreempt", "runtime.asyncPreempt.abi0", NULL}, callee);
}

/* It stops where the reference would have to guess. */
static int
add_reference_frame(Dwfl_Frame *frame, void *addresses)
{
  bool is_exact = false;
  Dwarf_Addr pc = 0, bias = 0, address;
  Dwfl_Module *module;
  const char *name;

  dwfl_frame_pc(frame, &pc, &is_exact);
  pc -= is_exact ? 0 : 1;
  module = dwfl_addrmodule(dwfl_thread_dwfl(dwfl_frame_thread(frame)), pc);
  if (!module || !dwfl_module_getelf(module, &bias))
    return DWARF_CB_ABORT;
  if (!is_exact && follows_preemption(module, bias, addresses))
    pc++;
  address = pc - bias;
  g_array_append_val(addresses, address);
  /* Above Go's scheduler lies only what its stack held before. */
  name = dwfl_module_addrname(module, pc);
  if (name &&
      (g_str_has_prefix(name, "runtime.mcall") || g_str_has_prefix(name, "runtime.morestack")))
    return DWARF_CB_ABORT;
  return has_rule(module, pc) ? DWARF_CB_OK : DWARF_CB_ABORT;
}

static Dwfl *
attach_reference(pid_t pid)
{
  static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                           .find_debuginfo = dwfl_build_id_find_debuginfo};
  Dwfl *reference = dwfl_begin(&callbacks);

  g_assert_cmpint(dwfl_linux_proc_report(reference, pid), ==, 0);
  dwfl_report_end(reference, NULL, NULL);
  g_assert_cmpint(dwfl_linux_proc_attach(reference, pid, true), ==, 0);
  return reference;
}

/* Signals of the program's own are passed on, so a stop comes only from the interrupt. */
static void
stop_at_random(pid_t pid)
{
  int status;

  g_usleep(g_test_rand_int_range(1, LONGEST_RUN_US));
  g_assert_no_errno(ptrace(PTRACE_SEIZE, pid, NULL, NULL));
  g_assert_no_errno(ptrace(PTRACE_INTERRUPT, pid, NULL, NULL));
  while (waitpid(pid, &status, 0) == pid && status >> 16 != PTRACE_EVENT_STOP) {
    g_assert_true(WIFSTOPPED(status));
    ptrace(PTRACE_CONT, pid, NULL, (long)WSTOPSIG(status));
  }
}

/* The two differ by a byte where a signal handler returns to. */
static gboolean
agrees(const Build *build, const Collector *ours, const GArray *truth, gboolean is_truth_whole)
{
  if (is_truth_whole && ours->addresses->len != truth->len)
    return FALSE;
  if (ours->addresses->len < truth->len ||
      ((build->lacks_reference || build->is_32_bit) && !ours->has_main))
    return FALSE;
  for (guint i = 0; i < truth->len; i++) {
    guint64 own = g_array_index(ours->addresses, guint64, i);

    if (own != 0 && g_array_index(truth, guint64, i) - own > 1)
      return FALSE;
  }
  return TRUE;
}

static void
print_stack(const char *whose, const GArray *addresses)
{
  g_autoptr(GString) text = g_string_new(whose);

  for (guint i = 0; i < addresses->len; i++)
    g_string_append_printf(text, " %" G_GINT64_MODIFIER "x", g_array_index(addresses, guint64, i));
  g_test_message("%s", text->str);
}

static void
compare_stacks(const Build *build, pid_t pid, FwDecoder *decoder, Collector *ours)
{
  g_autoptr(GArray) truth = g_array_new(FALSE, FALSE, sizeof(guint64));
  Dwfl *reference = NULL;
  guint n_complete = 0, n_wrong = 0;

  for (guint i = 0; i < STACKS_PER_BUILD; i++) {
    gboolean is_truth_whole;

    stop_at_random(pid);
    if (!reference)
      reference = attach_reference(pid);
    unwind_ourselves(decoder, pid, build->is_32_bit);
    g_array_set_size(truth, 0);
    is_truth_whole = dwfl_getthread_frames(reference, pid, add_reference_frame, truth) == 0;
    /* It cannot follow the rule of a 32-bit main(), and takes that for the end. */
    is_truth_whole &= !build->is_32_bit;
    g_assert_no_errno(ptrace(PTRACE_DETACH, pid, NULL, NULL));
    n_complete += !ours->is_cut;
    if (ours->is_cut || agrees(build, ours, truth, is_truth_whole))
      continue;
    n_wrong++;
    print_stack("ours:", ours->addresses);
    print_stack("true:", truth);
  }
  dwfl_end(reference);
  g_test_message("%s: %u of %u complete, %u wrong", build->name, n_complete, STACKS_PER_BUILD,
                 n_wrong);
  g_assert_cmpuint(n_wrong, ==, 0);
  g_assert_cmpuint(n_complete, >=, STACKS_PER_BUILD * 9 / 10);
  total.stacks += STACKS_PER_BUILD;
  total.complete += n_complete;
}

static void
test_build(gconstpointer data)
{
  const Build *build = data;
  const struct perf_event_attr attr = {
      .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
      .sample_regs_user = fw_isa_host()->sampled_registers,
  };
  FwFileSource files = {.open = open_mapping, .open_path = open_nothing};
  g_autoptr(GArray) addresses = g_array_new(FALSE, FALSE, sizeof(guint64));
  Collector ours = {.sink.add = collect, .addresses = addresses};
  FwDecoder *decoder = fw_decoder_new(&files, &ours.sink);
  g_autofree char *maps = NULL;
  FwEvent *event = fw_event_new(0, "stop");
  Job job;

  shell("rm -f p seen && %s", build->build);
  job = start("./p");
  wait_until(
      "[ \"$(cut -d' ' -f2 /proc/%d/stat)\" = '(p)' ] && [ $(cut -d' ' -f14 /proc/%d/stat) -gt 2 ]",
      job.pid, job.pid);
  maps = g_strdup(shell("cat /proc/%d/maps", job.pid));
  fw_stacks_set_arch(fw_decoder_stacks(decoder), "x86_64");
  fw_decoder_add_stream(decoder, &attr, event);
  fw_machine_map_text(fw_decoder_machine(decoder), job.pid, maps);
  compare_stacks(build, job.pid, decoder, &ours);
  finish(&job, SIGKILL);
  fw_decoder_free(decoder);
  fw_event_free(event);
}

static void
test_total(void)
{
  if (total.stacks < 10000) {
    g_test_skip("Not all builds were run");
    return;
  }
  g_test_message("%u of %u complete", total.complete, total.stacks);
  g_assert_cmpuint(total.complete, >=, total.stacks * 99 / 100);
}

int
main(int argc, char **argv)
{
  static const Build builds[] = {
      {.name = "gcc", .build = "gcc -O2 -g -o p " ERRANDS ".c"},
      {.name = "gcc-O0", .build = "gcc -O0 -o p " ERRANDS ".c"},
      {.name = "clang", .build = "clang -O2 -g -o p " ERRANDS ".c"},
      {.name = "c++", .build = "g++ -O1 -x c++ -o p " ERRANDS ".c"},
      {.name = "rust", .build = "/usr/bin/rustc -O -o p " ERRANDS ".rs"},
      {.name = "go", .build = "GOCACHE=$PWD/cache go build -o p " ERRANDS ".go"},
      {.name = "musl", .build = "musl-gcc -O2 -static -o p " ERRANDS ".c", .lacks_reference = TRUE},
      {.name = "musl-shared", .build = "musl-gcc -O2 -o p " ERRANDS ".c", .lacks_reference = TRUE},
      {.name = "32-bit", .build = "gcc -m32 -O2 -o p " ERRANDS ".c", .is_32_bit = TRUE},
      {.name = "without-tables",
       .build = "gcc -O2 -static -o p " ERRANDS ".c && " WITHOUT_TABLES "p seen"},
      {.name = "clang-without-tables",
       .build = "clang -O2 -o p " ERRANDS ".c && " WITHOUT_TABLES "p seen"},
      {.name = "32-bit-without-tables",
       .build = "clang -m32 -O2 -o p " ERRANDS ".c && " WITHOUT_TABLES "p seen",
       .is_32_bit = TRUE},
      {.name = "without-symbols",
       .build = "gcc -O2 -o p " ERRANDS ".c && " WITHOUT_TABLES "-S -K _start p seen"},
  };

  support_init(&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS(builds); i++) {
    g_autofree char *path = g_strconcat("/differential/", builds[i].name, NULL);

    g_test_add_data_func(path, &builds[i], test_build);
  }
  g_test_add_func("/differential/total", test_total);
  return support_run(NULL);
}
