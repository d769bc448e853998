#include "simulation/receiver.h"

#include "base/text.h"
#include "model/typed-records.h"

G_STATIC_ASSERT(FW_MESSAGE_ARGUMENT_BYTES > FW_MAX_ARGUMENT_BYTES);

#define MAX_UNFOLLOWED 5
/* Far above what a simulator can count between two samples, and low enough for sums. */
#define MAX_WEIGHT G_MAXUINT32
/* The size of a process's address space. */
#define MAX_BLOCK_WEIGHT (1ULL << 47)

/* A message whose body is whole. */
typedef struct {
  FwMessageHeader header;
  union {
    FwForkMessage fork;
    FwMappingMessage mapping;
    FwAccessMessage access;
    FwAllocationMessage allocation;
    FwFreeMessage free;
    FwTotalsMessage totals;
  };
  FwCursor tail;
} Message;

void
fw_receiver_init(FwReceiver *receiver, FwDecoder *decoder, FwEvent *event, gboolean with_stacks)
{
  /* Each sample has a period of its own. The event's is the least that one can have. */
  struct perf_event_attr attr = {
      .type = PERF_TYPE_RAW,
      .sample_period = 1,
      .sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_REGS_USER,
      .sample_regs_user = FW_MESSAGE_REGISTER_MASK,
  };

  if (with_stacks)
    attr.sample_type |= PERF_SAMPLE_STACK_USER;
  *receiver = (FwReceiver){
      .decoder = decoder,
      .stream = fw_decoder_add_stream(decoder, &attr, event),
      .log = fw_valgrind_log_new(),
      .unfollowed = g_ptr_array_new_with_free_func(g_free),
  };
  receiver->stream->with_ids = TRUE;
}

void
fw_receiver_expect_heap(FwReceiver *receiver, FwEvent *event, guint64 mean_bytes)
{
  struct perf_event_attr attr = {
      .type = PERF_TYPE_SOFTWARE,
      .config = PERF_COUNT_SW_DUMMY,
      .sample_period = mean_bytes,
  };
  FwStream *stream = fw_decoder_add_stream(receiver->decoder, &attr, event);

  stream->with_ids = TRUE;
  fw_decoder_expect_heap(receiver->decoder, stream);
}

void
fw_receiver_clear(FwReceiver *receiver)
{
  fw_valgrind_log_free(receiver->log);
  g_ptr_array_unref(receiver->unfollowed);
}

static FwMachine *
machine_of(const FwReceiver *receiver)
{
  return fw_decoder_machine(receiver->decoder);
}

static FwExecutions *
executions_of(const FwReceiver *receiver)
{
  return fw_machine_executions(machine_of(receiver));
}

static gboolean
take_program(FwReceiver *receiver, const Message *message)
{
  g_autofree char *path = fw_cursor_text(&message->tail);
  guint32 pid = message->header.pid;

  receiver->has_started = TRUE;
  fw_machine_exec(machine_of(receiver), pid);
  fw_executions_exec(executions_of(receiver), pid, fw_file_name(path), message->header.time);
  fw_executions_set_arguments(executions_of(receiver), pid, (const char *)message->tail.at,
                              fw_cursor_left(&message->tail), FALSE);
  return TRUE;
}

static gboolean
take_fork(FwReceiver *receiver, const Message *message)
{
  FwMachine *machine = machine_of(receiver);
  guint32 pid = message->header.pid;
  FwProcess *parent;

  if (pid == message->fork.parent_pid)
    return FALSE;
  fw_machine_fork(machine, pid, message->header.tid, message->fork.parent_pid,
                  message->fork.parent_tid);
  fw_executions_fork(executions_of(receiver), pid, message->fork.parent_pid, message->header.time);
  /* The simulator sees a child free its blocks too, so their names can be passed on. */
  parent = fw_machine_process(machine, message->fork.parent_pid);
  if (parent)
    fw_space_inherit_blocks(fw_process_space(fw_machine_process(machine, pid)),
                            fw_process_space(parent));
  return TRUE;
}

