/* This is a merge sort of runs. A run is a stretch of records that arrived in time order, as those
 * of one CPU's buffer do, so there are far fewer runs than records. Pushing appends to the newest
 * run, or starts another when time steps back. A priority queue holds the runs by the time of their
 * next record, so popping costs the logarithm of the number of runs.
 *
 * When the runs outgrow their memory, they are merged into one run in a temporary file, which is
 * read back through a small window. Records of equal time always leave in the order of arrival. */
#include "import/perf/order.h"

#include "base/output.h"
#include "base/time-queue.h"

/* In a run, each record has this before it. */
typedef struct {
  guint64 time, arrival;
} Stamp;

#define MAX_ENTRY_BYTES (sizeof(Stamp) + G_MAXUINT16)
/* The most that a run keeps in memory. */
#define RUN_BYTES (2 * MAX_ENTRY_BYTES)
/* What a run costs beside its entries. */
#define RUN_OVERHEAD_BYTES 160

typedef struct {
  GByteArray *entries;
  guint next; /* the offset of the first entry that was not popped */
  gboolean is_spilled;
  guint64 file_offset, file_end; /* of a spilled run: the part that is not yet in @entries */
} Run;

struct FwOrder {
  FwTimeQueue runs_in_memory, spilled_runs;
  Run *newest;         /* the run that records are appended to, or NULL */
  guint64 newest_time; /* of its last record */
  Run *popped; /* it holds the record that was given out last, and is in no queue meanwhile */
  guint64 arrivals;
  gsize bytes, max_bytes; /* of the runs in memory */
  FILE *spill_file;
};

FwOrder *
fw_order_new(gsize memory_bytes)
{
  FwOrder *order = g_new0(FwOrder, 1);

  order->max_bytes = memory_bytes;
  return order;
}

static Run *
new_run(void)
{
  Run *run = g_new0(Run, 1);

  run->entries = g_byte_array_new();
  return run;
}

static void
free_run(Run *run)
{
  g_byte_array_unref(run->entries);
  g_free(run);
}

static void
free_runs(FwTimeQueue *runs)
{
  for (gsize i = 0; i < runs->length; i++)
    free_run(runs->items[i].data);
  fw_time_queue_clear(runs);
}

void
fw_order_free(FwOrder *order)
{
  free_runs(&order->runs_in_memory);
  free_runs(&order->spilled_runs);
  g_clear_pointer(&order->popped, free_run);
  g_clear_pointer(&order->spill_file, fclose);
  g_free(order);
}

/* Moves a spilled run's window on, if its next entry might not be whole in it. */
static void
refill(FwOrder *order, Run *run)
{
  guint kept = run->entries->len - run->next;
  gsize length;

  if (kept >= MAX_ENTRY_BYTES || run->file_offset == run->file_end)
    return;
  length = MIN(RUN_BYTES - kept, run->file_end - run->file_offset);
  g_byte_array_remove_range(run->entries, 0, run->next);
  g_byte_array_set_size(run->entries, kept + length);
  if (pread(fileno(order->spill_file), run->entries->data + kept, length,
            (off_t)run->file_offset) != (gssize)length)
    g_error("The temporary file cannot be read back: %s", g_strerror(errno));
  run->next = 0;
  run->file_offset += length;
}

/* Puts @run into its queue by its next record, or frees it if it has none left. */
static void
queue_run(FwOrder *order, Run *run)
{
  FwTimeQueue *queue = run->is_spilled ? &order->spilled_runs : &order->runs_in_memory;
  Stamp stamp;

  if (run->is_spilled)
    refill(order, run);
  if (run->next == run->entries->len) {
    if (!run->is_spilled)
      order->bytes -= run->entries->len + RUN_OVERHEAD_BYTES;
    if (order->newest == run)
      order->newest = NULL;
    free_run(run);
    return;
  }
  memcpy(&stamp, run->entries->data + run->next, sizeof stamp);
  fw_time_queue_push_item(
      queue, (FwTimeQueueItem){.time = stamp.time, .arrival = stamp.arrival, .data = run});
}

/* Ends the life of the record that was given out last. */
static void
requeue_popped(FwOrder *order)
{
  if (order->popped)
    queue_run(order, g_steal_pointer(&order->popped));
}

static FwRecord
pop_from(FwOrder *order, FwTimeQueue *queue)
{
  Run *run = fw_time_queue_pop(queue).data;
  FwRecord record = run->entries->data + run->next + sizeof(Stamp);

  run->next += sizeof(Stamp) + fw_record_header(record).size;
  order->popped = run;
  return record;
}

/* Merges all runs in memory into one run in the file. */
static gboolean
spill(FwOrder *order, GError **error)
{
  guint64 start;
  Run *run;

  if (!order->spill_file)
    order->spill_file = fw_open_scratch(error);
  if (!order->spill_file)
    return FALSE;

  start = ftello(order->spill_file);
  while (order->runs_in_memory.length > 0) {
    FwRecord record = pop_from(order, &order->runs_in_memory);

    fwrite(record - sizeof(Stamp), 1, sizeof(Stamp) + fw_record_header(record).size,
           order->spill_file);
    requeue_popped(order);
  }
  if (fflush(order->spill_file) != 0 || ferror(order->spill_file))
    return fw_fail_scratch(error);

  run = new_run();
  run->is_spilled = TRUE;
  run->file_offset = start;
  run->file_end = ftello(order->spill_file);
  queue_run(order, run);
  return TRUE;
}

static gboolean
fits_newest_run(const FwOrder *order, guint64 time)
{
  return order->newest && time >= order->newest_time &&
         order->newest->entries->len + MAX_ENTRY_BYTES <= RUN_BYTES;
}

gboolean
fw_order_push(FwOrder *order, guint64 time, FwRecord record, GError **error)
{
  Stamp stamp = {.time = time, .arrival = order->arrivals++};
  guint size = fw_record_header(record).size;
  gboolean starts_run;

  requeue_popped(order);
  starts_run = !fits_newest_run(order, time);
  if (starts_run) {
    order->newest = new_run();
    order->bytes += RUN_OVERHEAD_BYTES;
  }
  g_byte_array_append(order->newest->entries, (guint8 *)&stamp, sizeof stamp);
  g_byte_array_append(order->newest->entries, record, size);
  order->newest_time = time;
  order->bytes += sizeof stamp + size;
  if (starts_run)
    queue_run(order, order->newest);

  if (order->bytes > order->max_bytes)
    return spill(order, error);
  return TRUE;
}

/* The queue that has the earliest record. At equal times the spilled one is first, because it
 * arrived before all that are still in memory. */
static FwTimeQueue *
earliest_queue(FwOrder *order)
{
  FwTimeQueue *in_memory = &order->runs_in_memory;
  FwTimeQueue *spilled = &order->spilled_runs;

  if (spilled->length == 0)
    return in_memory;
  if (in_memory->length == 0 || spilled->items[0].time <= in_memory->items[0].time)
    return spilled;
  return in_memory;
}

FwRecord
fw_order_pop(FwOrder *order, guint64 limit)
{
  FwTimeQueue *queue;

  requeue_popped(order);
  queue = earliest_queue(order);
  if (queue->length == 0 || queue->items[0].time > limit)
    return NULL;
  return pop_from(order, queue);
}
