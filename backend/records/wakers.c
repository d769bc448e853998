/* A waker's record comes just before that of its wait, but records from other CPUs can fall between
 * the two. So the waker's frames are kept by the number of the thread that it woke. */
#include "records/wakers.h"

struct FwWakers {
  GHashTable *frames; /* a GPtrArray of FwFrame, by the woken thread */
};

static FwCursor
cursor_over(gconstpointer start, gsize bytes)
{
  return (FwCursor){.at = start, .end = (const guint8 *)start + bytes};
}

FwRawSample
fw_position_parse(const FwTypedHeader *header, const FwTypedPosition *position,
                  const FwValues *values)
{
  const guint8 *record_end = (const guint8 *)header + header->perf.size;
  guint n_kernel_frames = MIN(position->n_kernel_frames, FW_TYPED_MAX_KERNEL_FRAMES);
  FwRawSample raw = {.values = *values, .regs_abi = position->register_abi};

  if (position->register_abi != PERF_SAMPLE_REGS_ABI_NONE) {
    raw.regs = cursor_over(position->registers, sizeof position->registers);
    raw.stack = (FwCursor){.at = (const guint8 *)(position + 1), .end = record_end};
    fw_values_set(&raw.values, FW_FIELD_IP, position->user_ip);
  }
  if (n_kernel_frames > 0) {
    raw.in_kernel = TRUE;
    raw.callchain = cursor_over(position->kernel_frames, n_kernel_frames * sizeof(guint64));
    fw_values_set(&raw.values, FW_FIELD_IP, position->kernel_frames[0]);
  }
  return raw;
}

FwWakers *
fw_wakers_new(void)
{
  FwWakers *wakers = g_new(FwWakers, 1);

  wakers->frames = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  return wakers;
}

void
fw_wakers_free(FwWakers *wakers)
{
  g_hash_table_unref(wakers->frames);
  g_free(wakers);
}

/* A waker's kernel stack was walked by a program on a tracepoint, and so starts with the functions
 * that ran that program. Returns how many they are. */
static guint
count_tracing_frames(const FwSample *sample)
{
  static const char *const prefixes[] = {"bpf_trace_run", "__bpf_trace_", "__traceiter_"};
  guint count = 0;

  for (guint depth = 0; depth < sample->n_frames; depth++) {
    const FwSymbol *symbol = sample->frames[depth]->symbol;

    if (symbol->dso && !symbol->dso->is_kernel)
      break;
    for (guint i = 0; i < G_N_ELEMENTS(prefixes); i++)
      if (g_str_has_prefix(symbol->name, prefixes[i]))
        count = depth + 1;
  }
  return count;
}

void
fw_wakers_add(FwWakers *wakers, FwStacks *stacks, const struct perf_event_attr *attr,
              const FwTypedWaker *waker)
{
  GPtrArray *frames = g_ptr_array_new();
  FwValues values = {0};
  FwSample sample = {0};
  FwRawSample raw;

  fw_values_set(&values, FW_FIELD_TIME, waker->header.time);
  raw = fw_position_parse(&waker->header, &waker->position, &values);
  fw_stacks_resolve(stacks, attr, &raw, &sample);
  for (guint depth = count_tracing_frames(&sample); depth < sample.n_frames; depth++)
    g_ptr_array_add(frames, sample.frames[depth]);
  g_hash_table_insert(wakers->frames, GUINT_TO_POINTER(waker->woken_tid), frames);
}

GPtrArray *
fw_wakers_take(FwWakers *wakers, guint32 woken_tid)
{
  gpointer frames = NULL;

  g_hash_table_steal_extended(wakers->frames, GUINT_TO_POINTER(woken_tid), NULL, &frames);
  return frames;
}