static gboolean
take_thread_exit(FwReceiver *receiver, const Message *message)
{
  fw_machine_exit(machine_of(receiver), message->header.tid);
  fw_executions_exit(executions_of(receiver), message->header.pid, message->header.tid,
                     message->header.time);
  return TRUE;
}

static gboolean
take_mapping(FwReceiver *receiver, const Message *message)
{
  const FwMappingMessage *body = &message->mapping;
  g_autofree char *name = fw_cursor_text(&message->tail);
  g_autoptr(FwMappedFile) file = fw_mapped_file_new(name);
  FwMapping code = {
      .start = body->start,
      .end = body->end,
      .offset = body->offset,
      .file = body->is_code ? file : NULL,
  };
  FwRange region = {
      .start = body->start,
      .end = body->end,
      .name = file->path,
      .is_guard = body->is_guard != 0,
  };

  if (body->end < body->start)
    return FALSE;
  file->device = body->device;
  file->inode = body->inode;
  file->time = message->header.time;
  fw_machine_map(machine_of(receiver), message->header.pid, &code);
  fw_machine_map_region(machine_of(receiver), message->header.pid, region);
  return TRUE;
}

/* As the hardware would report the access. A line from another core counts as a hit in L3 that had
 * to snoop, as it does on Intel. */
static guint64
data_source_of(const FwAccessMessage *access)
{
  static const struct {
    guint number;
    guint legacy_bit;
  } levels[FW_N_SERVERS] = {
      [FW_SERVED_BY_L1] = {.number = FW_LEVEL_L1, .legacy_bit = PERF_MEM_LVL_L1},
      [FW_SERVED_BY_L2] = {.number = FW_LEVEL_L2, .legacy_bit = PERF_MEM_LVL_L2},
      [FW_SERVED_BY_L3] = {.number = FW_LEVEL_L3, .legacy_bit = PERF_MEM_LVL_L3},
      [FW_SERVED_BY_OTHER_CORE] = {.number = FW_LEVEL_L3, .legacy_bit = PERF_MEM_LVL_L3},
      [FW_SERVED_BY_RAM] = {.number = FW_LEVEL_RAM, .legacy_bit = PERF_MEM_LVL_LOC_RAM},
  };
  union perf_mem_data_src source = {0};

  source.mem_op = access->flags & FW_ACCESS_IS_STORE ? PERF_MEM_OP_STORE : PERF_MEM_OP_LOAD;
  source.mem_lvl = PERF_MEM_LVL_HIT | levels[access->served_by].legacy_bit;
  source.mem_lvl_num = levels[access->served_by].number;
  if (access->flags & FW_ACCESS_IS_LOCKED)
    source.mem_lock = PERF_MEM_LOCK_LOCKED;

  if (access->flags & FW_ACCESS_WAS_MODIFIED)
    source.mem_snoop = PERF_MEM_SNOOP_HITM;
  else if (access->served_by == FW_SERVED_BY_OTHER_CORE)
    source.mem_snoop = PERF_MEM_SNOOP_HIT;
  else
    source.mem_snoop = PERF_MEM_SNOOP_NONE;

  if (access->served_by == FW_SERVED_BY_L1)
    source.mem_dtlb = PERF_MEM_TLB_NA;
  else if (access->flags & FW_ACCESS_MISSED_TLB)
    source.mem_dtlb = PERF_MEM_TLB_MISS | PERF_MEM_TLB_L1 | PERF_MEM_TLB_L2 | PERF_MEM_TLB_WK;
  else
    source.mem_dtlb = PERF_MEM_TLB_HIT;
  return source.val;
}

/* @name is as in a message, and may lack its null byte. */
static void
update_thread(FwReceiver *receiver, const Message *message, const char *name, guint32 uid,
              guint32 gid)
{
  g_autofree char *comm = g_strndup(name, sizeof message->access.thread_name);
  guint32 pid = message->header.pid;
  guint32 tid = message->header.tid;

  fw_machine_set_comm(machine_of(receiver), pid, tid, comm);
  fw_machine_set_ids(machine_of(receiver), pid, tid, uid, gid);
}

