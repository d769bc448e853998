/* Code that hardly ever writes a watched variable, which other code writes all the time. A stray
 * write looks like that. So does an initialisation, so code that is done before the usual writers
 * begin is left out. A writer is a source line, or a function where there are no lines. */
#include "analysis/findings/checks.h"
#include "analysis/findings/words.h"
#include "analysis/watch/blame.h"
#include "base/int-map.h"
#include "base/text.h"

#include <math.h>

#define MAX_FINDINGS 3

typedef struct {
  gboolean is_set;
  guint64 least, greatest;
} Values;

typedef struct {
  FwWeight writes;
  guint32 last_sample;
  guint64 first_time, last_time;
  Values values; /* those that are certain */
} Writer;

static void
add_value(Values *values, const FwWatch *watch, guint64 value)
{
  double real = fw_value_to_real(watch->type, value);

  if (isnan(real))
    return;
  if (!values->is_set || real < fw_value_to_real(watch->type, values->least))
    values->least = value;
  if (!values->is_set || real > fw_value_to_real(watch->type, values->greatest))
    values->greatest = value;
  values->is_set = TRUE;
}

static void
add_write(Writer *writer, const FwSelection *selection, guint32 sample)
{
  const FwProfile *profile = selection->profile;
  const FwWatch *watch = &selection->event->watch;
  guint64 time = fw_profile_value(profile, sample, FW_FIELD_TIME);
  guint64 source = fw_profile_value(profile, sample, FW_FIELD_VALUE_SOURCE);

  writer->first_time = writer->writes.samples == 0 ? time : MIN(writer->first_time, time);
  writer->last_time = MAX(writer->last_time, time);
  writer->last_sample = sample;
  fw_weight_add(&writer->writes,
                (FwWeight){.samples = 1, .cost = fw_selection_cost(selection, sample)});
  if (fw_watch_is_scalar(watch) && fw_profile_has(profile, sample, FW_FIELD_VALUE) &&
      !(source & FW_SOURCE_UNCERTAIN))
    add_value(&writer->values, watch, fw_profile_value(profile, sample, FW_FIELD_VALUE));
}

static gboolean
is_write(const FwSelection *selection, guint32 sample)
{
  return selection->event->watch.access == FW_ACCESS_WRITE ||
         fw_access_class(fw_profile_data_src(selection->profile, sample)) == FW_STORE;
}

static GArray *
list_writers(const FwSelection *selection, FwWeight *all)
{
  const FwProfile *profile = selection->profile;
  g_autofree guint32 *number_of_stack = g_new0(guint32, profile->n_stacks); /* 1 + an index */
  g_auto(FwIntMap) number_of_key = {0};
  GArray *writers = g_array_new(FALSE, TRUE, sizeof(Writer));

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];
    guint32 stack = profile->stack[sample];

    if (stack == 0 || !is_write(selection, sample))
      continue;
    if (number_of_stack[stack] == 0) {
      const FwFrame *frame = fw_blamed_frame(profile, stack);
      guint64 key = fw_pair(frame->symbol->id, frame->line);

      number_of_stack[stack] = fw_int_map_intern(&number_of_key, key, writers->len + 1);
      g_array_set_size(writers, MAX(writers->len, number_of_stack[stack]));
    }
    add_write(&g_array_index(writers, Writer, number_of_stack[stack] - 1), selection, sample);
    fw_weight_add(all, (FwWeight){.samples = 1, .cost = fw_selection_cost(selection, sample)});
  }
  return writers;
}

static gboolean
is_rare(const Writer *writer, FwWeight all)
{
  return writer->writes.cost <= all.cost / FW_RARITY;
}

/* All writers that are not rare, as one. */
static Writer
join_usual_writers(const GArray *writers, const FwWatch *watch, FwWeight all)
{
  Writer usual = {.first_time = G_MAXUINT64};

  for (guint i = 0; i < writers->len; i++) {
    const Writer *writer = &g_array_index(writers, Writer, i);

    if (is_rare(writer, all))
      continue;
    usual.first_time = MIN(usual.first_time, writer->first_time);
    if (writer->values.is_set) {
      add_value(&usual.values, watch, writer->values.least);
      add_value(&usual.values, watch, writer->values.greatest);
    }
  }
  return usual;
}

