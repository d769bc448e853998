#include "recorder/recording.h"

#include "base/output.h"
#include "live/filter-sink.h"
#include "live/live-files.h"
#include "live/origin.h"
#include "live/resident.h"
#include "model/profile.h"
#include "recorder/describe.h"
#include "recorder/reader.h"
#include "recorder/switch-waits.h"
#include "recorder/watches.h"
#include "session/session.h"
#include "system/processes.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>

/* How often the session is committed, and how often the helper is asked whether to stop. */
#define COMMIT_NS 250000000ULL
#define TICK_NS 20000000ULL
#define NS_PER_US 1000
/* The longest name that a thread has in perf's records. */
#define MAX_COMM_LENGTH 15

typedef struct {
  const FwRecordingSetup *setup;
  FwCapture *capture;
  GPtrArray *sources;
  FwStatus *status;
  FwWriter *writer;
  GPtrArray *events; /* the writer's, by source */
  GPtrArray *hits;   /* FwHits, for each watchpoint on data */
  FwLiveFiles files;
  FwFilterSink filter_sink;
  FwDecoder *decoder;
  FwSwitchWaits *switch_waits; /* NULL unless it has waits without BPF */
  FwWatches *watches;
  FwResidentPoll resident;
  guint64 start_ns;
} Recording;

/* SQLite opens files by name, so this finds the name under which the caller reaches @fd's inode. */
static char *
session_path(int fd, GError **error)
{
  g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", fd);
  g_autofree char *shown = g_file_read_link(link, NULL);
  g_autofree char *path = fw_current_path(fd);
  struct stat passed;

  if (!shown || fstat(fd, &passed) != 0 || !S_ISREG(passed.st_mode) || passed.st_size != 0)
    return fw_fail_null(error, FW_ERROR_OUTPUT,
                        _("The session is not an empty file. Pass a new one."));
  if (!path || access(path, R_OK | W_OK) != 0)
    return fw_fail_null(error, FW_ERROR_OUTPUT,
                        _("The recorder cannot reach “%s” with your rights. Choose a file in a "
                          "folder that you can write to."),
                        shown);
  return g_steal_pointer(&path);
}

static FwHits *
add_hits(Recording *recording, const FwSource *source)
{
  const FwEventSpec *spec = source->spec;
  FwHits *hits = fw_hits_new(&spec->watch, source->watch_feedback);

  if (spec->has_initial) {
    guint32 pid = fw_task_process(recording->setup->attachment->task_fd);

    fw_hits_set_initial(hits, pid, spec->initial);
  }
  g_ptr_array_add(recording->hits, hits);
  return hits;
}

static FwEvent *
add_event(Recording *recording, const FwSource *source)
{
  const FwEventSpec *spec = source->spec;
  FwEvent *event = fw_writer_add_event(recording->writer, spec->name);

  fw_watch_copy(&event->watch, &spec->watch);
  if (spec->is_decoded)
    event->addr_source = g_strdup("decoded");
  event->unit = g_strdup(spec->unit);
  event->scale = spec->scale;
  if (fw_filter_fields(source->filter))
    event->filter = fw_filter_print(source->filter);
  event->kernel_filter = g_strdup(source->kernel_clauses);
  /* Allocations are followed on whichever CPU they happen. */
  if (!spec->is_heap)
    event->cpus = g_strdup(recording->setup->request->cpus);
  g_ptr_array_add(recording->events, event);
  return event;
}

/* Gives the decoder a stream for each of @source's parts, and the ids of their counters. */
static void
add_streams(Recording *recording, const FwSource *source, FwEvent *event)
{
  const FwEventSpec *spec = source->spec;
  g_autofree FwStream **streams = g_new(FwStream *, spec->parts->len);
  FwHits *hits = NULL;

  if (fw_watch_has_values(&spec->watch))
    hits = add_hits(recording, source);
  for (guint i = 0; i < spec->parts->len; i++) {
    struct perf_event_attr layout = source->attrs[i];

    if (source->stack_is_in_note)
      layout.sample_type |= PERF_SAMPLE_STACK_USER;
    streams[i] = fw_decoder_add_stream(recording->decoder, &layout, event);
    streams[i]->stack_comes_apart = source->stack_is_in_note;
    streams[i]->hits = hits;
    streams[i]->is_decoded = spec->is_decoded;
    streams[i]->red_zone = source->red_zone_bytes;
    streams[i]->has_own_registers = source->has_own_registers;
    streams[i]->with_ids = source->with_ids;
    if (source->is_probed)
      fw_decoder_expect_waits(recording->decoder, streams[i]);
    if (spec->is_heap)
      fw_decoder_expect_heap(recording->decoder, streams[i]);
  }
  if (spec->watch.access)
    fw_watches_add(recording->watches, source, event, streams,
                   fw_task_process(recording->setup->attachment->task_fd));
  for (guint i = 0; i < source->counters->len; i++) {
    const FwCounter *counter = &g_array_index(source->counters, FwCounter, i);

    fw_decoder_add_id(recording->decoder, streams[counter->part], counter->id);
  }
}