static gboolean
take_access(FwReceiver *receiver, const Message *message)
{
  const FwAccessMessage *access = &message->access;
  const guint8 *registers = (const guint8 *)&access->registers;
  guint is_prefetched = access->flags & FW_ACCESS_IS_PREFETCHED ? 1 : 0;
  FwRawSample raw = {
      .regs_abi = PERF_SAMPLE_REGS_ABI_64,
      .regs = {.at = registers, .end = registers + sizeof access->registers},
      .stack = message->tail,
  };
  guint32 factor;

  if (access->served_by >= FW_N_SERVERS || access->weight == 0 || access->weight > MAX_WEIGHT)
    return FALSE;
  factor = fw_thinning_decide(&receiver->thinning, 2 * access->served_by + is_prefetched);
  if (factor == 0)
    return TRUE;

  update_thread(receiver, message, access->thread_name, access->uid, access->gid);
  fw_values_set(&raw.values, FW_FIELD_PID, message->header.pid);
  fw_values_set(&raw.values, FW_FIELD_TID, message->header.tid);
  fw_values_set(&raw.values, FW_FIELD_TIME, message->header.time);
  fw_values_set(&raw.values, FW_FIELD_PERIOD, access->weight * factor);
  fw_values_set(&raw.values, FW_FIELD_IP, access->ip);
  fw_values_set(&raw.values, FW_FIELD_ADDR, access->address);
  fw_values_set(&raw.values, FW_FIELD_ACCESS_SIZE, access->size);
  fw_values_set(&raw.values, FW_FIELD_DATA_SRC, data_source_of(access));
  fw_values_set(&raw.values, FW_FIELD_PREFETCHED, is_prefetched);
  fw_decoder_feed_parsed(receiver->decoder, receiver->stream, &raw);
  return TRUE;
}

static FwTypedHeader
typed_header(const Message *message, FwTypedKind kind, gsize size)
{
  return (FwTypedHeader){
      .perf = {.type = kind, .size = size},
      .time = message->header.time,
      .pid = message->header.pid,
      .tid = message->header.tid,
  };
}

static gboolean
take_allocation(FwReceiver *receiver, const Message *message)
{
  const FwAllocationMessage *body = &message->allocation;
  gsize stack_bytes = fw_cursor_left(&message->tail) / 8 * 8;
  gsize size = sizeof(FwTypedAllocation) + stack_bytes;
  g_autofree FwTypedAllocation *record = g_malloc(size);

  if (body->size > G_MAXUINT64 - body->address)
    return FALSE;
  if (body->is_sample) {
    if (body->weight < body->size || body->weight > MAX_BLOCK_WEIGHT)
      return FALSE;
    update_thread(receiver, message, body->thread_name, body->uid, body->gid);
  }
  *record = (FwTypedAllocation){
      .header = typed_header(message, FW_TYPED_ALLOCATION, size),
      .address = body->address,
      .size = body->size,
      .weight = body->weight,
      .is_sample = body->is_sample != 0,
      .is_named = body->is_named != 0,
      .ip = body->ip,
      .register_mask = FW_MESSAGE_REGISTER_MASK,
  };
  memcpy(record->registers, &body->registers, sizeof body->registers);
  memcpy(record->stack, message->tail.at, stack_bytes);
  return fw_decoder_feed(receiver->decoder, (FwRecord)record);
}

static gboolean
take_free(FwReceiver *receiver, const Message *message)
{
  FwTypedRelease record = {
      .header = typed_header(message, FW_TYPED_RELEASE, sizeof record),
      .address = message->free.address,
      .unmapped_bytes = message->free.unmapped_bytes,
  };

  if (record.unmapped_bytes > G_MAXUINT64 - record.address)
    return FALSE;
  return fw_decoder_feed(receiver->decoder, (FwRecord)&record);
}

static gboolean
take_totals(FwReceiver *receiver, const Message *message)
{
  receiver->n_accesses += message->totals.accesses;
  return TRUE;
}

static gboolean
take_unfollowed(FwReceiver *receiver, const Message *message)
{
  g_autofree char *path = fw_cursor_text(&message->tail);
  GPtrArray *paths = receiver->unfollowed;

  if (paths->len < MAX_UNFOLLOWED &&
      !g_ptr_array_find_with_equal_func(paths, path, g_str_equal, NULL))
    g_ptr_array_add(paths, g_steal_pointer(&path));
  return TRUE;
}

