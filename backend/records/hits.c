/* Works out the value of a watchpoint's hit.
 *
 * The trap comes after the access, and tells only which debug register fired. By the time the probe
 * reads the watched memory, another thread may have written it again. So the instruction before the
 * trap is decoded first. If it is a plain move whose address, computed from the thread's registers,
 * lies in the watched range, its source is certainly the value. Otherwise the memory that the probe
 * read is used, and is marked as uncertain if another thread was hitting at about that time.
 *
 * The old value comes from a shadow copy of the watched bytes, one for each process, which every
 * hit updates. The shadow is discarded whenever a hit was dropped, lost or left without a value. So
 * an old value may be missing, but is never from before an unseen write. A hit costs two lookups in
 * hash tables, and each instruction is decoded only once. */
#include "records/hits.h"

#include "records/access.h"

/* A write races with ours only during our trap, which takes microseconds. The rest of this time is
 * for a virtual CPU that is held up meanwhile. */
#define RACE_NS 20000000
/* How long a racing thread is given to reach its own trap, so that the probe knows of it. */
#define SETTLE_NS 1000000

#define WORD_BYTES 8ULL
/* A longer range has no shadow, and so no old values. */
#define SHADOW_BYTES 64

/* The watched bytes of one process, as the last hits left them. */
typedef struct {
  guint8 bytes[SHADOW_BYTES];
  guint64 known;   /* a bit for each byte */
  guint64 skipped; /* the probe's count when this was last discarded */
} Shadow;

/* A thread's last access, and the debug registers that have reported it. */
typedef struct {
  guint64 registers[FW_MAX_PERF_REGISTERS];
  guint64 trap_addresses[FW_DEBUG_REGISTERS];
  guint n_traps;
} LastAccess;

struct FwHits {
  const FwWatch *watch;
  FwWatchFeedback *feedback;
  const FwIsa *isa;
  FwTypedHit observed;
  GHashTable *shadows;       /* by pid */
  GHashTable *last_accesses; /* by tid */
};

/* One trap, while it is being completed. */
typedef struct {
  guint64 start, end; /* the bytes that its debug register covers */
  guint64 registers[FW_MAX_PERF_REGISTERS];
  guint64 ip;
  const FwInstruction *access; /* the instruction that touched those bytes, or NULL if unknown */
  guint64 access_address;
} Trap;

/* The watched bytes that a hit is about, at most a word of them, and what they hold. */
typedef struct {
  guint64 address;
  guint size;
  guint64 bytes;
} Element;

