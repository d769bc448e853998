#include "ui/flame/flame-view.h"

#include "analysis/summary/summary.h"
#include "base/text.h"
#include "ui/flame/flame-area.h"

#define MAX_CRUMBS 5

struct _FwFlameView {
  GtkBox parent;

  GtkEditable *search;
  GtkLabel *matched, *details, *weightless;
  GtkToggleButton *bottom_up;
  GtkCheckButton *collapse, *hide_inlined, *by_latency;
  GtkDropDown *grouping, *colour;
  GtkBox *crumbs;
  GtkStack *stack;
  AdwStatusPage *empty;
  FwFlameArea *area;
  FwCanvas *legend;

  FwDocument *document;
  GCancellable *working;
};

G_DEFINE_FINAL_TYPE(FwFlameView, fw_flame_view, GTK_TYPE_BOX)

FwTreeOptions
fw_flame_view_get_options(FwFlameView *self)
{
  return (FwTreeOptions){{gtk_drop_down_get_selected(self->grouping),
                          gtk_toggle_button_get_active(self->bottom_up),
                          gtk_check_button_get_active(self->collapse),
                          gtk_check_button_get_active(self->hide_inlined)},
                         gtk_check_button_get_active(self->by_latency),
                         gtk_drop_down_get_selected(self->colour)};
}

void
fw_flame_view_focus_search(FwFlameView *self)
{
  gtk_widget_grab_focus(GTK_WIDGET(self->search));
}

static void
on_search(FwFlameView *self)
{
  const FwTree *tree = fw_flame_area_get(self->area)->tree;
  const char *text = gtk_editable_get_text(self->search);
  g_autofree char *share = NULL;
  g_autofree char *label = NULL;
  FwWeight matched;

  fw_flame_area_set_matches(self->area,
                            tree && *text ? fw_tree_search(tree, text, &matched) : NULL);
  if (tree && *text) {
    share = fw_format_share(matched.cost, tree->selection->cost);
    label = g_strdup_printf(_("%s matched"), share);
  }
  fw_label_show(self->matched, label);
}

static void
on_stop_search(FwFlameView *self)
{
  gtk_editable_set_text(self->search, "");
  gtk_widget_grab_focus(GTK_WIDGET(self->area));
}

static void
on_crumb(GtkButton *button, FwFlameView *self)
{
  fw_flame_area_zoom(self->area, GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(button), "node")));
}

static void
prepend_crumb(FwFlameView *self, const char *text, guint32 node)
{
  g_autofree char *shortened = fw_short_name(text);
  g_autofree char *printable = fw_printable(shortened);
  GtkWidget *button = gtk_button_new();

  gtk_button_set_child(GTK_BUTTON(button),
                       g_object_new(GTK_TYPE_LABEL, "label", printable, "ellipsize",
                                    PANGO_ELLIPSIZE_END, "max-width-chars", 24, NULL));
  gtk_widget_add_css_class(button, "flat");
  g_object_set_data(G_OBJECT(button), "node", GUINT_TO_POINTER(node));
  g_signal_connect(button, "clicked", G_CALLBACK(on_crumb), self);
  if (gtk_widget_get_first_child(GTK_WIDGET(self->crumbs)))
    gtk_box_prepend(self->crumbs, gtk_label_new("›"));
  gtk_box_prepend(self->crumbs, button);
}

static void
on_zoomed(FwFlameView *self)
{
  const FwFlame *flame = fw_flame_area_get(self->area);
  guint32 node = flame->zoom;

  fw_box_clear(self->crumbs);
  for (guint n = 1; node && n < MAX_CRUMBS; n++, node = flame->tree->nodes[node].parent)
    prepend_crumb(self,
                  n == MAX_CRUMBS - 1 && flame->tree->nodes[node].parent
                      ? "…"
                      : fw_tree_label(flame->tree, node),
                  node);
  if (flame->zoom)
    prepend_crumb(self, fw_tree_label(flame->tree, 0), 0);
}

static void
on_pointed(FwFlameView *self, guint node)
{
  g_autofree char *text = fw_flame_explain(fw_flame_area_get(self->area)->tree, node);

  fw_label_set_line(self->details, text);
}

