#include "ui/memory/memory-view.h"

#include "analysis/memory/memory.h"
#include "analysis/memory/sharing.h"
#include "analysis/summary/summary.h"
#include "ui/common/stack-button.h"
#include "ui/common/table-view.h"
#include "ui/memory/heatmap-area.h"
#include "ui/memory/layout-view.h"
#include "ui/memory/levels-offer.h"
#include "views/registry.h"

struct _FwMemoryView {
  AdwBin parent;

  GtkStack *stack, *pages, *sharing;
  GtkWidget *controls, *show_layout, *watch;
  GtkMenuButton *function;
  GtkDropDown *kind, *colour;
  FwHeatmapArea *area;
  FwLayoutView *layout;
  FwTableView *objects, *lines, *uses, *levels;
  GtkLabel *status;
  FwLevelsOffer *offer;
  GtkButton *simulate, *simulate_instead; /* beside the status, and where there are no addresses */

  FwDocument *document; /* NULL if the session has no addresses */

  const FwEvent *event; /* whose samples are shown; NULL until they first are */
  gboolean can_simulate;
  char *variable; /* the one that "Watch This" would watch, or NULL */
  GCancellable *analysing, *listing_uses;
};

G_DEFINE_FINAL_TYPE(FwMemoryView, fw_memory_view, ADW_TYPE_BIN)

FwHeatOptions
fw_memory_view_get_options(FwMemoryView *self)
{
  return fw_heatmap_area_get_options(self->area);
}

FwLayoutOptions
fw_memory_view_get_layout_options(FwMemoryView *self)
{
  return fw_layout_view_get_options(self->layout);
}

void
fw_memory_view_show(FwMemoryView *self, const char *page)
{
  gtk_stack_set_visible_child_name(self->pages, page);
}

static void
show_objects(FwMemoryView *self, FwTable *table)
{
  fw_table_view_set_table(self->objects, table, 0);
  gtk_widget_set_sensitive(self->show_layout, FALSE);
}

static void
show_cache_lines(FwMemoryView *self, FwTable *table)
{
  GtkWidget *cannot_tell = gtk_stack_get_child_by_name(self->sharing, "cannot-tell");
  const char *if_empty = table->note ? "cannot-tell" : "none";

  adw_status_page_set_description(ADW_STATUS_PAGE(cannot_tell), table->note);
  gtk_stack_set_visible_child_name(self->sharing, table->n_rows > 0 ? "lines" : if_empty);
  fw_table_view_set_table(self->lines, table, 0);
  fw_table_view_select(self->lines, 0);
}

static void
show_levels(FwMemoryView *self, FwTable *table)
{
  fw_table_view_set_table(self->levels, table, 0);
}

typedef struct {
  const char *name; /* of the page in the template, and of its view in the registry */
  void (*show)(FwMemoryView *self, FwTable *table);
} TablePage;

static const TablePage table_pages[] = {
    {.name = "objects", .show = show_objects},
    {.name = "cachelines", .show = show_cache_lines},
    {.name = "levels", .show = show_levels},
};

static gboolean
shows_page(FwMemoryView *self, const char *name)
{
  return strcmp(gtk_stack_get_visible_child_name(self->pages), name) == 0;
}

/* NULL while the heatmap or the layout is shown. */
static const TablePage *
get_table_page(FwMemoryView *self)
{
  const char *name = gtk_stack_get_visible_child_name(self->pages);

  for (guint i = 0; i < G_N_ELEMENTS(table_pages); i++)
    if (strcmp(table_pages[i].name, name) == 0)
      return &table_pages[i];
  return NULL;
}

static gboolean
shows_only_levels(FwMemoryView *self)
{
  FwHeatKind kind = gtk_drop_down_get_selected(self->kind);
  FwHeatColour colour = gtk_drop_down_get_selected(self->colour);

  if (!shows_page(self, "heatmap"))
    return shows_page(self, "levels");
  return kind == FW_HEAT_LEVELS || kind == FW_HEAT_FUNCTIONS || kind == FW_HEAT_OBJECTS ||
         colour == FW_COLOUR_LEVEL;
}

/* Without levels, the offer to simulate them takes the place of a page that would be empty. Under
 * the other pages it is a small button. */
static void
update_offer(FwMemoryView *self)
{
  const FwEvent *event = self->event;
  const FwProfile *profile = fw_document_get_selection(self->document)->profile;
  gboolean lacks_levels = event && !fw_levels_are_known(profile, event);
  gboolean replaces_page = lacks_levels && shows_only_levels(self);

  if (replaces_page)
    fw_levels_offer_explain(self->offer, self->document, event);
  gtk_widget_set_visible(GTK_WIDGET(self->offer), replaces_page);
  gtk_widget_set_visible(GTK_WIDGET(self->pages), !replaces_page);
  gtk_widget_set_visible(GTK_WIDGET(self->simulate),
                         lacks_levels && !replaces_page && self->can_simulate);
}

