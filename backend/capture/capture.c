/* Ties the events, the rings and the probes of a recording together.
 *
 * Every sample that the kernel took is accounted for as filtered, kept or lost. With BPF, the
 * sampler counts what passed its filter, this file counts what arrived, and the difference was
 * lost. Without BPF, perf's own reports of losses are added up. Tracking records and the records of
 * other probes belong to no event, so their losses become notes for the user. */
#include "capture/capture.h"

#include "base/int-map.h"
#include "capture/allocations/allocations.h"
#include "capture/arguments/arguments.h"
#include "capture/family/family.h"
#include "capture/perf/duplicates.h"
#include "capture/perf/trial.h"
#include "capture/preload/preload.h"
#include "capture/probe/loader.h"
#include "capture/sampler/sampler.h"
#include "capture/waits/waits.h"
#include "capture/watch/steered.h"
#include "capture/watch/watch.h"
#include "system/cpus.h"

#include <sys/ioctl.h>

/* Every probe, in the order in which they are loaded and called. */
static const FwProbeOps *const all_probes[] = {
    &fw_family_ops,      &fw_sampler_ops, &fw_watch_ops, &fw_steered_ops,
    &fw_allocations_ops, &fw_preload_ops, &fw_waits_ops, &fw_arguments_ops,
};

/* A thread that starts while its parent's counter is being enabled can inherit it disabled, and a
 * context switch may then hand that copy to the parent. Enabling again reaches it. */
#define ENABLE_ROUNDS 4

/* The size of each CPU's ring for samples. It is larger if samples hold their stacks themselves. */
#define MIB (1024 * 1024UL)
#define USUAL_RING_BYTES (8 * MIB)
#define LARGE_RING_BYTES (32 * MIB)
#define ALL_RINGS_BYTES (512 * MIB)

struct FwCapture {
  FwCaptureOptions options;
  GArray *cpus; /* all that are online */
  GPtrArray *sources;
  GPtrArray *left_out; /* a sentence on each optional event or probe that failed */
  FwIntMap ids;        /* a counter's id to 1 + its source's index */
  FwRings *rings;
  GPtrArray *probes; /* the wanted ones, by their numbers */
  struct perf_event_attr tracking;
  GArray *trackers; /* descriptors */
  guint marked_trackers[FW_N_MARKS];

  /* Used by the reading thread. */
  const FwRecordOutput *output;
  guint64 lost_tracking;
  FwDuplicates *duplicates; /* NULL unless they are expected */
  gboolean had_duplicates;
};

static gboolean
make_sources(FwCapture *capture, GPtrArray *specs, const GArray *cpus, GError **error)
{
  g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < specs->len; i++) {
    FwEventSpec *spec = specs->pdata[i];
    g_autoptr(GError) cause = NULL;
    FwSource *source = fw_source_new(capture->sources->len, spec, &capture->options, cpus, &cause);

    if (source) {
      /* A substitute may have the name of another event. */
      fw_event_make_name_unique(names, &spec->name);
      g_ptr_array_add(capture->sources, source);
    } else if (spec->is_optional && capture->sources->len > 0 && cause->code != FW_ERROR_FILTER) {
      g_ptr_array_add(capture->left_out,
                      g_strdup_printf(_("%s did not open, and was left out."), spec->name));
    } else {
      g_propagate_error(error, g_steal_pointer(&cause));
      return FALSE;
    }
  }
  return TRUE;
}

static struct perf_event_attr
make_tracking_attr(GPtrArray *specs, const FwCaptureOptions *options)
{
  struct perf_event_attr attr = fw_attr_base(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);

  attr.mmap = 1;
  attr.mmap2 = 1;
  attr.comm = 1;
  attr.comm_exec = 1;
  attr.task = 1;
  attr.cgroup = fw_trial_cgroups();
  attr.read_format = fw_trial_lost_totals() ? PERF_FORMAT_LOST : 0;
  attr.inherit = options->per_task;
  attr.enable_on_exec = options->on_exec;
  for (guint i = 0; i < specs->len; i++) {
    const FwEventSpec *spec = specs->pdata[i];

    if (FW_HAS(fw_event_fields(spec), FW_FIELD_ADDR) && !spec->is_heap)
      attr.mmap_data = 1;
  }
  return attr;
}

