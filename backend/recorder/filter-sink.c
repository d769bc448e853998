#include "recorder/filter-sink.h"

static gboolean
passes(FwSieve *sieve, const FwSample *sample, gboolean has_stack)
{
  if (fw_program_may_keep(sieve->programs->pdata[sample->event->index], sample, has_stack))
    return TRUE;
  sample->event->counts.filtered++;
  return FALSE;
}

static gboolean
wants(FwSink *sink, const FwSample *sample)
{
  return passes((FwSieve *)sink, sample, FALSE);
}

static void
add(FwSink *sink, const FwSample *sample)
{
  FwSieve *sieve = (FwSieve *)sink;

  if (passes(sieve, sample, TRUE))
    sieve->next->add(sieve->next, sample);
}

void
fw_sieve_init(FwSieve *sieve)
{
  *sieve = (FwSieve){
      {wants, add}, NULL, g_ptr_array_new_with_free_func((GDestroyNotify)fw_program_free)};
}

void
fw_sieve_clear(FwSieve *sieve)
{
  g_clear_pointer(&sieve->programs, g_ptr_array_unref);
}

void
fw_sieve_add(FwSieve *sieve, const FwFilter *filter, FwBasis basis)
{
  g_ptr_array_add(sieve->programs, fw_program_new(filter, basis, NULL));
}
