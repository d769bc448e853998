/* The instructions come first (disassembly.c). Each distinct stack that has samples is then walked
 * once, along only its frames of the listed function. Recursion may bring a stack to an instruction
 * or a line several times, so each remembers the last stack that it has counted. Only memory levels
 * and data names need the samples themselves. */
#include "analysis/code/listing.h"

#include "analysis/code/choice.h"
#include "analysis/code/disassembly.h"
#include "base/text.h"

#define STRING_CHUNK_BYTES 16384
#define MAX_DATA_NAMES 3

typedef struct {
  FwListing *listing;
  const FwProfile *profile;
  guint32 *nearest; /* by stack: itself or the nearest caller that ends in the function, or 0 */
  guint *running;   /* by stack: 1 + the instruction at which it was sampled, or 0 */
  guint32 *last_of_instruction, *last_of_line;
} Weigher;

/* Fills in `nearest`, and returns a selected stack for each of the function's frames. */
static GArray *
find_frames(Weigher *weigher, const FwWeight *weights)
{
  const FwProfile *profile = weigher->profile;
  g_autofree gboolean *is_marked = fw_code_mark_stacks(profile, weights);
  g_autofree gboolean *is_listed = g_new0(gboolean, profile->n_frames);
  GArray *stacks = g_array_new(FALSE, FALSE, sizeof(guint32));

  for (guint32 stack = 1; stack < profile->n_stacks; stack++) {
    const FwFrame *frame = fw_stack_frame(profile, stack);

    if (!is_marked[stack] || frame->symbol != weigher->listing->symbol) {
      weigher->nearest[stack] = weigher->nearest[profile->stacks[stack].parent];
      continue;
    }
    weigher->nearest[stack] = stack;
    if (!is_listed[frame->id])
      g_array_append_val(stacks, stack);
    is_listed[frame->id] = TRUE;
  }
  return stacks;
}

/* Whether no real call lies between the running frame of @sampled and its caller @stack. */
static gboolean
is_running(const FwProfile *profile, guint32 sampled, guint32 stack)
{
  while (sampled != stack && fw_stack_frame(profile, sampled)->is_inlined)
    sampled = profile->stacks[sampled].parent;
  return sampled == stack;
}

static void
count_instruction(Weigher *weigher, guint index, guint32 sampled, FwWeight weight, gboolean is_self)
{
  FwListing *listing = weigher->listing;
  FwListedInstruction *instruction = fw_listing_instruction(listing, index);

  if (weigher->last_of_instruction[index] == sampled)
    return;
  weigher->last_of_instruction[index] = sampled;
  fw_weight_add(&instruction->total, weight);
  if (is_self) {
    fw_weight_add(&instruction->self, weight);
    fw_weight_add(&listing->self, weight);
    weigher->running[sampled] = index + 1;
  }
  for (guint depth = 0; depth < instruction->n_frames; depth++) {
    guint number = fw_listing_frame(listing, instruction, depth)->line;
    FwListedLine *line = &g_array_index(listing->lines, FwListedLine, number);

    if (weigher->last_of_line[number] == sampled)
      continue;
    weigher->last_of_line[number] = sampled;
    fw_weight_add(&line->total, weight);
    if (is_self)
      fw_weight_add(&line->self, weight);
  }
}

static void
count_stack(Weigher *weigher, guint32 sampled, FwWeight weight)
{
  const FwProfile *profile = weigher->profile;
  guint32 first = weigher->nearest[sampled];

  fw_weight_add(&weigher->listing->total, weight);
  for (guint32 stack = first; stack; stack = weigher->nearest[profile->stacks[stack].parent]) {
    guint index = fw_listing_find(weigher->listing, fw_stack_frame(profile, stack)->address);

    /* Only a damaged session has instructions that hide each other. */
    if (index != FW_NO_INSTRUCTION)
      count_instruction(weigher, index, sampled, weight,
                        stack == first && is_running(profile, sampled, stack));
  }
}