static void
read_existing_thread(Recording *recording, int process_fd, guint32 pid, guint32 tid)
{
  const FwRecordingSetup *setup = recording->setup;
  FwMachine *machine = fw_decoder_machine(recording->decoder);
  g_autofree char *name = g_strdup_printf("task/%u/comm", tid);
  gsize length = 0;
  g_autofree char *comm = fw_task_read(process_fd, name, &length);

  if (!comm || length == 0)
    return;
  /* This cuts off the line's end, and what /proc adds to a kernel worker's name. */
  comm[MIN(length - 1, MAX_COMM_LENGTH)] = '\0';
  fw_machine_set_comm(machine, pid, tid, comm);
  /* Without BPF, no record has the ids. */
  if (setup->grant == FW_GRANT_NONE)
    fw_machine_set_ids(machine, pid, tid, setup->caller->uid, setup->caller->gid);
}

/* The first thread has no maps once it has ended, so the second is asked too. */
static char *
read_maps(Recording *recording, const GArray *tids)
{
  for (guint i = 0; i < MIN(tids->len, 2); i++) {
    guint32 tid = g_array_index(tids, guint32, i);
    g_autofree char *maps = fw_live_files_read(&recording->files, FW_OPEN_MAPS, tid);

    if (maps && *maps != '\0')
      return g_steal_pointer(&maps);
  }
  return NULL;
}

static void
read_existing_process(Recording *recording, guint32 pid)
{
  fw_autofd int fd = fw_task_open(pid);
  g_autoptr(GArray) tids = fw_thread_ids(fd);
  g_autofree char *maps = read_maps(recording, tids);

  for (guint i = 0; i < tids->len; i++)
    read_existing_thread(recording, fd, pid, g_array_index(tids, guint32, i));
  if (maps)
    fw_machine_map_text(fw_decoder_machine(recording->decoder), pid, maps);
}

/* A command that is still held runs the client's code, which is no part of the recording. */
static void
read_existing_execution(Recording *recording, guint32 pid)
{
  const FwRequest *request = recording->setup->request;
  FwExecutions *executions = fw_machine_executions(fw_decoder_machine(recording->decoder));
  FwTaskStat stat;

  if (request->target == FW_TARGET_COMMAND && !request->is_loaded) {
    if (fw_task_stat(recording->setup->attachment->task_fd, &stat))
      fw_executions_set_parent(executions, pid, stat.parent);
    return;
  }
  fw_executions_read_existing(executions, pid);
  if (fw_request_has_task(request))
    fw_executions_list(executions, pid);
}

static gboolean
samples_kernel(const Recording *recording)
{
  for (guint i = 0; i < recording->sources->len; i++) {
    const FwSource *source = recording->sources->pdata[i];

    if (source->with_kernel)
      return TRUE;
  }
  return FALSE;
}

/* Tells the decoder the names and mappings from before the recording, which no record will bring.
 */
static void
read_existing_state(Recording *recording)
{
  GArray *attached = recording->setup->attachment->processes;
  g_autoptr(GArray) pids = attached ? g_array_ref(attached) : fw_process_ids();

  for (guint i = 0; i < pids->len; i++) {
    read_existing_process(recording, g_array_index(pids, guint32, i));
    read_existing_execution(recording, g_array_index(pids, guint32, i));
  }
  if (samples_kernel(recording)) {
    char *kallsyms = fw_live_files_read(&recording->files, FW_OPEN_KALLSYMS, 0);

    if (kallsyms)
      fw_kernel_load_kallsyms(fw_decoder_stacks(recording->decoder)->kernel, kallsyms);
  }
}

static void
store_notes(Recording *recording, guint first)
{
  GPtrArray *notes = recording->status->notes;

  for (guint i = first; i < notes->len; i++)
    fw_writer_add_note(recording->writer, "%s", (const char *)notes->pdata[i]);
}

