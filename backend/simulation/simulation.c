#include "simulation/simulation.h"

#include "base/text.h"
#include "live/filter-sink.h"
#include "live/live-files.h"
#include "live/origin.h"
#include "model/profile.h"
#include "simulation/geometry.h"
#include "simulation/receiver.h"
#include "simulation/valgrind.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

/* The longest that one call receives, so that a flood cannot hold up Stop. */
#define RECEIVE_NS 50000000ULL
/* The kernel grants up to net.core.wmem_max. The more it is, the less the program waits. */
#define SEND_BUFFER_BYTES (4 * 1024 * 1024)
/* The longest that the program waits for this process, which may be stopped or stuck. Reading a
 * large binary must fit in it. */
#define LONGEST_WAIT_SECONDS 30

#define add_note(notes, ...) g_ptr_array_add(notes, g_strdup_printf(__VA_ARGS__))

struct FwSimulation {
  const FwRequest *request;
  /* Its channel_fd is the command's end. That stays open here too, so that the channel ends only
   * when one side shuts it. */
  FwValgrindOptions options;
  int fd;
  int program_fd;
  FwFilter *filter;
  FwFilter *heap_filter; /* NULL unless the heap is sampled */
  FwStatus *status;
  guint64 start_ns;

  /* From fw_simulation_begin() on. */
  FwWriter *writer;
  FwEvent *event, *heap; /* the writer's; the second may be NULL */
  FwLiveFiles files;
  FwFilterSink filter_sink;
  FwDecoder *decoder;
  FwReceiver receiver;
  guint8 packet[FW_MAX_PACKET_BYTES];
};

static const FwEventSpec *
spec_of(const FwRequest *request)
{
  return request->events->pdata[0];
}

static guint32
stack_bytes_of(const FwRequest *request)
{
  if (request->call_graph == FW_CALL_GRAPH_NONE)
    return 0;
  return request->stack_bytes ? request->stack_bytes : FW_SIMULATED_MAX_STACK_BYTES;
}

static gboolean
open_channel(FwSimulation *simulation, GError **error)
{
  int buffer_bytes = SEND_BUFFER_BYTES;
  struct timeval longest_wait = {.tv_sec = LONGEST_WAIT_SECONDS};
  int ends[2];

  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
    return fw_fail(error, FW_ERROR_LIMIT,
                   _("The simulator cannot be started: %s. Close some programs."),
                   g_strerror(errno));
  simulation->fd = ends[0];
  simulation->options.channel_fd = ends[1];
  setsockopt(ends[1], SOL_SOCKET, SO_SNDBUF, &buffer_bytes, sizeof buffer_bytes);
  setsockopt(ends[1], SOL_SOCKET, SO_SNDTIMEO, &longest_wait, sizeof longest_wait);
  return TRUE;
}

static gboolean
parse_filter(const FwEventSpec *spec, FwFilter **filter, GError **error)
{
  *filter = fw_filter_parse(spec->filter ? spec->filter : "", NULL, error);
  return *filter != NULL;
}

FwSimulation *
fw_simulation_new(const FwRequest *request, const char *caches, const char *program, GError **error)
{
  g_autoptr(FwSimulation) simulation = g_new0(FwSimulation, 1);
  const FwEventSpec *heap = fw_request_find_heap(request);

  simulation->request = request;
  simulation->fd = -1;
  simulation->program_fd = open(program, O_RDONLY | O_CLOEXEC);
  simulation->status = fw_status_new();
  simulation->options = (FwValgrindOptions){
      .stack_bytes = stack_bytes_of(request),
      .least_block_bytes = request->allocator.least_bytes,
      .mean_heap_bytes = request->allocator.mean_bytes,
      .channel_fd = -1,
  };
  if (!fw_valgrind_is_available(error) || !fw_valgrind_can_run(program, error))
    return NULL;
  if (!fw_geometry_choose(caches, FW_CPU_CACHE_FOLDER, &simulation->options.caches, error))
    return NULL;
  if (!parse_filter(spec_of(request), &simulation->filter, error) ||
      (heap && !parse_filter(heap, &simulation->heap_filter, error)))
    return NULL;
  if (!open_channel(simulation, error))
    return NULL;
  return g_steal_pointer(&simulation);
}