/* The stacks know where a call went even if its instruction does not, as with a virtual method. */
static void
find_callees(const Weigher *weigher, const FwWeight *weights)
{
  const FwProfile *profile = weigher->profile;
  FwListing *listing = weigher->listing;
  g_autofree guint64 *totals = g_new0(guint64, profile->n_stacks + 1);
  g_autofree guint64 *greatest = g_new0(guint64, listing->instructions->len + 1);

  /* A stack has a higher id than its caller, so its total is complete when its turn comes. */
  for (guint32 stack = profile->n_stacks; stack-- > 1;) {
    guint32 caller = profile->stacks[stack].parent;
    guint32 own = weigher->nearest[caller];
    guint index;

    totals[stack] += weights[stack].cost;
    totals[caller] += totals[stack];
    if (own == 0 || fw_stack_frame(profile, stack)->is_inlined || !is_running(profile, caller, own))
      continue;
    index = fw_listing_find(listing, fw_stack_frame(profile, own)->address);
    if (index != FW_NO_INSTRUCTION && totals[stack] > greatest[index]) {
      greatest[index] = totals[stack];
      fw_listing_instruction(listing, index)->callee = fw_stack_frame(profile, stack)->symbol;
    }
  }
}

/* A name for all elements of an array, such as "ring.slots[].next". */
static const char *
name_data(FwListing *listing, const FwData *data)
{
  g_autofree char *name =
      g_strconcat(data->object, data->path, data->stride ? "[]" : "", data->rest, NULL);

  return g_string_chunk_insert_const(listing->strings, name);
}

/* Takes the costliest name out of @costs. Of two that cost the same, that is the first by text. */
static const char *
take_costliest(GHashTable *costs, guint64 *cost)
{
  const char *costliest = NULL;
  gpointer name, value;
  GHashTableIter iter;

  *cost = 0;
  g_hash_table_iter_init(&iter, costs);
  while (g_hash_table_iter_next(&iter, &name, &value)) {
    guint64 its_cost = GPOINTER_TO_SIZE(value);

    if (!costliest || its_cost > *cost || (its_cost == *cost && strcmp(name, costliest) < 0)) {
      costliest = name;
      *cost = its_cost;
    }
  }
  g_hash_table_remove(costs, costliest);
  return costliest;
}

/* Such as "table[]", or "a 70.0%, b 30.0%". It empties @costs, which are by name. */
static const char *
describe_data(FwListing *listing, GHashTable *costs, guint64 whole)
{
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint i = 0; i < MAX_DATA_NAMES && g_hash_table_size(costs) > 0; i++) {
    guint64 cost;
    const char *name = take_costliest(costs, &cost);
    g_autofree char *share = fw_format_share(cost, whole);

    g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", name);
    if (cost != whole)
      g_string_append_printf(text, " %s", share);
  }
  if (g_hash_table_size(costs) > 0)
    g_string_append(text, ", …");
  return g_string_chunk_insert_const(listing->strings, text->str);
}

static void
count_level(FwListing *listing, FwListedInstruction *instruction, guint32 sample)
{
  if (fw_profile_tier(listing->selection->profile, sample) != FW_TIER_UNKNOWN)
    listing->has_levels = TRUE;
  if (!instruction->mix)
    instruction->mix = g_new0(FwLevelMix, 1);
  fw_level_mix_add(instruction->mix, listing->selection, sample);
}

static void
count_accesses(const Weigher *weigher)
{
  FwListing *listing = weigher->listing;
  const FwSelection *selection = listing->selection;
  const FwProfile *profile = weigher->profile;
  g_autofree GHashTable **costs = g_new0(GHashTable *, listing->instructions->len);
  g_autofree const char **names = g_new0(const char *, profile->n_data);

  /* A block has an address and a name, but the call that allocated it has not accessed it. */
  if (fw_selection_is_of_heap(selection))
    return;
  for (guint32 i = 0; fw_goes_on(i, selection->n_samples); i++) {
    guint32 sample = selection->samples[i];
    guint running = weigher->running[profile->stack[sample]];
    const FwData *data = fw_profile_data(profile, sample);
    guint64 cost;

    if (running == 0)
      continue;
    count_level(listing, fw_listing_instruction(listing, running - 1), sample);
    if (!data)
      continue;
    if (!names[data->id])
      names[data->id] = name_data(listing, data);
    if (!costs[running - 1])
      costs[running - 1] = g_hash_table_new(NULL, NULL);
    cost = GPOINTER_TO_SIZE(g_hash_table_lookup(costs[running - 1], names[data->id])) +
           fw_selection_cost(selection, sample);
    g_hash_table_insert(costs[running - 1], (gpointer)names[data->id], GSIZE_TO_POINTER(cost));
  }

  for (guint i = 0; i < listing->instructions->len; i++) {
    FwListedInstruction *instruction = fw_listing_instruction(listing, i);

    if (costs[i]) {
      instruction->data = describe_data(listing, costs[i], instruction->self.cost);
      listing->has_data = TRUE;
      g_hash_table_unref(costs[i]);
    }
  }
}

