/* A program's thread waits for every move, so a thread of its own serves the client. It starts
 * after the recorder has given up its privileges. The kernel lets no such process aim a debug
 * register at the kernel, whatever is checked here.
 *
 * Each move gives two records, from before and after the registers are set. Their times are taken
 * under the lock of the queue, so the reading thread never passes a time whose record is to come.
 */
#include "capture/watch/steered.h"

#include "bpf/sampler/sampler.h"
#include "capture/sampler/sampler.h"
#include "isa/isa.h"

#include <poll.h>
#include <sys/socket.h>

/* How soon the thread notices that the recording has stopped. */
#define STOP_POLL_MS 20
#define RECORD_ALIGNMENT 8

G_STATIC_ASSERT(FW_WATCHED_POINTERS == FW_MAX_POINTERS);

typedef struct {
  FwAccessKind access;
  FwAimRegister target;
} Setting;

typedef struct {
  FwSource *source;
  struct fw_pointers *pointers; /* shared with the running program; NULL without BPF */
  Setting settings[FW_DEBUG_REGISTERS];
  guint64 n_writes; /* to its pointers, at the last move */
} Steered;

typedef struct {
  FwProbe probe;
  GArray *watchpoints; /* Steered */
  int socket_fd;
  GThread *thread;
  gint is_stopping;

  GMutex lock;
  GQueue queued;  /* FwTypedAim; guarded by @lock */
  GQueue reading; /* those that the reading thread has taken */
} Steering;

static gboolean
steered_is_wanted(const FwProbeSetup *setup)
{
  for (guint i = 0; i < setup->sources->len; i++)
    if (((const FwSource *)setup->sources->pdata[i])->spec->is_steered)
      return TRUE;
  return FALSE;
}

static FwProbe *
steered_load(const FwProbeSetup *setup, GError **error)
{
  Steering *steering = g_new0(Steering, 1);

  steering->socket_fd = setup->options->steering_fd;
  steering->watchpoints = g_array_new(FALSE, FALSE, sizeof(Steered));
  g_mutex_init(&steering->lock);
  for (guint i = 0; i < setup->sources->len; i++) {
    Steered steered = {.source = setup->sources->pdata[i]};

    if (!steered.source->spec->is_steered)
      continue;
    if (steered.source->has_bpf) {
      steered.pointers = &fw_sampler_watch_state(setup->probes, steered.source)->pointers;
      steered.pointers->probe = setup->number;
      steered.pointers->event = i;
    }
    g_array_append_val(steering->watchpoints, steered);
  }
  return &steering->probe;
}

/* @text has @text_bytes, which need not be terminated. */
static void
enqueue(Steering *steering, const FwAim *aim, gboolean is_done, const char *text, gsize text_bytes)
{
  gsize words = (sizeof(FwTypedAim) + text_bytes) / RECORD_ALIGNMENT + 2;
  FwTypedAim *record = g_malloc0_n(words, RECORD_ALIGNMENT);

  record->header.perf =
      (struct perf_event_header){.type = FW_TYPED_AIM, .size = words * RECORD_ALIGNMENT};
  record->aim = *aim;
  record->is_done = is_done;
  record->text_bytes = text_bytes;
  memcpy(record->text, text, text_bytes);
  g_mutex_lock(&steering->lock);
  record->header.time = fw_now_ns();
  g_queue_push_tail(&steering->queued, record);
  g_mutex_unlock(&steering->lock);
}

/* Moves */

static gboolean
is_valid_shape(const FwAimShape *shape)
{
  return shape->access <= FW_ACCESS_EXECUTE && shape->type <= FW_VALUE_REAL &&
         shape->value_bytes <= sizeof(guint64) && shape->n_pointers <= FW_MAX_POINTERS;
}

static gboolean
is_valid(const Steered *steered, const FwAim *aim)
{
  if (aim->state > FW_SPAN_NULL && aim->state != FW_SPAN_UNWATCHED)
    return FALSE;
  if (aim->n_pointers > FW_MAX_POINTERS || aim->n_registers > FW_DEBUG_REGISTERS ||
      aim->n_pointers + aim->n_registers > steered->source->spec->parts->len)
    return FALSE;
  if (!is_valid_shape(&aim->shape) || !fw_is_user_range(aim->address, aim->shape.length))
    return FALSE;
  for (guint i = 0; i < aim->n_pointers; i++)
    if (!steered->pointers || !fw_is_user_range(aim->pointers[i].address, aim->pointer_bytes))
      return FALSE;
  for (guint i = 0; i < aim->n_registers; i++)
    if (!fw_is_user_range(aim->registers[i].address, aim->registers[i].length))
      return FALSE;
  return TRUE;
}

