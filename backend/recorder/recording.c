#include "recorder/recording.h"

#include "isa/sampled-registers.h"
#include "model/profile.h"
#include "recorder/describe.h"
#include "recorder/filter-sink.h"
#include "recorder/live-files.h"
#include "recorder/reader.h"
#include "system/processes.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#define COMMIT_NS 250000000ULL
#define TICK_NS 20000000ULL

typedef struct {
  const FwRecordingSetup *setup;
  FwCapture *capture;
  GPtrArray *sources;
  FwStatus *status;
  FwWriter *writer;
  GPtrArray *events; /* the writer's */
  GPtrArray *hits;
  FwLiveFiles file_source;
  FwFilterSink filter_sink;
  FwDecoder *decoder;
  guint64 start_ns;
} Recording;

/* SQLite opens files by name, so this finds the name under which the caller reaches @fd's inode. */
static char *
session_path(int fd, GError **error)
{
  g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", fd);
  g_autofree char *path = g_file_read_link(link, NULL);
  struct stat passed, named;

  if (!path || fstat(fd, &passed) != 0 || !S_ISREG(passed.st_mode) || passed.st_size != 0)
    return fw_fail_null(error, FW_ERROR_OUTPUT,
                        _("The session is not an empty file. Pass a new one."));
  if (lstat(path, &named) != 0 || named.st_dev != passed.st_dev || named.st_ino != passed.st_ino ||
      access(path, R_OK | W_OK) != 0)
    return fw_fail_null(error, FW_ERROR_OUTPUT,
                        _("The recorder cannot reach “%s” with your rights. Choose a file in a "
                          "folder that you can write to."),
                        path);
  return g_steal_pointer(&path);
}

static FwHits *
add_hits(Recording *recording, const FwSource *source)
{
  const FwEventSpec *spec = source->spec;
  FwHits *hits = fw_hits_new(
      &spec->watch, source->sampler ? fw_sampler_watch(source->sampler) : NULL, source->per_task);

  if (spec->has_initial)
    fw_hits_set_initial(hits, fw_task_process(recording->setup->attachment->task_fd),
                        spec->initial);
  g_ptr_array_add(recording->hits, hits);
  return hits;
}

static void
add_event(Recording *recording, const FwSource *source)
{
  const FwEventSpec *spec = source->spec;
  FwEvent *event = fw_writer_add_event(recording->writer, spec->name);
  g_autofree FwStream **streams = g_new(FwStream *, spec->parts->len);

  FwHits *hits = fw_watch_has_values(&spec->watch) ? add_hits(recording, source) : NULL;

  fw_watch_copy(&event->watch, &spec->watch);
  event->addr_source = spec->is_decoded ? g_strdup("decoded") : NULL;
  event->unit = g_strdup(spec->unit);
  event->scale = spec->scale;
  event->filter =
      spec->filter && fw_filter_fields(source->filter) ? fw_filter_print(source->filter) : NULL;
  event->kernel_filter = g_strdup(source->kernel_clauses);
  event->cpus = g_strdup(recording->setup->request->cpus);
  g_ptr_array_add(recording->events, event);
  for (guint i = 0; i < spec->parts->len; i++) {
    streams[i] = fw_decoder_add_stream(recording->decoder, &source->attrs[i], event);
    streams[i]->hits = hits;
    streams[i]->is_decoded = spec->is_decoded;
    streams[i]->red_zone = source->sampler ? FW_RED_ZONE : 0;
    streams[i]->with_ids = source->with_ids;
  }
  for (guint i = 0; i < source->counters->len; i++) {
    const FwCounter *counter = &g_array_index(source->counters, FwCounter, i);

    fw_decoder_add_id(recording->decoder, streams[counter->part], counter->id);
  }
}