/* The work for the page that is shown, and its results. */
typedef struct {
  FwSelection *selection;
  const TablePage *page; /* or NULL */
  gboolean is_for_heatmap;

  const FwEvent *event;
  char *status;
  FwTable *table; /* for a table's page */
  FwBands *bands; /* for the heatmap */
} Analysis;

static void
free_analysis(gpointer input)
{
  Analysis *analysis = input;

  fw_selection_unref(analysis->selection);
  g_clear_pointer(&analysis->bands, fw_bands_unref);
  g_clear_pointer(&analysis->table, fw_table_unref);
  g_free(analysis->status);
  g_free(analysis);
}

static gpointer
analyse(gpointer input, GCancellable *cancellable, GError **error)
{
  Analysis *analysis = input;
  g_autoptr(FwSelection) selection = fw_selection_for_memory(analysis->selection);

  analysis->event = selection->event;
  if (selection->n_samples > 0)
    analysis->status = fw_memory_describe(selection);
  else
    analysis->status = fw_selection_why_empty(selection);

  if (analysis->page)
    analysis->table = fw_view_find(analysis->page->name)->table(selection);
  else if (analysis->is_for_heatmap)
    analysis->bands = fw_bands_new(selection);
  return analysis;
}

static void
show_analysis(gpointer owner, gpointer result, const GError *error)
{
  FwMemoryView *self = owner;
  Analysis *analysis = result;

  self->event = analysis->event;
  update_offer(self);
  gtk_label_set_text(self->status, analysis->status);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->status), analysis->status);
  if (analysis->page)
    analysis->page->show(self, analysis->table);
  else if (analysis->is_for_heatmap)
    fw_heatmap_area_take_bands(self->area, g_steal_pointer(&analysis->bands));
}

static void
refresh(gpointer view, FwSelection *selection)
{
  static const FwWork work = {.run = analyse, .done = show_analysis, .free_input = free_analysis};
  FwMemoryView *self = view;
  Analysis *analysis = g_new0(Analysis, 1);

  analysis->selection = fw_selection_ref(selection);
  analysis->page = get_table_page(self);
  analysis->is_for_heatmap = shows_page(self, "heatmap");
  fw_work_start(&self->analysing, &work, self, analysis);
}

static void
on_page_changed(FwMemoryView *self)
{
  FwPlace place = {.view = gtk_stack_get_visible_child_name(self->pages)};

  if (!self->document)
    return;
  fw_document_note_place(self->document, &place);
  gtk_widget_set_visible(self->controls, shows_page(self, "heatmap"));
  gtk_widget_set_visible(self->show_layout, shows_page(self, "objects"));
  refresh(self, fw_document_get_selection(self->document));
}

/* The items of the two lists are in the order of FwHeatKind and FwHeatColour. */
static void
on_heatmap_chosen(FwMemoryView *self)
{
  fw_heatmap_area_choose(self->area, gtk_drop_down_get_selected(self->kind),
                         gtk_drop_down_get_selected(self->colour));
  if (self->document)
    update_offer(self);
}

static void
on_explained(FwMemoryView *self, const char *text)
{
  fw_label_set_line(self->status, text);
}

static void
on_zoom(GtkWidget *widget, const char *action, GVariant *factor)
{
  fw_heatmap_area_zoom(FW_MEMORY_VIEW(widget)->area, g_variant_get_double(factor));
}

static void
on_object_selected(FwMemoryView *self, guint row)
{
  fw_layout_view_follow(self->layout, fw_table_view_get_table(self->objects), row);
  gtk_widget_set_sensitive(self->show_layout, TRUE);
}

static void
on_show_layout_clicked(FwMemoryView *self)
{
  fw_memory_view_show(self, "layout");
  gtk_widget_child_focus(GTK_WIDGET(self->layout), GTK_DIR_TAB_FORWARD);
}

static void
on_use_selected(FwMemoryView *self, guint row)
{
  const FwTable *uses = fw_table_view_get_table(self->uses);
  const FwProfile *profile = uses->selection->profile;
  guint32 sample = fw_cacheline_use_sample(uses, row);
  const char *tooltip;

  fw_menu_button_set_stack(self->function, profile, fw_profile_event(profile, sample), NULL,
                           profile->stack[sample]);
  g_free(self->variable);
  self->variable = fw_cacheline_use_variable(uses, row);
  if (self->variable)
    tooltip = _("Record every write to the selected field");
  else
    tooltip = _("Only a global or static variable has the same name in the next run");
  gtk_widget_set_sensitive(self->watch, self->variable != NULL);
  gtk_widget_set_tooltip_text(self->watch, tooltip);
}

