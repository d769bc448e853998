/* The function that dominates an event.
 *
 * The function with the largest self cost is often not the one to change. In C++ it may be a
 * comparison inlined into std::sort, and in C it may be memcpy(). So each stack is also blamed on
 * its innermost frame of the program's own code, and a function competes with the larger of its
 * self cost and its blame. The sentence must give a figure that the table of functions has too, so
 * blame counts only where it makes up most of the function's total, and then the total is given. */
#include "analysis/calls/tree.h"

#include "analysis/findings/checks.h"
#include "analysis/findings/words.h"
#include "analysis/watch/blame.h"
#include "base/bulk.h"
#include "base/text.h"
#include "model/code.h"

#define LEAST_PERCENT 20
/* Blame counts if it is this part of the total, and if the self cost is not nearly as large. */
#define LEAST_BLAMED_PART (2.0 / 3)
#define MOST_SELF_PART 0.9

typedef struct {
  const FwSymbol *symbol;
  FwWeight weight;
  guint64 self_cost;
} Candidate;

typedef struct {
  guint8 is_own, is_inlined, is_mark;
} FrameKind;

/* There are far fewer frames than stacks, and judging one compares several texts. */
static FrameKind *
judge_frames(const FwProfile *profile)
{
  FrameKind *kinds = g_new0(FrameKind, profile->n_frames);

  for (guint32 id = 1; id < profile->n_frames; id++) {
    const FwFrame *frame = &profile->frames[id];

    kinds[id] = (FrameKind){
        .is_own = fw_frame_is_program_code(frame),
        .is_inlined = frame->is_inlined,
        .is_mark = fw_symbol_is_mark(frame->symbol),
    };
  }
  return kinds;
}

/* The stack of the innermost frame that is the program's own, or 0. A frame that was inlined into a
 * library's function, as a comparison is into a sort, is a part of that library. An uncertain
 * caller gets no blame. */
static guint32 *
find_own_frames(const FwProfile *profile)
{
  guint32 *own = fw_bulk_new(guint32, profile->n_stacks);
  g_autofree FrameKind *kinds = judge_frames(profile);

  for (guint32 id = 1; id < profile->n_stacks; id++) {
    FrameKind kind = kinds[profile->stacks[id].frame];
    guint32 parent = profile->stacks[id].parent;

    if (kind.is_own && (!kind.is_inlined || own[parent] == parent))
      own[id] = id;
    else if (!kind.is_mark)
      own[id] = own[parent];
  }
  return own;
}

/* For each symbol, the cost of the stacks that are blamed on it. */
static guint64 *
add_up_blame(const FwSelection *selection, const guint32 *own_frames)
{
  const FwProfile *profile = selection->profile;
  g_autofree FwWeight *weights = fw_selection_weigh(selection, profile->stack, profile->n_stacks);
  guint64 *blame = g_new0(guint64, profile->n_symbols);

  for (guint32 id = 1; id < profile->n_stacks; id++)
    if (weights[id].samples > 0 && own_frames[id] != 0)
      blame[fw_profile_leaf(profile, own_frames[id])->id] += weights[id].cost;
  return blame;
}

/* A caller without a name tells less than the library's function. And of course main() calls all.
 */
static gboolean
is_worth_blaming(const FwSymbol *symbol)
{
  return symbol->is_named && strcmp(symbol->name, "main") != 0;
}

static Candidate
find_hottest(FwSelection *selection, const guint32 *own_frames)
{
  const FwProfile *profile = selection->profile;
  g_autoptr(FwTree) tree = fw_tree_new_recorded(selection);
  g_autofree FwNameWeight *weights = fw_tree_weigh_names(tree);
  g_autofree guint64 *blame = add_up_blame(selection, own_frames);
  Candidate hottest = {0};

  for (guint32 id = 1; id < profile->n_symbols; id++) {
    const FwSymbol *symbol = &profile->symbols[id];
    FwWeight self = weights[id].self, total = weights[id].total;
    Candidate candidate = {.symbol = symbol, .weight = self, .self_cost = self.cost};

    if (fw_symbol_is_mark(symbol))
      continue;
    if (fw_ratio(blame[id], total.cost) >= LEAST_BLAMED_PART &&
        fw_ratio(self.cost, total.cost) < MOST_SELF_PART && is_worth_blaming(symbol))
      candidate.weight = total;
    if (candidate.weight.cost > hottest.weight.cost)
      hottest = candidate;
  }
  return hottest;
}

/* A share of another event, such as page faults, says nothing about the time that it took. */
static gboolean
measures_time(const FwEvent *event)
{
  return (fw_event_nanoseconds(event) > 0 && !fw_event_is_waits(event)) ||
         strstr(event->name, "cycles");
}

/* Whether at least @n_samples are behind @weight. Imported sums may not say. Counts with
 * fractions are then taken at their word, but pprof's objects can be one sample blown up. */
static gboolean
has_enough(const FwSelection *selection, FwWeight weight, guint n_samples)
{
  guint64 period = selection->event->period;

  if (!selection->profile->is_summed)
    return weight.samples >= n_samples;
  if (period == 0)
    return weight.cost > 0 && g_strcmp0(selection->event->unit, "objects") != 0;
  return weight.cost / period >= n_samples;
}

static gboolean
is_ranked(const FwSearch *search, const FwEvent *event)
{
  for (guint i = 0; i < search->selections->len && !measures_time(event); i++) {
    const FwSelection *other = search->selections->pdata[i];

    if (measures_time(other->event) &&
        has_enough(other, (FwWeight){other->n_samples, other->cost}, FW_LEAST_SAMPLES))
      return FALSE;
  }
  return TRUE;
}

