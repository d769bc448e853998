#include "recorder/describe.h"

#include "base/text.h"
#include "live/origin.h"
#include "model/profile.h"
#include "system/linux.h"

/* Samples miss much of a clock's count if it is more than this factor times the time that they
 * stand for, plus this many periods. */
#define UNDERSAMPLED_FACTOR 2
#define UNDERSAMPLED_PERIODS 20

#define add_note(notes, ...) g_ptr_array_add(notes, g_strdup_printf(__VA_ARGS__))

static void
describe_source(const FwSource *source, GPtrArray *notes)
{
  const FwEventSpec *spec = source->spec;

  if (source->was_slowed)
    add_note(notes,
             _("%s was sampled every %u ns, because its timer has no period under 10000 ns. For a "
               "number of "
               "samples a second, use -F."),
             spec->name, (guint)spec->period);
  /* The client has a note on a steered one. */
  if (spec->watch.access && !spec->is_steered) {
    g_autofree char *range = fw_watch_describe(&spec->watch);

    if (spec->watch.access == FW_ACCESS_EXECUTE && spec->parts->len > 1)
      add_note(notes, _("%s is %u functions, and each is watched with a debug register."),
               spec->name, spec->parts->len);
    else
      add_note(notes,
               ngettext("%s watches %s, with %u debug register.",
                        "%s watches %s, with %u debug registers.", spec->parts->len),
               spec->name, range, spec->parts->len);
    if (spec->watch.type == FW_VALUE_HEX &&
        (fw_filter_fields(source->filter) & (FW_BIT(VALUE) | FW_BIT(OLD_VALUE))))
      add_note(notes, _("%s has no numeric type, so its values are unsigned, and never below 0."),
               spec->name);
  }
  if (source->has_switches)
    add_note(notes,
             _("Without BPF, waits come from context switches. They have no stacks, wakers or "
               "locks. Their reason is “cpu” after a preemption and otherwise “other”, which "
               "includes the wait for a CPU after the wakeup."));
  if (spec->substitution)
    add_note(notes, "%s", spec->substitution);
  if (source->lacks_cpus)
    add_note(notes, _("Only some kinds of core have %s, so it misses what runs on the others."),
             spec->name);
  if (source->bpf_chooses_threads)
    add_note(notes,
             _("This kernel opens %s only for whole CPUs, so BPF picks out the target’s samples, "
               "and there is no total count."),
             spec->name);
  if (source->only_counted)
    add_note(notes, _("%s cannot be sampled, so it has a total count and no samples."), spec->name);
  else if (source->recorder_clauses)
    add_note(notes, _("For %s, the recorder and not the kernel decides: %s"), spec->name,
             source->recorder_clauses);
}

static void
describe_request(const FwRequest *request, FwGrant grant, FwWriter *writer)
{
  static const char *const grant_names[] = {
      [FW_GRANT_NONE] = "unprivileged",
      [FW_GRANT_OWN] = "own",
      [FW_GRANT_ALL] = "all",
  };

  fw_writer_set_meta(writer, FW_META_SOURCE, "record");
  fw_writer_set_meta(writer, FW_META_GRANT, "%s", grant_names[grant]);
  if (request->allocator.least_bytes)
    fw_writer_set_meta(writer, FW_META_NAMED_BYTES, "%" G_GUINT64_FORMAT,
                       request->allocator.least_bytes);
  if (!request->description)
    return;
  fw_writer_set_meta(writer, FW_META_TARGET, "%s", request->description);
  if (request->target == FW_TARGET_COMMAND &&
      (!request->omits_arguments || request->predates_arguments))
    fw_writer_set_meta(writer, FW_META_COMMAND, "%s", request->description);
}

static gboolean
has_decoded_substitute(GPtrArray *sources)
{
  for (guint i = 0; i < sources->len; i++) {
    const FwSource *source = sources->pdata[i];

    if (source->spec->substitution && source->spec->is_decoded)
      return TRUE;
  }
  return FALSE;
}

