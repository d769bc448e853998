#include "ui/heap/site-pane.h"

#include "analysis/allocations/distribution.h"
#include "base/text.h"
#include "render/heap-histograms.h"
#include "render/heap-text.h"
#include "ui/common/canvas.h"
#include "ui/common/place.h"
#include "ui/common/stack-pane.h"

struct _FwSitePane {
  AdwBin parent;

  /* Template */
  FwStackPane *pane;
  GtkWidget *more;
  FwCanvas *histograms;
  GtkLabel *accesses;
  GtkWidget *links, *layout_link;

  /* Owned */
  FwHeapOverview *overview;
  const FwHeapSite *site; /* one of its sites */
  FwTable *distribution;  /* NULL while it is being made */
  GCancellable *working;

  guint bar; /* the row of @distribution that the keyboard is on */
};

G_DEFINE_FINAL_TYPE(FwSitePane, fw_site_pane, ADW_TYPE_BIN)

/* The histograms */

typedef struct {
  FwSelection *selection; /* a reference */
  char *clause;
} Request;

static gpointer
make_distribution(gpointer input, GCancellable *cancellable, GError **error)
{
  const Request *request = input;
  g_autoptr(FwFilter) is_valid = fw_filter_parse(request->clause, NULL, error);
  g_autoptr(FwSelection) blocks = NULL;

  /* A name can be longer than any filter. */
  if (!is_valid)
    return NULL;
  blocks = fw_selection_narrow(request->selection, request->clause, request->selection->event);
  return fw_heap_distribution_table(blocks, NULL, error);
}

static void
show_distribution(gpointer owner, gpointer table, const GError *error)
{
  FwSitePane *self = owner;

  g_clear_pointer(&self->distribution, fw_table_unref);
  self->distribution = table;
  self->bar = 0;
  fw_canvas_repaint(self->histograms);
}

static void
free_request(gpointer input)
{
  Request *request = input;

  fw_selection_unref(request->selection);
  g_free(request->clause);
  g_free(request);
}

static void
start_distribution(FwSitePane *self)
{
  static const FwWork work = {
      .run = make_distribution,
      .done = show_distribution,
      .free_input = free_request,
      .free_result = (GDestroyNotify)fw_table_unref,
  };
  Request *request = g_new(Request, 1);

  *request = (Request){
      .selection = fw_selection_ref(self->overview->live->sites->selection),
      .clause = fw_heap_site_clause(self->site),
  };
  show_distribution(self, NULL, NULL);
  fw_work_start(&self->working, &work, self, request);
}

static void
paint(gpointer owner, FwPen *pen, double width, double height)
{
  FwSitePane *self = owner;

  if (self->distribution)
    fw_heap_paint_histograms(self->distribution, pen, width, height);
}

static void
paint_cursor(gpointer owner, FwPen *pen, double width, double height)
{
  FwSitePane *self = owner;

  if (gtk_widget_has_visible_focus(GTK_WIDGET(self->histograms)))
    fw_pen_outline(pen, pen->accent, fw_canvas_box_of(self->histograms, self->bar));
}

static char *
explain(gpointer owner, guint32 row)
{
  return fw_heap_explain_bar(FW_SITE_PANE(owner)->distribution, row);
}

/* The bar is about all times, so the filter loses its moment. */
static void
filter_by_bar(FwSitePane *self, guint row)
{
  const FwTable *table = self->distribution;
  g_autofree char *site = fw_heap_site_clause(self->site);
  g_autofree char *bar = table->kind->get_clause(table, row);
  const char *earlier = self->overview->live->sites->selection->filter;
  g_autofree char *of_site = fw_filter_join(earlier, strstr(earlier, site) ? NULL : site);
  g_autofree char *filter = fw_filter_join(of_site, strstr(earlier, bar) ? NULL : bar);

  fw_go_to(self, &(FwPlace){.filter = filter, .event = table->selection->event});
}

static void
pick(gpointer owner, const cairo_rectangle_t *click)
{
  FwSitePane *self = owner;
  const FwBox *box = fw_canvas_box_at(self->histograms, click->x, click->y);

  if (box)
    filter_by_bar(self, box->item);
}

static gboolean
on_key(FwSitePane *self, guint key, guint code, GdkModifierType modifiers)
{
  guint n_bars = self->distribution ? self->distribution->n_rows : 0;

  if (n_bars == 0 || modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK))
    return FALSE;
  if (key == GDK_KEY_Left)
    self->bar = MAX(self->bar, 1) - 1;
  else if (key == GDK_KEY_Right)
    self->bar = MIN(self->bar + 1, n_bars - 1);
  else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter)
    filter_by_bar(self, self->bar);
  else
    return FALSE;
  gtk_widget_queue_draw(GTK_WIDGET(self->histograms));
  return TRUE;
}

/* The accesses */