static void
describe_function(FwFinding *finding, const FwSelection *selection, const Candidate *hottest)
{
  g_autofree char *name = fw_prose_function(hottest->symbol);
  g_autofree char *share = fw_describe_share(selection, hottest->weight.cost);
  g_autofree char *own_share = fw_format_share(hottest->self_cost, selection->cost);

  finding->kind = "hot-function";
  finding->title = _("Hottest function");
  finding->function = hottest->symbol;
  if (hottest->self_cost == hottest->weight.cost) {
    finding->sentence = g_strdup_printf(_("%s accounts for %s."), name, share);
    if (fw_dso_is_jit(hottest->symbol->dso))
      finding->advice = _("Its callers show why it runs.");
    else
      finding->advice = _("Its code shows which lines cost most, and its callers why it runs.");
    return;
  }
  finding->sentence = g_strdup_printf(_("%s and what it calls account for %s."), name, share);
  finding->advice = _("Most of that is in library code, so look at what it asks for.");
  fw_prose_append(&finding->evidence, _("Its own code has %s."), own_share);
}

static void
describe_placeholder(FwFinding *finding, const FwSelection *selection, const Candidate *hottest)
{
  const FwSymbol *symbol = hottest->symbol;
  g_autofree char *name = fw_prose_name(symbol->dso ? symbol->dso->name : symbol->name);
  g_autofree char *share = fw_describe_share(selection, hottest->weight.cost);

  finding->kind = "unnamed-code";
  finding->title = _("Code without names");
  finding->sentence =
      g_strdup_printf(_("Code in %s accounts for %s, and its functions are unknown."), name, share);
  finding->advice = _("Any of them may be the hottest. The summary’s notes say how to name them.");
}

/* Events often agree, and then one finding speaks for them all. */
static gboolean
add_to_earlier(FwSearch *search, const FwSelection *selection, const Candidate *hottest)
{
  for (guint i = 0; i < search->findings->len; i++) {
    FwFinding *earlier = &g_array_index(search->findings, FwFinding, i);
    g_autofree char *share = NULL;

    if (strcmp(earlier->view, "functions") != 0 ||
        g_strcmp0(earlier->subject, hottest->symbol->name) != 0)
      continue;
    share = fw_describe_share(selection, hottest->weight.cost);
    fw_prose_append(&earlier->evidence, _("It also has %s."), share);
    return TRUE;
  }
  return FALSE;
}

static void
check_event(FwSearch *search, FwSelection *selection, const guint32 *own_frames)
{
  g_autofree char *event = fw_prose_name(selection->event->name);
  g_autofree char *measure = fw_measure_of(selection);
  Candidate hottest = {0};
  FwFinding finding;
  double share;

  if (has_enough(selection, (FwWeight){selection->n_samples, selection->cost}, FW_LEAST_SAMPLES))
    hottest = find_hottest(selection, own_frames);
  share = fw_ratio(hottest.weight.cost, selection->cost);
  if (hottest.symbol && 100 * share < LEAST_PERCENT) {
    /* Translators: the second part is such as “of the CPU time”. */
    fw_search_remark(search, FW_OUTCOME_CLEAR, _("No function’s own code has %u%% %s."),
                     LEAST_PERCENT, measure);
    return;
  }
  if (!hottest.symbol || !has_enough(selection, hottest.weight, FW_LEAST_EVIDENCE)) {
    fw_search_remark(search, FW_OUTCOME_UNKNOWN, _("%s has too few samples to tell."), event);
    return;
  }
  if (add_to_earlier(search, selection, &hottest))
    return;

  finding = (FwFinding){
      .subject = g_strdup(hottest.symbol->name),
      .evidence = fw_describe_evidence(selection, hottest.weight.samples),
      .part = hottest.weight.cost,
      .whole = selection->cost,
      .measure = g_steal_pointer(&measure),
      .n_samples = hottest.weight.samples,
      .rank = is_ranked(search, selection->event) ? share : 0,
      .view = "functions",
  };
  if (fw_symbol_is_placeholder(hottest.symbol))
    describe_placeholder(&finding, selection, &hottest);
  else
    describe_function(&finding, selection, &hottest);
  fw_search_add(search, selection, finding);
}

/* Whether it samples the running code. */
static gboolean
is_sampled(const FwEvent *event)
{
  if (fw_event_is_waits(event) || fw_event_is_heap(event))
    return FALSE;
  return !event->watch.access && (event->frequency || event->period || event->counts.kept > 0);
}

/* The events that are ranked go first, so that it is they who speak for the others. */
void
fw_check_hot_function(FwSearch *search)
{
  const FwSelection *first = search->selections->pdata[0];
  g_autofree guint32 *own_frames = find_own_frames(first->profile);
  g_autoptr(GPtrArray) unranked = g_ptr_array_new();
  gboolean has_any = FALSE;

  for (guint i = 0; i < search->selections->len; i++) {
    FwSelection *selection = search->selections->pdata[i];

    if (!is_sampled(selection->event))
      continue;
    has_any = TRUE;
    if (is_ranked(search, selection->event))
      check_event(search, selection, own_frames);
    else
      g_ptr_array_add(unranked, selection);
  }
  for (guint i = 0; i < unranked->len; i++)
    check_event(search, unranked->pdata[i], own_frames);
  if (!has_any)
    fw_search_remark(search, FW_OUTCOME_UNKNOWN,
                     _("No event samples the running code. Record with -e cpu-clock."));
}