static gsize
choose_ring_bytes(const FwCapture *capture)
{
  gsize size = USUAL_RING_BYTES;

  for (guint i = 0; i < capture->sources->len; i++) {
    const FwSource *source = capture->sources->pdata[i];

    if (source->attrs[0].sample_stack_user > 0)
      size = LARGE_RING_BYTES;
  }
  while (size > MIB && size * capture->cpus->len > ALL_RINGS_BYTES)
    size /= 2;
  return size;
}

static gboolean
load_probes(FwCapture *capture, GError **error)
{
  fw_bpf_redirect_log();
  for (guint i = 0; i < G_N_ELEMENTS(all_probes); i++) {
    const FwProbeOps *ops = all_probes[i];
    FwProbeSetup setup = {
        .options = &capture->options,
        .sources = capture->sources,
        .rings = capture->rings,
        .probes = capture->probes,
        .number = capture->probes->len,
    };
    g_autoptr(GError) cause = NULL;
    FwProbe *probe;

    if (!ops->is_wanted(&setup))
      continue;
    probe = ops->load(&setup, &cause);
    if (probe) {
      probe->ops = ops;
      g_ptr_array_add(capture->probes, probe);
    } else if (ops->is_optional && ops->is_optional(&setup)) {
      g_ptr_array_add(capture->left_out, g_strdup(cause->message));
    } else {
      g_propagate_error(error, g_steal_pointer(&cause));
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean
set_up(FwCapture *capture, GPtrArray *specs, GError **error)
{
  g_autoptr(GArray) chosen_cpus = fw_cpus_online(capture->options.cpus, error);

  if (!chosen_cpus)
    return FALSE;
  capture->cpus = fw_cpus_online(NULL, error);
  if (!capture->cpus || !make_sources(capture, specs, chosen_cpus, error))
    return FALSE;
  capture->tracking = make_tracking_attr(specs, &capture->options);
  capture->rings = fw_rings_new(capture->cpus, choose_ring_bytes(capture), capture->sources->len,
                                capture->options.is_privileged, error);
  if (!capture->rings)
    return FALSE;
  return load_probes(capture, error);
}

static void
free_probe(gpointer data)
{
  FwProbe *probe = data;

  probe->ops->free(probe);
}

FwCapture *
fw_capture_new(GPtrArray *specs, const FwCaptureOptions *options, GError **error)
{
  FwCapture *capture = g_new0(FwCapture, 1);

  capture->options = *options;
  capture->sources = g_ptr_array_new_with_free_func((GDestroyNotify)fw_source_free);
  capture->left_out = g_ptr_array_new_with_free_func(g_free);
  capture->probes = g_ptr_array_new_with_free_func(free_probe);
  capture->trackers = g_array_new(FALSE, FALSE, sizeof(int));
  g_array_set_clear_func(capture->trackers, (GDestroyNotify)fw_close);
  if (!set_up(capture, specs, error)) {
    fw_capture_free(capture);
    return NULL;
  }
  return capture;
}

void
fw_capture_free(FwCapture *capture)
{
  g_ptr_array_unref(capture->probes);
  g_ptr_array_unref(capture->sources);
  g_ptr_array_unref(capture->left_out);
  g_array_unref(capture->trackers);
  g_clear_pointer(&capture->rings, fw_rings_free);
  g_clear_pointer(&capture->cpus, g_array_unref);
  g_clear_pointer(&capture->duplicates, fw_duplicates_free);
  fw_int_map_clear(&capture->ids);
  g_free(capture);
}

GPtrArray *
fw_capture_sources(FwCapture *capture)
{
  return capture->sources;
}

const struct perf_event_attr *
fw_capture_tracking_attr(const FwCapture *capture)
{
  return &capture->tracking;
}

/* Reports errno, unless it only says that the thread has ended. */
static gboolean
fail_unless_ended(const FwCapture *capture, const FwSource *source, GError **error)
{
  if (errno == ESRCH)
    return TRUE;
  return fw_fail_to_open(source->spec, capture->options.is_privileged, error);
}

gboolean
fw_capture_track(FwCapture *capture, int tid, GError **error)
{
  for (guint i = 0; i < capture->cpus->len; i++) {
    int cpu = (int)g_array_index(capture->cpus, guint, i);
    int ring_fd = fw_rings_fd(capture->rings, i, FW_RING_FOR_TRACKING);
    int fd = fw_perf_open(&capture->tracking, tid, cpu, FW_NO_GROUP, 0);

    if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring_fd) != 0) {
      fw_close(&fd);
      return fail_unless_ended(capture, capture->sources->pdata[0], error);
    }
    g_array_append_val(capture->trackers, fd);
  }
  return TRUE;
}

/* Sets errno. */
static gboolean
open_source(FwCapture *capture, FwSource *source, int pid, unsigned long flags)
{
  for (guint part = 0; part < source->cpus->len; part++) {
    for (guint i = 0; i < capture->cpus->len; i++) {
      guint cpu = g_array_index(capture->cpus, guint, i);
      int ring_fd = fw_rings_fd(capture->rings, i, FW_RING_FOR_SAMPLES);
      const FwCounter *counter;

      if (!fw_cpus_contain(source->cpus->pdata[part], cpu))
        continue;
      counter = fw_source_open(source, part, pid, cpu, flags, ring_fd);
      if (!counter)
        return FALSE;
      fw_int_map_intern(&capture->ids, counter->id, source->index + 1);
    }
  }
  return TRUE;
}

static gboolean
open_sources(FwCapture *capture, int pid, unsigned long flags, gboolean is_watched, GError **error)
{
  for (guint i = 0; i < capture->sources->len; i++) {
    FwSource *source = capture->sources->pdata[i];
    gboolean succeeded = TRUE;

    if (source->is_probed || source->spec->is_heap)
      continue;
    if (source->spec->machine_wide || source->bpf_chooses_threads) {
      /* It counts for no thread in particular, and so is opened only once. */
      if (source->counters->len == 0)
        succeeded = open_source(capture, source, FW_EVERY_THREAD, 0);
    } else if (is_watched || !source->spec->watch.access || source->spec->is_steered) {
      succeeded = open_source(capture, source, pid, flags);
    }
    if (!succeeded)
      return fail_unless_ended(capture, source, error);
  }
  return TRUE;
}

gboolean
fw_capture_sample(FwCapture *capture, int tid, gboolean is_watched, GError **error)
{
  for (guint i = 0; tid != FW_EVERY_THREAD && i < capture->probes->len; i++) {
    FwProbe *probe = capture->probes->pdata[i];

    if (probe->ops->add_thread)
      probe->ops->add_thread(probe, tid);
  }
  return open_sources(capture, tid, 0, is_watched, error);
}

gboolean
fw_capture_sample_cgroup(FwCapture *capture, int folder_fd, GError **error)
{
  for (guint i = 0; i < capture->probes->len; i++) {
    FwProbe *probe = capture->probes->pdata[i];

    if (probe->ops->add_cgroup)
      probe->ops->add_cgroup(probe, folder_fd);
  }
  return open_sources(capture, folder_fd, PERF_FLAG_PID_CGROUP, TRUE, error);
}

gboolean
fw_capture_attach_probes(FwCapture *capture, int pid, int task_fd, GError **error)
{
  for (guint i = 0; i < capture->probes->len; i++) {
    FwProbe *probe = capture->probes->pdata[i];

    if (probe->ops->attach && !probe->ops->attach(probe, pid, task_fd, error))
      return FALSE;
  }
  return TRUE;
}

void
fw_capture_mark(FwCapture *capture, FwMark mark)
{
  capture->marked_trackers[mark] = capture->trackers->len;
  for (guint i = 0; i < capture->sources->len; i++) {
    FwSource *source = capture->sources->pdata[i];

    source->marked_counters[mark] = source->counters->len;
  }
}

void
fw_capture_undo(FwCapture *capture, FwMark mark)
{
  g_array_set_size(capture->trackers, capture->marked_trackers[mark]);
  for (guint i = 0; i < capture->sources->len; i++) {
    FwSource *source = capture->sources->pdata[i];

    g_array_set_size(source->counters, source->marked_counters[mark]);
  }
}

void
fw_capture_expect_duplicates(FwCapture *capture)
{
  if (!capture->duplicates)
    capture->duplicates = fw_duplicates_new();
}

void
fw_capture_start_tracking(FwCapture *capture)
{
  if (capture->options.on_exec)
    return;
  for (guint round = 0; round < ENABLE_ROUNDS; round++)
    for (guint i = 0; i < capture->trackers->len; i++)
      ioctl(g_array_index(capture->trackers, int, i), PERF_EVENT_IOC_ENABLE, 0);
}

gboolean
fw_capture_prepare(FwCapture *capture, GError **error)
{
  for (guint i = 0; i < capture->probes->len; i++) {
    FwProbe *probe = capture->probes->pdata[i];

    if (probe->ops->prepare && !probe->ops->prepare(probe, error))
      return FALSE;
  }
  return TRUE;
}

guint64
fw_capture_start(FwCapture *capture)
{
  guint64 start_ns = fw_now_ns();

  for (guint i = 0; i < capture->probes->len; i++) {
    FwProbe *probe = capture->probes->pdata[i];

    if (probe->ops->start)
      probe->ops->start(probe, start_ns);
  }
  for (guint round = 0; round < ENABLE_ROUNDS; round++)
    for (guint i = 0; i < capture->sources->len; i++)
      fw_source_enable(capture->sources->pdata[i]);
  return start_ns;
}

void
fw_capture_stop(FwCapture *capture)
{
  for (guint i = 0; i < capture->sources->len; i++)
    fw_source_disable(capture->sources->pdata[i]);
  for (guint i = 0; i < capture->probes->len; i++) {
    FwProbe *probe = capture->probes->pdata[i];

    if (probe->ops->stop)
      probe->ops->stop(probe);
  }
}

void
fw_capture_wait(FwCapture *capture, int timeout_ms)
{
  fw_rings_wait(capture->rings, timeout_ms);
}

static int
event_of(guint64 id, gpointer data)
{
  FwCapture *capture = data;
  guint32 number = fw_int_map_get(&capture->ids, id);

  return number > 0 ? (int)number - 1 : FW_NO_EVENT;
}

static void
count_loss(FwCapture *capture, const FwLostStart *loss)
{
  int event = event_of(loss->id, capture);
  /* The owner of a ring for BPF has only an id as its trailer. What is lost through it, the
   * programs count themselves. */
  gboolean is_from_tracker = loss->header.size > sizeof *loss + sizeof loss->id;

  if (event != FW_NO_EVENT) {
    FwSource *source = capture->sources->pdata[event];

    __atomic_fetch_add(&source->lost_records, loss->count, __ATOMIC_RELAXED);
    /* Without BPF, waits must know when records were lost, and on which CPU. */
    if (!capture->options.is_privileged)
      capture->output->write((const guint8 *)loss, NULL, capture->output->data);
  } else if (is_from_tracker) {
    capture->lost_tracking += loss->count;
  }
}

static void
read_sample(FwCapture *capture, FwSource *source, const guint8 *record,
            const struct fw_ring_header *note)
{
  const FwRecordOutput *output = capture->output;
  FwNotedSample sample = {.source = source, .start = (const FwSampleStart *)record, .note = note};

  /* A thread that started before the program was attached has inherited a counter without it. Its
   * samples were not checked against the grant, and the thread was given a second counter. */
  if (source->has_bpf && !note && (capture->options.own_only || capture->duplicates))
    return;
  source->received++;
  if (capture->duplicates && fw_duplicates_check(capture->duplicates, source, sample.start)) {
    capture->had_duplicates = TRUE;
    return;
  }
  if (!note) {
    output->write(record, NULL, output->data);
    return;
  }
  for (guint i = 0; i < capture->probes->len; i++) {
    FwProbe *probe = capture->probes->pdata[i];

    if (probe->ops->annotate)
      probe->ops->annotate(probe, &sample, output);
  }
  output->write(record, &sample.stack, output->data);
}

static void
read_perf_record(const guint8 *record, int event, const struct fw_ring_header *note, gpointer data)
{
  FwCapture *capture = data;
  guint32 type = ((const struct perf_event_header *)record)->type;

  if (event != FW_NO_EVENT) {
    read_sample(capture, capture->sources->pdata[event], record, note);
  } else if (type == PERF_RECORD_LOST) {
    count_loss(capture, (const FwLostStart *)record);
  } else {
    if (type == PERF_RECORD_EXIT && capture->duplicates)
      fw_duplicates_forget(capture->duplicates, ((const FwExitStart *)record)->tid);
    capture->output->write(record, NULL, capture->output->data);
  }
}

static void
read_probe_record(const struct fw_ring_header *record, gpointer data)
{
  FwCapture *capture = data;
  FwProbe *probe;

  g_return_if_fail(record->probe < capture->probes->len);
  probe = capture->probes->pdata[record->probe];
  if (probe->ops->translate)
    probe->ops->translate(probe, record, capture->output);
}

static void
begin_read(FwCapture *capture)
{
  for (guint i = 0; i < capture->probes->len; i++) {
    FwProbe *probe = capture->probes->pdata[i];

    if (probe->ops->begin_read)
      probe->ops->begin_read(probe);
  }
}

static void
advance(guint64 time, const guint8 *perf_record, gpointer data)
{
  FwCapture *capture = data;

  for (guint i = 0; i < capture->probes->len; i++) {
    FwProbe *probe = capture->probes->pdata[i];

    if (probe->ops->read_until)
      probe->ops->read_until(probe, time, perf_record, capture->output);
  }
}

void
fw_capture_read(FwCapture *capture, const FwRecordOutput *output)
{
  static const FwRingsReader reader = {
      .event_of = event_of,
      .advance = advance,
      .perf_record = read_perf_record,
      .probe_record = read_probe_record,
  };
  /* The clock must be read before the heads of the rings are. */
  guint64 limit = fw_now_ns();
  gboolean was_full;

  capture->output = output;
  begin_read(capture);
  was_full = fw_rings_read(capture->rings, limit, &reader, capture);
  advance(limit, NULL, capture);
  if (!was_full)
    return;
  for (guint i = 0; i < capture->sources->len; i++) {
    FwSource *source = capture->sources->pdata[i];

    __atomic_store_n(&source->ring_full_ns, fw_now_ns(), __ATOMIC_RELAXED);
  }
}

void
fw_capture_read_rest(FwCapture *capture, const FwRecordOutput *output)
{
  fw_capture_read(capture, output);
  for (guint i = 0; i < capture->probes->len; i++) {
    FwProbe *probe = capture->probes->pdata[i];

    while (probe->ops->flush && probe->ops->flush(probe))
      fw_capture_read(capture, output);
  }
  fw_capture_read(capture, output);
}

void
fw_capture_account(const FwCapture *capture, const FwSource *source, gboolean has_stopped,
                   FwEvent *event)
{
  fw_source_account(source, has_stopped, event);
  for (guint i = 0; i < capture->probes->len; i++) {
    const FwProbe *probe = capture->probes->pdata[i];

    if (probe->ops->account)
      probe->ops->account(probe, source, has_stopped, event);
  }
  if (has_stopped && capture->had_duplicates)
    event->has_count = FALSE;
}

static void
add_note(GPtrArray *notes, char *text)
{
  if (text)
    g_ptr_array_add(notes, text);
}

void
fw_capture_describe_setup(const FwCapture *capture, GPtrArray *notes)
{
  for (guint i = 0; i < capture->left_out->len; i++)
    add_note(notes, g_strdup(capture->left_out->pdata[i]));
  for (guint i = 0; i < capture->probes->len; i++) {
    const FwProbe *probe = capture->probes->pdata[i];

    if (probe->ops->describe)
      add_note(notes, probe->ops->describe(probe));
  }
}

/* A ring reports a loss with its next record, which may never come. The totals have those too. */
static guint64
count_lost_tracking(const FwCapture *capture)
{
  guint64 total = 0;

  for (guint i = 0; i < capture->trackers->len; i++) {
    struct {
      guint64 value, lost;
    } reading = {0};

    if (read(g_array_index(capture->trackers, int, i), &reading, sizeof reading) > 0)
      total += reading.lost;
  }
  return MAX(total, capture->lost_tracking);
}

static gboolean
may_have_uncounted_losses(const FwCapture *capture)
{
  const FwSource *first = capture->sources->pdata[0];
  gboolean has_totals = (capture->tracking.read_format & PERF_FORMAT_LOST) != 0;

  return !capture->options.is_privileged && first->ring_full_ns > 0 && !has_totals;
}

void
fw_capture_describe_losses(const FwCapture *capture, GPtrArray *notes)
{
  guint64 lost_tracking = count_lost_tracking(capture);

  if (may_have_uncounted_losses(capture))
    add_note(notes, g_strdup(_("A buffer was full, and a kernel before 6.0 may lose more samples "
                               "than it reports. Lower the rate.")));
  if (lost_tracking > 0)
    add_note(notes,
             g_strdup_printf(_("%llu records of processes and their code were lost, so some names "
                               "may be missing or out of date. Record fewer processes."),
                             (unsigned long long)lost_tracking));
  for (guint i = 0; i < capture->probes->len; i++) {
    const FwProbe *probe = capture->probes->pdata[i];

    if (probe->ops->describe_losses)
      add_note(notes, probe->ops->describe_losses(probe));
  }
  if (capture->had_duplicates)
    add_note(notes,
             g_strdup(_("Threads started while the process was being attached. Each of their "
                        "samples was kept once, but the kernel counted them twice, so the events "
                        "have no total count and “filtered” may be too high.")));
}
