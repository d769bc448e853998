/* The page keeps no moment of its own. Its buttons and its chart change the filter, and it reads
 * the moment from there. So Back, the other pages and the command line all agree with it. The
 * chosen site is the object of the user's place. */
#include "ui/heap/heap-view.h"

#include "analysis/allocations/holders.h"
#include "analysis/tables/captions.h"
#include "render/heap-text.h"
#include "ui/common/table-menu.h"
#include "ui/common/table-view.h"
#include "ui/flame/flame-area.h"
#include "ui/flame/flame-menu.h"
#include "ui/heap/heap-area.h"
#include "ui/heap/site-pane.h"

struct _FwHeapView {
  AdwBin parent;

  /* Template */
  GtkStack *stack; /* "heap", "no-blocks", or "empty" for a session without a heap */
  AdwStatusPage *no_blocks, *empty;
  GtkWidget *record_again;
  FwHeapArea *area;
  GtkToggleButton *allocated, *at_peak, *at_end, *at_moment;
  GtkToggleButton *by_count, *bottom_up;
  GtkStack *lower; /* "views", or "none" if no block is selected */
  GtkLabel *why_none;
  GtkStack *views; /* its pages are called as the views */
  FwTableView *sites;
  FwSitePane *site_pane;
  FwFlameArea *flame;

  /* Borrowed */
  FwDocument *document; /* NULL without a heap, and after dispose() */

  /* Owned */
  FwHeapOverview *overview; /* NULL until the first is ready */
  GCancellable *working;

  gboolean is_following; /* the buttons are being set to what the filter has */
};

G_DEFINE_FINAL_TYPE(FwHeapView, fw_heap_view, ADW_TYPE_BIN)

static gboolean
shows_flame(FwHeapView *self)
{
  return gtk_stack_get_visible_child(self->views) == GTK_WIDGET(self->flame);
}

/* The sites */

static void
on_row_selected(FwHeapView *self, guint row)
{
  const FwTable *table = fw_table_view_get_table(self->sites);
  const FwHeapSite *site = fw_heap_overview_find(self->overview, fw_heap_holder_name(table, row));

  fw_heap_area_set_site(self->area, site);
  fw_site_pane_show(self->site_pane, self->overview, site, fw_heap_holder_stack(table, row));
}

static void
on_row_chosen(FwHeapView *self, guint row)
{
  const char *name = fw_heap_holder_name(fw_table_view_get_table(self->sites), row);

  fw_document_note_place(self->document, &(FwPlace){.object = name});
}

/* Selects the site of the user's place, or else the largest. */
static void
select_site(FwHeapView *self)
{
  const FwTable *table = fw_table_view_get_table(self->sites);
  guint row;

  if (!table)
    return;
  row = fw_heap_holders_find(table, fw_document_get_place(self->document)->object);
  fw_table_view_select(self->sites, row < table->n_rows ? row : 0);
  fw_table_view_reveal(self->sites, FALSE);
}

static void
on_site_chosen(FwHeapView *self, const char *name)
{
  const FwTable *table = fw_table_view_get_table(self->sites);

  /* It held nothing at the chosen moment. */
  if (fw_heap_holders_find(table, name) == table->n_rows) {
    gtk_widget_error_bell(GTK_WIDGET(self));
    return;
  }
  fw_document_note_place(self->document, &(FwPlace){.object = name});
  select_site(self);
}

static void
arrive(gpointer view, const FwPlace *place)
{
  FwHeapView *self = view;

  if (!self->working)
    select_site(self);
}

static GMenu *
on_row_menu(FwHeapView *self, guint row)
{
  const FwTable *table = fw_table_view_get_table(self->sites);
  const FwProfile *profile = table->selection->profile;
  guint32 stack = fw_heap_holder_stack(table, row);
  FwPlace place = {.event = profile->heap};

  if (stack != 0) {
    const FwFrame *frame = &profile->frames[profile->stacks[stack].frame];

    place.function = frame->symbol;
    place.file = frame->file;
    place.line = frame->line;
  }
  return fw_row_menu_new(table, row, &place);
}

static void
on_flame_menu(FwHeapView *self, guint item, double x, double y)
{
  g_autoptr(GMenu) menu = fw_flame_menu_new(fw_flame_area_get(self->flame)->tree, item);

  if (menu)
    fw_popup_menu(GTK_WIDGET(self->flame), G_MENU_MODEL(menu), x, y);
}

