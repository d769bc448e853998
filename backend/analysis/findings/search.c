#include "analysis/findings/search.h"

#include "analysis/findings/words.h"
#include "analysis/memory/memory.h"
#include "analysis/watch/watchpoints.h"

/* fw_level_mix_rank() counts an access to L2 as 1, and each level as four times the one before. */
#define HIT_WEIGHT 0.25

/* The higher, the more its samples tell. */
static int
grade_source(const FwSelection *selection)
{
  const FwEvent *event = selection->event;

  if (!fw_event_has_addresses(event) || event->counts.kept == 0)
    return 0;
  if (g_strcmp0(event->addr_source, "fault") == 0)
    return 1;
  if (!fw_event_has_levels(event))
    return 2;
  /* Any precise event asks for levels, and some get none. */
  if (FW_HAS(selection->profile->fields, FW_FIELD_WEIGHT) || fw_event_is_simulated(event))
    return 3;
  return 1;
}

static FwSelection *
select_memory(const GPtrArray *selections, gboolean only_its_event)
{
  FwSelection *best = selections->pdata[0];

  for (guint i = 1; i < selections->len; i++)
    if (grade_source(selections->pdata[i]) > grade_source(best))
      best = selections->pdata[i];
  if (grade_source(best) == 0 || !fw_profile_has_addresses(best->profile))
    return NULL;
  return only_its_event ? fw_selection_ref(best) : fw_selection_for_memory(best);
}

static double
weigh(const FwLevelMix *levels)
{
  return fw_level_mix_rank(levels) + HIT_WEIGHT * (double)fw_level_mix_total(levels);
}

double
fw_search_weigh(const FwSearch *search, const FwLevelMix *levels)
{
  double whole = weigh(&search->total.levels);

  return whole > 0 ? weigh(levels) / whole : 0;
}

static int
heaviest_first(gconstpointer left, gconstpointer right)
{
  const FwObjectUse *a = left, *b = right;

  return FW_COMPARE(weigh(&b->levels), weigh(&a->levels));
}

static void
add_use(FwObjectUse *use, FwTier tier, guint64 cost, gboolean is_hitm)
{
  use->levels.costs[tier] += cost;
  use->samples[tier]++;
  if (is_hitm)
    use->hitm_costs[tier] += cost;
}

static void
add_up_objects(FwSearch *search)
{
  const FwSelection *selection = search->memory;
  const FwProfile *profile = selection->profile;
  g_autofree guint32 *first_rows = fw_profile_group_data(profile);
  g_autofree guint32 *numbers = g_new0(guint32, profile->n_data); /* 1 + an object's index */

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];
    guint32 row = first_rows[fw_profile_data_id(profile, sample)];
    guint64 cost = fw_selection_cost(selection, sample);
    FwTier tier = fw_profile_tier(profile, sample);
    gboolean is_hitm = fw_is_hitm(fw_profile_data_src(profile, sample));

    if (numbers[row] == 0) {
      FwObjectUse use = {.data = row != 0 ? &profile->data[row] : NULL};

      g_array_append_val(search->objects, use);
      numbers[row] = search->objects->len;
    }
    add_use(&g_array_index(search->objects, FwObjectUse, numbers[row] - 1), tier, cost, is_hitm);
    add_use(&search->total, tier, cost, is_hitm);
  }
  g_array_sort(search->objects, heaviest_first);
}

static void
clear_remark(gpointer data)
{
  FwRemark *remark = data;

  g_free(remark->text);
}

void
fw_search_init(FwSearch *search, FwSelection *selection, gboolean only_its_event)
{
  const GPtrArray *events = selection->profile->events;

  *search = (FwSearch){
      .selections = g_ptr_array_new_with_free_func((GDestroyNotify)fw_selection_unref),
      .objects = g_array_new(FALSE, FALSE, sizeof(FwObjectUse)),
      .findings = g_array_new(FALSE, FALSE, sizeof(FwFinding)),
      .remarks = g_array_new(FALSE, FALSE, sizeof(FwRemark)),
  };
  g_array_set_clear_func(search->findings, (GDestroyNotify)fw_finding_clear);
  g_array_set_clear_func(search->remarks, clear_remark);

  for (guint i = 0; i < events->len; i++)
    if (!only_its_event || fw_event_includes(selection->event, i))
      g_ptr_array_add(search->selections, fw_selection_for_event(selection, events->pdata[i]));
  search->memory = select_memory(search->selections, only_its_event);
  if (search->memory)
    add_up_objects(search);
  for (guint i = 0; i < search->selections->len; i++)
    if (fw_selection_is_of_heap(search->selections->pdata[i]))
      search->heap = fw_heap_sites_new(search->selections->pdata[i]);
}

