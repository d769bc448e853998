#include "records/hits.h"

/* A write races with ours only during our trap, which takes microseconds. The rest is for a virtual
 * CPU that is held up meanwhile. */
#define RACE_NS 20000000
#define SETTLE_NS 1000000
#define PERF_REGISTER_IP 8
#define PERF_REGISTERS 24

/* The watched bytes of one process, as the last hits left them. A longer range has none. */
#define SHADOW_BYTES 64

typedef struct {
  guint8 bytes[SHADOW_BYTES];
  guint64 known; /* a bit for each */
  guint64 skipped;
} Shadow;

/* A thread's last trap. */
typedef struct {
  guint64 regs[PERF_REGISTERS];
  guint64 parts[FW_DEBUG_REGISTERS];
  guint n_parts;
} Trap;

struct FwHits {
  const FwWatch *watch;
  struct fw_watch_state *state;
  gboolean may_teach;
  struct fw_hit note;
  GHashTable *shadows, *traps; /* by pid, and by tid */
};

/* Watched bytes that one access touched, and what they then held. */
typedef struct {
  guint64 address;
  guint size;
  guint64 bytes;
} Cell;

FwHits *
fw_hits_new(const FwWatch *watch, struct fw_watch_state *state, gboolean may_teach)
{
  return g_memdup2(&(FwHits){watch, state, may_teach,
                             .shadows = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                             g_hash_table_new_full(NULL, NULL, NULL, g_free)},
                   sizeof(FwHits));
}

void
fw_hits_free(FwHits *hits)
{
  g_hash_table_unref(hits->shadows);
  g_hash_table_unref(hits->traps);
  g_free(hits);
}

static gpointer
ensure(GHashTable *table, guint64 key, gsize size)
{
  gpointer value = g_hash_table_lookup(table, GSIZE_TO_POINTER(key));

  if (!value)
    g_hash_table_insert(table, GSIZE_TO_POINTER(key), value = g_malloc0(size));
  return value;
}

static guint64
shadow_bits(const FwHits *hits, Cell cell)
{
  return hits->watch->length <= SHADOW_BYTES
             ? ((1ULL << cell.size) - 1) << (cell.address - hits->watch->address)
             : 0;
}

static void
remember(const FwHits *hits, Shadow *shadow, Cell cell)
{
  if (shadow_bits(hits, cell))
    memcpy(shadow->bytes + (cell.address - hits->watch->address), &cell.bytes, cell.size);
  shadow->known |= shadow_bits(hits, cell);
}

static gboolean
recall(const FwHits *hits, const Shadow *shadow, Cell *cell)
{
  guint64 bits = shadow_bits(hits, *cell);

  cell->bytes = 0;
  if (!bits || (shadow->known & bits) != bits)
    return FALSE;
  memcpy(&cell->bytes, shadow->bytes + (cell->address - hits->watch->address), cell->size);
  return TRUE;
}

void
fw_hits_set_initial(FwHits *hits, guint32 pid, guint64 bytes)
{
  if (fw_watch_is_scalar(hits->watch))
    remember(hits, ensure(hits->shadows, pid, sizeof(Shadow)),
             (Cell){hits->watch->address, hits->watch->length, bytes});
}

void
fw_hits_note(FwHits *hits, const struct fw_hit *note)
{
  hits->note = *note;
}

/* One access that spans two debug registers traps in both, with the same registers. The same
 * instruction again would trap in the same one. */
static gboolean
is_repeat(FwHits *hits, guint64 tid, const guint64 *regs, guint64 part)
{
  Trap *trap = ensure(hits->traps, tid, sizeof(Trap));
  gboolean is_same = trap->n_parts > 0 && trap->n_parts < FW_DEBUG_REGISTERS &&
                     memcmp(trap->regs, regs, sizeof trap->regs) == 0;

  for (guint i = 0; i < trap->n_parts; i++)
    is_same &= trap->parts[i] != part;
  memcpy(trap->regs, regs, sizeof trap->regs);
  trap->n_parts = is_same ? trap->n_parts : 0;
  trap->parts[trap->n_parts++] = part;
  return is_same;
}

static guint64
register_at(const guint64 *regs, guint8 number)
{
  return number < PERF_REGISTERS ? regs[number] : 0;
}