/* Brings the events' counts up to date, in the session and in the status. */
static void
account(Recording *recording, guint64 now, gboolean has_stopped)
{
  FwStatus *status = recording->status;

  status->elapsed_ns = now - recording->start_ns;
  fw_watches_account(recording->watches, now);
  g_ptr_array_set_size(status->events, 0);
  for (guint i = 0; i < recording->sources->len; i++) {
    FwEvent *event = recording->events->pdata[i];

    fw_capture_account(recording->capture, recording->sources->pdata[i], has_stopped, event);
    g_ptr_array_add(status->events, fw_event_copy(event));
  }
  fw_writer_set_meta(recording->writer, FW_META_END, "%" G_GUINT64_FORMAT, now);
}

static void
report_progress(const Recording *recording)
{
  const gboolean is_final = FALSE;

  fw_channel_send(recording->setup->helper,
                  g_variant_new("(b@a{sv})", is_final, fw_status_write(recording->status)), NULL);
}

/* The helper's end of the socket closes when it dies, which stops the recording too. */
static gboolean
was_stopped(Recording *recording)
{
  g_autoptr(GVariant) options = NULL;
  gint32 number;

  if (!g_socket_condition_check(recording->setup->helper, G_IO_IN | G_IO_HUP))
    return FALSE;
  options = fw_channel_receive(recording->setup->helper, FW_MESSAGE_STOP, NULL);
  if (!options) {
    fw_writer_set_meta(recording->writer, FW_META_ABANDONED, "1");
    return TRUE;
  }
  if (g_variant_lookup(options, "exit-status", "i", &number))
    fw_writer_set_meta(recording->writer, FW_META_EXIT_STATUS, "%d", number);
  if (g_variant_lookup(options, "exit-signal", "i", &number))
    fw_writer_set_meta(recording->writer, FW_META_EXIT_SIGNAL, "%d", number);
  return TRUE;
}

/* A command's end comes from its client, together with its exit status. */
static gboolean
target_has_ended(const Recording *recording)
{
  FwTargetKind target = recording->setup->request->target;
  FwTaskStat stat;

  if (target != FW_TARGET_PROCESS && target != FW_TARGET_THREAD)
    return FALSE;
  return !fw_task_stat(recording->setup->attachment->task_fd, &stat) || stat.has_ended;
}

static FwReader *
start(Recording *recording)
{
  FwReader *reader;

  /* Tracking starts before /proc is read, so that no change can fall between the two. A record from
   * before the reading only repeats it. */
  fw_capture_start_tracking(recording->capture);
  reader = fw_reader_start(recording->capture, recording->decoder);
  read_existing_state(recording);

  recording->start_ns = fw_capture_start(recording->capture);
  fw_writer_set_meta(recording->writer, FW_META_START, "%" G_GUINT64_FORMAT, recording->start_ns);
  fw_reader_watch_for_end(reader, recording->setup->helper, recording->start_ns,
                          recording->setup->request->duration_ns);
  for (guint i = 0; i < recording->sources->len; i++) {
    const FwSource *source = recording->sources->pdata[i];

    fw_filter_sink_add(&recording->filter_sink, source->filter,
                       fw_source_basis(source, recording->start_ns));
  }
  fw_watches_start(recording->watches, recording->start_ns);
  if (recording->switch_waits)
    fw_switch_waits_start(recording->switch_waits, recording->setup, recording->start_ns);
  account(recording, recording->start_ns, FALSE);
  report_progress(recording);
  return reader;
}

/* Returns when the time is up, the helper says so, the target ends, or a commit fails. The writer
 * reports that failure when it is finished. */
static void
decode_until_stopped(Recording *recording, FwReader *reader)
{
  guint64 duration = recording->setup->request->duration_ns;
  guint64 next_commit = recording->start_ns + COMMIT_NS;

  if (duration == 0)
    duration = G_MAXUINT64;
  while (TRUE) {
    guint64 now = fw_now_ns();
    guint64 elapsed = now - recording->start_ns;

    if (elapsed >= duration || was_stopped(recording))
      return;
    if (now >= next_commit) {
      next_commit = now + COMMIT_NS;
      if (recording->switch_waits)
        fw_switch_waits_release(recording->switch_waits, now);
      account(recording, now, FALSE);
      if (!fw_writer_commit(recording->writer, NULL) || target_has_ended(recording))
        return;
      report_progress(recording);
    }
    if (recording->setup->request->allocator.mean_bytes)
      fw_resident_poll(&recording->resident, recording->decoder, recording->writer);
    fw_reader_feed(reader, (gint64)(MIN(TICK_NS, duration - elapsed) / NS_PER_US));
  }
}