static char *
describe_accesses(const FwSiteUses *uses, const FwSiteUse *use)
{
  guint64 all_misses = fw_level_mix_misses(&uses->levels);
  g_autofree char *share = fw_format_share(use->accesses.cost, uses->accesses->cost);
  g_autofree char *misses = fw_format_share(fw_level_mix_misses(&use->levels), all_misses);
  g_autofree char *named = fw_format_size(uses->named_bytes);
  gboolean is_simulated = fw_event_is_simulated(uses->accesses->event);

  if (use->verdict == FW_SITE_NO_SAMPLED_ACCESS)
    return g_strdup(_("No sampled access touched its blocks."));
  if (use->accesses.samples == 0)
    return g_strdup_printf(_("Accesses to blocks under %s were not followed."), named);
  if (all_misses == 0)
    return g_strdup_printf(_("Its blocks take %s of all accesses."), share);
  return g_strdup_printf(
      is_simulated ? _("Its blocks take %s of all accesses, and %s of the simulated misses.")
                   : _("Its blocks take %s of all accesses, and %s of the misses."),
      share, misses);
}

static void
show_accesses(FwSitePane *self)
{
  const FwSiteUses *uses = self->overview->uses;
  const FwSiteUse *use = uses->accesses ? fw_site_uses_find(uses, self->site->data) : NULL;
  g_autofree char *text = use ? describe_accesses(uses, use) : NULL;

  fw_label_show(self->accesses, text);
  gtk_widget_set_visible(self->links, use && use->accesses.samples > 0);
  gtk_widget_set_visible(self->layout_link, use && use->type);
}

/* The filter was chosen for blocks, and would hide the accesses to them. */
static void
go_to_accesses(FwSitePane *self, const char *view)
{
  g_autofree char *clause = fw_heap_site_clause(self->site);

  fw_go_to(self, &(FwPlace){
                     .view = view,
                     .filter = clause,
                     .event = self->overview->uses->accesses->event,
                     .object = fw_heap_site_name(self->site),
                 });
}

static void
on_show_heatmap(FwSitePane *self)
{
  go_to_accesses(self, "heatmap");
}

static void
on_show_layout(FwSitePane *self)
{
  go_to_accesses(self, "layout");
}

/* The site */

static char *
name_site(const FwProfile *profile, const FwHeapSite *site, guint32 stack)
{
  g_autofree char *name =
      fw_short_name(stack ? fw_profile_leaf(profile, stack)->name : fw_heap_site_short_name(site));

  return fw_printable(name);
}

static char *
describe_site(const FwProfile *profile, const FwHeapSite *site)
{
  g_autofree char *allocated = fw_heap_format_bytes(profile, site->allocated.bytes);
  g_autofree char *blocks = fw_heap_format_blocks(profile, site->allocated.blocks);
  g_autofree char *at_peak = fw_heap_format_bytes(profile, site->at_peak.bytes);
  g_autofree char *at_end = fw_heap_format_bytes(profile, site->at_end.bytes);

  /* Translators: the second part is such as “900 blocks”. */
  return g_strdup_printf(_("%s in %s · %s at the peak · %s still live at the end"), allocated,
                         blocks, at_peak, at_end);
}

void
fw_site_pane_show(FwSitePane *self, FwHeapOverview *overview, const FwHeapSite *site, guint32 stack)
{
  const FwProfile *profile = overview->live->sites->selection->profile;

  fw_stack_pane_take_text(self->pane, name_site(profile, site, stack),
                          describe_site(profile, site));
  fw_stack_pane_set_stack(self->pane, profile, profile->heap, stack);
  if (site == self->site)
    return;
  fw_heap_overview_ref(overview);
  g_clear_pointer(&self->overview, fw_heap_overview_unref);
  self->overview = overview;
  self->site = site;
  show_accesses(self);
  start_distribution(self);
}

static void
dispose(GObject *object)
{
  fw_work_cancel(&FW_SITE_PANE(object)->working);
  G_OBJECT_CLASS(fw_site_pane_parent_class)->dispose(object);
}

static void
finalize(GObject *object)
{
  FwSitePane *self = FW_SITE_PANE(object);

  g_clear_pointer(&self->overview, fw_heap_overview_unref);
  g_clear_pointer(&self->distribution, fw_table_unref);
  G_OBJECT_CLASS(fw_site_pane_parent_class)->finalize(object);
}

static void
fw_site_pane_class_init(FwSitePaneClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  G_OBJECT_CLASS(klass)->finalize = finalize;
  g_type_ensure(FW_TYPE_CANVAS);
  g_type_ensure(FW_TYPE_STACK_PANE);
  FW_TEMPLATE("heap/site-pane.ui");
  FW_CHILD(FwSitePane, pane);
  FW_CHILD(FwSitePane, more);
  FW_CHILD(FwSitePane, histograms);
  FW_CHILD(FwSitePane, accesses);
  FW_CHILD(FwSitePane, links);
  FW_CHILD(FwSitePane, layout_link);
  FW_CALLBACK(on_key);
  FW_CALLBACK(on_show_heatmap);
  FW_CALLBACK(on_show_layout);
}

static void
fw_site_pane_init(FwSitePane *self)
{
  static const FwPainter painter = {
      .paint = paint,
      .explain = explain,
      .overlay = paint_cursor,
      .pick = pick,
  };

  gtk_widget_init_template(GTK_WIDGET(self));
  fw_stack_pane_set_more(self->pane, self->more);
  fw_canvas_set_painter(self->histograms, &painter, self);
  g_signal_connect(self->histograms, "state-flags-changed", G_CALLBACK(gtk_widget_queue_draw),
                   NULL);
}