static gboolean
watches_data_at(const FwAim *aim, guint64 address)
{
  for (guint i = 0; i < aim->n_registers; i++)
    if (aim->registers[i].address == address)
      return TRUE;
  return FALSE;
}

/* The pointers have the first registers, and the watched bytes the last. So a register that stays
 * the same keeps its place, and is not interrupted. A trap tells only its address, so a pointer
 * that is itself watched shares that register. */
static void
assign_registers(const FwAim *aim, guint n_parts, Setting *settings)
{
  for (guint i = 0; i < aim->n_pointers; i++)
    if (!watches_data_at(aim, aim->pointers[i].address))
      settings[i] = (Setting){
          .access = FW_ACCESS_WRITE,
          .target = {.address = aim->pointers[i].address, .length = aim->pointer_bytes},
      };
  for (guint i = 0; i < aim->n_registers; i++)
    settings[n_parts - 1 - i] = (Setting){.access = aim->shape.access, .target = aim->registers[i]};
}

static void
tell_program(struct fw_pointers *pointers, const FwAim *aim)
{
  pointers->pid = aim->pid;
  pointers->pointer_bytes = aim->pointer_bytes;
  for (guint i = 0; i < FW_MAX_POINTERS; i++) {
    FwAimPointer pointer = i < aim->n_pointers ? aim->pointers[i] : (FwAimPointer){0};

    pointers->all[i] = (struct fw_pointer){
        .address = pointer.address,
        .expected = pointer.value,
        .is_watched_too = watches_data_at(aim, pointer.address),
    };
  }
}

static gboolean
is_same_setting(const Setting *a, const Setting *b)
{
  return a->access == b->access && a->target.address == b->target.address &&
         a->target.length == b->target.length;
}

static gboolean
set_registers(Steered *steered, const FwAim *aim)
{
  guint n_parts = steered->source->spec->parts->len;
  Setting settings[FW_DEBUG_REGISTERS] = {0};
  gboolean succeeded = TRUE;

  assign_registers(aim, n_parts, settings);
  if (steered->pointers)
    tell_program(steered->pointers, aim);
  for (guint i = 0; i < n_parts; i++) {
    if (is_same_setting(&settings[i], &steered->settings[i]) && !aim->is_forced)
      continue;
    steered->settings[i] = settings[i];
    if (!fw_source_aim(steered->source, i, settings[i].access, settings[i].target)) {
      steered->settings[i].access = 0;
      succeeded = FALSE;
    }
  }
  return succeeded;
}

static void
move(Steering *steering, Steered *steered, FwAimMessage *message, gsize text_bytes)
{
  FwAim *aim = &message->aim;

  if (!is_valid(steered, aim)) {
    *aim = (FwAim){.state = FW_SPAN_UNWATCHED};
    text_bytes = 0;
  }
  aim->event = steered->source->index;
  enqueue(steering, aim, FALSE, message->text, text_bytes);
  if (!set_registers(steered, aim))
    aim->state = FW_SPAN_UNWATCHED;
  enqueue(steering, aim, TRUE, "", 0);
}

/* Where a trap comes before its write, the client sends every aim again and again, because it
 * cannot know whether a pointer was written. */
static gboolean
is_needless(Steered *steered, const FwAimMessage *message, const FwAim *last)
{
  guint64 n_writes = steered->n_writes;
  FwAim aim = message->aim;

  if (!fw_isa_host()->traps_before_access || !steered->pointers)
    return FALSE;
  steered->n_writes = __atomic_load_n(&steered->pointers->n_writes, __ATOMIC_RELAXED);
  aim.read_ns = last->read_ns;
  return steered->n_writes == n_writes && memcmp(&aim, last, sizeof aim) == 0;
}