void
fw_search_clear(FwSearch *search)
{
  g_clear_pointer(&search->selections, g_ptr_array_unref);
  g_clear_pointer(&search->memory, fw_selection_unref);
  g_clear_pointer(&search->heap, fw_heap_sites_free);
  g_clear_pointer(&search->objects, g_array_unref);
  g_clear_pointer(&search->findings, g_array_unref);
  g_clear_pointer(&search->remarks, g_array_unref);
}

void
fw_search_add(FwSearch *search, const FwSelection *selection, FwFinding finding)
{
  g_autofree char *own_filter = finding.filter;

  finding.filter = fw_filter_join(selection->filter, own_filter);
  finding.event = selection->event;
  finding.spans_events = selection->n_samples > selection->matches[selection->event->index];
  if (fw_event_is_simulated(selection->event))
    finding.basis = FW_BASIS_SIMULATED;
  g_array_append_val(search->findings, finding);
}

void
fw_search_remark(FwSearch *search, FwOutcome outcome, const char *format, ...)
{
  FwRemark remark = {.check = search->check, .outcome = outcome};
  g_autofree char *text = NULL;
  va_list args;

  va_start(args, format);
  text = g_strdup_vprintf(format, args);
  va_end(args);

  for (guint i = 0; i < search->remarks->len; i++) {
    FwRemark *earlier = &g_array_index(search->remarks, FwRemark, i);

    if (earlier->check != remark.check || earlier->outcome != outcome)
      continue;
    if (!strstr(earlier->text, text))
      fw_prose_append(&earlier->text, "%s", text);
    return;
  }
  remark.text = g_steal_pointer(&text);
  g_array_append_val(search->remarks, remark);
}

gboolean
fw_search_has_addresses(FwSearch *search)
{
  const FwSelection *memory = search->memory;
  guint n_addresses = 0;

  if (!memory) {
    fw_search_remark(search, FW_OUTCOME_UNKNOWN,
                     _("The samples have no data addresses. Record with --mem."));
    return FALSE;
  }
  if (g_strcmp0(memory->event->addr_source, "fault") == 0) {
    fw_search_remark(search, FW_OUTCOME_UNKNOWN,
                     _("Page faults show only the first touch of a page. Record with --mem."));
    return FALSE;
  }
  for (guint32 i = 0; i < memory->n_samples && n_addresses < FW_LEAST_SAMPLES; i++)
    if (fw_profile_has(memory->profile, memory->samples[i], FW_FIELD_ADDR))
      n_addresses++;
  if (n_addresses < FW_LEAST_SAMPLES)
    fw_search_remark(search, FW_OUTCOME_UNKNOWN,
                     _("It takes %u samples with a data address, and there are %u."),
                     FW_LEAST_SAMPLES, n_addresses);
  return n_addresses >= FW_LEAST_SAMPLES;
}

const FwSymbol *
fw_busiest_function(const FwSelection *selection, const GArray *samples)
{
  const FwProfile *profile = selection->profile;
  g_autofree guint64 *costs = g_new0(guint64, profile->n_symbols);
  guint64 whole = 0;

  for (guint i = 0; i < samples->len; i++) {
    guint32 sample = g_array_index(samples, guint32, i);
    guint32 stack = profile->stack[sample];
    guint64 cost = fw_selection_cost(selection, sample);

    costs[stack != 0 ? fw_profile_leaf(profile, stack)->id : 0] += cost;
    whole += cost;
  }
  for (guint32 id = 1; id < profile->n_symbols; id++)
    if (costs[id] > whole / 2 && !fw_symbol_is_placeholder(&profile->symbols[id]))
      return &profile->symbols[id];
  return NULL;
}