typedef struct {
  FwSelection *selection;
  FwTreeOptions options;
} Query;

static gpointer
build_tree(gpointer input, GCancellable *cancellable, GError **error)
{
  return fw_tree_new(((Query *)input)->selection, ((Query *)input)->options);
}

static void
show_tree(gpointer owner, gpointer result, const GError *error)
{
  FwFlameView *self = owner;
  FwTree *tree = result;
  g_autofree char *why_empty = fw_selection_why_empty(tree->selection);
  g_autofree char *weightless = fw_selection_weightless(tree->selection);

  adw_status_page_set_description(self->empty, why_empty);
  gtk_stack_set_visible_child_name(self->stack, tree->selection->n_samples ? "graph" : "empty");
  fw_flame_area_take_tree(self->area, tree);
  fw_canvas_repaint(self->legend);
  fw_label_show(self->weightless, weightless);
  on_search(self);
}

static void
free_query(gpointer query)
{
  fw_selection_unref(((Query *)query)->selection);
  g_free(query);
}

static void
refresh(gpointer view, FwSelection *selection)
{
  static const FwWork work = {build_tree, show_tree, free_query, (GDestroyNotify)fw_tree_free};

  fw_work_start(&FW_FLAME_VIEW(view)->working, &work, view,
                g_memdup2(&(Query){fw_selection_ref(selection), fw_flame_view_get_options(view)},
                          sizeof(Query)));
}

static void
on_options(FwFlameView *self)
{
  if (self->document)
    refresh(self, fw_document_get_selection(self->document));
}

static void
paint_legend(gpointer owner, FwPen *pen, double width, double height)
{
  const FwTree *tree = fw_flame_area_get(FW_FLAME_VIEW(owner)->area)->tree;

  if (tree)
    fw_flame_paint_legend(tree, pen, 0, height / 2);
}

FwFlameView *
fw_flame_view_new(FwDocument *document)
{
  FwFlameView *self = g_object_new(FW_TYPE_FLAME_VIEW, NULL);
  const FwSelection *all = fw_document_get_selection(document);

  gtk_widget_set_sensitive(GTK_WIDGET(self->by_latency),
                           FW_HAS(all->profile->fields, FW_FIELD_WEIGHT));

  self->document = document;
  fw_document_watch(document, self, refresh);
  return self;
}

static void
dispose(GObject *object)
{
  fw_work_cancel(&FW_FLAME_VIEW(object)->working);
  FW_FLAME_VIEW(object)->document = NULL;
  G_OBJECT_CLASS(fw_flame_view_parent_class)->dispose(object);
}

static void
fw_flame_view_class_init(FwFlameViewClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  g_type_ensure(FW_TYPE_FLAME_AREA);
  g_type_ensure(FW_TYPE_CANVAS);
  FW_TEMPLATE("flame/flame-view.ui");
  FW_CHILD(FwFlameView, search);
  FW_CHILD(FwFlameView, matched);
  FW_CHILD(FwFlameView, details);
  FW_CHILD(FwFlameView, bottom_up);
  FW_CHILD(FwFlameView, collapse);
  FW_CHILD(FwFlameView, hide_inlined);
  FW_CHILD(FwFlameView, by_latency);
  FW_CHILD(FwFlameView, colour);
  FW_CHILD(FwFlameView, weightless);
  FW_CHILD(FwFlameView, grouping);
  FW_CHILD(FwFlameView, crumbs);
  FW_CHILD(FwFlameView, stack);
  FW_CHILD(FwFlameView, empty);
  FW_CHILD(FwFlameView, area);
  FW_CHILD(FwFlameView, legend);
  FW_CALLBACK(on_search);
  FW_CALLBACK(on_stop_search);
  FW_CALLBACK(on_options);
  FW_CALLBACK(on_zoomed);
  FW_CALLBACK(on_pointed);
}

static void
fw_flame_view_init(FwFlameView *self)
{
  static const FwPainter legend = {paint_legend};

  gtk_widget_init_template(GTK_WIDGET(self));
  fw_canvas_set_painter(self->legend, &legend, self);
}
