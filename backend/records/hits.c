/* Works out the value of a watchpoint's hit.
 *
 * A trap tells only which debug register fired. By the time the probe reads the watched memory,
 * another thread may have written it. So the instruction is decoded first. If it is a plain move
 * whose address, computed from the thread's registers, lies in the watched range, its source is
 * certainly the value. Otherwise the memory that the probe read is used, and is marked as uncertain
 * if another thread was hitting at about that time.
 *
 * On x86 the trap comes after the access, and that memory is the value. The old value comes from a
 * shadow copy of the watched bytes, one for each process, which every hit updates. The shadow is
 * discarded whenever a hit was dropped, lost or left without a value. So an old value may be
 * missing, but is never from before an unseen write.
 *
 * On aarch64 the trap comes before the access, and that memory is the old value. The value is what
 * the instruction is about to make of it, and is missing if the instruction does not say. The
 * shadow serves only where the probe read nothing.
 *
 * A hit costs two lookups in hash tables, and each instruction is decoded only once. */
#include "records/hits.h"

#include "records/access.h"
#include "records/shadow.h"

/* A write races with ours only during our trap, which takes microseconds. The rest of this time is
 * for a virtual CPU that is held up meanwhile. */
#define RACE_NS 20000000
/* How long a racing thread is given to reach its own trap, so that the probe knows of it. */
#define SETTLE_NS 1000000

#define WORD_BYTES 8ULL

/* A thread's last access, and the debug registers that have reported it. */
typedef struct {
  guint64 registers[FW_MAX_PERF_REGISTERS];
  guint64 trap_addresses[FW_DEBUG_REGISTERS];
  guint n_traps;
} LastAccess;

struct FwHits {
  const FwWatch *watch;
  FwWatchFeedback *feedback;
  FwTypedHit observed;
  gboolean has_met_exclusive;
  gboolean is_steered;       /* so the probe reads words, even of a scalar */
  GHashTable *shadows;       /* by pid */
  GHashTable *last_accesses; /* by tid */
};

/* One trap, while it is being completed. */
typedef struct {
  const FwIsa *isa;
  guint64 start, end; /* the bytes that its debug register covers */
  guint64 registers[FW_MAX_PERF_REGISTERS];
  guint64 ip;
  gboolean only_reads; /* it is known to leave memory as it is */

  /* The instruction that touches the watched bytes, or NULL if its address is unknown. */
  const FwInstruction *access;
  guint64 access_address;
  guint64 touched_start, touched_end; /* those of its bytes that this trap stands for */
  gboolean clears; /* it writes zeros to all bytes of the debug register, and perhaps more */
} Trap;

FwHits *
fw_hits_new(const FwWatch *watch, FwWatchFeedback *feedback)
{
  FwHits *hits = g_new0(FwHits, 1);

  hits->watch = watch;
  hits->feedback = feedback;
  hits->shadows = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  hits->last_accesses = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  return hits;
}

void
fw_hits_free(FwHits *hits)
{
  g_hash_table_unref(hits->shadows);
  g_hash_table_unref(hits->last_accesses);
  g_free(hits);
}

/* A new value has @size zeroed bytes. */
static gpointer
look_up_or_add(GHashTable *table, guint64 key, gsize size)
{
  gpointer value = g_hash_table_lookup(table, GSIZE_TO_POINTER(key));

  if (!value) {
    value = g_malloc0(size);
    g_hash_table_insert(table, GSIZE_TO_POINTER(key), value);
  }
  return value;
}

static void
shadow_write_scalar(const FwWatch *watch, FwShadow *shadow, guint64 bytes)
{
  FwElement whole = {.address = watch->address, .size = watch->length, .bytes = bytes};

  fw_shadow_write(shadow, watch, &whole);
}

/* Process @pid's shadow, without what skipped hits may have made stale. */
static FwShadow *
current_shadow(FwHits *hits, guint64 pid)
{
  FwShadow *shadow = look_up_or_add(hits->shadows, pid, sizeof(FwShadow));

  if (shadow->skipped != hits->observed.skipped) {
    *shadow = (FwShadow){.skipped = hits->observed.skipped};
    if (hits->observed.has_previous)
      shadow_write_scalar(hits->watch, shadow, hits->observed.previous);
  }
  return shadow;
}

