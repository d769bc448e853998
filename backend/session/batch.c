#include "session/batch.h"

#define STRING_CHUNK_BYTES 4096

FwBatch *
fw_batch_new(void)
{
  FwBatch batch = {
      .dsos = g_ptr_array_new(),
      .symbols = g_ptr_array_new(),
      .frames = g_ptr_array_new(),
      .tasks = g_ptr_array_new(),
      .types = g_ptr_array_new(),
      .data = g_ptr_array_new(),
      .stack_frames = g_array_new(FALSE, FALSE, sizeof(guint32)),
      .waker_frames = g_array_new(FALSE, FALSE, sizeof(guint32)),
      .samples = g_array_new(FALSE, FALSE, sizeof(FwSampleRow)),
      .details = g_array_new(FALSE, FALSE, sizeof(FwDetailRow)),
      .frees = g_array_new(FALSE, FALSE, sizeof(FwFreeRow)),
      .events = g_ptr_array_new_with_free_func((GDestroyNotify)fw_event_free),
      .meta = g_ptr_array_new_with_free_func(g_free),
      .notes = g_ptr_array_new_with_free_func(g_free),
      .executions = g_array_new(FALSE, FALSE, sizeof(FwExecution)),
      .resident_sizes = g_array_new(FALSE, FALSE, sizeof(FwResidentRow)),
      .spans = g_array_new(FALSE, FALSE, sizeof(FwSpanRow)),
      .strings = g_string_chunk_new(STRING_CHUNK_BYTES),
  };

  return g_memdup2(&batch, sizeof batch);
}

void
fw_batch_free(FwBatch *batch)
{
  GPtrArray *lists[] = {batch->dsos, batch->symbols, batch->frames, batch->tasks, batch->types,
                        batch->data, batch->events,  batch->meta,   batch->notes};

  for (guint i = 0; i < G_N_ELEMENTS(lists); i++)
    g_ptr_array_unref(lists[i]);

  g_array_unref(batch->stack_frames);
  g_array_unref(batch->waker_frames);
  g_array_unref(batch->samples);
  g_array_unref(batch->details);
  g_array_unref(batch->frees);
  g_array_unref(batch->executions);
  g_array_unref(batch->resident_sizes);
  g_array_unref(batch->spans);
  g_string_chunk_free(batch->strings);
  g_clear_pointer(&batch->code, fw_code_set_free);
  g_free(batch);
}
