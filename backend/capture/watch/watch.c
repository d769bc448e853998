#include "capture/watch/watch.h"

#include "bpf/sampler/sampler.h"
#include "capture/sampler/sampler.h"
#include "capture/watch/stepping.h"
#include "isa/isa.h"

G_STATIC_ASSERT(FW_STORE_NO_REGISTER == FW_NO_REGISTER);

typedef struct {
  FwWatchFeedback feedback;
  FwSource *source;
  struct fw_watch_state *state; /* shared with the running program; NULL without BPF */
  gboolean was_ended;           /* by an exclusive access */
} Watchpoint;

typedef struct {
  FwProbe probe;
  Watchpoint *watchpoints; /* by source; zeroed for other events */
  guint n_sources;
} WatchProbe;

static gboolean
can_filter_on(const Watchpoint *watchpoint, const FwDecodedStore *store)
{
  guint stack_pointer = fw_isa_host()->perf_sp;

  if (!watchpoint->state || watchpoint->source->spec->is_steered)
    return FALSE;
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
      .index_bytes = store->index_bytes,
      .index_is_signed = store->index_is_signed,
      .source = fw_isa_pt_regs_index(isa, store->source),
      .shift = store->shift,
  };
  __atomic_store_n(&slot->ip, store->ip, __ATOMIC_RELEASE);
}

/* Entries are never replaced. If a store finds no free slot, the recorder filters its hits. */
static void
store_decoded(FwWatchFeedback *feedback, const FwDecodedStore *store)
{
  Watchpoint *watchpoint = (Watchpoint *)feedback;

  if (!can_filter_on(watchpoint, store))
    return;
  for (guint attempt = 0; attempt < FW_STORE_ATTEMPTS; attempt++) {
    struct fw_store *slot = &watchpoint->state->stores[fw_store_slot(store->ip, attempt)];

    if (slot->ip == store->ip)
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

  if (!watchpoint->state)
    return 0;
  return __atomic_load_n(&watchpoint->state->last_thread_change, __ATOMIC_RELAXED);
}

static void
met_exclusive_access(FwWatchFeedback *feedback)
{
  Watchpoint *watchpoint = (Watchpoint *)feedback;

  fw_source_disable(watchpoint->source);
  watchpoint->was_ended = TRUE;
}

static gboolean
is_observed(const FwSource *source)
{
  return source->has_bpf && fw_watch_has_values(&source->spec->watch);
}

static gboolean
watch_is_wanted(const FwProbeSetup *setup)
{
  for (guint i = 0; i < setup->sources->len; i++) {
    const FwSource *source = setup->sources->pdata[i];

    if (source->spec->watch.access)
      return TRUE;
  }
  return FALSE;
}

static gboolean
check_stepping(const FwProbeSetup *setup, GError **error)
{
  if (!fw_isa_host()->traps_before_access || !setup->options->is_privileged ||
      !fw_bpf_watchpoint_hangs())
    return TRUE;
  return fw_fail(error, FW_ERROR_EVENT,
                 _("On this kernel, a watchpoint with a BPF filter would hang the program at its "
                   "first hit. Linux 6.6 and the stable updates since September 2023 mend that. "
                   "Update the kernel, or record with --unprivileged."));
}

static FwProbe *
watch_load(const FwProbeSetup *setup, GError **error)
{
  static const FwWatchFeedback feedback = {
      .store_decoded = store_decoded,
      .last_thread_change = last_thread_change,
      .met_exclusive_access = met_exclusive_access,
  };
  WatchProbe *watch;

  if (!check_stepping(setup, error))
    return NULL;
  watch = g_new0(WatchProbe, 1);
  watch->n_sources = setup->sources->len;
  watch->watchpoints = g_new0(Watchpoint, watch->n_sources);
  for (guint i = 0; i < watch->n_sources; i++) {
    FwSource *source = setup->sources->pdata[i];

    if (!fw_watch_has_values(&source->spec->watch))
      continue;
    watch->watchpoints[i] = (Watchpoint){
        .feedback = feedback,
        .source = source,
        .state = source->has_bpf ? fw_sampler_watch_state(setup->probes, source) : NULL,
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

static char *
watch_describe_losses(const FwProbe *probe)
{
  const WatchProbe *watch = (const WatchProbe *)probe;
  g_autoptr(GString) names = g_string_new(NULL);

  for (guint i = 0; i < watch->n_sources; i++) {
    const Watchpoint *watchpoint = &watch->watchpoints[i];

    if (watchpoint->was_ended)
      g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "",
                             watchpoint->source->spec->name);
  }
  if (names->len == 0)
    return NULL;
  return g_strdup_printf(
      _("The watch on %s ended early, at an exclusive load or store. A trap makes such a store "
        "fail, so the program could not have gone on. To watch an atomic variable, use a CPU with "
        "the atomics of Armv8.1, and build with -march=armv8.1-a."),
      names->str);
}

const FwProbeOps fw_watch_ops = {
    .is_wanted = watch_is_wanted,
    .load = watch_load,
    .free = watch_free,
    .annotate = watch_annotate,
    .describe_losses = watch_describe_losses,
};