void
fw_hits_set_initial(FwHits *hits, guint32 pid, guint64 bytes)
{
  if (fw_watch_is_scalar(hits->watch))
    shadow_write_scalar(hits->watch, current_shadow(hits, pid), bytes);
}

void
fw_hits_move(FwHits *hits, const FwWatch *watch)
{
  hits->watch = watch;
  hits->is_steered = TRUE;
  g_hash_table_remove_all(hits->shadows);
  g_hash_table_remove_all(hits->last_accesses);
}

void
fw_hits_observe(FwHits *hits, const FwTypedHit *observed)
{
  hits->observed = *observed;
}

/* On x86, an access that spans two debug registers traps in both, with the same registers. If the
 * same instruction had run again instead, it would trap in a debug register that has already fired.
 */
static gboolean
continues_access(const LastAccess *last, const Trap *trap)
{
  if (last->n_traps == 0 || last->n_traps >= FW_DEBUG_REGISTERS)
    return FALSE;
  for (guint i = 0; i < last->n_traps; i++)
    if (last->trap_addresses[i] == trap->start)
      return FALSE;
  return memcmp(last->registers, trap->registers, sizeof last->registers) == 0;
}

static gboolean
is_new_access(FwHits *hits, guint64 tid, const Trap *trap)
{
  LastAccess *last;
  gboolean is_new;

  if (trap->isa->traps_before_access || trap->end - trap->start == hits->watch->length)
    return TRUE;
  last = look_up_or_add(hits->last_accesses, tid, sizeof(LastAccess));
  is_new = !continues_access(last, trap);
  if (is_new) {
    memcpy(last->registers, trap->registers, sizeof last->registers);
    last->n_traps = 0;
  }
  last->trap_addresses[last->n_traps++] = trap->start;
  return is_new;
}

/* Sets @trap's access to @instruction, which ends at @next_ip, if it touches [@start, @end). */
static void
find_access(Trap *trap, const FwInstruction *instruction, guint64 next_ip, guint64 start,
            guint64 end)
{
  guint64 address =
      fw_instruction_register_sum(instruction, trap->registers) + instruction->displacement;

  if (instruction->from_ip)
    address += next_ip;
  address &= trap->isa->data_mask;
  if (instruction->has_address && address < end && start < address + instruction->size) {
    trap->access = instruction;
    trap->access_address = address;
    trap->touched_start = MAX(start, address);
    trap->touched_end = MIN(end, address + instruction->size);
  }
}

static void
set_operation(FwValues *values, gboolean writes)
{
  fw_values_set(values, FW_FIELD_DATA_SRC,
                FW_DATA_SRC_UNKNOWN | (writes ? PERF_MEM_OP_STORE : PERF_MEM_OP_LOAD));
}

/* The instruction that caused @trap. NULL if it is neither of the two around the trap's address, as
 * after a jump through memory, which traps at its target. */
static const FwInstruction *
find_cause(const Trap *trap, const FwCode *code)
{
  if (trap->access)
    return &code->before;
  /* A repeated move traps while it is still the current instruction. */
  if (code->here.repeats)
    return &code->here;
  /* It touches memory, at an address that the registers do not give. */
  if (code->before.size > 0 && !code->before.has_address)
    return &code->before;
  return NULL;
}

/* For a @trap after the access: moves the sample to the instruction that caused it, and says
 * whether that loads or stores. */
static void
blame_past_instruction(const FwWatch *watch, Trap *trap, const FwCode *code, FwRawSample *raw)
{
  const FwInstruction *cause;

  find_access(trap, &code->before, trap->ip, trap->start, trap->end);
  cause = find_cause(trap, code);
  if (cause == &code->before)
    raw->values.slot[FW_FIELD_IP] -= cause->length;
  if (cause || code->before.length > 0)
    raw->ip_is_trap = FALSE;
  if (cause && cause->is_simple && watch->access != FW_ACCESS_WRITE)
    set_operation(&raw->values, cause->writes);
}