void
fw_simulation_free(FwSimulation *simulation)
{
  if (simulation->writer) {
    /* The writer's thread borrows the decoder's frames, so the writer goes first. */
    fw_writer_free(simulation->writer);
    fw_receiver_clear(&simulation->receiver);
    fw_decoder_free(simulation->decoder);
    fw_filter_sink_clear(&simulation->filter_sink);
  }
  fw_close(&simulation->fd);
  fw_close(&simulation->options.channel_fd);
  fw_close(&simulation->program_fd);
  g_clear_pointer(&simulation->filter, fw_filter_free);
  g_clear_pointer(&simulation->heap_filter, fw_filter_free);
  g_clear_pointer(&simulation->status, fw_status_free);
  g_free(simulation);
}

GStrv
fw_simulation_arguments(const FwSimulation *simulation)
{
  return fw_valgrind_arguments(&simulation->options);
}

int
fw_simulation_command_fd(const FwSimulation *simulation)
{
  return simulation->options.channel_fd;
}

int
fw_simulation_fd(const FwSimulation *simulation)
{
  return simulation->fd;
}

gboolean
fw_simulation_has_started(const FwSimulation *simulation)
{
  return simulation->receiver.has_started;
}

const FwStatus *
fw_simulation_status(const FwSimulation *simulation)
{
  return simulation->status;
}

FwStatus *
fw_simulation_steal_status(FwSimulation *simulation)
{
  return g_steal_pointer(&simulation->status);
}

static void
store_notes_from(FwSimulation *simulation, guint first)
{
  const GPtrArray *notes = simulation->status->notes;

  for (guint i = first; i < notes->len; i++)
    fw_writer_add_note(simulation->writer, "%s", (char *)notes->pdata[i]);
}

static void
describe_start(FwSimulation *simulation)
{
  const FwRequest *request = simulation->request;
  g_autofree char *caches = fw_caches_print(&simulation->options.caches);
  g_autofree char *sizes = fw_caches_describe(&simulation->options.caches);
  GPtrArray *notes = simulation->status->notes;
  FwWriter *writer = simulation->writer;

  fw_origin_describe_machine(writer);
  fw_writer_set_meta(writer, FW_META_CACHES, "%s", caches);
  fw_writer_set_meta(writer, FW_META_SOURCE, "record");
  fw_writer_set_meta(writer, FW_META_TARGET, "%s", request->description);
  if (!request->omits_arguments)
    fw_writer_set_meta(writer, FW_META_COMMAND, "%s", request->description);
  fw_writer_set_meta(writer, FW_META_START, "%" G_GUINT64_FORMAT, simulation->start_ns);

  add_note(
      notes,
      _("Cache levels are simulated, with %s. The command runs under Valgrind, one thread at a "
        "time and many times slower, so times are those of the simulation."),
      sizes);
  if (request->allocator.least_bytes) {
    fw_writer_set_meta(writer, FW_META_NAMED_BYTES, "%" G_GUINT64_FORMAT,
                       request->allocator.least_bytes);
    g_ptr_array_add(notes, fw_allocator_describe_names(&request->allocator));
  }
  store_notes_from(simulation, 0);
}

static FwEvent *
add_event(FwSimulation *simulation, const FwEventSpec *spec, const FwFilter *filter)
{
  FwEvent *event = fw_writer_add_event(simulation->writer, spec->name);

  event->unit = g_strdup(spec->unit);
  if (fw_filter_fields(filter))
    event->filter = fw_filter_print(filter);
  fw_filter_sink_add(&simulation->filter_sink, filter, (FwBasis){.start_ns = simulation->start_ns});
  return event;
}

