/* A struct whose hot fields lie on more cache lines than they need.
 *
 * That wastes something only if the lines do not all stay in L1. So the object must be costly, and
 * must have been seen to take more lines than L1 has. This also leaves alone a struct that was
 * padded to keep its threads apart. Where levels are known, a notable share must really miss. */
#include "analysis/findings/checks.h"
#include "analysis/findings/words.h"
#include "analysis/memory/footprint.h"
#include "analysis/memory/hot-fields.h"
#include "analysis/memory/layout-text.h"
#include "analysis/memory/memory.h"
#include "base/text.h"

#define LEAST_WEIGHT 0.05
#define LEAST_MISSING_PART 0.1
#define USUAL_L1_BYTES 32768
/* Each takes a few passes over the samples. */
#define MAX_OBJECTS 5

static GArray *
list_samples(const FwSelection *selection, const char *object)
{
  GArray *samples = g_array_new(FALSE, FALSE, sizeof(guint32));

  for (guint32 i = 0; i < selection->n_samples; i++) {
    const FwData *data = fw_profile_data(selection->profile, selection->samples[i]);

    /* A profile interns its strings. */
    if (data && data->object == object)
      g_array_append_val(samples, selection->samples[i]);
  }
  return samples;
}

static gboolean
outgrows_l1(const FwLayout *layout, const GArray *samples)
{
  const char *text = fw_profile_meta(layout->selection->profile, FW_META_CACHES);
  guint64 size = layout->object.data->kind == FW_DATA_BLOCK ? 0 : layout->object.size;
  FwFootprint footprint =
      fw_footprint_find(layout->selection, (const guint32 *)samples->data, samples->len, size);
  guint64 l1_bytes = USUAL_L1_BYTES;
  FwCaches caches;

  if (text && fw_caches_parse(text, &caches, NULL) && caches.levels[0].bytes > 0)
    l1_bytes = caches.levels[0].bytes;
  return footprint.certainty != FW_FOOTPRINT_UNKNOWN && footprint.bytes > l1_bytes;
}

static char *
name_hot_fields(const FwLayout *layout)
{
  g_autoptr(GPtrArray) names = g_ptr_array_new();

  for (guint i = 0; i < layout->rows->len; i++) {
    const FwLayoutRow *row = fw_layout_row(layout, i);

    if (row->is_tile && row->heat == FW_FIELD_IS_HOT)
      g_ptr_array_add(names, (gpointer)fw_layout_row_name(layout, i));
  }
  return fw_prose_names(names);
}

static void
describe(FwFinding *finding, const FwLayout *layout, FwHotFields hot)
{
  const FwData *data = layout->object.data;
  g_autofree char *object = fw_prose_name(layout->name);
  g_autofree char *type = fw_prose_name(fw_type_innermost(data->type)->name);
  g_autofree char *fields = name_hot_fields(layout);
  g_autofree char *share = fw_format_share(finding->part, finding->whole);
  g_autofree char *n_hot = fw_format_count(hot.n_bytes);
  g_autofree char *size = fw_format_count(fw_layout_row(layout, 0)->size);

  /* Translators: “%s %s” is such as “13% of the CPU time”. */
  finding->sentence = g_strdup_printf(
      _("%s accounts for %s %s, and its hot fields (%s) lie on %u cache lines where %u would do."),
      object, share, finding->measure, fields, (guint)hot.n_lines, (guint)hot.n_lines_needed);
  fw_prose_append(&finding->evidence, _("The hot fields take %s of an element’s %s bytes."), n_hot,
                  size);
  if (data->kind == FW_DATA_BLOCK)
    fw_prose_append(&finding->evidence, _("The type %s is a guess."), type);
}

/* The cost that is known to have been served from beyond L1. */
static guint64
beyond_l1(const FwLevelMix *levels)
{
  return fw_level_mix_total(levels) - levels->costs[FW_TIER_L1] - levels->costs[FW_TIER_UNKNOWN];
}

