#include "capture/capture.h"

#include "base/int-map.h"
#include "capture/allocations/allocations.h"
#include "capture/perf/rings.h"
#include "capture/perf/trial.h"
#include "system/cpus.h"

#include <sys/ioctl.h>

/* A thread that starts while its parent's counter is being enabled can inherit it disabled, and a
 * context switch may then hand that copy to the parent. Enabling again reaches it. */
#define ENABLE_ROUNDS 4

#define MIB (1024 * 1024UL)
#define ALL_RINGS_BYTES (512 * MIB)

struct FwCapture {
  FwCaptureOptions options;
  GArray *cpus; /* online */
  GPtrArray *sources;
  FwRings *rings;
  FwAllocations *allocations; /* or NULL */
  struct perf_event_attr tracking;
  GArray *trackers; /* descriptors */
  guint marked_trackers[FW_N_MARKS];
  FwIntMap ids; /* a counter's id to 1 + its source's index */

  FwCaptureFunc func;
  gpointer data;
  guint64 lost_tracking;
  GHashTable
      *first_ids; /* a tid to an FwIntMap of an event and a CPU to the counter that is read */
  gboolean had_doubles;
};

/* The start of a sample, and of the records for a loss and for a thread's end. */
typedef struct {
  struct perf_event_header header;
  union {
    struct {
      guint64 id, ip;
      guint32 pid, tid;
      guint64 time, next[2];
    } sample;
    struct {
      guint64 id, count;
    } lost;
    struct {
      guint32 pid, parent_pid, tid;
    } exit;
  };
} Record;

static gboolean
make_rings(FwCapture *capture, GError **error)
{
  gsize size = 8 * MIB;

  for (guint i = 0; i < capture->sources->len; i++)
    if (((FwSource *)capture->sources->pdata[i])->attrs[0].sample_stack_user > 8)
      size = 32 * MIB;
  while (size > MIB && size * capture->cpus->len > ALL_RINGS_BYTES)
    size /= 2;
  capture->rings = fw_rings_new(capture->cpus, size, capture->sources->len,
                                capture->options.is_privileged, error);
  for (guint i = 0; capture->rings && i < capture->sources->len; i++) {
    FwSource *source = capture->sources->pdata[i];

    for (guint c = 0; source->sampler && c < capture->cpus->len; c++)
      if (!fw_sampler_set_ring(source->sampler, g_array_index(capture->cpus, guint, c),
                               fw_rings_fd(capture->rings, c, TRUE)))
        return fw_fail_to_open(source->spec, TRUE, error);
  }
  return capture->rings != NULL;
}

static gboolean
set_up(FwCapture *capture, GPtrArray *specs, GError **error)
{
  const FwCaptureOptions *options = &capture->options;
  g_autoptr(GArray) chosen = fw_cpus_online(options->cpus, error);
  struct perf_event_attr *tracking = &capture->tracking;

  if (!chosen || !(capture->cpus = fw_cpus_online(NULL, error)))
    return FALSE;
  for (guint i = 0; i < specs->len; i++) {
    FwSource *source = fw_source_new(i, specs->pdata[i], options, chosen, error);

    if (!source)
      return FALSE;
    g_ptr_array_add(capture->sources, source);
  }
  *tracking = fw_attr_base(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
  tracking->mmap = tracking->mmap2 = tracking->comm = tracking->comm_exec = tracking->task = 1;
  for (guint i = 0; i < specs->len; i++)
    tracking->mmap_data |= FW_HAS(fw_event_fields(specs->pdata[i]), FW_FIELD_ADDR);
  tracking->cgroup = fw_trial_cgroups();
  tracking->inherit = options->per_task;
  tracking->enable_on_exec = options->on_exec;
  return make_rings(capture, error);
}

FwCapture *
fw_capture_new(GPtrArray *specs, const FwCaptureOptions *options, GError **error)
{
  FwCapture *capture = g_new0(FwCapture, 1);

  capture->options = *options;
  capture->sources = g_ptr_array_new_with_free_func((GDestroyNotify)fw_source_free);
  capture->trackers = g_array_new(FALSE, FALSE, sizeof(int));
  g_array_set_clear_func(capture->trackers, (GDestroyNotify)fw_close);
  if (!set_up(capture, specs, error))
    g_clear_pointer(&capture, fw_capture_free);
  return capture;
}

void
fw_capture_free(FwCapture *capture)
{
  g_clear_pointer(&capture->allocations, fw_allocations_free);
  g_ptr_array_unref(capture->sources);
  g_array_unref(capture->trackers);
  g_clear_pointer(&capture->rings, fw_rings_free);
  g_clear_pointer(&capture->cpus, g_array_unref);
  g_clear_pointer(&capture->first_ids, g_hash_table_unref);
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

/* After a failure with errno. */
static gboolean
has_ended_or_fail(const FwCapture *capture, const FwSource *source, GError **error)
{
  return errno == ESRCH || fw_fail_to_open(source->spec, capture->options.is_privileged, error);
}

gboolean
fw_capture_track(FwCapture *capture, int tid, GError **error)
{
  for (guint c = 0; c < capture->cpus->len; c++) {
    fw_autofd int fd =
        fw_perf_open(&capture->tracking, tid, (int)g_array_index(capture->cpus, guint, c), -1, 0);

    if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, fw_rings_fd(capture->rings, c, FALSE)) != 0)
      return has_ended_or_fail(capture, capture->sources->pdata[0], error);
    g_array_append_vals(capture->trackers, &(int){fw_steal_fd(&fd)}, 1);
  }
  return TRUE;
}