/* The buttons */

static void
on_moment_toggled(FwHeapView *self, GtkToggleButton *button)
{
  FwMoment moment = {.kind = FW_MOMENT_NONE};

  if (self->is_following || !self->overview || !gtk_toggle_button_get_active(button))
    return;
  if (button == self->at_peak)
    moment =
        (FwMoment){.kind = FW_MOMENT_TIME, .time_ns = self->overview->live->sites->peak.time_ns};
  else if (button == self->at_end)
    moment.kind = FW_MOMENT_END;
  fw_heap_area_go_to(self->area, moment);
}

static GtkToggleButton *
button_of(FwHeapView *self, FwMoment moment)
{
  if (moment.kind == FW_MOMENT_NONE)
    return self->allocated;
  if (moment.kind == FW_MOMENT_END)
    return self->at_end;
  if (moment.time_ns == self->overview->live->sites->peak.time_ns)
    return self->at_peak;
  return self->at_moment;
}

static void
show_moment(FwHeapView *self, FwMoment moment)
{
  const FwProfile *profile = self->overview->live->sites->selection->profile;
  g_autofree char *time = fw_heap_format_moment(profile, moment.time_ns);
  GtkToggleButton *button = button_of(self, moment);

  self->is_following = TRUE;
  gtk_toggle_button_set_active(button, TRUE);
  gtk_button_set_label(GTK_BUTTON(self->at_moment), time);
  gtk_widget_set_visible(GTK_WIDGET(self->at_moment), button == self->at_moment);
  self->is_following = FALSE;
}

/* The contents */

static const char *
why_none_then(const FwProfile *profile, FwMoment moment)
{
  gboolean is_sampled = fw_profile_heap_is_sampled(profile);

  if (moment.kind == FW_MOMENT_END)
    return is_sampled ? _("Every sampled block of these was freed.")
                      : _("Every one of these blocks was freed.");
  return is_sampled ? _("No sampled block was held at that moment.")
                    : _("No block was held at that moment.");
}

static void
show_emptiness(FwHeapView *self, const FwHeapContents *contents)
{
  const FwSelection *all_times = contents->overview->live->sites->selection;
  g_autofree char *why_empty = fw_selection_why_empty(all_times);
  g_autofree char *markup = g_markup_escape_text(why_empty, -1);

  adw_status_page_set_description(self->no_blocks, markup);
  gtk_widget_set_visible(self->record_again, all_times->event->counts.kept == 0);
  gtk_stack_set_visible_child_name(self->stack, all_times->n_samples > 0 ? "heap" : "no-blocks");
  gtk_label_set_text(self->why_none, why_none_then(all_times->profile, contents->moment));
  gtk_stack_set_visible_child_name(self->lower, contents->holders->n_rows > 0 ? "views" : "none");
}

static void
show_contents(gpointer owner, gpointer result, const GError *error)
{
  FwHeapView *self = owner;
  g_autoptr(FwHeapContents) contents = result;

  g_clear_object(&self->working);
  g_clear_pointer(&self->overview, fw_heap_overview_unref);
  self->overview = fw_heap_overview_ref(contents->overview);
  show_emptiness(self, contents);
  show_moment(self, contents->moment);
  fw_heap_area_show(self->area, self->overview->live, contents->moment);
  fw_table_view_set_table(self->sites, contents->holders, 0);
  select_site(self);
  fw_flame_area_take_tree(self->flame, g_steal_pointer(&contents->tree));
}

static gpointer
make_contents(gpointer request, GCancellable *cancellable, GError **error)
{
  return fw_heap_contents_new(request);
}

static void
refresh(gpointer view, FwSelection *selection)
{
  static const FwWork work = {
      .run = make_contents,
      .done = show_contents,
      .free_input = (GDestroyNotify)fw_heap_request_free,
      .free_result = (GDestroyNotify)fw_heap_contents_free,
  };
  FwHeapView *self = view;
  FwHeapRequest request = {
      .selection = selection,
      .earlier = self->overview,
      .by_count = gtk_toggle_button_get_active(self->by_count),
      .wants_tree = shows_flame(self),
      .bottom_up = gtk_toggle_button_get_active(self->bottom_up),
  };

  /* A link may turn the page before the document has turned to the heap. */
  if (fw_selection_is_of_heap(selection))
    fw_work_start(&self->working, &work, self, fw_heap_request_copy(&request));
}