/* For a @trap before the access, whose sample already has the instruction. However many debug
 * registers an access spans, the kernel reports one: that nearest to the address which the CPU
 * gave. So the trap stands for all watched bytes of the access. */
static void
blame_next_instruction(const FwWatch *watch, Trap *trap, const FwCode *code, FwRawSample *raw)
{
  const FwInstruction *cause = &code->here;

  if (cause->size == 0)
    return;
  find_access(trap, cause, trap->ip + cause->length, watch->address,
              watch->address + watch->length);
  trap->only_reads = !cause->writes;
  trap->clears = cause->clears_block;
  if (watch->access != FW_ACCESS_WRITE)
    set_operation(&raw->values, cause->writes);
}

/* The first watched element in [@start, @end). Without a type, that is up to a word of bytes. */
static FwElement
first_element_in(const FwWatch *watch, guint64 start, guint64 end)
{
  start = MAX(start, watch->address);
  end = MIN(end, watch->address + watch->length);
  if (watch->value_bytes == 0)
    return (FwElement){.address = start, .size = MIN(end - start, WORD_BYTES)};
  return (FwElement){
      .address = start - (start - watch->address) % watch->value_bytes,
      .size = watch->value_bytes,
  };
}

/* Fills in @element's bytes from the word that the probe read. FALSE if they are not in it. */
static gboolean
read_from_memory(const FwHits *hits, const Trap *trap, FwElement *element)
{
  guint64 word_address = trap->start & ~(WORD_BYTES - 1);
  guint64 word_bytes = WORD_BYTES;
  guint64 offset;

  if (fw_watch_is_scalar(hits->watch) && !hits->is_steered) {
    word_address = hits->watch->address;
    word_bytes = hits->watch->length;
  }
  /* An element that starts before the word wraps round to a huge offset. */
  offset = element->address - word_address;
  if (!hits->observed.has_memory || offset > word_bytes || offset + element->size > word_bytes)
    return FALSE;
  element->bytes = fw_value_extend(hits->observed.memory >> (8 * offset), element->size, FALSE);
  return TRUE;
}

/* The first element under the debug register that has changed, or else simply the first. */
static FwElement
find_changed_element(const FwHits *hits, const FwShadow *shadow, const Trap *trap)
{
  guint64 word_end = MIN(trap->end, trap->start + WORD_BYTES);
  FwElement first = first_element_in(hits->watch, trap->start, trap->end);

  for (FwElement element = first; element.address < word_end; element.address += element.size) {
    FwElement old = element;

    if (read_from_memory(hits, trap, &element) && fw_shadow_read(shadow, hits->watch, &old) &&
        old.bytes != element.bytes)
      return element;
  }
  return first;
}

/* The element that @trap is about. One under its own debug register is best, because the probe has
 * read that. */
static FwElement
find_element(const FwHits *hits, const FwShadow *shadow, const Trap *trap)
{
  guint64 start = MAX(trap->touched_start, trap->start);
  guint64 end = MIN(trap->touched_end, trap->end);

  if (trap->access && start < end)
    return first_element_in(hits->watch, start, end);
  if (trap->access)
    return first_element_in(hits->watch, trap->touched_start, trap->touched_end);
  if (trap->isa->traps_before_access)
    return first_element_in(hits->watch, trap->start, trap->end);
  return find_changed_element(hits, shadow, trap);
}

static void
report_store(FwHits *hits, const Trap *trap, const FwMovedBytes *moved)
{
  const FwInstruction *move = trap->access;
  FwDecodedStore store = {
      .ip = trap->ip,
      .base = move->base,
      .index = move->index,
      .scale = move->scale,
      .index_bytes = move->index_bytes,
      .index_is_signed = move->index_is_signed,
      .register_sum = fw_instruction_register_sum(move, trap->registers),
      .source = moved->source,
      .shift = moved->shift,
      .immediate = move->immediate,
  };

  hits->feedback->store_decoded(hits->feedback, &store);
}

