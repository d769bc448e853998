/* Cache lines that threads contend for, falsely or truly.
 *
 * The verdicts are those of the Sharing view. That view lists every line with any evidence, and a
 * finding needs more. An array of counters may cover several lines, so lines of one object that
 * have the same verdict are taken together. They need enough interleaved samples, and those must
 * stand for a notable part of the cost: a busy line that changed hands only now and then is left
 * out. */
#include "analysis/findings/checks.h"
#include "analysis/findings/words.h"
#include "analysis/memory/contention.h"
#include "analysis/memory/memory.h"
#include "base/text.h"

#define LEAST_PERCENT 1
#define LEAST_EVIDENCE_OF_A_LINE 5
#define MAX_FINDINGS 3
/* Each is a part of the finding's filter. */
#define MAX_LINES 16

typedef struct {
  const char *object; /* NULL if it has no name */
  FwSharing sharing;
  GPtrArray *lines; /* FwContendedLine */
  FwWeight weight;
  guint64 n_evidence;
  double contended_cost;
  guint32 n_threads; /* on the line that has most */
} Group;

/* Only the hardware's HITMs are evidence by themselves. The simulator has one for each slice. */
static guint64
evidence_of(const FwSelection *selection, const FwContendedLine *line)
{
  if (line->sharing != FW_SHARING_UNKNOWN)
    return line->n_interleaved;
  return fw_event_is_simulated(selection->event) ? 0 : line->tally.hitm.samples;
}

static int
costliest_line_first(gconstpointer left, gconstpointer right)
{
  const FwContendedLine *a = left, *b = right;

  return FW_COMPARE(b->tally.all.cost, a->tally.all.cost);
}

static void
clear_group(gpointer data)
{
  Group *group = data;

  g_ptr_array_unref(group->lines);
}

static Group *
find_group(GArray *groups, const char *object, FwSharing sharing)
{
  Group new_group = {.object = object, .sharing = sharing};

  for (guint i = 0; i < groups->len; i++) {
    Group *group = &g_array_index(groups, Group, i);

    /* A profile interns its strings. */
    if (group->object == object && group->sharing == sharing)
      return group;
  }
  new_group.lines = g_ptr_array_new();
  g_array_append_val(groups, new_group);
  return &g_array_index(groups, Group, groups->len - 1);
}

/* The group with the costliest line comes first. */
static GArray *
group_lines(const FwSelection *selection, GArray *lines)
{
  GArray *groups = g_array_new(FALSE, FALSE, sizeof(Group));

  g_array_set_clear_func(groups, clear_group);
  g_array_sort(lines, costliest_line_first);
  for (guint i = 0; i < lines->len; i++) {
    FwContendedLine *line = &g_array_index(lines, FwContendedLine, i);
    const FwData *data = fw_profile_data(selection->profile, line->samples[line->n_samples / 2]);
    guint64 n_evidence = evidence_of(selection, line);
    Group *group;

    /* No group of this line and cheaper ones could reach the threshold. */
    if (100 * fw_ratio(line->tally.all.cost, selection->cost) * MAX_LINES < LEAST_PERCENT)
      break;
    if (n_evidence < LEAST_EVIDENCE_OF_A_LINE)
      continue;
    group = find_group(groups, data ? data->object : NULL, line->sharing);
    if (group->lines->len == MAX_LINES)
      continue;
    g_ptr_array_add(group->lines, line);
    fw_weight_add(&group->weight, line->tally.all);
    group->n_evidence += n_evidence;
    group->contended_cost += (double)line->tally.all.cost * fw_ratio(n_evidence, line->n_samples);
    group->n_threads = MAX(group->n_threads, line->n_threads);
  }
  return groups;
}

static char *
make_clause(const Group *group)
{
  GString *clause = g_string_new(NULL);

  for (guint i = 0; i < group->lines->len; i++) {
    const FwContendedLine *line = group->lines->pdata[i];
    g_autofree char *one =
        fw_address_clause(line->pid, line->address, line->address + FW_LINE_BYTES - 1);

    g_string_append_printf(clause, "%s%s", i > 0 ? " || " : "", one);
  }
  return g_string_free(clause, FALSE);
}

/* The fields on the costliest line, in the order of their addresses. Without a name, the line's
 * address takes their place. */
