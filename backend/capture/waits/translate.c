#include "capture/waits/translate.h"

#include "isa/isa.h"

G_STATIC_ASSERT(FW_WAITS_REGISTERS == FW_TYPED_MAX_REGISTERS);
G_STATIC_ASSERT(FW_WAITS_KERNEL_FRAMES == FW_TYPED_MAX_KERNEL_FRAMES);
G_STATIC_ASSERT(sizeof(FwWaitDraft) < FW_MAX_RECORD_BYTES);

static guint64
user_ip(const struct fw_position *position)
{
  const FwIsa *isa = fw_isa_host();
  guint64 lower_registers = isa->sampled_registers & ((1ULL << isa->perf_ip) - 1);

  return position->registers[__builtin_popcountll(lower_registers)];
}

/* In both forms the stack follows the position. Returns how many bytes of it were copied. */
static gsize
copy_position(FwTypedPosition *typed, const struct fw_position *position)
{
  gsize words = MIN(position->stack_bytes, (gsize)FW_WAITS_MAX_STACK) / sizeof(guint64);

  typed->register_abi = position->register_abi;
  typed->n_kernel_frames = MIN(position->n_kernel_frames, FW_WAITS_KERNEL_FRAMES);
  typed->user_ip = position->register_abi == FW_REGISTERS_NONE ? 0 : user_ip(position);
  memcpy(typed->kernel_frames, position->kernel_frames, sizeof typed->kernel_frames);
  memcpy(typed->registers, position->registers, sizeof typed->registers);
  memcpy(typed + 1, position + 1, words * sizeof(guint64));
  return words * sizeof(guint64);
}

static FwTypedHeader
typed_header(const struct fw_ring_header *record, const struct fw_position *position,
             FwTypedKind kind, gsize size)
{
  return (FwTypedHeader){
      .perf = {.type = kind, .size = size},
      .time = record->time,
      .pid = position->pid,
      .tid = position->tid,
  };
}

static void
write_identity(const struct fw_wait *record, const FwRecordOutput *output)
{
  FwTypedIdentity identity = {
      .header =
          typed_header(&record->header, &record->position, FW_TYPED_IDENTITY, sizeof identity),
      .uid = record->slot[FW_FIELD_UID],
      .gid = record->slot[FW_FIELD_GID],
      .heap_start = record->heap_start,
  };

  fw_output_typed(output, &identity.header);
}

void
fw_translate_wait(const struct fw_wait *record, FwWaitDraft *draft, const FwRecordOutput *output)
{
  const FwFields only_for_filter = FW_BIT(COMM_HEAD) | FW_BIT(COMM_TAIL);
  FwTypedWait *wait = &draft->wait;
  gsize size = sizeof *wait + copy_position(&wait->position, &record->position);

  write_identity(record, output);
  wait->header = typed_header(&record->header, &record->position, FW_TYPED_WAIT, size);
  wait->values = (FwValues){.present = record->present & ~only_for_filter};
  memcpy(wait->values.slot, record->slot, sizeof record->slot);
  fw_values_set(&wait->values, FW_FIELD_WAIT_CUT, record->cut);
  fw_output_typed(output, &wait->header);
}

void
fw_translate_waker(const struct fw_waker *record, FwWaitDraft *draft, const FwRecordOutput *output)
{
  FwTypedWaker *waker = &draft->waker;
  gsize size = sizeof *waker + copy_position(&waker->position, &record->position);

  waker->header = typed_header(&record->header, &record->position, FW_TYPED_WAKER, size);
  waker->woken_tid = record->woken_tid;
  fw_output_typed(output, &waker->header);
}