static guint64
register_sum(const FwInstruction *instruction, const guint64 *regs)
{
  return register_at(regs, instruction->base) +
         register_at(regs, instruction->index) * instruction->scale;
}

/* Where the kernel keeps each of perf's registers; anything above 15 reads as 0. */
static guint8
kernel_number(guint8 number)
{
  static const guint8 numbers[PERF_REGISTERS] = {
      10, 5, 11, 12, 13, 14, 4, 0xff, [16] = 9, 8, 7, 6, 3, 2, 1, 0};

  return number < PERF_REGISTERS ? numbers[number] : 0xff;
}

static void
teach(FwHits *hits, const FwInstruction *instruction, const guint64 *regs, guint shift)
{
  const guint8 stack_pointer = 7;
  guint64 ip = regs[PERF_REGISTER_IP];

  if (!hits->state || !hits->may_teach || hits->watch->type == FW_VALUE_REAL ||
      instruction->base == stack_pointer || instruction->source == stack_pointer)
    return;
  for (int step = 0; step < FW_STORE_PROBES; step++) {
    struct fw_store *store = &hits->state->stores[fw_store_slot(ip, step)];

    if (store->ip == 0) {
      *store = (struct fw_store){0,
                                 register_sum(instruction, regs),
                                 instruction->immediate,
                                 kernel_number(instruction->base),
                                 kernel_number(instruction->index),
                                 instruction->scale,
                                 kernel_number(instruction->source),
                                 shift};
      __atomic_store_n(&store->ip, ip, __ATOMIC_RELEASE);
    }
    if (store->ip == ip)
      return;
  }
}

/* The watched bytes in [@start, @end), widened to whole elements; at most a word of them. */
static Cell
cell_in(const FwWatch *watch, guint64 start, guint64 end)
{
  start = MAX(start, watch->address);
  end = MIN(end, watch->address + watch->length);
  if (watch->value_bytes)
    return (Cell){start - (start - watch->address) % watch->value_bytes, watch->value_bytes};
  return (Cell){start, MIN(end - start, 8)};
}

static gboolean
read_memory(const FwHits *hits, guint64 part, Cell *cell)
{
  guint64 offset =
      cell->address - (fw_watch_is_scalar(hits->watch) ? hits->watch->address : part & ~7ULL);

  if (!hits->note.has_memory || offset > 8 || offset + cell->size > 8)
    return FALSE;
  cell->bytes = fw_value_extend(hits->note.memory >> (8 * offset), cell->size, FALSE);
  return TRUE;
}

/* Of the elements that one debug register covers, the first that has changed. */
static Cell
changed_cell(const FwHits *hits, const Shadow *shadow, const struct perf_event_attr *attr)
{
  Cell first = cell_in(hits->watch, attr->bp_addr, attr->bp_addr + attr->bp_len);

  for (Cell now = first; now.address < attr->bp_addr + MIN(attr->bp_len, 8);
       now.address += now.size) {
    Cell before = now;

    if (read_memory(hits, attr->bp_addr, &now) && recall(hits, shadow, &before) &&
        before.bytes != now.bytes)
      return now;
  }
  return first;
}

/* Whether another thread trapped close enough to @time to have written before memory was read. */
static gboolean
was_raced(const FwHits *hits, guint64 time)
{
  guint64 age = fw_now_ns() - time;

  if (age < SETTLE_NS)
    g_usleep((SETTLE_NS - age) / 1000);
  return __atomic_load_n(&hits->state->last_turn, __ATOMIC_RELAXED) + RACE_NS > time;
}

static void
set_values(FwHits *hits, Shadow *shadow, Cell cell, guint64 source, FwValues *values)
{
  FwValueType type = hits->watch->type;
  Cell old = cell;

  fw_values_set(values, FW_FIELD_VALUE, fw_value_from_bytes(type, cell.bytes, cell.size));
  fw_values_set(values, FW_FIELD_VALUE_SOURCE, source);
  if (recall(hits, shadow, &old)) {
    fw_values_set(values, FW_FIELD_OLD_VALUE, fw_value_from_bytes(type, old.bytes, cell.size));
    fw_values_set(values, FW_FIELD_CHANGED, old.bytes != cell.bytes);
  }
  remember(hits, shadow, cell);
}