/* Returns FALSE if the client has gone, or has sent nonsense. */
static gboolean
serve_one(Steering *steering, FwAimMessage *message, FwAim *last_aims)
{
  struct iovec vector = {.iov_base = message, .iov_len = sizeof *message};
  struct msghdr header = {.msg_iov = &vector, .msg_iovlen = 1};
  gssize length = recvmsg(steering->socket_fd, &header, MSG_DONTWAIT);
  guint number = message->aim.event;
  Steered *steered;

  if (length < (gssize)sizeof(FwAim) || number >= steering->watchpoints->len)
    return FALSE;
  steered = &g_array_index(steering->watchpoints, Steered, number);
  if (length > (gssize)sizeof(FwAim) || !is_needless(steered, message, &last_aims[number])) {
    last_aims[number] = message->aim;
    move(steering, steered, message, length - sizeof(FwAim));
  }
  vector.iov_len = 1;
  header = (struct msghdr){.msg_iov = &vector, .msg_iovlen = 1};
  return sendmsg(steering->socket_fd, &header, MSG_DONTWAIT | MSG_NOSIGNAL) == 1;
}

static gpointer
serve(gpointer data)
{
  Steering *steering = data;
  g_autofree FwAim *last_aims = g_new0(FwAim, steering->watchpoints->len);
  g_autofree FwAimMessage *message = g_new0(FwAimMessage, 1);
  struct pollfd socket = {.fd = steering->socket_fd, .events = POLLIN};

  while (!g_atomic_int_get(&steering->is_stopping)) {
    if (poll(&socket, 1, STOP_POLL_MS) <= 0 || serve_one(steering, message, last_aims))
      continue;
    for (guint i = 0; i < steering->watchpoints->len; i++) {
      message->aim = (FwAim){.state = FW_SPAN_UNWATCHED};
      move(steering, &g_array_index(steering->watchpoints, Steered, i), message, 0);
    }
    break;
  }
  return NULL;
}

/* The probe */

static void
steered_start(FwProbe *probe, guint64 start_ns)
{
  Steering *steering = (Steering *)probe;

  steering->thread = g_thread_new("steering", serve, steering);
}

static void
steered_stop(FwProbe *probe)
{
  Steering *steering = (Steering *)probe;

  g_atomic_int_set(&steering->is_stopping, TRUE);
  g_clear_pointer(&steering->thread, g_thread_join);
  /* A last move may have switched them on again. */
  for (guint i = 0; i < steering->watchpoints->len; i++)
    fw_source_disable(g_array_index(steering->watchpoints, Steered, i).source);
}

static void
steered_free(FwProbe *probe)
{
  Steering *steering = (Steering *)probe;

  g_queue_clear_full(&steering->queued, g_free);
  g_queue_clear_full(&steering->reading, g_free);
  g_mutex_clear(&steering->lock);
  g_array_unref(steering->watchpoints);
  g_free(steering);
}

static void
steered_begin_read(FwProbe *probe)
{
  Steering *steering = (Steering *)probe;

  g_mutex_lock(&steering->lock);
  while (!g_queue_is_empty(&steering->queued))
    g_queue_push_tail_link(&steering->reading, g_queue_pop_head_link(&steering->queued));
  g_mutex_unlock(&steering->lock);
}

static void
steered_read_until(FwProbe *probe, guint64 time, const guint8 *next, const FwRecordOutput *output)
{
  GQueue *reading = &((Steering *)probe)->reading;

  while (reading->head && ((const FwTypedHeader *)reading->head->data)->time <= time) {
    g_autofree FwTypedHeader *record = g_queue_pop_head(reading);

    fw_output_typed(output, record);
  }
}

static FwSpanState
state_after(const struct fw_pointer_write *write)
{
  if (!write->is_held)
    return FW_SPAN_MOVING;
  return write->is_alone ? FW_SPAN_MOVING_ALONE : FW_SPAN_MOVING_HELD;
}

static void
steered_translate(FwProbe *probe, const struct fw_ring_header *record, const FwRecordOutput *output)
{
  const struct fw_pointer_write *write = (const struct fw_pointer_write *)record;
  FwTypedPointer typed = {
      .header = {.perf = {.type = FW_TYPED_POINTER, .size = sizeof typed},
                 .time = record->time,
                 .pid = write->pid,
                 .tid = write->tid},
      .event = write->event,
      .state = state_after(write),
      .address = write->address,
      .value = write->value,
      .has_value = write->has_value,
  };

  fw_output_typed(output, &typed.header);
}

const FwProbeOps fw_steered_ops = {
    .is_wanted = steered_is_wanted,
    .load = steered_load,
    .free = steered_free,
    .start = steered_start,
    .stop = steered_stop,
    .translate = steered_translate,
    .begin_read = steered_begin_read,
    .read_until = steered_read_until,
};