/* FALSE unless a plain move has the @size bytes at @address in one place. */
static gboolean
find_moved_bytes(const Trap *trap, guint64 address, guint size, FwMovedBytes *moved)
{
  return trap->access && fw_instruction_moved_bytes(trap->access, trap->registers,
                                                    address - trap->access_address, size, moved);
}

/* Fills in @element's bytes from the thread's registers. FALSE unless a plain move covers them. */
static gboolean
read_from_instruction(FwHits *hits, const Trap *trap, FwElement *element)
{
  FwMovedBytes moved;

  if (trap->clears) {
    element->bytes = 0;
    return TRUE;
  }
  if (!find_moved_bytes(trap, element->address, element->size, &moved))
    return FALSE;
  element->bytes = moved.bytes;
  if (hits->feedback && fw_watch_is_scalar(hits->watch))
    report_store(hits, trap, &moved);
  return TRUE;
}

/* The @byte that the access is about to write at @address, which it touches. FALSE if unknown. */
static gboolean
predict_byte(const FwHits *hits, const Trap *trap, guint64 address, guint8 *byte)
{
  FwElement before = {.address = trap->access_address, .size = trap->access->size};
  FwMovedBytes moved;

  if (find_moved_bytes(trap, address, 1, &moved)) {
    *byte = moved.bytes;
    return TRUE;
  }
  if (trap->access->update == FW_UPDATE_NONE || !read_from_memory(hits, trap, &before))
    return FALSE;
  *byte = fw_instruction_update(trap->access, trap->registers, before.bytes) >>
          (8 * (address - before.address));
  return TRUE;
}

/* Changes @element from what it holds before the access to what it will hold. FALSE if unknown. */
static gboolean
predict(const FwHits *hits, const Trap *trap, FwElement *element)
{
  guint8 bytes[WORD_BYTES];

  if (trap->only_reads)
    return TRUE;
  if (!trap->access)
    return FALSE;
  memcpy(bytes, &element->bytes, sizeof bytes);
  for (guint i = 0; i < element->size; i++) {
    guint64 address = element->address + i;
    gboolean is_touched = address >= trap->touched_start && address < trap->touched_end;

    if (is_touched && !predict_byte(hits, trap, address, &bytes[i]))
      return FALSE;
  }
  memcpy(&element->bytes, bytes, sizeof bytes);
  return TRUE;
}

/* Whether another thread trapped close enough to @time to have written before memory was read. */
static gboolean
was_raced(const FwHits *hits, guint64 time)
{
  guint64 age = fw_now_ns() - time;

  if (!hits->feedback)
    return TRUE;
  if (age < SETTLE_NS)
    g_usleep((SETTLE_NS - age) / 1000);
  return hits->feedback->last_thread_change(hits->feedback) + RACE_NS > time;
}

/* Fills in @element's bytes. Returns the FW_SOURCE_* flags, or 0 if there is no value. */
static guint64
find_value(FwHits *hits, const Trap *trap, guint64 time, FwElement *element)
{
  if (read_from_instruction(hits, trap, element))
    return FW_SOURCE_INSTRUCTION;
  /* Under a wide debug register, an unknown access may have been to another word. */
  if (!trap->access && trap->end - trap->start > WORD_BYTES)
    return 0;
  if (!read_from_memory(hits, trap, element))
    return 0;
  if (trap->isa->traps_before_access && !predict(hits, trap, element))
    return 0;
  if (was_raced(hits, time))
    return FW_SOURCE_MEMORY | FW_SOURCE_UNCERTAIN;
  return FW_SOURCE_MEMORY;
}

/* Fills in what @element held before the access. FALSE if that is unknown. */
static gboolean
find_old_value(const FwHits *hits, const FwShadow *shadow, const Trap *trap, FwElement *element)
{
  if (trap->isa->traps_before_access && read_from_memory(hits, trap, element))
    return TRUE;
  return fw_shadow_read(shadow, hits->watch, element);
}