static void
account(FwSimulation *simulation)
{
  FwStatus *status = simulation->status;
  FwEvent *event = simulation->event;
  guint64 now = fw_now_ns();

  status->elapsed_ns = now - simulation->start_ns;
  event->has_count = TRUE;
  event->count = simulation->receiver.n_accesses;
  event->time_enabled = status->elapsed_ns;
  event->time_running = status->elapsed_ns;
  g_ptr_array_set_size(status->events, 0);
  g_ptr_array_add(status->events, fw_event_copy(event));
  if (simulation->heap)
    g_ptr_array_add(status->events, fw_event_copy(simulation->heap));
  fw_writer_set_meta(simulation->writer, FW_META_END, "%" G_GUINT64_FORMAT, now);
}

gboolean
fw_simulation_begin(FwSimulation *simulation, const char *path, GError **error)
{
  const FwEventSpec *heap = fw_request_find_heap(simulation->request);
  FwWriter *writer = fw_writer_new(path, TRUE, error);

  if (!writer)
    return FALSE;
  simulation->writer = writer;
  simulation->start_ns = fw_now_ns();

  fw_live_files_init(&simulation->files, NULL, simulation->program_fd);
  fw_filter_sink_init(&simulation->filter_sink, fw_writer_sink(writer));
  simulation->event = add_event(simulation, spec_of(simulation->request), simulation->filter);
  simulation->event->addr_source = g_strdup(FW_SIMULATED);
  simulation->decoder =
      fw_decoder_new(&simulation->files.file_source, &simulation->filter_sink.sink);
  fw_stacks_set_arch(fw_decoder_stacks(simulation->decoder), "x86_64");
  fw_origin_keep_executions(
      writer, simulation->decoder,
      (FwExecutionOptions){.omits_arguments = simulation->request->omits_arguments});
  fw_receiver_init(&simulation->receiver, simulation->decoder, simulation->event,
                   simulation->options.stack_bytes > 0);
  if (heap) {
    simulation->heap = add_event(simulation, heap, simulation->heap_filter);
    fw_receiver_expect_heap(&simulation->receiver, simulation->heap, heap->period);
  }

  /* So that the file is a session before the first sample. */
  describe_start(simulation);
  account(simulation);
  return fw_writer_begin(writer, error);
}

/* Whether no process can send any more. */
static gboolean
has_hung_up(const FwSimulation *simulation)
{
  struct pollfd channel = {.fd = simulation->fd, .events = POLLRDHUP};

  return poll(&channel, 1, 0) > 0;
}

typedef enum { GOT_PACKET, GOT_NOTHING_YET, GOT_THE_END } Arrival;

static Arrival
receive_packet(FwSimulation *simulation)
{
  gssize length = recv(simulation->fd, simulation->packet, sizeof simulation->packet, MSG_DONTWAIT);

  if (length > 0) {
    fw_receiver_feed(&simulation->receiver, simulation->packet, length);
    return GOT_PACKET;
  }
  if (length < 0)
    return errno == EAGAIN || errno == EINTR ? GOT_NOTHING_YET : GOT_THE_END;

  /* Valgrind's log writes empty packets, which read like the end. It is the end only if no process
   * can send any more, and no bytes wait. */
  if (has_hung_up(simulation)) {
    int waiting = 0;

    ioctl(simulation->fd, FIONREAD, &waiting);
    if (waiting == 0)
      return GOT_THE_END;
  }
  return GOT_PACKET;
}

gboolean
fw_simulation_receive(FwSimulation *simulation)
{
  guint64 deadline = fw_now_ns() + RECEIVE_NS;
  Arrival arrival = GOT_PACKET;

  while (arrival == GOT_PACKET && fw_now_ns() < deadline)
    arrival = receive_packet(simulation);
  return arrival != GOT_THE_END;
}

/* Makes every send fail from now on, and takes what was sent before. */
static void
close_channel(FwSimulation *simulation)
{
  shutdown(simulation->fd, SHUT_RDWR);
  while (receive_packet(simulation) == GOT_PACKET)
    continue;
}

static guint64
session_bytes(const char *path)
{
  g_autofree char *log = g_strconcat(path, "-wal", NULL);
  guint64 bytes = 0;
  struct stat info;

  if (stat(path, &info) == 0)
    bytes += info.st_size;
  if (stat(log, &info) == 0)
    bytes += info.st_size;
  return bytes;
}

