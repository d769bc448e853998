#include "capture/watch/watch.h"

#include "bpf/sampler/sampler.h"
#include "capture/sampler/sampler.h"
#include "isa/isa.h"

G_STATIC_ASSERT(FW_STORE_NO_REGISTER == FW_NO_REGISTER);

typedef struct {
  FwWatchFeedback feedback;
  const FwSource *source;
  struct fw_watch_state *state; /* shared with the running program */
} Watchpoint;

typedef struct {
  FwProbe probe;
  Watchpoint *watchpoints; /* by source; zeroed for other events */
} WatchProbe;

static gboolean
can_filter_on(const Watchpoint *watchpoint, const FwDecodedStore *store)
{
  guint stack_pointer = fw_isa_host()->perf_sp;

  /* The table is keyed by address alone. Only the threads of one target have the same code there.
   */
  if (!watchpoint->source->per_task)
    return FALSE;
  /* The program compares only integers, and reads only the general registers. */
  if (watchpoint->source->spec->watch.type == FW_VALUE_REAL)
    return FALSE;
  return store->base != stack_pointer && store->source != stack_pointer;
}

/* The program reads the slot meanwhile, but ignores it until it has an address. */
static void
publish_store(struct fw_store *slot, const FwDecodedStore *store)
{
  const FwIsa *isa = fw_isa_host();

  *slot = (struct fw_store){
      .register_sum = store->register_sum,
      .immediate = store->immediate,
      .base = fw_isa_pt_regs_index(isa, store->base),
      .index = fw_isa_pt_regs_index(isa, store->index),
      .scale = store->scale,
      .source = fw_isa_pt_regs_index(isa, store->source),
      .shift = store->shift,
  };
  __atomic_store_n(&slot->ip, store->next_ip, __ATOMIC_RELEASE);
}

/* Entries are never replaced. If a store finds no free slot, the recorder filters its hits. */
static void
store_decoded(FwWatchFeedback *feedback, const FwDecodedStore *store)
{
  Watchpoint *watchpoint = (Watchpoint *)feedback;

  if (!can_filter_on(watchpoint, store))
    return;
  for (guint attempt = 0; attempt < FW_STORE_ATTEMPTS; attempt++) {
    struct fw_store *slot = &watchpoint->state->stores[fw_store_slot(store->next_ip, attempt)];

    if (slot->ip == store->next_ip)
      return;
    if (slot->ip == 0) {
      publish_store(slot, store);
      return;
    }
  }
}

static guint64
last_thread_change(const FwWatchFeedback *feedback)
{
  const Watchpoint *watchpoint = (const Watchpoint *)feedback;

  return __atomic_load_n(&watchpoint->state->last_thread_change, __ATOMIC_RELAXED);
}

static gboolean
is_observed(const FwSource *source)
{
  return source->has_bpf && fw_watch_has_values(&source->spec->watch);
}

static gboolean
watch_is_wanted(const FwProbeSetup *setup)
{
  for (guint i = 0; i < setup->sources->len; i++)
    if (is_observed(setup->sources->pdata[i]))
      return TRUE;
  return FALSE;
}

static FwProbe *
watch_load(const FwProbeSetup *setup, GError **error)
{
  WatchProbe *watch = g_new0(WatchProbe, 1);

  watch->watchpoints = g_new0(Watchpoint, setup->sources->len);
  for (guint i = 0; i < setup->sources->len; i++) {
    FwSource *source = setup->sources->pdata[i];

    if (!is_observed(source))
      continue;
    watch->watchpoints[i] = (Watchpoint){
        .feedback = {.store_decoded = store_decoded, .last_thread_change = last_thread_change},
        .source = source,
        .state = fw_sampler_watch_state(setup->probes, source),
    };
    source->watch_feedback = &watch->watchpoints[i].feedback;
  }
  return &watch->probe;
}

static void
watch_free(FwProbe *probe)
{
  WatchProbe *watch = (WatchProbe *)probe;

  g_free(watch->watchpoints);
  g_free(watch);
}

static void
watch_annotate(FwProbe *probe, FwNotedSample *sample, const FwRecordOutput *output)
{
  const struct fw_hit *seen = &((const struct fw_note *)sample->note)->hit;
  FwTypedHit hit;

  if (!is_observed(sample->source))
    return;
  hit = (FwTypedHit){
      .header = fw_noted_sample_header(sample, FW_TYPED_HIT, sizeof hit),
      .counter_id = sample->start->id,
      .memory = seen->memory,
      .previous = seen->previous,
      .skipped = seen->skipped,
      .has_memory = seen->has_memory != 0,
      .has_previous = seen->has_previous != 0,
  };
  fw_output_typed(output, &hit.header);
}

const FwProbeOps fw_watch_ops = {
    .is_wanted = watch_is_wanted,
    .load = watch_load,
    .free = watch_free,
    .annotate = watch_annotate,
};