static void
on_option_changed(FwHeapView *self)
{
  if (self->document)
    refresh(self, fw_document_get_selection(self->document));
}

static void
on_view_turned(FwHeapView *self)
{
  const char *view = gtk_stack_get_visible_child_name(self->views);

  if (!self->document || !view)
    return;
  gtk_widget_set_visible(GTK_WIDGET(self->bottom_up), shows_flame(self));
  fw_document_note_place(self->document, &(FwPlace){.view = view});
  on_option_changed(self);
}

void
fw_heap_view_show(FwHeapView *self, const char *view)
{
  if (gtk_stack_get_child_by_name(self->views, view))
    gtk_stack_set_visible_child_name(self->views, view);
}

void
fw_heap_view_get_options(FwHeapView *self, FwViewOptions *options)
{
  FwHeapChart chart = fw_heap_area_get_chart(self->area);

  options->heap_from_ns = chart.from_ns;
  options->heap_to_ns = chart.to_ns;
  if (gtk_toggle_button_get_active(self->by_count))
    options->measure = FW_MEASURE_COUNT;
}

/* The widget */

static const char *
why_no_heap(const FwProfile *profile)
{
  if (fw_profile_meta(profile, FW_META_IMPORTED))
    return _("This file says nothing about allocations. Record here with Heap switched on, or use "
             "“record --heap”.");
  return _("The heap shows who allocates memory, who holds it at any moment, and what is never "
           "freed. This session was recorded without it. Switch on Heap, or use “record --heap”.");
}

GtkWidget *
fw_heap_view_new(FwDocument *document)
{
  FwHeapView *self = g_object_new(FW_TYPE_HEAP_VIEW, NULL);
  const FwProfile *profile = fw_document_get_selection(document)->profile;

  fw_heap_area_set_document(self->area, document);
  if (!profile->heap) {
    adw_status_page_set_description(self->empty, why_no_heap(profile));
    gtk_stack_set_visible_child_name(self->stack, "empty");
    return GTK_WIDGET(self);
  }
  self->document = document;
  fw_document_watch(document, self, refresh);
  fw_document_follow(document, self, arrive);
  return GTK_WIDGET(self);
}

static void
dispose(GObject *object)
{
  FwHeapView *self = FW_HEAP_VIEW(object);

  self->document = NULL;
  fw_work_cancel(&self->working);
  G_OBJECT_CLASS(fw_heap_view_parent_class)->dispose(object);
  g_clear_pointer(&self->overview, fw_heap_overview_unref);
}

static void
fw_heap_view_class_init(FwHeapViewClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  g_type_ensure(FW_TYPE_FLAME_AREA);
  g_type_ensure(FW_TYPE_HEAP_AREA);
  g_type_ensure(FW_TYPE_SITE_PANE);
  g_type_ensure(FW_TYPE_TABLE_VIEW);
  FW_TEMPLATE("heap/heap-view.ui");
  FW_CHILD(FwHeapView, stack);
  FW_CHILD(FwHeapView, no_blocks);
  FW_CHILD(FwHeapView, empty);
  FW_CHILD(FwHeapView, record_again);
  FW_CHILD(FwHeapView, area);
  FW_CHILD(FwHeapView, allocated);
  FW_CHILD(FwHeapView, at_peak);
  FW_CHILD(FwHeapView, at_end);
  FW_CHILD(FwHeapView, at_moment);
  FW_CHILD(FwHeapView, by_count);
  FW_CHILD(FwHeapView, bottom_up);
  FW_CHILD(FwHeapView, lower);
  FW_CHILD(FwHeapView, why_none);
  FW_CHILD(FwHeapView, views);
  FW_CHILD(FwHeapView, sites);
  FW_CHILD(FwHeapView, site_pane);
  FW_CHILD(FwHeapView, flame);
  FW_CALLBACK(on_row_selected);
  FW_CALLBACK(on_row_chosen);
  FW_CALLBACK(on_row_menu);
  FW_CALLBACK(on_site_chosen);
  FW_CALLBACK(on_flame_menu);
  FW_CALLBACK(on_moment_toggled);
  FW_CALLBACK(on_option_changed);
  FW_CALLBACK(on_view_turned);
}

static void
fw_heap_view_init(FwHeapView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
