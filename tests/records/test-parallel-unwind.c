/* A backlog that several threads unwind gives the same whole stacks as one thread gives.
 *
 * The samples are made up. Each has a kernel call chain and a stack that is full of random
 * addresses in a real program's code, so the program's own unwind rules lead through many frames.
 */
#include "tests/import/forge.h"
#include "tests/support/support.h"

#include "records/decoder.h"
#include "records/parallel-unwind.h"

#include <sys/utsname.h>

/* forge_map() maps one page. In the workloads, this one has the code. */
#define CODE_START 0x400000
#define CODE_OFFSET 0x1000
#define CODE_BYTES 0x1000
#define KERNEL_START 0xffffffff81000000
#define KERNEL_BYTES 0x1000
#define STACK_START 0x7f0000000000
#define STACK_WORDS 48

#define N_PROCESSES 3
#define N_THREADS 5
#define BACKLOG 1000
#define DEEP_USER_FRAMES 4

static const char *const programs[] = {"split", "scenes"};

static struct perf_event_attr
sample_attr(void)
{
  return (struct perf_event_attr){
      .size = sizeof(struct perf_event_attr),
      .sample_period = 1000,
      .sample_id_all = 1,
      .exclude_callchain_user = 1,
      .sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                     PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
      .sample_regs_user = fw_isa_host()->sampled_registers,
      .sample_stack_user = STACK_WORDS * sizeof(guint64),
  };
}

static guint64
random_address(GRand *random, guint64 start, int bytes)
{
  const int spacing = 16;

  return start + (guint64)g_rand_int_range(random, 1, bytes / spacing) * spacing;
}

static int
open_program(const char *name)
{
  g_autofree char *path = g_find_program_in_path(name);

  return fw_open_regular(path);
}

/* For each program, the addresses that follow a call, and from which a stack can go on. */
static GArray *return_addresses[G_N_ELEMENTS(programs)];

static void
find_return_addresses(void)
{
  for (guint i = 0; i < G_N_ELEMENTS(programs); i++) {
    fw_autofd int fd = open_program(programs[i]);
    FwBinary *binary = fw_binary_new(programs[i], fd, NULL, NULL);

    return_addresses[i] = g_array_new(FALSE, FALSE, sizeof(guint64));
    for (guint64 call = 0; call < CODE_BYTES; call++) {
      const FwSite *site = fw_binary_site(binary, CODE_OFFSET + call);
      guint64 address = CODE_START + call + 1;

      if (site->rule && !site->rule->is_outermost && site->call != FW_CALL_NONE)
        g_array_append_val(return_addresses[i], address);
    }
    fw_binary_free(binary);
  }
}

static guint64
random_return_address(GRand *random, const GArray *addresses)
{
  return g_array_index(addresses, guint64, g_rand_int_range(random, 0, (int)addresses->len));
}

static void
append(GArray *words, guint64 word)
{
  g_array_append_val(words, word);
}

static void
append_registers(GArray *words, GRand *random, guint64 ip, const GArray *addresses)
{
  const FwIsa *isa = fw_isa_host();

  append(words, PERF_SAMPLE_REGS_ABI_64);
  for (guint reg = 0; reg < isa->n_perf_registers; reg++) {
    if (!(isa->sampled_registers & (1ULL << reg)))
      continue;
    if (reg == isa->perf_ip)
      append(words, ip);
    else if (reg == isa->perf_sp || reg == isa->perf_number[isa->fp])
      append(words, STACK_START);
    else
      append(words, random_return_address(random, addresses));
  }
}

/* Half of the samples are in the kernel, two calls deep. */
static void
forge_deep_sample(GByteArray *data, GRand *random, guint32 pid, guint64 time)
{
  g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(guint64));
  const GArray *addresses = return_addresses[g_rand_boolean(random)];
  gboolean in_kernel = g_rand_boolean(random);
  guint64 user_ip = random_address(random, CODE_START, CODE_BYTES);
  guint64 kernel_ip = random_address(random, KERNEL_START, KERNEL_BYTES);

  append(words, 1); /* the event's id */
  append(words, in_kernel ? kernel_ip : user_ip);
  append(words, fw_pair(pid, pid));
  append(words, time);
  if (in_kernel) {
    append(words, 3);
    append(words, PERF_CONTEXT_KERNEL);
    append(words, kernel_ip);
    append(words, random_address(random, KERNEL_START, KERNEL_BYTES));
  } else {
    append(words, 0);
  }
  append_registers(words, random, user_ip, addresses);
  append(words, STACK_WORDS * sizeof(guint64));
  for (guint i = 0; i < STACK_WORDS; i++)
    append(words, random_return_address(random, addresses));
  append(words, STACK_WORDS * sizeof(guint64));
  forge_record(data, PERF_RECORD_SAMPLE,
               in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER, words->data,
               words->len * sizeof(guint64));
}

