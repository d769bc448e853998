/* The records are paired as they are in an import. A live recording adds three things. /proc says
 * which threads were blocked at the start, so a deadlock shows although its threads never switch.
 * The rings say whether anything can have been lost, so waits need not be held back for long. And
 * short waits are drawn by chance, as they are with BPF. */
#include "recorder/switch-waits.h"

#include "records/switches/switches.h"
#include "system/processes.h"

/* A full ring is noticed only when a read ends, a little after its records were handed on. */
#define HOLD_NS 250000000ULL

struct FwSwitchWaits {
  FwSink sink;
  FwSink *next;
  FwMachine *machine;
  const FwSource *source;
  FwSwitchSources sources;
  FwSwitches *switches;
  GRand *random;
};

static void
draw_wait(FwSink *sink, const FwSample *wait)
{
  FwSwitchWaits *waits = (FwSwitchWaits *)sink;
  guint64 duration = wait->values.slot[FW_FIELD_DURATION];
  FwSample drawn = *wait;

  if (duration < FW_WAIT_ALWAYS_KEPT_NS && !FW_HAS(wait->values.present, FW_FIELD_WAIT_CUT)) {
    if ((guint64)g_rand_int_range(waits->random, 0, FW_WAIT_ALWAYS_KEPT_NS) >= duration)
      return;
    fw_values_set(&drawn.values, FW_FIELD_PERIOD, FW_WAIT_ALWAYS_KEPT_NS);
  }
  waits->next->add(waits->next, &drawn);
}

FwSwitchWaits *
fw_switch_waits_new(FwDecoder *decoder, const FwSource *source, FwEvent *event, FwSink *sink)
{
  FwSwitchWaits *waits = g_new(FwSwitchWaits, 1);

  *waits = (FwSwitchWaits){
      .sink = {.add = draw_wait},
      .next = sink,
      .machine = fw_decoder_machine(decoder),
      .source = source,
      .sources = {.has_records = TRUE},
      .random = g_rand_new_with_seed((guint32)fw_now_ns()),
  };
  waits->switches = fw_switches_new(decoder, &waits->sources, &waits->sink, event);
  return waits;
}

void
fw_switch_waits_free(FwSwitchWaits *waits)
{
  fw_switches_free(waits->switches);
  g_rand_free(waits->random);
  g_free(waits);
}

/* With an @only_tid that is not 0, it looks at no other thread. */
static void
find_blocked_threads(FwSwitchWaits *waits, guint32 pid, guint32 only_tid, GPtrArray *blocked)
{
  fw_autofd int process_fd = fw_task_open(pid);
  g_autoptr(GArray) tids = fw_thread_ids(process_fd);

  for (guint i = 0; i < tids->len; i++) {
    guint32 tid = g_array_index(tids, guint32, i);
    fw_autofd int fd = fw_thread_open(process_fd, tid);
    FwValues values = {0};
    FwTaskStat stat;

    if ((only_tid && tid != only_tid) || !fw_task_stat(fd, &stat) || !stat.is_blocked)
      continue;
    fw_values_set(&values, FW_FIELD_PID, pid);
    fw_values_set(&values, FW_FIELD_TID, tid);
    g_ptr_array_add(blocked, fw_machine_task(waits->machine, &values, waits->source->with_ids));
  }
}

/* A thread that blocks between the start and this reading has a record of that, which overrules
 * what is read here. A command is not recorded until it is executed, and then it runs. */
void
fw_switch_waits_start(FwSwitchWaits *waits, const FwRecordingSetup *setup, guint64 start_ns)
{
  GArray *attached = setup->attachment->processes;
  g_autoptr(GArray) pids = attached ? g_array_ref(attached) : fw_process_ids();
  g_autoptr(GPtrArray) blocked = g_ptr_array_new();
  FwTaskStat thread = {0};

  if (setup->request->target == FW_TARGET_THREAD)
    fw_task_stat(setup->attachment->task_fd, &thread);
  for (guint i = 0; setup->request->target != FW_TARGET_COMMAND && i < pids->len; i++)
    find_blocked_threads(waits, g_array_index(pids, guint32, i), thread.pid, blocked);
  fw_switches_start_with(waits->switches, start_ns, blocked);
}

/* After a ring was full, its report may come at any time. Waits are then held as in an import. */
void
fw_switch_waits_release(FwSwitchWaits *waits, guint64 now)
{
  if (__atomic_load_n(&waits->source->ring_full_ns, __ATOMIC_RELAXED) == 0)
    fw_switches_release(waits->switches, now - HOLD_NS);
}

/* A ring reports a loss with its next record, which may never have come. */
static gboolean
may_have_unreported_loss(const FwSource *source)
{
  FwEvent totals = {0};

  if (source->ring_full_ns == 0)
    return FALSE;
  if (!(source->attrs[0].read_format & PERF_FORMAT_LOST))
    return TRUE;
  fw_source_account(source, TRUE, &totals);
  return totals.counts.lost > source->lost_records;
}

void
fw_switch_waits_finish(FwSwitchWaits *waits, guint64 end_ns, GPtrArray *notes)
{
  char *losses;

  if (may_have_unreported_loss(waits->source))
    fw_switches_add_loss(waits->switches, fw_switches_heard_until(waits->switches),
                         MIN(waits->source->ring_full_ns, end_ns));
  fw_switches_finish(waits->switches, end_ns);
  losses = fw_switches_describe_losses(waits->switches);
  if (losses)
    g_ptr_array_add(notes, losses);
}