/* A row of the table of cache lines. */
typedef struct {
  FwTable *lines;
  guint row;
} ChosenLine;

static void
free_chosen_line(gpointer input)
{
  ChosenLine *line = input;

  fw_table_unref(line->lines);
  g_free(line);
}

static gpointer
list_uses(gpointer input, GCancellable *cancellable, GError **error)
{
  const ChosenLine *line = input;

  return fw_cacheline_uses_table(line->lines, line->row);
}

static void
show_uses(gpointer owner, gpointer result, const GError *error)
{
  FwMemoryView *self = owner;
  g_autoptr(FwTable) uses = result;

  fw_table_view_set_table(self->uses, uses, 0);
  fw_table_view_select(self->uses, 0);
}

static void
on_line_selected(FwMemoryView *self, guint row)
{
  static const FwWork work = {
      .run = list_uses,
      .done = show_uses,
      .free_input = free_chosen_line,
      .free_result = (GDestroyNotify)fw_table_unref,
  };
  ChosenLine *line = g_new(ChosenLine, 1);

  *line = (ChosenLine){.lines = fw_table_ref(fw_table_view_get_table(self->lines)), .row = row};
  fw_work_start(&self->listing_uses, &work, self, line);
}

static void
on_watch_clicked(FwMemoryView *self)
{
  gtk_widget_activate_action(GTK_WIDGET(self), "win.watch", "s",
                             self->variable ? self->variable : "");
}

FwMemoryView *
fw_memory_view_new(FwDocument *document)
{
  FwMemoryView *self = g_object_new(FW_TYPE_MEMORY_VIEW, NULL);

  fw_heatmap_area_set_document(self->area, document);
  self->can_simulate = fw_levels_offer_set_up_button(self->simulate, document);
  if (fw_profile_has_addresses(fw_document_get_selection(document)->profile)) {
    self->document = document;
    fw_document_watch(document, self, refresh);
    fw_layout_view_set_document(self->layout, document);
  } else {
    fw_levels_offer_set_up_button(self->simulate_instead, document);
    gtk_widget_set_visible(GTK_WIDGET(self->simulate_instead), self->can_simulate);
    gtk_stack_set_visible_child_name(self->stack, "empty");
  }
  if (fw_profile_is_simulated(fw_document_get_selection(document)->profile))
    gtk_drop_down_set_selected(self->colour, FW_COLOUR_LEVEL);
  return self;
}

static void
dispose(GObject *object)
{
  FwMemoryView *self = FW_MEMORY_VIEW(object);

  self->document = NULL;
  fw_work_cancel(&self->analysing);
  fw_work_cancel(&self->listing_uses);
  g_clear_pointer(&self->variable, g_free);
  G_OBJECT_CLASS(fw_memory_view_parent_class)->dispose(object);
}

static void
fw_memory_view_class_init(FwMemoryViewClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  g_type_ensure(FW_TYPE_HEATMAP_AREA);
  g_type_ensure(FW_TYPE_LAYOUT_VIEW);
  g_type_ensure(FW_TYPE_LEVELS_OFFER);
  g_type_ensure(FW_TYPE_TABLE_VIEW);
  FW_TEMPLATE("memory/memory-view.ui");
  FW_CHILD(FwMemoryView, stack);
  FW_CHILD(FwMemoryView, pages);
  FW_CHILD(FwMemoryView, sharing);
  FW_CHILD(FwMemoryView, controls);
  FW_CHILD(FwMemoryView, show_layout);
  FW_CHILD(FwMemoryView, watch);
  FW_CHILD(FwMemoryView, function);
  FW_CHILD(FwMemoryView, kind);
  FW_CHILD(FwMemoryView, colour);
  FW_CHILD(FwMemoryView, area);
  FW_CHILD(FwMemoryView, objects);
  FW_CHILD(FwMemoryView, layout);
  FW_CHILD(FwMemoryView, lines);
  FW_CHILD(FwMemoryView, uses);
  FW_CHILD(FwMemoryView, levels);
  FW_CHILD(FwMemoryView, status);
  FW_CHILD(FwMemoryView, offer);
  FW_CHILD(FwMemoryView, simulate);
  FW_CHILD(FwMemoryView, simulate_instead);
  FW_CALLBACK(on_page_changed);
  FW_CALLBACK(on_heatmap_chosen);
  FW_CALLBACK(on_explained);
  FW_CALLBACK(on_object_selected);
  FW_CALLBACK(on_show_layout_clicked);
  FW_CALLBACK(on_use_selected);
  FW_CALLBACK(on_line_selected);
  FW_CALLBACK(on_watch_clicked);
  FW_ACTION("memory.zoom", "d", on_zoom);
}

static void
fw_memory_view_init(FwMemoryView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