FwHits *
fw_hits_new(const FwWatch *watch, FwWatchFeedback *feedback)
{
  FwHits *hits = g_new0(FwHits, 1);

  hits->watch = watch;
  hits->feedback = feedback;
  hits->isa = fw_isa_host();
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

/* The bits of Shadow.known for @element, or 0 if the watched range has no shadow. */
static guint64
shadow_bits(const FwWatch *watch, const Element *element)
{
  if (watch->length > SHADOW_BYTES)
    return 0;
  return ((1ULL << element->size) - 1) << (element->address - watch->address);
}

static void
shadow_write(const FwWatch *watch, Shadow *shadow, const Element *element)
{
  guint64 bits = shadow_bits(watch, element);

  if (bits == 0)
    return;
  memcpy(shadow->bytes + (element->address - watch->address), &element->bytes, element->size);
  shadow->known |= bits;
}

/* Gives the @bytes that the shadow has in @element's place. FALSE unless all of them are known. */
static gboolean
shadow_read(const FwWatch *watch, const Shadow *shadow, const Element *element, guint64 *bytes)
{
  guint64 bits = shadow_bits(watch, element);

  if (bits == 0 || (shadow->known & bits) != bits)
    return FALSE;
  *bytes = 0;
  memcpy(bytes, shadow->bytes + (element->address - watch->address), element->size);
  return TRUE;
}

static void
shadow_write_scalar(const FwWatch *watch, Shadow *shadow, guint64 bytes)
{
  Element whole = {.address = watch->address, .size = watch->length, .bytes = bytes};

  shadow_write(watch, shadow, &whole);
}

/* Process @pid's shadow, without what skipped hits may have made stale. */
static Shadow *
current_shadow(FwHits *hits, guint64 pid)
{
  Shadow *shadow = look_up_or_add(hits->shadows, pid, sizeof(Shadow));

  if (shadow->skipped != hits->observed.skipped) {
    *shadow = (Shadow){.skipped = hits->observed.skipped};
    if (hits->observed.has_previous)
      shadow_write_scalar(hits->watch, shadow, hits->observed.previous);
  }
  return shadow;
}

void
fw_hits_set_initial(FwHits *hits, guint32 pid, guint64 bytes)
{
  if (fw_watch_is_scalar(hits->watch))
    shadow_write_scalar(hits->watch, look_up_or_add(hits->shadows, pid, sizeof(Shadow)), bytes);
}

void
fw_hits_observe(FwHits *hits, const FwTypedHit *observed)
{
  hits->observed = *observed;
}

/* An access that spans two debug registers traps in both, with the same registers. If the same
 * instruction had run again instead, it would trap in a debug register that has already fired. */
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

  if (trap->end - trap->start == hits->watch->length)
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

/* FW_NO_REGISTER reads as 0. */
static guint64
register_value(const Trap *trap, guint8 number)
{
  return number < G_N_ELEMENTS(trap->registers) ? trap->registers[number] : 0;
}

static guint64
register_sum(const Trap *trap, const FwInstruction *instruction)
{
  return register_value(trap, instruction->base) +
         register_value(trap, instruction->index) * instruction->scale;
}

/* Sets @trap's access to the instruction @before it, if that one touched the trap's bytes. */
static void
find_access(Trap *trap, const FwInstruction *before)
{
  guint64 address = register_sum(trap, before) + before->displacement;

  if (before->from_ip)
    address += trap->ip;
  if (before->has_address && address < trap->end && trap->start < address + before->size) {
    trap->access = before;
    trap->access_address = address;
  }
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

/* Moves the sample to the instruction that caused @trap, and says whether that loads or stores. */
static void
blame_instruction(const Trap *trap, const FwCode *code, const struct perf_event_attr *attr,
                  FwRawSample *raw)
{
  const FwInstruction *cause = find_cause(trap, code);

  if (cause == &code->before)
    raw->values.slot[FW_FIELD_IP] -= cause->length;
  if (cause || code->before.length > 0)
    raw->ip_is_trap = FALSE;
  if (cause && cause->is_simple && attr->bp_type != FW_ACCESS_WRITE)
    fw_values_set(&raw->values, FW_FIELD_DATA_SRC,
                  FW_DATA_SRC_UNKNOWN | (cause->writes ? PERF_MEM_OP_STORE : PERF_MEM_OP_LOAD));
}

/* The first watched element in [@start, @end). Without a type, that is up to a word of bytes. */
static Element
first_element_in(const FwWatch *watch, guint64 start, guint64 end)
{
  start = MAX(start, watch->address);
  end = MIN(end, watch->address + watch->length);
  if (watch->value_bytes == 0)
    return (Element){.address = start, .size = MIN(end - start, WORD_BYTES)};
  return (Element){
      .address = start - (start - watch->address) % watch->value_bytes,
      .size = watch->value_bytes,
  };
}

/* Fills in @element's bytes from the word that the probe read. FALSE if they are not in it. */
static gboolean
read_from_memory(const FwHits *hits, const Trap *trap, Element *element)
{
  guint64 word_address = trap->start & ~(WORD_BYTES - 1);
  guint64 offset;

  if (fw_watch_is_scalar(hits->watch))
    word_address = hits->watch->address;
  /* An element that starts before the word wraps round to a huge offset. */
  offset = element->address - word_address;
  if (!hits->observed.has_memory || offset > WORD_BYTES || offset + element->size > WORD_BYTES)
    return FALSE;
  element->bytes = fw_value_extend(hits->observed.memory >> (8 * offset), element->size, FALSE);
  return TRUE;
}

/* The element that @trap is about. If its access is unknown, that is the first one under the debug
 * register that has changed, or else simply the first. */
static Element
find_element(const FwHits *hits, const Shadow *shadow, const Trap *trap)
{
  guint64 word_end = MIN(trap->end, trap->start + WORD_BYTES);
  Element first;

  if (trap->access)
    return first_element_in(hits->watch, MAX(trap->access_address, trap->start),
                            MIN(trap->access_address + trap->access->size, trap->end));
  first = first_element_in(hits->watch, trap->start, trap->end);
  for (Element element = first; element.address < word_end; element.address += element.size) {
    guint64 old_bytes;

    if (read_from_memory(hits, trap, &element) &&
        shadow_read(hits->watch, shadow, &element, &old_bytes) && old_bytes != element.bytes)
      return element;
  }
  return first;
}

static void
report_store(FwHits *hits, const Trap *trap, guint shift)
{
  const FwInstruction *move = trap->access;
  FwDecodedStore store = {
      .next_ip = trap->ip,
      .base = move->base,
      .index = move->index,
      .scale = move->scale,
      .register_sum = register_sum(trap, move),
      .source = move->source,
      .shift = shift,
      .immediate = move->immediate,
  };

  hits->feedback->store_decoded(hits->feedback, &store);
}

/* Fills in @element's bytes from the thread's registers. FALSE unless a plain move covered them. */
static gboolean
read_from_instruction(FwHits *hits, const Trap *trap, Element *element)
{
  const FwInstruction *move = trap->access;
  guint64 moved;
  guint shift;

  if (!move || !move->has_value)
    return FALSE;
  if (element->address < trap->access_address ||
      element->address + element->size > trap->access_address + move->size)
    return FALSE;
  moved = register_value(trap, move->source) | move->immediate;
  shift = move->source_shift + 8 * (element->address - trap->access_address);
  element->bytes = fw_value_extend(moved >> shift, element->size, FALSE);
  if (hits->feedback && fw_watch_is_scalar(hits->watch))
    report_store(hits, trap, shift);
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
find_value(FwHits *hits, const Trap *trap, guint64 time, Element *element)
{
  if (read_from_instruction(hits, trap, element))
    return FW_SOURCE_INSTRUCTION;
  /* Under a wide debug register, an unknown access may have been to another word. */
  if (!trap->access && trap->end - trap->start > WORD_BYTES)
    return 0;
  if (!read_from_memory(hits, trap, element))
    return 0;
  if (was_raced(hits, time))
    return FW_SOURCE_MEMORY | FW_SOURCE_UNCERTAIN;
  return FW_SOURCE_MEMORY;
}

static void
set_values(const FwWatch *watch, const Shadow *shadow, const Element *element, guint64 source,
           FwValues *values)
{
  guint64 old_bytes;

  fw_values_set(values, FW_FIELD_VALUE,
                fw_value_from_bytes(watch->type, element->bytes, element->size));
  fw_values_set(values, FW_FIELD_VALUE_SOURCE, source);
  if (shadow_read(watch, shadow, element, &old_bytes)) {
    fw_values_set(values, FW_FIELD_OLD_VALUE,
                  fw_value_from_bytes(watch->type, old_bytes, element->size));
    fw_values_set(values, FW_FIELD_CHANGED, old_bytes != element->bytes);
  }
}

gboolean
fw_hits_complete(FwHits *hits, FwStacks *stacks, const struct perf_event_attr *attr,
                 FwRawSample *raw)
{
  FwValues *values = &raw->values;
  const FwSite *site = fw_access_site(stacks, raw);
  Shadow *shadow = current_shadow(hits, values->slot[FW_FIELD_PID]);
  Trap trap = {
      .start = attr->bp_addr,
      .end = attr->bp_addr + attr->bp_len,
      .ip = values->slot[FW_FIELD_IP],
  };
  Element element;
  guint64 source;

  fw_layout_registers(attr, raw, trap.registers, G_N_ELEMENTS(trap.registers));
  /* All accesses of one system call have the same user registers. Their own ip tells them apart. */
  trap.registers[hits->isa->perf_ip] = trap.ip;

  if (hits->watch->access == FW_ACCESS_WRITE)
    fw_values_set(values, FW_FIELD_DATA_SRC, FW_DATA_SRC_UNKNOWN | PERF_MEM_OP_STORE);
  if (site) {
    find_access(&trap, &site->code->before);
    blame_instruction(&trap, site->code, attr, raw);
  }

  element = find_element(hits, shadow, &trap);
  fw_values_set(values, FW_FIELD_ADDR, element.address);
  source = find_value(hits, &trap, values->slot[FW_FIELD_TIME], &element);
  if (source) {
    set_values(hits->watch, shadow, &element, source, values);
    shadow_write(hits->watch, shadow, &element);
  } else {
    shadow->known = 0;
  }
  if (!source || (source & FW_SOURCE_UNCERTAIN))
    values->unknown |= FW_FIELDS_VALUE;

  /* The next sample may come without an observation, and must not reuse this one. */
  hits->observed = (FwTypedHit){.skipped = hits->observed.skipped};
  return is_new_access(hits, values->slot[FW_FIELD_TID], &trap);
}