/* What a process was called, and had mapped, before any record. */
static void
seed_process(Recording *recording, guint32 pid)
{
  const FwRecordingSetup *setup = recording->setup;
  FwMachine *machine = fw_decoder_machine(recording->decoder);
  fw_autofd int fd = fw_task_open(pid);
  g_autoptr(GArray) tids = fw_thread_ids(fd);
  g_autofree char *maps = NULL;

  for (guint i = 0; i < tids->len; i++) {
    guint32 tid = g_array_index(tids, guint32, i);
    g_autofree char *name = g_strdup_printf("task/%u/comm", tid);
    gsize length = 0;
    g_autofree char *comm = fw_task_read(fd, name, &length);

    /* The first thread has none once it has ended. */
    if (i < 2 && (!maps || !*maps)) {
      g_free(maps);
      maps = fw_live_files_read(&recording->file_source, FW_OPEN_MAPS, tid);
    }
    if (!comm || length == 0)
      continue;
    /* Without the line's end, and without what /proc adds to a kernel worker's 15 bytes. */
    comm[MIN(length - 1, 15)] = '\0';
    fw_machine_set_comm(machine, pid, tid, comm);
    if (setup->grant == FW_GRANT_NONE)
      fw_machine_set_ids(machine, pid, tid, setup->caller->uid, setup->caller->gid);
  }
  if (maps)
    fw_machine_map_text(machine, pid, maps);
}

static void
seed(Recording *recording)
{
  GArray *known = recording->setup->attachment->processes;
  g_autoptr(GArray) pids = known ? g_array_ref(known) : fw_process_ids();
  gboolean with_kernel = FALSE;
  char *kallsyms;

  for (guint i = 0; i < pids->len; i++)
    seed_process(recording, g_array_index(pids, guint32, i));
  for (guint i = 0; i < recording->sources->len; i++)
    with_kernel |= ((FwSource *)recording->sources->pdata[i])->with_kernel;
  if (with_kernel && (kallsyms = fw_live_files_read(&recording->file_source, FW_OPEN_KALLSYMS, 0)))
    fw_kernel_load_kallsyms(fw_decoder_stacks(recording->decoder)->kernel, kallsyms);
}

static void
store_notes(Recording *recording, guint from)
{
  for (guint i = from; i < recording->status->notes->len; i++)
    fw_writer_add_note(recording->writer, "%s", (char *)recording->status->notes->pdata[i]);
}

static void
account(Recording *recording, guint64 now, gboolean has_stopped)
{
  FwStatus *status = recording->status;

  status->elapsed_ns = now - recording->start_ns;
  g_ptr_array_set_size(status->events, 0);
  for (guint i = 0; i < recording->sources->len; i++) {
    FwEvent *event = recording->events->pdata[i];

    fw_source_account(recording->sources->pdata[i], has_stopped, event);
    if (has_stopped && fw_capture_had_doubles(recording->capture))
      event->has_count = FALSE;
    g_ptr_array_add(status->events, fw_event_copy(event));
  }
  fw_writer_set_meta(recording->writer, FW_META_END, "%" G_GUINT64_FORMAT, now);
}