/* A store may reach further than the @element that its hit shows. */
static void
update_shadow(const FwWatch *watch, FwShadow *shadow, const Trap *trap, const FwElement *element)
{
  if (trap->clears)
    shadow->known = 0;
  if (trap->access && trap->access->writes) {
    for (guint64 address = trap->touched_start; address < trap->touched_end; address++) {
      FwElement byte = {.address = address, .size = 1};
      FwMovedBytes moved;

      if (find_moved_bytes(trap, address, 1, &moved)) {
        byte.bytes = moved.bytes;
        fw_shadow_write(shadow, watch, &byte);
      } else {
        fw_shadow_forget(shadow, watch, &byte);
      }
    }
  }
  fw_shadow_write(shadow, watch, element);
}

static void
set_values(FwHits *hits, const Trap *trap, FwValues *values)
{
  const FwWatch *watch = hits->watch;
  FwShadow *shadow = current_shadow(hits, values->slot[FW_FIELD_PID]);
  FwElement element = find_element(hits, shadow, trap);
  FwElement old = element;
  gboolean has_old = find_old_value(hits, shadow, trap, &old);
  guint64 source = find_value(hits, trap, values->slot[FW_FIELD_TIME], &element);

  fw_values_set(values, FW_FIELD_ADDR, element.address);
  /* After an access, a hit without a value may be about another element than was assumed. */
  if (has_old && (source || trap->isa->traps_before_access))
    fw_values_set(values, FW_FIELD_OLD_VALUE,
                  fw_value_from_bytes(watch->type, old.bytes, old.size));
  if (source) {
    fw_values_set(values, FW_FIELD_VALUE,
                  fw_value_from_bytes(watch->type, element.bytes, element.size));
    fw_values_set(values, FW_FIELD_VALUE_SOURCE, source);
    if (has_old)
      fw_values_set(values, FW_FIELD_CHANGED, old.bytes != element.bytes);
    update_shadow(watch, shadow, trap, &element);
  } else if (!trap->only_reads) {
    shadow->known = 0;
  }
  if (!source || (source & FW_SOURCE_UNCERTAIN))
    values->unknown |= FW_FIELDS_VALUE;
}

/* A trap makes an exclusive store fail, so its thread tries again for as long as it is watched.
 * The first such hit ends the watch. Returns whether this is a later one, and so only a retry. */
static gboolean
end_watch_if_exclusive(FwHits *hits, const FwInstruction *cause)
{
  gboolean is_retry = hits->has_met_exclusive;

  if (!cause->is_exclusive)
    return FALSE;
  if (!is_retry && hits->feedback)
    hits->feedback->met_exclusive_access(hits->feedback);
  hits->has_met_exclusive = TRUE;
  return is_retry;
}

gboolean
fw_hits_complete(FwHits *hits, FwStacks *stacks, const struct perf_event_attr *attr,
                 FwRawSample *raw)
{
  const FwWatch *watch = hits->watch;
  FwValues *values = &raw->values;
  const FwSite *site = fw_access_site(stacks, raw);
  gboolean is_retry = FALSE;
  Trap trap = {
      .isa = stacks->isa_64 ? stacks->isa_64 : fw_isa_host(),
      .start = attr->bp_addr,
      .end = attr->bp_addr + attr->bp_len,
      .ip = values->slot[FW_FIELD_IP],
      .only_reads = watch->access == FW_ACCESS_READ,
  };

  fw_layout_registers(attr, raw, trap.registers, G_N_ELEMENTS(trap.registers));
  /* All accesses of one system call have the same user registers. Their own ip tells them apart. */
  trap.registers[trap.isa->perf_ip] = trap.ip;

  if (watch->access != FW_ACCESS_BOTH)
    set_operation(values, watch->access == FW_ACCESS_WRITE);
  if (site && trap.isa->traps_before_access) {
    blame_next_instruction(watch, &trap, site->code, raw);
    is_retry = end_watch_if_exclusive(hits, &site->code->here);
  } else if (site) {
    blame_past_instruction(watch, &trap, site->code, raw);
  }
  set_values(hits, &trap, values);

  /* The next sample may come without an observation, and must not reuse this one. */
  hits->observed = (FwTypedHit){.skipped = hits->observed.skipped};
  return !is_retry && is_new_access(hits, values->slot[FW_FIELD_TID], &trap);
}
