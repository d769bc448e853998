/* Memory that grows steadily, and is still live at the end.
 *
 * A site's time runs from its first block until its last live block's program ends. It is cut into
 * equal steps, and the bytes that the site holds are measured after each. The first step is left
 * out, because programs load their data then. The growth is steady if nearly all other steps add to
 * it, none makes up most of it, and it has not slowed down much by the end. So a cache that has
 * filled up is no finding, even if it keeps replacing its entries.
 *
 * The whole heap is judged in the same way, since many small sites can grow together. One pass over
 * the samples serves all sites. */
#include "analysis/findings/checks.h"
#include "analysis/findings/heap-search.h"
#include "analysis/findings/words.h"
#include "base/text.h"

#define N_STEPS 9
#define LEAST_RISING_STEPS 7 /* of those after the first */
#define N_LAST_STEPS 2       /* these must grow at least half as fast as all do */

#define LEAST_BYTES (1024 * 1024UL)
#define LEAST_PERCENT_OF_PEAK 1
#define LEAST_SPAN_NS FW_ONE_SECOND

typedef struct {
  const FwHeapSite *site;
  guint64 start_ns, end_ns;
  /* The change of the held bytes in each step. The last item takes the frees after the end. */
  double changes[N_STEPS + 1];
} Trend;

typedef struct {
  const FwHeapSites *sites;
  GArray *trends;    /* Trend. The first is the whole heap's */
  guint32 *trend_of; /* by site; 0 if it has too little at the end to be judged */
} Trends;

static void
trends_clear(Trends *trends)
{
  g_clear_pointer(&trends->trends, g_array_unref);
  g_free(trends->trend_of);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trends, trends_clear)

static gboolean
has_enough_at_end(const FwHeapSite *site)
{
  return site->at_end.samples >= FW_LEAST_EVIDENCE && site->at_end.bytes >= LEAST_BYTES;
}

static void
widen_span(Trend *trend, const FwProfile *profile, guint32 sample)
{
  trend->start_ns = MIN(trend->start_ns, fw_profile_value(profile, sample, FW_FIELD_TIME));
  if (!fw_block_is_freed(profile, sample))
    trend->end_ns = MAX(trend->end_ns, fw_profile_value(profile, sample, FW_FIELD_HELD_UNTIL));
}

static guint
step_at(const Trend *trend, guint64 time_ns)
{
  double share;

  if (time_ns >= trend->end_ns)
    return N_STEPS;
  share = fw_ratio(time_ns - MIN(time_ns, trend->start_ns), trend->end_ns - trend->start_ns);
  return MIN((guint)(share * N_STEPS), N_STEPS - 1);
}

static void
add_block(Trend *trend, const FwProfile *profile, guint32 sample)
{
  double bytes = (double)fw_profile_cost(profile, sample);

  trend->changes[step_at(trend, fw_profile_value(profile, sample, FW_FIELD_TIME))] += bytes;
  trend->changes[step_at(trend, fw_profile_value(profile, sample, FW_FIELD_HELD_UNTIL))] -= bytes;
}

/* Calls @visit for each block, with the trend of the whole heap and with that of its site. */
static void
visit_blocks(Trends *trends, void (*visit)(Trend *trend, const FwProfile *profile, guint32 sample))
{
  const FwSelection *selection = trends->sites->selection;

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];
    guint32 own = trends->trend_of[fw_heap_sites_index(trends->sites, sample)];

    visit(&g_array_index(trends->trends, Trend, 0), selection->profile, sample);
    if (own != 0)
      visit(&g_array_index(trends->trends, Trend, own), selection->profile, sample);
  }
}

static void
add_trend(Trends *trends, const FwHeapSite *site)
{
  Trend trend = {.site = site, .start_ns = G_MAXUINT64};

  g_array_append_val(trends->trends, trend);
}

static Trends
measure_trends(const FwHeapSites *sites)
{
  Trends trends = {
      .sites = sites,
      .trends = g_array_new(FALSE, FALSE, sizeof(Trend)),
      .trend_of = g_new0(guint32, sites->n_sites + 1),
  };

  add_trend(&trends, &sites->total);
  for (guint32 i = 0; i < sites->n_sites; i++) {
    if (sites->sites[i].data && has_enough_at_end(&sites->sites[i])) {
      trends.trend_of[i] = trends.trends->len;
      add_trend(&trends, &sites->sites[i]);
    }
  }
  visit_blocks(&trends, widen_span);
  visit_blocks(&trends, add_block);
  return trends;
}

/* In the last @n_steps. */
static double
growth_of(const Trend *trend, guint n_steps)
{
  double bytes = 0;

  for (guint step = N_STEPS - n_steps; step < N_STEPS; step++)
    bytes += trend->changes[step];
  return bytes;
}