static gboolean
open_source(FwCapture *capture, guint index, int pid, unsigned long flags)
{
  FwSource *source = capture->sources->pdata[index];

  for (guint part = 0; part < source->cpus->len; part++) {
    for (guint c = 0; c < capture->cpus->len; c++) {
      guint cpu = g_array_index(capture->cpus, guint, c);

      if (!fw_cpus_contain(source->cpus->pdata[part], cpu))
        continue;
      if (!fw_source_open(source, part, pid, cpu, flags, fw_rings_fd(capture->rings, c, TRUE)))
        return FALSE;
      fw_int_map_intern(&capture->ids,
                        g_array_index(source->counters, FwCounter, source->counters->len - 1).id,
                        index + 1);
    }
  }
  return TRUE;
}

static gboolean
open_sources(FwCapture *capture, int pid, unsigned long flags, gboolean is_watched, GError **error)
{
  for (guint i = 0; i < capture->sources->len; i++) {
    const FwSource *source = capture->sources->pdata[i];
    gboolean opened =
        source->spec->machine_wide
            ? source->counters->len > 0 || open_source(capture, i, -1, 0)
            : (source->spec->watch.access && !is_watched) || open_source(capture, i, pid, flags);

    if (!opened)
      return has_ended_or_fail(capture, source, error);
  }
  return TRUE;
}

gboolean
fw_capture_sample(FwCapture *capture, int tid, gboolean is_watched, GError **error)
{
  return open_sources(capture, tid, 0, is_watched, error);
}

gboolean
fw_capture_sample_cgroup(FwCapture *capture, int folder_fd, GError **error)
{
  return open_sources(capture, folder_fd, PERF_FLAG_PID_CGROUP, TRUE, error);
}

gboolean
fw_capture_follow_allocations(FwCapture *capture, const FwAllocator *allocator, int pid,
                              int task_fd, GError **error)
{
  if (!capture->options.is_privileged)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("Allocations are followed with BPF. Record without --unprivileged."));
  capture->allocations =
      fw_allocations_new(allocator, pid, task_fd, capture->rings, capture->cpus, error);
  return capture->allocations != NULL;
}