static char *
describe_values(const Values *values, const FwWatch *watch)
{
  g_autofree char *least = fw_value_format(watch, values->least);
  g_autofree char *greatest = fw_value_format(watch, values->greatest);
  g_autofree char *range = NULL;

  if (values->least == values->greatest)
    return fw_printable(least);
  range = g_strdup_printf(_("values from %s to %s"), least, greatest);
  return fw_printable(range);
}

static void
add_finding(FwSearch *search, const FwSelection *selection, const Writer *writer,
            const Writer *usual, FwWeight all)
{
  const FwWatch *watch = &selection->event->watch;
  guint32 stack = selection->profile->stack[writer->last_sample];
  const FwFrame *frame = fw_blamed_frame(selection->profile, stack);
  g_autofree char *code = fw_prose_code(frame);
  g_autofree char *variable = fw_prose_name(watch->object ? watch->object : selection->event->name);
  g_autofree char *n_own = fw_format_count(writer->writes.cost);
  g_autofree char *n_all = fw_format_count(all.cost);
  FwFinding finding = {
      .kind = "rare-writer",
      .title = _("Rare writer"),
      .subject = g_strdup(frame->symbol->name),
      .evidence = fw_describe_evidence(selection, writer->writes.samples),
      .advice = _("If it has no business there, it writes out of bounds or through a stale "
                  "pointer."),
      .part = writer->writes.cost,
      .whole = all.cost,
      .measure =
          g_strdup(fw_is_narrowed(selection) ? _("of the selected writes") : _("of the writes")),
      .n_samples = writer->writes.samples,
      .basis = all.cost == all.samples ? FW_BASIS_MEASURED : FW_BASIS_ESTIMATED,
      .view = "writers",
      .filter = fw_writer_clause(selection->profile, stack),
      .function = frame->symbol,
      .file = frame->file,
      .line = frame->line,
  };

  if (writer->values.is_set && usual->values.is_set) {
    g_autofree char *own_values = describe_values(&writer->values, watch);
    g_autofree char *usual_values = describe_values(&usual->values, watch);

    finding.sentence = g_strdup_printf(
        _("%s makes only %s of the %s writes to %s, and writes %s where the usual code writes %s."),
        code, n_own, n_all, variable, own_values, usual_values);
  } else {
    finding.sentence = g_strdup_printf(_("%s makes only %s of the %s writes to %s."), code, n_own,
                                       n_all, variable);
  }
  fw_search_add(search, selection, finding);
}

static int
rarest_first(gconstpointer left, gconstpointer right)
{
  const Writer *a = left, *b = right;

  return FW_COMPARE(a->writes.cost, b->writes.cost);
}

static void
check_watchpoint(FwSearch *search, const FwSelection *selection)
{
  g_autofree char *name = fw_prose_name(selection->event->name);
  FwWeight all = {0};
  g_autoptr(GArray) writers = list_writers(selection, &all);
  Writer usual = join_usual_writers(writers, &selection->event->watch, all);
  guint n_found = 0;

  if (all.samples < FW_RARITY) {
    fw_search_remark(search, FW_OUTCOME_UNKNOWN, _("It takes %u writes to tell, and %s has %u."),
                     FW_RARITY, name, (guint)all.samples);
    return;
  }
  g_array_sort(writers, rarest_first);
  for (guint i = 0; i < writers->len && n_found < MAX_FINDINGS; i++) {
    const Writer *writer = &g_array_index(writers, Writer, i);

    if (is_rare(writer, all) && writer->last_time >= usual.first_time) {
      add_finding(search, selection, writer, &usual, all);
      n_found++;
    }
  }
  if (n_found > 0)
    return;
  if (selection->event->watch.caveat || selection->event->counts.lost > 0)
    fw_search_remark(search, FW_OUTCOME_UNKNOWN,
                     _("No rare writer of %s was seen, but its watchpoint may have missed one."),
                     name);
  else
    fw_search_remark(search, FW_OUTCOME_CLEAR, _("Once %s is in use, no code writes it rarely."),
                     name);
}

void
fw_check_rare_writer(FwSearch *search)
{
  gboolean has_any = FALSE;

  for (guint i = 0; i < search->selections->len; i++) {
    const FwSelection *selection = search->selections->pdata[i];
    FwAccessKind access = selection->event->watch.access;

    if (access == FW_ACCESS_WRITE || access == FW_ACCESS_BOTH) {
      check_watchpoint(search, selection);
      has_any = TRUE;
    }
  }
  if (!has_any)
    fw_search_remark(search, FW_OUTCOME_UNKNOWN,
                     _("No variable’s writes were watched. Record with --watch NAME."));
}