static void
report(const Recording *recording)
{
  fw_channel_send(recording->setup->helper,
                  g_variant_new("(b@a{sv})", FALSE, fw_status_write(recording->status)), NULL);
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
  if (!options)
    fw_writer_set_meta(recording->writer, FW_META_ABANDONED, "1");
  if (options && g_variant_lookup(options, "exit-status", "i", &number))
    fw_writer_set_meta(recording->writer, FW_META_EXIT_STATUS, "%d", number);
  if (options && g_variant_lookup(options, "exit-signal", "i", &number))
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

static void
follow(Recording *recording, FwReader *reader)
{
  guint64 duration = recording->setup->request->duration_ns;
  guint64 next_commit = recording->start_ns + COMMIT_NS;

  for (guint64 now;
       (now = fw_now_ns()) - recording->start_ns < (duration ? duration : G_MAXUINT64) &&
       !was_stopped(recording);) {
    if (now >= next_commit) {
      next_commit = now + COMMIT_NS;
      account(recording, now, FALSE);
      if (!fw_writer_commit(recording->writer, NULL) || target_has_ended(recording))
        return;
      report(recording);
    }
    fw_reader_feed(
        reader,
        (gint64)(MIN(TICK_NS, duration ? duration - (now - recording->start_ns) : TICK_NS) / 1000));
  }
}

static gboolean
record(Recording *recording, GError **error)
{
  FwStatus *status = recording->status;
  FwReader *reader;
  guint64 end_ns;
  guint n_notes;

  fw_describe_start(recording->setup, recording->writer, status->notes);
  store_notes(recording, 0);
  /* So that the file is a session before the first sample. */
  if (!fw_writer_commit(recording->writer, error) || !fw_writer_sync(recording->writer, error))
    return FALSE;
  /* Records from before the seed only repeat it; none can fall between the two. */
  fw_capture_start_tracking(recording->capture);
  reader = fw_reader_start(recording->capture, recording->decoder);
  seed(recording);
  recording->start_ns = fw_capture_start(recording->capture);
  fw_writer_set_meta(recording->writer, FW_META_START, "%" G_GUINT64_FORMAT, recording->start_ns);
  for (guint i = 0; i < recording->sources->len; i++)
    fw_filter_sink_add(
        &recording->filter_sink, ((FwSource *)recording->sources->pdata[i])->filter,
        (FwBasis){recording->start_ns, ((FwEvent *)recording->events->pdata[i])->watch.type});
  account(recording, recording->start_ns, FALSE);
  report(recording);

  follow(recording, reader);

  fw_capture_stop(recording->capture);
  end_ns = fw_now_ns();
  fw_reader_finish(reader);
  account(recording, end_ns, TRUE);
  n_notes = status->notes->len;
  for (guint i = 0; i < recording->sources->len; i++)
    fw_describe_outcome(recording->sources->pdata[i], recording->events->pdata[i], status->notes);
  fw_describe_end(recording->capture, fw_decoder_stacks(recording->decoder), status->notes);
  store_notes(recording, n_notes);
  return fw_writer_finish(recording->writer, error);
}

void
fw_recording_run(const FwRecordingSetup *setup, FwStatus *status)
{
  Recording recording = {setup, setup->attachment->capture,
                         fw_capture_sources(setup->attachment->capture), status};
  g_autofree char *path = session_path(setup->request->session_fd, &status->error);
  struct utsname kernel;

  if (!path || !(recording.writer = fw_writer_new(path, TRUE, &status->error)))
    return;
  uname(&kernel);
  fw_live_files_init(&recording.file_source, setup->broker, setup->request->program_fd);
  fw_filter_sink_init(&recording.filter_sink);
  recording.filter_sink.next = fw_writer_sink(recording.writer);
  recording.events = g_ptr_array_new();
  recording.hits = g_ptr_array_new_with_free_func((GDestroyNotify)fw_hits_free);
  recording.decoder =
      fw_decoder_new(&recording.file_source.file_source, &recording.filter_sink.sink);
  fw_stacks_set_arch(fw_decoder_stacks(recording.decoder), kernel.machine);
  fw_machine_use_local_cgroups(fw_decoder_machine(recording.decoder));
  fw_decoder_add_stream(recording.decoder, fw_capture_tracking_attr(recording.capture), NULL);
  for (guint i = 0; i < recording.sources->len; i++)
    add_event(&recording, recording.sources->pdata[i]);

  fw_decoder_follow_allocations(recording.decoder, FW_SAMPLED_REGISTERS);
  record(&recording, &status->error);

  fw_writer_free(recording.writer);
  fw_decoder_free(recording.decoder);
  fw_filter_sink_clear(&recording.filter_sink);
  g_ptr_array_unref(recording.events);
  g_ptr_array_unref(recording.hits);
}
