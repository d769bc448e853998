#include "tests/support/server-session.h"

#include "model/profile.h"
#include "session/writer.h"

#include <linux/perf_event.h>

#define SECOND 1000000000ULL
#define N_SERVER_THREADS 12
#define N_THREADS 14
#define N_SHARERS 2
#define SHARED_LINE 0x10000
#define PRIVATE_BYTES 0x1000

enum { MAIN, BUMP, SCAN, SET_LIMIT, SET_FLAG, SCRIBBLE, N_FUNCTIONS };

typedef struct {
  FwWriter *writer;
  FwDso dso;
  FwSymbol symbols[N_FUNCTIONS];
  FwFrame frames[N_FUNCTIONS];
  FwTask tasks[N_THREADS];
} Server;

static void
name_things(Server *server)
{
  static const char *const functions[N_FUNCTIONS] = {"main",      "bump",     "scan",
                                                     "set_limit", "set_flag", "scribble"};

  server->dso = (FwDso){.name = "server", .path = "/bin/server"};
  for (int i = 0; i < N_FUNCTIONS; i++) {
    server->symbols[i] = (FwSymbol){.name = functions[i], .dso = &server->dso, .is_named = TRUE};
    server->frames[i] = (FwFrame){
        .symbol = &server->symbols[i],
        .address = 0x1000 + i,
        .file = "/src/server.c",
        .line = i == SCRIBBLE ? SERVER_STRAY_LINE : 10 + i,
    };
  }
  for (int i = 0; i < N_THREADS; i++) {
    gboolean is_client = i >= N_SERVER_THREADS;

    server->tasks[i] = (FwTask){
        .pid = is_client ? 200 : 100,
        .tid = is_client ? 200 + i - N_SERVER_THREADS : 100 + i,
        .uid = -1,
        .gid = -1,
        .comm = is_client ? "client" : "server",
    };
  }
  server->tasks[N_SERVER_THREADS - 1].comm = SERVER_LONG_NAME;
}

static void
add_sample(Server *server, FwSample sample, int function, guint64 time)
{
  FwSink *sink = fw_writer_sink(server->writer);
  FwFrame *stack[] = {&server->frames[function], &server->frames[MAIN]};

  sample.frames = stack;
  sample.n_frames = G_N_ELEMENTS(stack);
  fw_values_set(&sample.values, FW_FIELD_TIME, time);
  fw_values_set(&sample.values, FW_FIELD_PERIOD, 1);
  sink->add(sink, &sample);
}

static void
add_access(Server *server, FwEvent *event, int thread, guint64 address, guint64 time)
{
  FwSample sample = {.event = event, .task = &server->tasks[thread]};
  gboolean is_store = thread < N_SHARERS;
  guint64 operation = is_store ? PERF_MEM_S(OP, STORE) : PERF_MEM_S(OP, LOAD);

  fw_values_set(&sample.values, FW_FIELD_ADDR, address);
  fw_values_set(&sample.values, FW_FIELD_WEIGHT, is_store ? 0 : thread);
  fw_values_set(&sample.values, FW_FIELD_DATA_SRC,
                operation | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, L1));
  add_sample(server, sample, is_store ? BUMP : SCAN, time);
}

static void
add_accesses(Server *server)
{
  FwEvent *event = fw_writer_add_event(server->writer, "accesses");

  event->addr_source = g_strdup("hardware");
  for (guint64 ms = 0; ms < 1000; ms++) {
    for (int thread = 0; thread < N_THREADS; thread++) {
      guint64 n_samples = 10ULL * (N_THREADS - thread);
      guint64 address = SHARED_LINE + (guint64)thread * (thread < N_SHARERS ? 8 : PRIVATE_BYTES);

      if (ms * n_samples % 1000 < n_samples)
        add_access(server, event, thread, address, ms * SECOND / 1000);
    }
  }
  add_access(server, event, N_THREADS - 1, SERVER_LONE_ADDRESS, SERVER_STRAY_NS);
}

static void
add_hit(Server *server, FwEvent *event, int function, guint64 value, guint64 time)
{
  FwSample sample = {.event = event, .task = &server->tasks[0]};

  fw_values_set(&sample.values, FW_FIELD_VALUE, value);
  fw_values_set(&sample.values, FW_FIELD_VALUE_SOURCE, FW_SOURCE_MEMORY);
  add_sample(server, sample, function, time);
}

/* The last hit is at the very end of the second. */
static FwEvent *
add_watchpoint(Server *server, const char *name, int function, guint n_hits)
{
  FwEvent *event = fw_writer_add_event(server->writer, name);

  event->watch = (FwWatch){
      .access = FW_ACCESS_WRITE,
      .address = 0x5000 + 8 * function,
      .length = 8,
      .type = FW_VALUE_SIGNED,
      .value_bytes = 8,
      .object = g_strdup(name),
  };
  for (guint i = 1; i <= n_hits; i++)
    add_hit(server, event, function, i % 50, SECOND * i / n_hits);
  return event;
}

void
server_session(const char *path)
{
  g_autoptr(FwWriter) writer = NULL;
  Server server;
  FwEvent *flag;

  g_assert_true(g_file_set_contents(path, "", 0, NULL));
  writer = fw_writer_new(path, FALSE, NULL);
  server.writer = writer;
  name_things(&server);
  add_accesses(&server);
  add_watchpoint(&server, "limit", SET_LIMIT, 300);
  flag = add_watchpoint(&server, "flag", SET_FLAG, 400);
  add_hit(&server, flag, SCRIBBLE, 666, SERVER_STRAY_NS);
  g_assert_true(fw_writer_finish(writer, NULL));
}