static char *
measure_of_misses(const FwSelection *selection)
{
  return g_strdup(fw_is_narrowed(selection) ? _("of the selected L1 misses")
                                            : _("of the L1 misses"));
}

static gboolean
check_layout(FwSearch *search, const FwObjectUse *use, const FwLayout *layout)
{
  const FwSelection *selection = search->memory;
  const FwLayoutRow *whole = fw_layout_row(layout, 0);
  gboolean has_levels = whole->levels.costs[FW_TIER_UNKNOWN] < whole->all.cost;
  FwHotFields hot = fw_hot_fields_measure(layout);
  g_autoptr(GArray) samples = NULL;
  FwFinding finding;

  if (hot.n_lines <= hot.n_lines_needed)
    return FALSE;
  if (has_levels && fw_ratio(beyond_l1(&whole->levels), whole->all.cost) < LEAST_MISSING_PART)
    return FALSE;
  samples = list_samples(selection, use->data->object);
  if (!outgrows_l1(layout, samples))
    return FALSE;

  finding = (FwFinding){
      .kind = "spread-fields",
      .title = _("Hot fields far apart"),
      .subject = g_strdup(use->data->object),
      .evidence = fw_describe_evidence(selection, whole->all.samples),
      .advice = _("Put them side by side, or into an array of their own."),
      .part = has_levels ? beyond_l1(&whole->levels) : whole->all.cost,
      .whole = has_levels ? beyond_l1(&search->total.levels) : selection->cost,
      .measure = has_levels ? measure_of_misses(selection) : fw_measure_of(selection),
      .n_samples = whole->all.samples,
      .basis = fw_basis_of_addresses(selection->event),
      .rank = fw_search_weigh(search, &use->levels),
      .view = "layout",
      .function = fw_busiest_function(selection, samples),
      .object = use->data->object,
  };
  describe(&finding, layout, hot);
  fw_search_add(search, selection, finding);
  return TRUE;
}

/* Whether the view's rows tell which bytes of one struct are hot. */
static gboolean
can_judge(const FwLayout *layout)
{
  return layout && !layout->stretches && !fw_layout_has_open_arrays(layout) &&
         fw_layout_row(layout, 0)->all.samples >= FW_LEAST_SAMPLES;
}

void
fw_check_spread_fields(FwSearch *search)
{
  g_autoptr(GPtrArray) unjudged = g_ptr_array_new();
  guint n_judged = 0, n_found = 0;

  if (!fw_search_has_addresses(search))
    return;
  for (guint i = 0; i < MIN(search->objects->len, MAX_OBJECTS); i++) {
    const FwObjectUse *use = &g_array_index(search->objects, FwObjectUse, i);
    g_autoptr(FwLayout) layout = NULL;

    if (!use->data || use->data->kind == FW_DATA_STACK ||
        fw_search_weigh(search, &use->levels) < LEAST_WEIGHT)
      continue;
    /* Numbers, and arrays of them, have no fields to spread. */
    if (use->data->type && fw_type_innermost(use->data->type)->n_members == 0) {
      n_judged++;
      continue;
    }
    layout = fw_layout_new(search->memory, (FwLayoutOptions){.object = use->data->object}, NULL);
    if (!can_judge(layout)) {
      g_ptr_array_add(unjudged, (gpointer)use->data->object);
      continue;
    }
    n_judged++;
    if (check_layout(search, use, layout))
      n_found++;
  }

  if (unjudged->len > 0) {
    g_autofree char *names = fw_prose_names(unjudged);

    fw_search_remark(search, FW_OUTCOME_UNKNOWN,
                     _("The hot fields of %s are not known. It takes code built with -g, and "
                       "--allocations for the heap."),
                     names);
  } else if (n_judged == 0) {
    fw_search_remark(search, FW_OUTCOME_UNKNOWN,
                     _("No one variable or heap block has enough of the cost to be judged."));
  }
  if (n_judged > 0 && n_found == 0)
    fw_search_remark(search, FW_OUTCOME_CLEAR,
                     _("No costly struct of a known type is slowed by where its hot fields lie."));
}
