#include "tests/import/forge-sched.h"

#include "tests/import/forge.h"

#define N_CPUS 2
#define COMMON_FIELDS                                                                              \
  (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)
#define MAX_SEED_BYTES 32768
#define USER_ADDRESS 0x1234

#define FIELD(declaration, offset, size)                                                           \
  "\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:1;\n"

/* The fields start later than usual, as they do in some real-time kernels. */
// clang-format off
#define FORMAT_START(name, id)                                                                     \
  "name: " name "\nID: " #id "\nformat:\n"                                                         \
  FIELD("unsigned short common_type", 0, 2)                                                        \
  FIELD("unsigned char common_flags", 2, 1)                                                        \
  FIELD("unsigned char common_preempt_count", 3, 1)                                                \
  FIELD("int common_pid", 4, 4) "\n"

static const char *const formats[] = {
  FORMAT_START("sched_switch", 300)
  FIELD("char prev_comm[16]", 16, 16)
  FIELD("pid_t prev_pid", 32, 4)
  FIELD("int prev_prio", 36, 4)
  FIELD("long prev_state", 40, 8)
  FIELD("char next_comm[16]", 48, 16)
  FIELD("pid_t next_pid", 64, 4)
  FIELD("int next_prio", 68, 4)
  "\nprint fmt: \"%d\", REC->prev_pid\n",
  FORMAT_START("sched_waking", 301)
  FIELD("char comm[16]", 16, 16)
  FIELD("pid_t pid", 32, 4)
  "\nprint fmt: \"%d\", REC->pid\n",
};
// clang-format on

/* Both tracepoints' data, with the padding that perf's 32-bit size leaves. */
typedef struct __attribute__((packed)) {
  guint16 type;
  guint8 flags, preempt_count;
  guint32 common_pid;
  char gap[8], comm[16];
  guint32 pid, priority;
  guint64 state;
  char next_comm[16];
  guint32 next_pid, next_priority, padding;
} TraceData;

static const struct {
  const char *name;
  guint32 type;
  guint64 config, fields;
} events[N_FORGED_EVENTS] = {
    {.name = "sched:sched_switch",
     .type = PERF_TYPE_TRACEPOINT,
     .config = 300,
     .fields = PERF_SAMPLE_RAW},
    {.name = "sched:sched_waking",
     .type = PERF_TYPE_TRACEPOINT,
     .config = 301,
     .fields = PERF_SAMPLE_RAW},
    {.name = "dummy", .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY},
    {.name = "offcpu-time",
     .type = PERF_TYPE_SOFTWARE,
     .config = PERF_COUNT_SW_BPF_OUTPUT,
     .fields = PERF_SAMPLE_CALLCHAIN},
    {.name = "offcpu-time",
     .type = PERF_TYPE_SOFTWARE,
     .config = PERF_COUNT_SW_BPF_OUTPUT,
     .fields = PERF_SAMPLE_RAW},
};

static void
put_number(GByteArray *bytes, guint64 number, gsize size)
{
  g_byte_array_append(bytes, (guint8 *)&number, size);
}

#define put_u32(bytes, number) put_number(bytes, number, 4)
#define put_u64(bytes, number) put_number(bytes, number, 8)

static void
put_name(GByteArray *bytes, const char *name)
{
  g_byte_array_append(bytes, (const guint8 *)name, strlen(name) + 1);
}

static void
put_file(GByteArray *bytes, const char *text)
{
  put_u64(bytes, strlen(text));
  g_byte_array_append(bytes, (const guint8 *)text, strlen(text));
}

static guint64
id_of(ForgedEvent event, guint cpu)
{
  return 1 + event * N_CPUS + cpu;
}

static void
put_moment(GByteArray *body, Moment at)
{
  put_u32(body, at.tid ? FORGED_PID : 0);
  put_u32(body, at.tid);
  put_u64(body, at.time);
  put_u64(body, at.cpu);
}