guint64
fw_capture_lost_allocations(const FwCapture *capture)
{
  return capture->allocations ? fw_allocations_lost(capture->allocations) : 0;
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

static void
free_map(gpointer map)
{
  fw_int_map_clear(map);
  g_free(map);
}

void
fw_capture_expect_doubles(FwCapture *capture)
{
  if (!capture->first_ids)
    capture->first_ids = g_hash_table_new_full(NULL, NULL, NULL, free_map);
}

gboolean
fw_capture_had_doubles(const FwCapture *capture)
{
  return capture->had_doubles;
}

guint64
fw_capture_lost_tracking(const FwCapture *capture)
{
  return capture->lost_tracking;
}

void
fw_capture_start_tracking(FwCapture *capture)
{
  for (guint i = 0; i < ENABLE_ROUNDS * capture->trackers->len && !capture->options.on_exec; i++)
    ioctl(g_array_index(capture->trackers, int, i % capture->trackers->len), PERF_EVENT_IOC_ENABLE,
          0);
}

guint64
fw_capture_start(FwCapture *capture)
{
  guint64 start_ns = fw_now_ns();

  for (guint i = 0; i < capture->sources->len; i++)
    fw_source_set_start(capture->sources->pdata[i], start_ns);
  for (guint i = 0; i < ENABLE_ROUNDS * capture->sources->len; i++)
    fw_source_enable(capture->sources->pdata[i % capture->sources->len]);
  return start_ns;
}

void
fw_capture_stop(FwCapture *capture)
{
  for (guint i = 0; i < capture->sources->len; i++)
    fw_source_stop(capture->sources->pdata[i]);
}

void
fw_capture_wait(FwCapture *capture, int timeout_ms)
{
  fw_rings_wait(capture->rings, timeout_ms);
}

static int
event_of(guint64 id, gpointer capture)
{
  return (int)fw_int_map_get(&((FwCapture *)capture)->ids, id) - 1;
}

static gboolean
is_double(FwCapture *capture, const Record *record, int event)
{
  const FwSource *source = capture->sources->pdata[event];
  guint32 cpu = record->sample.next[(source->attrs[0].sample_type & PERF_SAMPLE_ADDR) != 0];
  guint32 id = (guint32)record->sample.id | 1U << 31;
  FwIntMap *first = g_hash_table_lookup(capture->first_ids, GUINT_TO_POINTER(record->sample.tid));

  if (!first) {
    first = g_new0(FwIntMap, 1);
    g_hash_table_insert(capture->first_ids, GUINT_TO_POINTER(record->sample.tid), first);
  }
  return fw_int_map_intern(first, fw_pair(event, cpu), id) != id;
}

static void
count_loss(FwCapture *capture, const Record *record)
{
  int event = event_of(record->lost.id, capture);
  guint64 *count = event >= 0 ? &((FwSource *)capture->sources->pdata[event])->lost_records
                              : &capture->lost_tracking;

  /* Of the others, only a tracker's record has a whole trailer. A note's loss is counted in BPF. */
  if (event >= 0 ||
      record->header.size > offsetof(Record, lost) + sizeof record->lost + sizeof(guint64))
    __atomic_fetch_add(count, record->lost.count, __ATOMIC_RELAXED);
}

static void
on_record(const guint8 *bytes, int event, const struct fw_note *note, gpointer data)
{
  FwCapture *capture = data;
  const Record *record = (const Record *)bytes;
  FwSource *source = event >= 0 ? capture->sources->pdata[event] : NULL;

  if (record->header.type == PERF_RECORD_LOST) {
    count_loss(capture, record);
    return;
  }
  if (record->header.type == PERF_RECORD_EXIT && capture->first_ids)
    g_hash_table_remove(capture->first_ids, GUINT_TO_POINTER(record->exit.tid));
  /* A thread that started before the filter was attached has an unguarded counter, and a second. */
  if (source && source->sampler && !note && (capture->options.own_only || capture->first_ids))
    return;
  if (source)
    source->received++;
  if (source && capture->first_ids && is_double(capture, record, event))
    capture->had_doubles = TRUE;
  else
    capture->func(bytes, note, capture->data);
}

void
fw_capture_read(FwCapture *capture, FwCaptureFunc func, gpointer data)
{
  static const FwRingsReader reader = {event_of, on_record};

  capture->func = func;
  capture->data = data;
  if (fw_rings_read(capture->rings, &reader, capture))
    for (guint i = 0; i < capture->sources->len; i++)
      ((FwSource *)capture->sources->pdata[i])->ring_was_full = TRUE;
}