static GPtrArray *
split_records(const GByteArray *data)
{
  GPtrArray *records = g_ptr_array_new();

  for (gsize at = 0; at < data->len; at += fw_record_header(data->data + at).size)
    g_ptr_array_add(records, data->data + at);
  return records;
}

static int
open_mapping(FwFileSource *file_source, guint32 pid, const FwMapping *mapping)
{
  return open_program(mapping->file->path);
}

static int
open_nothing(FwFileSource *file_source, guint32 pid, const char *path)
{
  return -1;
}

static FwFileSource workload_files = {.open = open_mapping, .open_path = open_nothing};

static void
use_host_arch(FwStacks *stacks)
{
  struct utsname host;

  g_assert_cmpint(uname(&host), ==, 0);
  fw_stacks_set_arch(stacks, host.machine);
}

/* Collects every frame of every sample as text. */
typedef struct {
  FwSink sink;
  GPtrArray *stacks;
  guint n_deep;
} Transcript;

static void
transcribe(FwSink *sink, const FwSample *sample)
{
  Transcript *transcript = (Transcript *)sink;
  GString *text = g_string_new(NULL);
  guint n_user_frames = 0;

  for (guint i = 0; i < sample->n_frames; i++) {
    const FwFrame *frame = sample->frames[i];
    const FwDso *dso = frame->symbol->dso;

    g_string_append_printf(text, "%s in %s at %" G_GINT64_MODIFIER "x;", frame->symbol->name,
                           dso ? dso->name : "nothing", frame->address);
    if (dso && !dso->is_kernel)
      n_user_frames++;
  }
  if (n_user_frames >= DEEP_USER_FRAMES)
    transcript->n_deep++;
  g_ptr_array_add(transcript->stacks, g_string_free(text, FALSE));
}

static Transcript
transcript_new(void)
{
  return (Transcript){.sink = {.add = transcribe},
                      .stacks = g_ptr_array_new_with_free_func(g_free)};
}

