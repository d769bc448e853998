#include "recorder/describe.h"

#include "base/text.h"
#include "model/profile.h"

#include <sys/utsname.h>

#define note(notes, ...) g_ptr_array_add(notes, g_strdup_printf(__VA_ARGS__))

static void
describe_machine(FwWriter *writer)
{
  g_autoptr(GDateTime) now = g_date_time_new_now_local();
  g_autofree char *date = g_date_time_format(now, "%FT%T%:z");
  g_autofree char *cpuinfo = fw_read_line("/proc/cpuinfo");
  const char *model = cpuinfo ? strstr(cpuinfo, "model name\t: ") : NULL;
  struct utsname kernel;

  uname(&kernel);
  fw_writer_set_meta(writer, FW_META_HOST, "%s", kernel.nodename);
  fw_writer_set_meta(writer, FW_META_KERNEL, "%s", kernel.release);
  fw_writer_set_meta(writer, FW_META_ARCH, "%s", kernel.machine);
  fw_writer_set_meta(writer, FW_META_DATE, "%s", date);
  if (model) {
    model += strlen("model name\t: ");
    fw_writer_set_meta(writer, FW_META_CPU, "%.*s", (int)strcspn(model, "\n"), model);
  }
}

static void
describe_source(const FwSource *source, GPtrArray *notes)
{
  const FwEventSpec *spec = source->spec;

  if (spec->watch.access) {
    g_autofree char *range = fw_watch_describe(&spec->watch);

    note(notes,
         ngettext("%s watches %s, with %u debug register.",
                  "%s watches %s, with %u debug registers.", spec->parts->len),
         spec->name, range, spec->parts->len);
    if (spec->watch.type == FW_VALUE_HEX &&
        (fw_filter_fields(source->filter) & (FW_BIT(VALUE) | FW_BIT(OLD_VALUE))))
      note(notes, _("%s has no numeric type, so its values are unsigned, and never below 0."),
           spec->name);
  }
  if (source->fell_back)
    note(notes, _("The CPU’s cycle counter did not open, so cpu-clock was recorded instead."));
  if (source->only_counted)
    note(notes, _("%s cannot be sampled, so it has a total count and no samples."), spec->name);
  else if (source->recorder_clauses)
    note(notes, _("For %s, the recorder and not the kernel decides: %s"), spec->name,
         source->recorder_clauses);
}

void
fw_describe_start(const FwRecordingSetup *setup, FwWriter *writer, GPtrArray *notes)
{
  static const char *const grants[] = {"unprivileged", "own", "all"};
  GPtrArray *sources = fw_capture_sources(setup->attachment->capture);
  gboolean lacks_kernel = FALSE;

  fw_writer_set_meta(writer, FW_META_SOURCE, "record");
  fw_writer_set_meta(writer, FW_META_GRANT, "%s", grants[setup->grant]);
  if (setup->request->description)
    fw_writer_set_meta(writer, FW_META_TARGET, "%s", setup->request->description);
  if (setup->request->description && setup->request->target == FW_TARGET_COMMAND)
    fw_writer_set_meta(writer, FW_META_COMMAND, "%s", setup->request->description);
  describe_machine(writer);
  if (setup->request->note)
    note(notes, "%s", setup->request->note);
  if (setup->request->allocator.least_bytes)
    note(notes,
         _("Heap blocks of at least %llu bytes are named by where they were allocated. Every call "
           "of the allocator is slower by microseconds, which the profile shows too."),
         (unsigned long long)setup->request->allocator.least_bytes);
  for (guint i = 0; i < sources->len; i++) {
    const FwSource *source = sources->pdata[i];

    lacks_kernel |= source->spec->kernel == FW_KERNEL_AUTO && !source->with_kernel;
    describe_source(source, notes);
  }
  if (setup->grant == FW_GRANT_NONE)
    note(notes, _("Recorded without privileges: there is no BPF, so filters run in the recorder, "
                  "and stack snapshots are smaller and cost more."));
  if (lacks_kernel && setup->grant == FW_GRANT_NONE)
    note(notes,
         _("Only user space was sampled, because kernel.perf_event_paranoid allows no more."));
  else if (lacks_kernel)
    note(notes, _("Only user space was sampled. To see time in the kernel too, include the kernel "
                  "(--kernel), which needs the wider permission."));
  if (setup->attachment->n_skipped)
    note(notes,
         ngettext(
             "%u child process was left out, because it is another user’s or is protected.",
             "%u child processes were left out, because they are another user’s or are protected.",
             setup->attachment->n_skipped),
         setup->attachment->n_skipped);
}

void
fw_describe_outcome(const FwSource *source, const FwEvent *event, GPtrArray *notes)
{
  double period = event->frequency ? 1e9 / (double)event->frequency : (double)event->period;
  double sampled = (double)fw_counts_seen(&event->counts) * period;
  g_autofree char *counted_text = fw_format_duration((double)event->count);
  g_autofree char *sampled_text = fw_format_duration(sampled);

  if (event->watch.access && fw_counts_seen(&event->counts) == 0)
    note(notes, _("The watchpoint %s had no hits."), event->name);
  if (source->per_task && source->with_kernel && !source->spec->exclude_user &&
      fw_perf_is_clock(source->attrs[0].type, source->attrs[0].config) &&
      (double)event->count > 2 * sampled + 20 * period)
    note(notes,
         _("%s counted %s, but its samples stand for only %s. A thread that runs for less than one "
           "period is never sampled. Raise the rate, or record the whole machine with a filter on "
           "the pid."),
         event->name, counted_text, sampled_text);
}

void
fw_describe_end(const FwCapture *capture, const FwStacks *stacks, GPtrArray *notes)
{
  g_autofree char *missing = fw_binaries_list_missing(stacks->binaries);

  if (fw_capture_lost_tracking(capture))
    note(notes,
         _("%llu records of processes and their code were lost, so some names may be missing or "
           "out of date. Record fewer processes."),
         (unsigned long long)fw_capture_lost_tracking(capture));
  if (fw_capture_lost_allocations(capture))
    note(notes,
         _("%llu records of allocations were lost, so some blocks have no name, or an earlier "
           "block’s. Follow only larger blocks."),
         (unsigned long long)fw_capture_lost_allocations(capture));
  if (fw_capture_had_doubles(capture))
    note(notes, _("Threads started while the process was being attached. Each of their samples was "
                  "kept once, but the kernel counted them twice, so the events have no total count "
                  "and “filtered” may be too high."));
  if (fw_kernel_lacks_names(stacks->kernel))
    note(notes, _("The kernel’s functions have no names, because kernel.kptr_restrict hides their "
                  "addresses."));
  if (missing)
    note(notes, _("These binaries were gone or unreadable, so their code has no names: %s"),
         missing);
}