static void
describe_kernel(FwGrant grant, GPtrArray *sources, GPtrArray *notes)
{
  gboolean can_lock_up = grant == FW_GRANT_ALL && fw_linux_can_lock_up_here();
  gboolean lacks_kernel = FALSE;
  gboolean has_kernel = FALSE;

  for (guint i = 0; i < sources->len; i++) {
    const FwSource *source = sources->pdata[i];

    if (source->with_kernel)
      has_kernel = TRUE;
    else if (source->spec->kernel == FW_KERNEL_AUTO)
      lacks_kernel = TRUE;
  }
  if (can_lock_up && (has_kernel || lacks_kernel))
    add_note(notes, "%s", fw_linux_lock_up_warning());
  else if (lacks_kernel && grant == FW_GRANT_NONE)
    add_note(notes,
             _("Only user space was sampled, because kernel.perf_event_paranoid allows no more."));
  else if (lacks_kernel)
    add_note(notes,
             _("Only user space was sampled. To see time in the kernel too, include the kernel "
               "(--kernel), which needs the wider permission."));
}

void
fw_describe_start(const FwRecordingSetup *setup, FwWriter *writer, GPtrArray *notes)
{
  FwCapture *capture = setup->attachment->capture;
  GPtrArray *sources = fw_capture_sources(capture);

  describe_request(setup->request, setup->grant, writer);
  fw_origin_describe_machine(writer);
  /* The client's note says which source of addresses it chose, and a substitute overrules that. */
  if (setup->request->note && !has_decoded_substitute(sources))
    add_note(notes, "%s", setup->request->note);
  if (setup->request->allocator.least_bytes > 0)
    g_ptr_array_add(notes, fw_allocator_describe_names(&setup->request->allocator));
  fw_capture_describe_setup(capture, notes);
  for (guint i = 0; i < sources->len; i++)
    describe_source(sources->pdata[i], notes);
  if (setup->grant == FW_GRANT_NONE)
    add_note(notes,
             _("Recorded without privileges: there is no BPF, so filters run in the recorder, "
               "and stack snapshots are smaller and cost more."));
  describe_kernel(setup->grant, sources, notes);
  if (setup->attachment->n_skipped)
    add_note(
        notes,
        ngettext(
            "%u child process was left out, because it is another user’s or is protected.",
            "%u child processes were left out, because they are another user’s or are protected.",
            setup->attachment->n_skipped),
        setup->attachment->n_skipped);
}

/* Whether a clock's samples should add up to its count, which has all of the threads' time. */
static gboolean
samples_all_thread_time(const FwSource *source)
{
  const struct perf_event_attr *attr = &source->attrs[0];

  return fw_perf_is_clock(attr->type, attr->config) && source->per_task && source->with_kernel &&
         !source->spec->exclude_user;
}

void
fw_describe_outcome(const FwSource *source, const FwEvent *event, GPtrArray *notes)
{
  double period = event->frequency ? 1e9 / (double)event->frequency : (double)event->period;
  double sampled = (double)fw_counts_seen(&event->counts) * period;
  g_autofree char *counted_text = fw_format_duration((double)event->count);
  g_autofree char *sampled_text = fw_format_duration(sampled);

  if (event->watch.access && !event->watch.caveat && fw_counts_seen(&event->counts) == 0)
    add_note(notes, _("The watchpoint %s had no hits."), event->name);
  /* With a shorter period the cause is rather a late timer, of which the summary warns. */
  if (samples_all_thread_time(source) && period >= FW_RELIABLE_CLOCK_PERIOD_NS &&
      (double)event->count > UNDERSAMPLED_FACTOR * sampled + UNDERSAMPLED_PERIODS * period)
    add_note(
        notes,
        _("%s counted %s, but its samples stand for only %s. A thread that runs for less than one "
          "period is never sampled. Raise the rate, or record the whole machine with a filter on "
          "the pid."),
        event->name, counted_text, sampled_text);
}

void
fw_describe_end(const FwCapture *capture, const FwStacks *stacks, GPtrArray *notes)
{
  char *missing = fw_origin_describe_missing(stacks);

  fw_capture_describe_losses(capture, notes);
  fw_binaries_note_shortcomings(stacks->binaries, notes);
  if (fw_kernel_lacks_names(stacks->kernel))
    add_note(notes,
             _("The kernel’s functions have no names, because kernel.kptr_restrict hides their "
               "addresses."));
  if (missing)
    g_ptr_array_add(notes, missing);
}