static void
transcript_clear(Transcript *transcript)
{
  g_clear_pointer(&transcript->stacks, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Transcript, transcript_clear)

static gboolean
has_leaf(const Transcript *transcript, const char *prefix)
{
  for (guint i = 0; i < transcript->stacks->len; i++)
    if (g_str_has_prefix(transcript->stacks->pdata[i], prefix))
      return TRUE;
  return FALSE;
}

typedef struct {
  guint n_stacks, n_leaves;
} Differences;

static Differences
compare(const Transcript *a, const Transcript *b)
{
  Differences differences = {0};

  g_assert_cmpuint(a->stacks->len, ==, b->stacks->len);
  for (guint i = 0; i < a->stacks->len; i++) {
    const char *stack_a = a->stacks->pdata[i];
    const char *stack_b = b->stacks->pdata[i];

    if (strcmp(stack_a, stack_b) != 0)
      differences.n_stacks++;
    if (strncmp(stack_a, stack_b, strcspn(stack_a, ";") + 1) != 0)
      differences.n_leaves++;
  }
  return differences;
}

static Transcript
decode(const GPtrArray *records, guint n_threads, gboolean decodes_accesses)
{
  Transcript transcript = transcript_new();
  g_autoptr(FwEvent) event = fw_event_new(0, "cycles");
  g_autoptr(FwDecoder) decoder = fw_decoder_new(&workload_files, &transcript.sink);
  struct perf_event_attr attr = sample_attr();

  use_host_arch(fw_decoder_stacks(decoder));
  fw_decoder_add_stream(decoder, &attr, event)->is_decoded = decodes_accesses;
  for (guint first = 0; first < records->len; first += BACKLOG)
    fw_decoder_feed_many(decoder, (const FwRecord *)records->pdata + first,
                         MIN(BACKLOG, records->len - first), n_threads);
  return transcript;
}

/* Processes get another program at the same address in the middle of backlogs. */
static void
test_changing_mappings(void)
{
  const guint n_samples = 30000;
  const guint samples_per_mapping = 701;
  g_autoptr(GByteArray) data = g_byte_array_new();
  g_autoptr(GRand) random = g_rand_new_with_seed(8);
  g_autoptr(GPtrArray) records = NULL;
  Transcript plain, parallel;

  for (guint time = 1; time <= n_samples; time++) {
    guint32 pid = g_rand_int_range(random, 1, N_PROCESSES + 1);

    if (time % samples_per_mapping == 0)
      forge_map(data, pid, time, CODE_START, CODE_OFFSET, programs[g_rand_boolean(random)]);
    forge_deep_sample(data, random, pid, time);
  }
  records = split_records(data);
  plain = decode(records, 1, FALSE);
  parallel = decode(records, N_THREADS, FALSE);

  g_test_message("%u of %u stacks are deep", plain.n_deep, n_samples);
  g_assert_cmpuint(plain.stacks->len, ==, n_samples);
  g_assert_true(has_leaf(&plain, "heavy in split") && has_leaf(&plain, "burn in scenes"));
  g_assert_cmpuint(plain.n_deep, >, n_samples / 10);
  g_assert_cmpuint(compare(&plain, &parallel).n_stacks, ==, 0);
  transcript_clear(&plain);
  transcript_clear(&parallel);
}

/* A decoded access moves the leaf, after the threads have prepared the stack. */
static void
test_decoded_accesses(void)
{
  const guint32 pid = 1;
  g_autoptr(GByteArray) data = g_byte_array_new();
  g_autoptr(GRand) random = g_rand_new_with_seed(10);
  g_autoptr(GPtrArray) records = NULL;
  g_auto(Transcript) undecoded = {0};
  g_auto(Transcript) plain = {0};
  g_auto(Transcript) parallel = {0};

  if (!fw_isa_host()->decoder) {
    g_test_skip("This architecture’s instructions are not decoded");
    return;
  }
  forge_map(data, pid, 0, CODE_START, CODE_OFFSET, "scenes");
  for (guint time = 1; time <= 5 * BACKLOG; time++)
    forge_deep_sample(data, random, pid, time);
  records = split_records(data);
  undecoded = decode(records, 1, FALSE);
  plain = decode(records, 1, TRUE);
  parallel = decode(records, N_THREADS, TRUE);

  g_assert_cmpuint(compare(&undecoded, &plain).n_leaves, >, 0);
  g_assert_cmpuint(compare(&plain, &parallel).n_stacks, ==, 0);
}

static const struct perf_event_attr *
parse(gconstpointer attr, FwRecord record, FwRawSample *raw)
{
  g_assert_true(fw_layout_parse_sample(attr, record, raw));
  return attr;
}

/* The planted fault loses the outer half of the stack, which no leaf depends on. */
static const struct perf_event_attr *
parse_with_fault(gconstpointer attr, FwRecord record, FwRawSample *raw)
{
  parse(attr, record, raw);
  raw->stack.end -= STACK_WORDS / 2 * sizeof(guint64);
  return attr;
}

/* Unwinds one backlog in the plain way, and then again on threads that use @parse_on_thread. By
 * then all the code is known, so every stack must come from those threads. */
static Differences
unwind_both_ways(FwParseFunc parse_on_thread)
{
  const guint32 pid = 1;
  struct perf_event_attr attr = sample_attr();
  g_autoptr(GByteArray) data = g_byte_array_new();
  g_autoptr(GRand) random = g_rand_new_with_seed(9);
  g_autoptr(FwMappedFile) file = fw_mapped_file_new("scenes");
  g_autoptr(GPtrArray) records = NULL;
  g_auto(Transcript) plain = transcript_new();
  g_auto(Transcript) parallel = transcript_new();
  FwMapping mapping = {
      .start = CODE_START,
      .end = CODE_START + CODE_BYTES,
      .offset = CODE_OFFSET,
      .file = file,
  };
  FwMachine *machine = fw_machine_new();
  FwStacks *stacks = fw_stacks_new(&workload_files);
  FwParallelUnwinder *unwinder = fw_parallel_unwinder_new(machine, stacks, parse_on_thread, &attr);

  for (guint time = 1; time <= BACKLOG; time++)
    forge_deep_sample(data, random, pid, time);
  records = split_records(data);
  use_host_arch(stacks);
  fw_machine_map(machine, pid, &mapping);
  fw_stacks_enter(stacks, machine, pid);

  for (guint i = 0; i < records->len; i++) {
    FwSample sample = {0};
    FwRawSample raw;

    parse(&attr, records->pdata[i], &raw);
    fw_stacks_resolve(stacks, &attr, &raw, &sample);
    transcribe(&plain.sink, &sample);
  }
  fw_parallel_unwinder_unwind(unwinder, (const FwRecord *)records->pdata, records->len, N_THREADS);
  for (guint i = 0; i < records->len; i++) {
    FwSample sample = {0};

    fw_parallel_unwinder_deliver(unwinder, i, &sample);
    g_assert_nonnull(sample.frames);
    transcribe(&parallel.sink, &sample);
  }

  fw_parallel_unwinder_free(unwinder);
  fw_machine_free(machine);
  fw_stacks_free(stacks);
  return compare(&plain, &parallel);
}

static void
test_known_code(void)
{
  g_assert_cmpuint(unwind_both_ways(parse).n_stacks, ==, 0);
}

/* The comparison notices a fault that comparing leaves would miss. */
static void
test_planted_fault(void)
{
  Differences differences = unwind_both_ways(parse_with_fault);

  g_test_message("%u stacks differ", differences.n_stacks);
  g_assert_cmpuint(differences.n_leaves, ==, 0);
  g_assert_cmpuint(differences.n_stacks, >, 0);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  find_return_addresses();
  g_test_add_func("/parallel-unwind/changing-mappings", test_changing_mappings);
  g_test_add_func("/parallel-unwind/decoded-accesses", test_decoded_accesses);
  g_test_add_func("/parallel-unwind/known-code", test_known_code);
  g_test_add_func("/parallel-unwind/planted-fault", test_planted_fault);
  return support_run(NULL);
}