static char *
name_data(const FwProfile *profile, const Group *group)
{
  const FwContendedLine *line = group->lines->pdata[0];
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  guint32 sample_at[FW_LINE_BYTES] = {0}; /* 1 + a sample that begins at each byte */
  g_autofree char *address = g_strdup_printf("0x%" G_GINT64_MODIFIER "x", line->address);

  for (guint32 i = 0; i < line->n_samples; i++)
    sample_at[fw_profile_value(profile, line->samples[i], FW_FIELD_ADDR) % FW_LINE_BYTES] =
        line->samples[i] + 1;
  for (guint byte = 0; byte < FW_LINE_BYTES; byte++) {
    g_autofree char *name =
        sample_at[byte] ? fw_profile_data_name(profile, sample_at[byte] - 1) : NULL;

    if (name && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
      g_ptr_array_add(names, g_steal_pointer(&name));
  }
  return names->len > 0 ? fw_prose_names(names) : fw_prose_name(address);
}

static void
describe(FwFinding *finding, const FwSelection *selection, const Group *group)
{
  g_autofree char *data = name_data(selection->profile, group);
  g_autofree char *share = fw_describe_share(selection, group->weight.cost);
  guint n_lines = group->lines->len;

  if (group->sharing & FW_SHARING_FALSE) {
    finding->kind = "false-sharing";
    finding->title = _("False sharing");
    finding->sentence = g_strdup_printf(
        /* Translators: names of variables, and then a share such as “5% of the CPU time”. */
        ngettext(
            "Threads contend for different bytes of a cache line (%1$s), which accounts for %2$s.",
            "Threads contend for different bytes of %3$u cache lines (%1$s), which account for "
            "%2$s.",
            n_lines),
        data, share, n_lines);
    finding->advice = _("Give each thread’s data a cache line of its own.");
    if (group->sharing & FW_SHARING_TRUE)
      fw_prose_append(&finding->evidence, _("They also share some of the bytes."));
  } else if (group->sharing & FW_SHARING_TRUE) {
    finding->kind = "true-sharing";
    finding->title = _("True sharing");
    finding->sentence = g_strdup_printf(
        ngettext(
            "Threads contend for the same bytes of a cache line (%1$s), which accounts for %2$s.",
            "Threads contend for the same bytes of %3$u cache lines (%1$s), which account for "
            "%2$s.",
            n_lines),
        data, share, n_lines);
    finding->advice = _("Padding will not help. Let each thread work on a copy, or write less.");
  } else {
    finding->kind = "contended-line";
    finding->title = _("Contended cache line");
    finding->sentence = g_strdup_printf(
        ngettext("Cores contend for a cache line (%1$s), which accounts for %2$s.",
                 "Cores contend for %3$u cache lines (%1$s), which account for %2$s.", n_lines),
        data, share, n_lines);
    finding->advice = _("The samples do not tell whether they use the same bytes.");
  }
}

static void
add_finding(FwSearch *search, const Group *group)
{
  const FwSelection *selection = search->memory;
  g_autofree char *n_evidence = fw_format_count(group->n_evidence);
  g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(guint32));
  FwFinding finding = {
      .subject = g_strdup(group->object),
      .evidence = fw_describe_evidence(selection, group->weight.samples),
      .part = group->weight.cost,
      .whole = selection->cost,
      .measure = fw_measure_of(selection),
      .n_samples = group->weight.samples,
      .basis = fw_basis_of_addresses(selection->event),
      .rank = fw_ratio(group->weight.cost, selection->cost),
      .view = "cachelines",
      .filter = make_clause(group),
      .object = group->object,
  };

  for (guint i = 0; i < group->lines->len; i++) {
    const FwContendedLine *line = group->lines->pdata[i];

    g_array_append_vals(samples, line->samples, line->n_samples);
  }
  finding.function = fw_busiest_function(selection, samples);
  if (group->sharing == FW_SHARING_UNKNOWN)
    fw_prose_append(&finding.evidence, _("%s found the line modified by another core."),
                    n_evidence);
  else
    fw_prose_append(&finding.evidence, _("In %s of them, %u threads took quick turns."), n_evidence,
                    group->n_threads);
  describe(&finding, selection, group);
  fw_search_add(search, selection, finding);
}

static void
remark_on_none(FwSearch *search, guint n_lines)
{
  fw_search_remark(search, FW_OUTCOME_CLEAR,
                   _("No line that threads contend for has %u%% of the cost and %u samples."),
                   LEAST_PERCENT, FW_LEAST_EVIDENCE);
  if (n_lines > 0)
    fw_search_remark(search, FW_OUTCOME_CLEAR,
                     ngettext("The Sharing view lists %u line with less evidence.",
                              "The Sharing view lists %u lines with less evidence.", n_lines),
                     n_lines);
  if (n_lines > 0 && fw_event_is_simulated(search->memory->event))
    fw_search_remark(search, FW_OUTCOME_UNKNOWN,
                     _("The simulator runs one thread at a time, so it cannot judge threads that "
                       "run only briefly. Record with --mem to be sure."));
}

void
fw_check_contended_lines(FwSearch *search)
{
  const FwSelection *selection = search->memory;
  g_autofree guint32 *storage = NULL;
  g_autoptr(GArray) lines = NULL;
  g_autoptr(GArray) groups = NULL;
  guint n_found = 0;

  if (!fw_search_has_addresses(search))
    return;
  storage = g_new(guint32, selection->n_samples + 1);
  lines = fw_find_contended_lines(selection, storage);
  groups = group_lines(selection, lines);

  for (guint i = 0; i < groups->len && n_found < MAX_FINDINGS; i++) {
    const Group *group = &g_array_index(groups, Group, i);

    if (group->n_evidence >= FW_LEAST_EVIDENCE &&
        100 * group->contended_cost >= LEAST_PERCENT * (double)selection->cost) {
      add_finding(search, group);
      n_found++;
    }
  }
  if (n_found == 0)
    remark_on_none(search, lines->len);
}