/* Returns the address that @before accessed, or 0 if it is not known to have caused the trap. */
static guint64
blame(const FwSite *site, const struct perf_event_attr *attr, const guint64 *regs, FwRawSample *raw)
{
  const FwInstruction *before = &site->code->before;
  guint64 address = register_sum(before, regs) + before->displacement +
                    (before->from_ip ? regs[PERF_REGISTER_IP] : 0);
  gboolean overlaps = before->has_address && address < attr->bp_addr + attr->bp_len &&
                      attr->bp_addr < address + before->size;
  const FwInstruction *cause = !overlaps && site->code->here.repeats ? &site->code->here
                               : overlaps || (before->size && !before->has_address) ? before
                                                                                    : NULL;

  /* A repeated move traps while it is still at itself. A jump through memory traps at its target.
   */
  if (cause == before)
    raw->values.slot[FW_FIELD_IP] -= before->length;
  if (cause || before->length)
    raw->ip_is_after = FALSE;
  if (cause && cause->is_simple && attr->bp_type != FW_ACCESS_WRITE)
    fw_values_set(&raw->values, FW_FIELD_DATA_SRC,
                  FW_DATA_SRC_UNKNOWN | (cause->writes ? PERF_MEM_OP_STORE : PERF_MEM_OP_LOAD));
  return overlaps ? address : 0;
}

gboolean
fw_hits_complete(FwHits *hits, FwStacks *stacks, const struct perf_event_attr *attr,
                 FwRawSample *raw)
{
  const FwWatch *watch = hits->watch;
  FwValues *values = &raw->values;
  Shadow *shadow = ensure(hits->shadows, values->slot[FW_FIELD_PID], sizeof(Shadow));
  const FwSite *site = raw->in_kernel || raw->regs_abi != PERF_SAMPLE_REGS_ABI_64
                           ? NULL
                           : fw_stacks_decode(stacks, values->slot[FW_FIELD_IP]);
  guint64 regs[PERF_REGISTERS], address, source = 0;
  gboolean is_new;
  Cell cell;

  for (guint i = 0; i < PERF_REGISTERS; i++)
    fw_layout_register(attr, raw, i, &regs[i]);
  /* In the kernel, the user's registers say nothing of the access. */
  regs[PERF_REGISTER_IP] = values->slot[FW_FIELD_IP];
  is_new = attr->bp_len == watch->length ||
           !is_repeat(hits, values->slot[FW_FIELD_TID], regs, attr->bp_addr);
  if (hits->note.skipped != shadow->skipped) {
    *shadow = (Shadow){.skipped = hits->note.skipped};
    if (hits->note.has_previous)
      remember(hits, shadow, (Cell){watch->address, watch->length, hits->note.previous});
  }
  if (watch->access == FW_ACCESS_WRITE)
    fw_values_set(values, FW_FIELD_DATA_SRC, FW_DATA_SRC_UNKNOWN | PERF_MEM_OP_STORE);

  address = site ? blame(site, attr, regs, raw) : 0;
  cell = address ? cell_in(watch, MAX(address, attr->bp_addr),
                           MIN(address + site->code->before.size, attr->bp_addr + attr->bp_len))
                 : changed_cell(hits, shadow, attr);
  if (address && site->code->before.has_value && address <= cell.address &&
      cell.address + cell.size <= address + site->code->before.size) {
    const FwInstruction *move = &site->code->before;
    guint shift = move->source_shift + 8 * (cell.address - address);

    source = FW_SOURCE_INSTRUCTION;
    cell.bytes = fw_value_extend((register_at(regs, move->source) | move->immediate) >> shift,
                                 cell.size, FALSE);
    if (fw_watch_is_scalar(watch))
      teach(hits, move, regs, shift);
  } else if ((address || attr->bp_len <= 8) && read_memory(hits, attr->bp_addr, &cell)) {
    source =
        FW_SOURCE_MEMORY | (was_raced(hits, values->slot[FW_FIELD_TIME]) ? FW_SOURCE_UNCERTAIN : 0);
  } else {
    shadow->known = 0;
  }
  if (source)
    set_values(hits, shadow, cell, source, values);
  if (!source || (source & FW_SOURCE_UNCERTAIN))
    values->unknown |= FW_FIELDS_VALUE;
  fw_values_set(values, FW_FIELD_ADDR, cell.address);
  hits->note = (struct fw_hit){.skipped = hits->note.skipped};
  return is_new;
}