static gboolean
is_long_enough(const Trend *trend)
{
  return trend->end_ns > trend->start_ns && trend->end_ns - trend->start_ns >= LEAST_SPAN_NS;
}

static gboolean
grows_steadily(const Trend *trend, const FwHeapSites *sites)
{
  double growth = growth_of(trend, N_STEPS - 1);
  guint n_rising = 0;

  if (!has_enough_at_end(trend->site) || !is_long_enough(trend) || growth < LEAST_BYTES)
    return FALSE;
  if (100 * growth < LEAST_PERCENT_OF_PEAK * (double)sites->peak.bytes)
    return FALSE;
  /* A program that frees most of it on its way out has not lost track of it. */
  if ((double)trend->site->at_end.bytes < growth / 2)
    return FALSE;
  for (guint step = 1; step < N_STEPS; step++) {
    if (trend->changes[step] > growth / 2)
      return FALSE;
    if (trend->changes[step] > 0)
      n_rising++;
  }
  return n_rising >= LEAST_RISING_STEPS &&
         growth_of(trend, N_LAST_STEPS) / N_LAST_STEPS >= growth / (N_STEPS - 1) / 2;
}

static void
add_growth(FwSearch *search, const FwHeapSites *sites, const Trend *trend)
{
  const FwHeapSite *site = trend->site;
  double span_ns = (double)(trend->end_ns - trend->start_ns) * (N_STEPS - 1) / N_STEPS;
  double bytes_per_ns = growth_of(trend, N_STEPS - 1) / span_ns;
  g_autofree char *rate =
      fw_format_size((guint64)MIN(bytes_per_ns * FW_ONE_SECOND, (double)G_MAXINT64));
  g_autofree char *span = fw_format_duration(span_ns);
  g_autofree char *bytes = fw_format_size(site->at_end.bytes);
  g_autofree char *name = fw_prose_site(site);
  FwFinding finding = fw_heap_finding(sites, site, &site->at_end, NULL);

  finding.kind = "steady-growth";
  finding.title = _("Steady growth");
  finding.part = site->at_end.bytes;
  finding.whole = sites->total.at_end.bytes;
  finding.measure =
      g_strdup(fw_is_narrowed(sites->selection) ? _("of the selected bytes still live at the end")
                                                : _("of the bytes still live at the end"));
  finding.advice = _("It is a leak or a collection without a limit, unless the program means to "
                     "keep it all. Look for the code that should free these blocks.");
  if (site->data)
    finding.sentence = g_strdup_printf(
        _("The blocks from %s grew by %s a second for %s, and %s were still live at the end."),
        name, rate, span, bytes);
  else
    finding.sentence = g_strdup_printf(
        _("The heap grew by %s a second for %s, and %s were still live at the end. No one site is "
          "to blame."),
        rate, span, bytes);
  fw_search_add(search, sites->selection, finding);
}

static int
fastest_first(gconstpointer left, gconstpointer right)
{
  return FW_COMPARE(growth_of(right, N_STEPS - 1), growth_of(left, N_STEPS - 1));
}

void
fw_check_heap_growth(FwSearch *search)
{
  const FwHeapSites *sites = search->heap;
  g_auto(Trends) trends = {0};
  Trend whole;
  guint n_found = 0;

  if (!sites)
    return;
  trends = measure_trends(sites);
  whole = g_array_index(trends.trends, Trend, 0);
  g_array_remove_index(trends.trends, 0);
  g_array_sort(trends.trends, fastest_first);
  for (guint i = 0; i < trends.trends->len && n_found < FW_MAX_SITE_FINDINGS; i++) {
    if (grows_steadily(&g_array_index(trends.trends, Trend, i), sites)) {
      add_growth(search, sites, &g_array_index(trends.trends, Trend, i));
      n_found++;
    }
  }
  if (n_found > 0)
    return;

  if (grows_steadily(&whole, sites))
    add_growth(search, sites, &whole);
  else if (sites->total.at_end.bytes < LEAST_BYTES)
    fw_search_remark(search, FW_OUTCOME_CLEAR, _("Little or nothing was still live at the end."));
  else if (!is_long_enough(&whole))
    fw_search_remark(search, FW_OUTCOME_UNKNOWN,
                     _("It takes a second to tell growth from a program’s start."));
  else if (!has_enough_at_end(&sites->total))
    fw_search_remark(search, FW_OUTCOME_UNKNOWN,
                     _("Too few sampled blocks were still live at the end to tell."));
  else
    fw_search_remark(search, FW_OUTCOME_CLEAR, _("No site grows steadily until the end."));
}
