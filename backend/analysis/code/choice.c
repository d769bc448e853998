#include "analysis/code/choice.h"

#include "analysis/waits/awaited.h"
#include "base/text.h"
#include "model/code.h"

gboolean *
fw_code_mark_stacks(const FwProfile *profile, const FwWeight *weights)
{
  gboolean *is_marked = g_new0(gboolean, profile->n_stacks + 1);

  /* A stack has a higher id than its caller. */
  for (guint32 stack = profile->n_stacks; stack-- > 1;) {
    if (weights[stack].samples > 0)
      is_marked[stack] = TRUE;
    if (is_marked[stack])
      is_marked[profile->stacks[stack].parent] = TRUE;
  }
  return is_marked;
}

/* Gives @weight to the running function of @sampled, and to those that it is inlined in. */
static void
add_self(const FwProfile *profile, guint32 sampled, FwWeight weight, FwCodeChoice *by_symbol,
         guint32 *last_counted)
{
  for (guint32 stack = sampled; stack != 0; stack = profile->stacks[stack].parent) {
    const FwFrame *frame = &profile->frames[profile->stacks[stack].frame];

    if (last_counted[frame->symbol->id] != sampled)
      fw_weight_add(&by_symbol[frame->symbol->id].self, weight);
    last_counted[frame->symbol->id] = sampled;
    if (!frame->is_inlined)
      return;
  }
}

static int
costliest_first(gconstpointer left, gconstpointer right)
{
  const FwCodeChoice *a = left, *b = right;

  if (a->self.cost != b->self.cost)
    return FW_COMPARE(b->self.cost, a->self.cost);
  if (a->is_inlined != b->is_inlined)
    return FW_COMPARE(a->is_inlined, b->is_inlined);
  return strcmp(a->symbol->name, b->symbol->name);
}

/* By stack. A wait counts for the code that asked for it, and not for the kernel's. */
static FwWeight *
weigh_own_stacks(const FwSelection *selection)
{
  const FwProfile *profile = selection->profile;
  FwWeight *weights = fw_weigh_waiting_stacks(selection);

  for (guint32 i = 0; fw_goes_on(i, selection->n_samples); i++) {
    guint32 sample = selection->samples[i];

    if (fw_profile_event(profile, sample) != profile->waits)
      fw_weight_add(&weights[profile->stack[sample]],
                    (FwWeight){.samples = 1, .cost = fw_selection_cost(selection, sample)});
  }
  return weights;
}

GArray *
fw_code_choices(const FwSelection *selection)
{
  const FwProfile *profile = selection->profile;
  g_autofree FwWeight *weights = fw_selection_weigh(selection, profile->stack, profile->n_stacks);
  g_autofree gboolean *is_marked = fw_code_mark_stacks(profile, weights);
  g_autofree FwCodeChoice *by_symbol = g_new0(FwCodeChoice, profile->n_symbols);
  g_autofree guint32 *last_counted = g_new0(guint32, profile->n_symbols);
  g_autofree gboolean *is_frame_seen = g_new0(gboolean, profile->n_frames);
  GArray *choices = g_array_new(FALSE, FALSE, sizeof(FwCodeChoice));

  if (fw_event_has_waits(selection->event)) {
    g_free(weights);
    weights = weigh_own_stacks(selection);
  }
  for (guint32 stack = 1; stack < profile->n_stacks; stack++) {
    if (is_marked[stack])
      is_frame_seen[profile->stacks[stack].frame] = TRUE;
    if (weights[stack].samples > 0)
      add_self(profile, stack, weights[stack], by_symbol, last_counted);
  }
  for (guint32 id = 1; id < profile->n_frames; id++) {
    const FwFrame *frame = &profile->frames[id];
    FwCodeChoice *choice = &by_symbol[frame->symbol->id];

    if (!is_frame_seen[id] || !frame->symbol->dso)
      continue;
    choice->is_inlined = frame->is_inlined && (!choice->symbol || choice->is_inlined);
    choice->symbol = frame->symbol;
    if (!choice->has_code && fw_code_set_find(profile->code, frame->symbol->dso, frame->address))
      choice->has_code = TRUE;
  }
  for (guint32 id = 1; id < profile->n_symbols; id++)
    if (by_symbol[id].symbol)
      g_array_append_val(choices, by_symbol[id]);
  g_array_sort(choices, costliest_first);
  return choices;
}

gboolean
fw_code_choices_have(const GArray *choices, const FwSymbol *symbol)
{
  for (guint i = 0; i < choices->len; i++)
    if (g_array_index(choices, FwCodeChoice, i).symbol == symbol)
      return TRUE;
  return FALSE;
}

const FwSymbol *
fw_code_choose_hottest(const GArray *choices)
{
  for (guint i = 0; i < choices->len; i++)
    if (g_array_index(choices, FwCodeChoice, i).has_code)
      return g_array_index(choices, FwCodeChoice, i).symbol;
  return choices->len > 0 ? g_array_index(choices, FwCodeChoice, 0).symbol : NULL;
}

static const FwSymbol *
fail_unknown(const GArray *choices, const char *name, GError **error)
{
  g_autofree const char **names = g_new0(const char *, choices->len + 1);
  g_autofree char *printable = NULL;
  const char *nearest = NULL;

  for (guint i = 0; i < choices->len; i++) {
    names[i] = g_array_index(choices, FwCodeChoice, i).symbol->name;
    if (!nearest && strstr(names[i], name))
      nearest = names[i];
  }
  if (!nearest)
    nearest = fw_nearest_word(name, names);
  if (!nearest)
    return fw_fail_null(error, FW_ERROR_INVALID,
                        _("No selected sample is in a function called “%s”. Choose one from "
                          "--view functions."),
                        name);
  printable = fw_printable(nearest);
  return fw_fail_null(error, FW_ERROR_INVALID,
                      _("No selected sample is in a function called “%s”. Did you mean “%s”?"),
                      name, printable);
}

const FwSymbol *
fw_code_choose_named(const GArray *choices, const char *name, GError **error)
{
  const FwSymbol *by_short_name = NULL;

  for (guint i = 0; i < choices->len; i++) {
    const FwSymbol *symbol = g_array_index(choices, FwCodeChoice, i).symbol;
    g_autofree char *short_name = fw_short_name(symbol->name);

    if (strcmp(symbol->name, name) == 0 || g_strcmp0(symbol->signature, name) == 0)
      return symbol;
    if (!by_short_name && strcmp(short_name, name) == 0)
      by_short_name = symbol;
  }
  return by_short_name ? by_short_name : fail_unknown(choices, name, error);
}
