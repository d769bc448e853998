/* Sites that allocate many blocks, or many bytes, only to free them at once.
 *
 * Every program has temporary blocks. They are a finding where they come at a rate at which the
 * allocator takes a measurable time, and one site has a good part of them. If no site has, the heap
 * as a whole may still be mostly such blocks. */
#include "analysis/findings/checks.h"
#include "analysis/findings/heap-search.h"
#include "analysis/findings/words.h"
#include "base/text.h"

#define LEAST_BLOCKS_PER_SECOND 50000
#define LEAST_BYTES_PER_SECOND (256.0 * 1024 * 1024)
#define LEAST_SITE_PERCENT 10
#define LEAST_HEAP_PERCENT 50

typedef struct {
  const FwHeapSite *site;
  gboolean is_of_bytes; /* and not of the number of blocks */
  guint64 part, whole;
} Churn;

/* From the first selected block to the last. */
static double
measure_seconds(const FwSelection *selection)
{
  guint64 first_ns = G_MAXUINT64, last_ns = 0;

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint64 time = fw_profile_value(selection->profile, selection->samples[i], FW_FIELD_TIME);

    first_ns = MIN(first_ns, time);
    last_ns = MAX(last_ns, time);
  }
  return fw_ratio(MAX(last_ns - first_ns, 1), FW_ONE_SECOND);
}

/* Appends the churn of @site to @found, if it has any. */
static void
judge(const FwHeapSites *sites, const FwHeapSite *site, double seconds, guint least_percent,
      GArray *found)
{
  const FwBlockSum *temporary = &site->temporary, *all = &sites->total.allocated;
  /* A short burst has a high rate, and yet costs nothing. */
  double judged_seconds = MAX(seconds, 1);
  Churn of_blocks = {.site = site, .part = temporary->blocks, .whole = all->blocks};
  Churn of_bytes = {
      .site = site, .is_of_bytes = TRUE, .part = temporary->bytes, .whole = all->bytes};

  if (temporary->samples < FW_LEAST_EVIDENCE)
    return;
  if ((double)of_blocks.part >= LEAST_BLOCKS_PER_SECOND * judged_seconds &&
      100 * fw_ratio(of_blocks.part, of_blocks.whole) >= least_percent)
    g_array_append_val(found, of_blocks);
  else if ((double)of_bytes.part >= LEAST_BYTES_PER_SECOND * judged_seconds &&
           100 * fw_ratio(of_bytes.part, of_bytes.whole) >= least_percent)
    g_array_append_val(found, of_bytes);
}

static char *
describe_measure(const FwSelection *selection, const Churn *churn)
{
  if (churn->is_of_bytes)
    return fw_measure_of(selection);
  return g_strdup(fw_is_narrowed(selection) ? _("of the selected allocations")
                                            : _("of the allocations"));
}

static char *
describe_rate(const Churn *churn, double seconds)
{
  double rate = MIN((double)churn->part / seconds, (double)G_MAXINT64);
  g_autofree char *count = NULL;

  if (churn->is_of_bytes)
    return fw_format_size((guint64)rate);
  count = fw_format_quantity(rate, NULL);
  /* Translators: such as “1.20 M blocks”; it is never fewer than thousands. */
  return g_strdup_printf(_("%s blocks"), count);
}

static void
add_churn(FwSearch *search, const FwHeapSites *sites, const Churn *churn, double seconds)
{
  const FwHeapSite *site = churn->site;
  g_autofree char *name = fw_prose_site(site);
  g_autofree char *rate = describe_rate(churn, seconds);
  g_autofree char *share = fw_format_share(churn->part, churn->whole);
  FwFinding finding = fw_heap_finding(sites, site, &site->temporary, FW_TEMPORARY_CLAUSE);

  finding.kind = "churn";
  finding.title = _("Temporary allocations");
  finding.part = churn->part;
  finding.whole = churn->whole;
  finding.measure = describe_measure(sites->selection, churn);
  finding.advice = _("Reuse one block, reserve its room ahead, or put it on the stack.");
  if (site->data)
    /* Translators: the last two parts are such as “35.6%” and “of the allocations”. */
    finding.sentence =
        g_strdup_printf(_("%s allocates %s a second that are freed within 1 ms. That is %s %s."),
                        name, rate, share, finding.measure);
  else
    finding.sentence = g_strdup_printf(
        _("Many sites together allocate %s a second that are freed within 1 ms. That is %s %s."),
        rate, share, finding.measure);
  fw_search_add(search, sites->selection, finding);
}

static int
largest_first(gconstpointer left, gconstpointer right)
{
  const Churn *a = left, *b = right;

  return FW_COMPARE(fw_ratio(b->part, b->whole), fw_ratio(a->part, a->whole));
}

void
fw_check_heap_churn(FwSearch *search)
{
  const FwHeapSites *sites = search->heap;
  g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Churn));
  double seconds;

  if (!sites)
    return;
  seconds = measure_seconds(sites->selection);
  for (guint32 i = 0; i < sites->n_sites; i++)
    if (sites->sites[i].data)
      judge(sites, &sites->sites[i], seconds, LEAST_SITE_PERCENT, found);
  if (found->len == 0)
    judge(sites, &sites->total, seconds, LEAST_HEAP_PERCENT, found);
  g_array_sort(found, largest_first);
  for (guint i = 0; i < MIN(found->len, FW_MAX_SITE_FINDINGS); i++)
    add_churn(search, sites, &g_array_index(found, Churn, i), seconds);
  if (found->len > 0)
    return;

  if (fw_profile_heap_is_sampled(sites->selection->profile) &&
      sites->total.allocated.samples < FW_LEAST_SAMPLES)
    fw_search_remark(search, FW_OUTCOME_UNKNOWN, _("Too few blocks were sampled to tell."));
  else
    fw_search_remark(search, FW_OUTCOME_CLEAR, _("No site makes them at a high rate."));
}