/* The heap's samples cannot be thinned, and must not take the room of the accesses. */
static guint64
bytes_of_accesses(const FwSimulation *simulation, const char *path)
{
  double bytes = (double)session_bytes(path);
  double n_accesses = (double)simulation->event->counts.kept;

  if (simulation->heap && simulation->heap->counts.kept > 0)
    bytes *= n_accesses / (n_accesses + (double)simulation->heap->counts.kept);
  return (guint64)bytes;
}

void
fw_simulation_commit(FwSimulation *simulation, const char *path)
{
  FwStatus *status = simulation->status;

  if (status->error)
    return;
  account(simulation);
  fw_thinning_review(&simulation->receiver.thinning, status->elapsed_ns,
                     bytes_of_accesses(simulation, path), simulation->event->counts.kept);
  if (!fw_writer_commit(simulation->writer, &status->error))
    close_channel(simulation);
}

/* Says if the session lacks a part of the run. The channel must not have been closed for the end.
 */
static void
describe_missed_part(FwSimulation *simulation, gboolean command_has_ended)
{
  GPtrArray *notes = simulation->status->notes;
  guint first_new = notes->len;
  gboolean was_given_up = has_hung_up(simulation);

  /* From now on, only simulated processes have this end. */
  fw_close(&simulation->options.channel_fd);
  if (was_given_up)
    add_note(notes,
             _("Flamewatch took no samples for %d seconds, so the command went on without it. The "
               "rest of the run is missing from the samples and from the count."),
             LONGEST_WAIT_SECONDS);
  else if (command_has_ended && !has_hung_up(simulation))
    add_note(notes, _("The command left processes behind. They run on under Valgrind, slowly, and "
                      "are no longer recorded. To record a server, keep it in the foreground."));
  store_notes_from(simulation, first_new);
}

/* Sets @error if Valgrind ended the program. */
static void
describe_end(FwSimulation *simulation, GError **error)
{
  const FwReceiver *receiver = &simulation->receiver;
  char *missing = fw_origin_describe_missing(fw_decoder_stacks(simulation->decoder));
  GPtrArray *notes = simulation->status->notes;
  guint first_new = notes->len;

  fw_binaries_note_shortcomings(fw_decoder_stacks(simulation->decoder)->binaries, notes);
  for (guint i = 0; i < receiver->unfollowed->len; i++) {
    g_autofree char *path = fw_printable(receiver->unfollowed->pdata[i]);

    add_note(notes,
             _("“%s” and its children ran without the simulator, because it gains privileges, "
               "cannot be read, is not for x86-64, or is confined so that Valgrind cannot start."),
             path);
  }
  if (receiver->n_damaged > 0)
    add_note(notes, _("Some of the simulator’s messages were damaged, so samples are missing. The "
                      "program may have written to memory that is not its own."));
  if (missing)
    g_ptr_array_add(notes, missing);
  if (!fw_valgrind_log_explain(receiver->log, notes, error))
    fw_writer_add_note(simulation->writer, "%s", (*error)->message);
  store_notes_from(simulation, first_new);
}

void
fw_simulation_finish(FwSimulation *simulation, const int *wait_status)
{
  FwStatus *status = simulation->status;
  g_autoptr(GError) failure = NULL;

  /* After a failure to write, the channel is closed already, and the error says why. */
  if (!status->error)
    describe_missed_part(simulation, wait_status != NULL);
  close_channel(simulation);
  account(simulation);
  describe_end(simulation, &failure);
  if (wait_status && WIFEXITED(*wait_status))
    fw_writer_set_meta(simulation->writer, FW_META_EXIT_STATUS, "%d", WEXITSTATUS(*wait_status));
  else if (wait_status)
    fw_writer_set_meta(simulation->writer, FW_META_EXIT_SIGNAL, "%d", WTERMSIG(*wait_status));

  if (!status->error) {
    fw_origin_keep_code(simulation->writer, fw_decoder_stacks(simulation->decoder),
                        simulation->request->omits_code);
    fw_writer_finish(simulation->writer, &status->error);
  }
  if (status->error)
    fw_writer_list_stored_events(simulation->writer, status->events);
  else
    status->error = g_steal_pointer(&failure);
}
