#include "live/filter-sink.h"

static gboolean
passes(FwFilterSink *filter_sink, const FwSample *sample, gboolean has_stack)
{
  if (fw_program_may_keep(filter_sink->programs->pdata[sample->event->index], sample, has_stack))
    return TRUE;
  sample->event->counts.filtered++;
  return FALSE;
}

static gboolean
wants(FwSink *sink, const FwSample *sample)
{
  return passes((FwFilterSink *)sink, sample, FALSE);
}

static void
add(FwSink *sink, const FwSample *sample)
{
  FwFilterSink *filter_sink = (FwFilterSink *)sink;

  if (passes(filter_sink, sample, TRUE))
    filter_sink->next->add(filter_sink->next, sample);
}

static guint32
add_block(FwSink *sink, const FwSample *sample)
{
  FwFilterSink *filter_sink = (FwFilterSink *)sink;

  if (!passes(filter_sink, sample, TRUE))
    return 0;
  return filter_sink->next->add_block(filter_sink->next, sample);
}

static void
free_block(FwSink *sink, guint32 number, guint64 time)
{
  FwSink *next = ((FwFilterSink *)sink)->next;

  next->free_block(next, number, time);
}

void
fw_filter_sink_init(FwFilterSink *filter_sink, FwSink *next)
{
  *filter_sink = (FwFilterSink){
      .sink = {.wants = wants, .add = add, .add_block = add_block, .free_block = free_block},
      .next = next,
      .programs = g_ptr_array_new_with_free_func((GDestroyNotify)fw_program_free),
  };
}

void
fw_filter_sink_clear(FwFilterSink *filter_sink)
{
  g_clear_pointer(&filter_sink->programs, g_ptr_array_unref);
}

void
fw_filter_sink_add(FwFilterSink *filter_sink, const FwFilter *filter, FwBasis basis)
{
  g_ptr_array_add(filter_sink->programs, fw_program_new(filter, basis, NULL));
}

void
fw_filter_sink_replace(FwFilterSink *filter_sink, guint event, const FwFilter *filter,
                       FwBasis basis)
{
  fw_program_free(filter_sink->programs->pdata[event]);
  filter_sink->programs->pdata[event] = fw_program_new(filter, basis, NULL);
}