/* A recursive call has nearly all of the cost, and says nothing about where it goes. */
static guint64
heat_of(const FwListing *listing, guint index)
{
  const FwListedInstruction *instruction = fw_listing_instruction(listing, index);

  return instruction->callee == listing->symbol ? instruction->self.cost : instruction->total.cost;
}

static guint
find_hottest(const FwListing *listing)
{
  guint hottest = listing->instructions->len > 0 ? 0 : FW_NO_INSTRUCTION;

  for (guint i = 1; i < listing->instructions->len; i++)
    if (heat_of(listing, i) > heat_of(listing, hottest))
      hottest = i;
  return hottest;
}

static int
costliest_line_first(gconstpointer left, gconstpointer right)
{
  const FwListedLine *a = left, *b = right;

  return FW_COMPARE(b->total.cost, a->total.cost);
}

static void
list_files(FwListing *listing)
{
  g_autoptr(GArray) lines = g_array_copy(listing->lines);
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

  if (listing->hottest == FW_NO_INSTRUCTION)
    return;
  g_array_sort(lines, costliest_line_first);
  g_array_prepend_vals(
      lines, fw_listing_line(listing, fw_listing_instruction(listing, listing->hottest), 0), 1);
  for (guint i = 0; i < lines->len; i++) {
    gpointer file = (gpointer)g_array_index(lines, FwListedLine, i).file;

    if (file && g_hash_table_add(seen, file))
      g_ptr_array_add(listing->files, file);
  }
}

static void
fill(FwListing *listing)
{
  const FwSelection *selection = listing->selection;
  const FwProfile *profile = selection->profile;
  g_autofree FwWeight *weights = fw_selection_weigh(selection, profile->stack, profile->n_stacks);
  g_autofree guint32 *nearest = g_new0(guint32, profile->n_stacks + 1);
  g_autofree guint *running = g_new0(guint, profile->n_stacks + 1);
  Weigher weigher = {
      .listing = listing, .profile = profile, .nearest = nearest, .running = running};
  g_autoptr(GArray) stacks = find_frames(&weigher, weights);

  fw_disassembly_fill(listing, stacks);
  weigher.last_of_instruction = g_new0(guint32, listing->instructions->len + 1);
  weigher.last_of_line = g_new0(guint32, listing->lines->len + 1);
  for (guint32 stack = 1; stack < profile->n_stacks; stack++)
    if (weights[stack].samples > 0 && nearest[stack] != 0)
      count_stack(&weigher, stack, weights[stack]);
  g_free(weigher.last_of_instruction);
  g_free(weigher.last_of_line);
  find_callees(&weigher, weights);

  if (profile->fields & (FW_BIT(DATA_SRC) | FW_BIT(DATA_OBJECT)))
    count_accesses(&weigher);
  listing->hottest = find_hottest(listing);
  list_files(listing);
}

FwListing *
fw_listing_new(FwSelection *selection, const FwSymbol *symbol)
{
  FwListing *listing = g_atomic_rc_box_new(FwListing);

  *listing = (FwListing){
      .selection = fw_selection_ref(selection),
      .symbol = symbol,
      .instructions = g_array_new(FALSE, FALSE, sizeof(FwListedInstruction)),
      .frames = g_array_new(FALSE, FALSE, sizeof(FwListedFrame)),
      .lines = g_array_new(FALSE, FALSE, sizeof(FwListedLine)),
      .files = g_ptr_array_new(),
      .strings = g_string_chunk_new(STRING_CHUNK_BYTES),
  };
  fill(listing);
  return listing;
}

FwListing *
fw_listing_ref(FwListing *listing)
{
  return g_atomic_rc_box_acquire(listing);
}

static void
clear_listing(gpointer data)
{
  FwListing *listing = data;

  for (guint i = 0; i < listing->instructions->len; i++)
    g_free(fw_listing_instruction(listing, i)->mix);
  g_array_unref(listing->instructions);
  g_array_unref(listing->frames);
  g_array_unref(listing->lines);
  g_ptr_array_unref(listing->files);
  g_string_chunk_free(listing->strings);
  fw_selection_unref(listing->selection);
}

void
fw_listing_unref(FwListing *listing)
{
  g_atomic_rc_box_release_full(listing, clear_listing);
}