static void
stop(Recording *recording, FwReader *reader)
{
  GPtrArray *notes = recording->status->notes;
  guint n_stored_notes = notes->len;
  guint64 end_ns;

  end_ns = fw_reader_stop_capture(reader);
  fw_reader_finish(reader);
  if (recording->switch_waits)
    fw_switch_waits_finish(recording->switch_waits, end_ns, notes);
  account(recording, end_ns, TRUE);

  for (guint i = 0; i < recording->sources->len; i++)
    fw_describe_outcome(recording->sources->pdata[i], recording->events->pdata[i], notes);
  fw_describe_end(recording->capture, fw_decoder_stacks(recording->decoder), notes);
  store_notes(recording, n_stored_notes);
  /* The session has these with their watchpoints. */
  for (guint i = 0; i < recording->events->len; i++) {
    const FwEvent *event = recording->events->pdata[i];

    if (event->watch.caveat)
      g_ptr_array_add(notes, g_strdup_printf("%s: %s", event->name, event->watch.caveat));
  }
}

static gboolean
record(Recording *recording, GError **error)
{
  FwReader *reader;

  if (!fw_capture_prepare(recording->capture, error))
    return FALSE;
  fw_describe_start(recording->setup, recording->writer, recording->status->notes);
  store_notes(recording, 0);
  /* The file must be a session before the first sample is taken. */
  if (!fw_writer_begin(recording->writer, error))
    return FALSE;
  reader = start(recording);
  decode_until_stopped(recording, reader);
  stop(recording, reader);
  fw_origin_keep_code(recording->writer, fw_decoder_stacks(recording->decoder),
                      recording->setup->request->omits_code);
  return fw_writer_finish(recording->writer, error);
}

static FwExecutionOptions
execution_options(const FwRecordingSetup *setup)
{
  FwTargetKind target = setup->request->target;

  return (FwExecutionOptions){
      .only_sampled = target == FW_TARGET_THREAD || target == FW_TARGET_CGROUP,
      .omits_arguments = setup->request->omits_arguments,
      .awaits_mapping = TRUE,
      .reads_proc = setup->grant == FW_GRANT_NONE,
  };
}

/* Connects the decoder to the filter, and the filter to the writer. */
static void
build_pipeline(Recording *recording)
{
  const FwRecordingSetup *setup = recording->setup;
  struct utsname kernel;

  fw_live_files_init(&recording->files, setup->broker, setup->request->program_fd);
  fw_filter_sink_init(&recording->filter_sink, fw_writer_sink(recording->writer));
  recording->events = g_ptr_array_new();
  recording->hits = g_ptr_array_new_with_free_func((GDestroyNotify)fw_hits_free);
  recording->decoder = fw_decoder_new(&recording->files.file_source, &recording->filter_sink.sink);

  uname(&kernel);
  fw_stacks_set_arch(fw_decoder_stacks(recording->decoder), kernel.machine);
  fw_decoder_stacks(recording->decoder)->own_work.has_uprobes = setup->request->allocator.fd >= 0;
  fw_machine_use_local_cgroups(fw_decoder_machine(recording->decoder));
  fw_origin_keep_executions(recording->writer, recording->decoder, execution_options(setup));
  if (fw_request_sees_freed_blocks(setup->request))
    fw_decoder_keep_freed_blocks(recording->decoder);
  recording->watches =
      fw_watches_new(recording->decoder, recording->writer, &recording->filter_sink);
  /* The first stream gets the records whose counter the decoder does not know. */
  fw_decoder_add_stream(recording->decoder, fw_capture_tracking_attr(recording->capture), NULL);
  for (guint i = 0; i < recording->sources->len; i++) {
    const FwSource *source = recording->sources->pdata[i];
    FwEvent *event = add_event(recording, source);

    add_streams(recording, source, event);
    if (source->has_switches)
      recording->switch_waits =
          fw_switch_waits_new(recording->decoder, source, event, &recording->filter_sink.sink);
  }
}

void
fw_recording_run(const FwRecordingSetup *setup, FwStatus *status)
{
  g_autofree char *path = session_path(setup->request->session_fd, &status->error);
  Recording recording = {
      .setup = setup,
      .capture = setup->attachment->capture,
      .sources = fw_capture_sources(setup->attachment->capture),
      .status = status,
  };

  if (!path)
    return;
  recording.writer = fw_writer_new(path, TRUE, &status->error);
  if (!recording.writer)
    return;
  build_pipeline(&recording);
  if (!record(&recording, &status->error))
    fw_writer_list_stored_events(recording.writer, status->events);

  fw_writer_free(recording.writer);
  fw_session_remove_spent_log(setup->request->session_fd);
  g_clear_pointer(&recording.switch_waits, fw_switch_waits_free);
  fw_decoder_free(recording.decoder);
  fw_watches_free(recording.watches);
  fw_filter_sink_clear(&recording.filter_sink);
  g_ptr_array_unref(recording.events);
  g_ptr_array_unref(recording.hits);
}