/* By FwMessageType. Each function returns FALSE if the message is not valid. */
static const struct {
  gsize body_bytes;
  gboolean has_stack;
  gboolean (*take)(FwReceiver *receiver, const Message *message);
} kinds[] = {
    [FW_MESSAGE_PROGRAM] = {.take = take_program},
    [FW_MESSAGE_FORK] = {.body_bytes = sizeof(FwForkMessage), .take = take_fork},
    [FW_MESSAGE_THREAD_EXIT] = {.take = take_thread_exit},
    [FW_MESSAGE_MAPPING] = {.body_bytes = sizeof(FwMappingMessage), .take = take_mapping},
    [FW_MESSAGE_ACCESS] = {.body_bytes = sizeof(FwAccessMessage),
                           .has_stack = TRUE,
                           .take = take_access},
    [FW_MESSAGE_ALLOCATION] = {.body_bytes = sizeof(FwAllocationMessage),
                               .has_stack = TRUE,
                               .take = take_allocation},
    [FW_MESSAGE_FREE] = {.body_bytes = sizeof(FwFreeMessage), .take = take_free},
    [FW_MESSAGE_TOTALS] = {.body_bytes = sizeof(FwTotalsMessage), .take = take_totals},
    [FW_MESSAGE_UNFOLLOWED] = {.take = take_unfollowed},
};

/* Makes the tail of @message its whole stack. That is kept at the end of the receiver's buffer,
 * where the repeated bytes already are. */
static gboolean
complete_stack(FwReceiver *receiver, Message *message)
{
  guint8 *end = receiver->stack + sizeof receiver->stack;
  guint64 repeated_bytes = message->header.repeated_bytes;
  gsize new_bytes = fw_cursor_left(&message->tail);

  if (repeated_bytes > receiver->stack_bytes || new_bytes > sizeof receiver->stack - repeated_bytes)
    return FALSE;
  receiver->stack_bytes = new_bytes + repeated_bytes;
  memcpy(end - receiver->stack_bytes, message->tail.at, new_bytes);
  message->tail = (FwCursor){.at = end - receiver->stack_bytes, .end = end};
  return TRUE;
}

/* Steps over the next message of @packet, and its padding. */
static gboolean
take_message(FwReceiver *receiver, FwCursor *packet)
{
  const guint8 *start = packet->at;
  FwMessageHeader *header;
  gsize body_bytes, padded_size;
  Message message;

  header = &message.header;
  if (fw_cursor_left(packet) < sizeof *header)
    return FALSE;
  memcpy(header, start, sizeof *header);
  if (header->magic != FW_MESSAGE_MAGIC || header->type >= G_N_ELEMENTS(kinds) ||
      !kinds[header->type].take)
    return FALSE;

  body_bytes = kinds[header->type].body_bytes;
  padded_size = (gsize)(header->size + FW_MESSAGE_ALIGNMENT - 1) / FW_MESSAGE_ALIGNMENT *
                FW_MESSAGE_ALIGNMENT;
  if (header->size < sizeof *header + body_bytes || !fw_cursor_take(packet, padded_size, 1))
    return FALSE;
  /* All members of the union start at the same place. */
  memcpy(&message.access, start + sizeof *header, body_bytes);
  message.tail = (FwCursor){.at = start + sizeof *header + body_bytes, .end = start + header->size};
  if (kinds[header->type].has_stack && !complete_stack(receiver, &message))
    return FALSE;
  return kinds[header->type].take(receiver, &message);
}

void
fw_receiver_feed(FwReceiver *receiver, const guint8 *bytes, gsize length)
{
  FwCursor packet = {.at = bytes, .end = bytes + length};
  FwCursor peek = packet;

  if (fw_cursor_u32(&peek) != FW_MESSAGE_MAGIC) {
    fw_valgrind_log_add(receiver->log, (const char *)bytes, length);
    return;
  }
  receiver->stack_bytes = 0;
  while (fw_cursor_left(&packet) > 0) {
    if (!take_message(receiver, &packet)) {
      receiver->n_damaged++;
      return;
    }
  }
}