/* Ends @body with a trailer. Its id of 0 stands for the file's first event. */
static void
add_record(GByteArray *data, guint32 type, guint16 misc, GByteArray *body, Moment at)
{
  put_moment(body, at);
  put_u64(body, 0);
  forge_record(data, type, misc, body->data, body->len);
}

static GByteArray *
start_sample(ForgedEvent event, Moment at, guint64 period)
{
  GByteArray *body = g_byte_array_new();

  put_u64(body, id_of(event, at.cpu));
  put_moment(body, at);
  put_u64(body, period);
  return body;
}

GByteArray *
forge_sched_new(guint n_threads)
{
  GByteArray *data = g_byte_array_new();

  for (guint i = 0; i < n_threads; i++) {
    g_autoptr(GByteArray) body = g_byte_array_new();

    put_u32(body, FORGED_PID);
    put_u32(body, FORGED_PID + i);
    put_name(body, "threads");
    add_record(data, PERF_RECORD_COMM, 0, body, (Moment){0});
  }
  return data;
}

static void
add_tracepoint(GByteArray *data, ForgedEvent event, Moment at, TraceData trace)
{
  g_autoptr(GByteArray) body = start_sample(event, at, 1);

  trace.type = events[event].config;
  trace.common_pid = at.tid;
  put_u32(body, sizeof trace);
  g_byte_array_append(body, (guint8 *)&trace, sizeof trace);
  forge_record(data, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL, body->data, body->len);
}

void
forge_sched_switch(GByteArray *data, Moment at, guint64 state, guint32 next)
{
  add_tracepoint(data, FORGED_SWITCH, at,
                 (TraceData){.pid = at.tid, .state = state, .next_pid = next});
}

void
forge_sched_waking(GByteArray *data, Moment at, guint32 woken, gboolean is_in_interrupt)
{
  add_tracepoint(data, FORGED_WAKING, at,
                 (TraceData){.pid = woken, .flags = is_in_interrupt ? 0x09 : 0x01});
}

void
forge_switch_record(GByteArray *data, Moment at, guint16 misc)
{
  g_autoptr(GByteArray) body = g_byte_array_new();

  put_u64(body, 0); /* the other thread */
  add_record(data, PERF_RECORD_SWITCH_CPU_WIDE, misc, body, at);
}

void
forge_loss(GByteArray *data, Moment at)
{
  g_autoptr(GByteArray) body = g_byte_array_new();

  put_u64(body, 0); /* the id */
  put_u64(body, 5);
  add_record(data, PERF_RECORD_LOST, 0, body, at);
}

static void
put_callchain(GByteArray *body)
{
  put_u64(body, 2);
  put_u64(body, PERF_CONTEXT_USER);
  put_u64(body, USER_ADDRESS);
}

void
forge_off_cpu(GByteArray *data, ForgedEvent event, guint64 time, guint32 pid, guint32 tid,
              guint64 length)
{
  gboolean is_raw = event == FORGED_OFF_CPU_RAW;
  g_autoptr(GByteArray) body =
      start_sample(event, (Moment){.time = time, .tid = is_raw ? 0 : tid}, is_raw ? 1 : length);

  if (is_raw) {
    put_u32(body, 6 * sizeof(guint64) + sizeof(guint32));
    put_u32(body, pid);
    put_u32(body, tid);
    put_u64(body, length);
  }
  put_callchain(body);
  if (is_raw) {
    put_u64(body, 0); /* the control group */
    put_u32(body, 0); /* padding */
  }
  forge_record(data, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, body->data, body->len);
}

static void
put_attr(GByteArray *bytes, ForgedEvent event)
{
  struct perf_event_attr attr = {
      .type = events[event].type,
      .size = sizeof attr,
      .config = events[event].config,
      .sample_period = 1,
      .sample_type = COMMON_FIELDS | PERF_SAMPLE_PERIOD | events[event].fields,
      .sample_id_all = 1,
      .context_switch = event == FORGED_RECORDS,
  };

  g_byte_array_append(bytes, (guint8 *)&attr, sizeof attr);
}

static void
put_tracing_data(GByteArray *bytes)
{
  put_name(bytes, "\027\010\104tracing0.6");
  put_number(bytes, 0, 1); /* little-endian */
  put_number(bytes, sizeof(guint64), 1);
  put_u32(bytes, 4096);
  put_name(bytes, "header_page");
  put_file(bytes, FIELD(" u64 timestamp", 0, 8) FIELD(" local_t commit", 8, 8));
  put_name(bytes, "header_event");
  put_file(bytes, "");
  put_u32(bytes, 0); /* ftrace's own events */
  put_u32(bytes, 1);
  put_name(bytes, "sched");
  put_u32(bytes, G_N_ELEMENTS(formats));
  for (guint i = 0; i < G_N_ELEMENTS(formats); i++)
    put_file(bytes, formats[i]);
  put_u64(bytes, 0); /* the sizes of the kernel's symbols and of its printk formats */
  put_file(bytes, "");
}

static void
put_event_names(GByteArray *bytes, guint chosen)
{
  put_u32(bytes, __builtin_popcount(chosen));
  put_u32(bytes, sizeof(struct perf_event_attr));
  for (ForgedEvent event = 0; event < N_FORGED_EVENTS; event++) {
    if (!(chosen & 1U << event))
      continue;
    put_attr(bytes, event);
    put_u32(bytes, 1);
    put_u32(bytes, strlen(events[event].name) + 1);
    put_name(bytes, events[event].name);
    put_u64(bytes, id_of(event, 0));
  }
}

/* The tracing data, the number of CPUs and the events' names, after the table of their places. */
static void
put_features(GByteArray *file, guint chosen)
{
  guint64 starts[4], table[3][2];
  guint table_offset = file->len;

  g_byte_array_set_size(file, file->len + sizeof table);
  starts[0] = file->len;
  put_tracing_data(file);
  starts[1] = file->len;
  put_u32(file, N_CPUS);
  put_u32(file, N_CPUS);
  starts[2] = file->len;
  put_event_names(file, chosen);
  starts[3] = file->len;
  for (guint i = 0; i < G_N_ELEMENTS(table); i++) {
    table[i][0] = starts[i];
    table[i][1] = starts[i + 1] - starts[i];
  }
  memcpy(file->data + table_offset, table, sizeof table);
}

void
forge_sched_save(const GByteArray *data, guint chosen, guint n_cpus, const char *path)
{
  struct {
    char magic[8];
    guint64 size, attr_size, attrs_offset, attrs_size, data_offset, data_size, unused[2];
    guint64 features[4];
  } header = {
      .size = sizeof header,
      .attr_size = sizeof(struct perf_event_attr) + 2 * sizeof(guint64),
      .data_size = data->len,
      .features = {1 << 1 | 1 << 7 | 1 << 12},
  };
  g_autoptr(GByteArray) file = g_byte_array_set_size(g_byte_array_new(), sizeof header);
  const char *seeds = g_getenv("FLAMEWATCH_SEEDS");

  for (guint i = 0; i < N_FORGED_EVENTS * N_CPUS; i++)
    put_u64(file, id_of(i / N_CPUS, i % N_CPUS));
  header.attrs_offset = file->len;
  for (ForgedEvent event = 0; event < N_FORGED_EVENTS; event++) {
    if (!(chosen & 1U << event))
      continue;
    put_attr(file, event);
    put_u64(file, sizeof header + (id_of(event, 0) - 1) * sizeof(guint64));
    put_u64(file, n_cpus * sizeof(guint64));
  }
  header.data_offset = file->len;
  header.attrs_size = header.data_offset - header.attrs_offset;
  g_byte_array_append(file, data->data, data->len);
  put_features(file, chosen);
  memcpy(header.magic, "PERFILE2", sizeof header.magic);
  memcpy(file->data, &header, sizeof header);
  forge_save(file, path);
  if (seeds && file->len <= MAX_SEED_BYTES) {
    g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_SHA1, file->data, file->len);
    g_autofree char *seed = g_build_filename(seeds, sum, NULL);

    forge_save(file, seed);
  }
}
