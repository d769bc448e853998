#include "ui/flame/flame-view.h"

#include "analysis/summary/summary.h"
#include "base/text.h"
#include "ui/flame/flame-area.h"
#include "ui/flame/tree-steps.h"
#include "ui/memory/levels-offer.h"

/* The breadcrumb shows the root, and this many of the nodes that lead to the zoomed one. */
#define MAX_PATH_CRUMBS 4
#define MAX_CRUMB_CHARS 24

/* The key under which a crumb holds its node. */
#define NODE_KEY "node"

struct _FwFlameView {
  GtkBox parent;

  /* Template: the toolbar */
  GtkEditable *search;
  GtkLabel *matched;
  GtkBox *crumbs;
  GtkToggleButton *bottom_up;
  GtkDropDown *grouping; /* its items are in the order of FwGrouping */
  GtkDropDown *colour;   /* its items are in the order of FwFlameColour */
  GtkCheckButton *collapse;
  GtkCheckButton *hide_inlined;
  GtkCheckButton *by_latency;

  /* Template: the graph and the lines around it */
  GtkStack *stack;
  AdwStatusPage *empty;
  FwLevelsOffer *offer;
  FwFlameArea *area;
  FwCanvas *legend;
  GtkLabel *details;
  GtkLabel *weightless; /* a warning about samples without a latency */

  /* Borrowed */
  FwDocument *document; /* NULL while the view is set up, and after dispose() */

  /* Owned */
  GCancellable *working;
};

G_DEFINE_FINAL_TYPE(FwFlameView, fw_flame_view, GTK_TYPE_BOX)

FwTreeOptions
fw_flame_view_get_options(FwFlameView *self)
{
  FwOutlineOptions outline = {
      .grouping = gtk_drop_down_get_selected(self->grouping),
      .bottom_up = gtk_toggle_button_get_active(self->bottom_up),
      .collapse_recursion = gtk_check_button_get_active(self->collapse),
      .hide_inlined = gtk_check_button_get_active(self->hide_inlined),
  };

  return (FwTreeOptions){
      .outline = outline,
      .by_latency = gtk_check_button_get_active(self->by_latency),
      .colour = gtk_drop_down_get_selected(self->colour),
  };
}

/* NULL until the first one has been built. */
static const FwTree *
current_tree(FwFlameView *self)
{
  return fw_flame_area_get(self->area)->tree;
}

void
fw_flame_view_focus_search(FwFlameView *self)
{
  gtk_widget_grab_focus(GTK_WIDGET(self->search));
}

static void
on_search(FwFlameView *self)
{
  const FwTree *tree = current_tree(self);
  const char *text = gtk_editable_get_text(self->search);
  g_autofree char *share = NULL;
  g_autofree char *label = NULL;
  FwWeight matched;

  if (!tree || *text == '\0') {
    fw_flame_area_set_matches(self->area, NULL);
    fw_label_show(self->matched, NULL);
    return;
  }

  fw_flame_area_set_matches(self->area, fw_tree_search(tree, text, &matched));
  share = fw_format_share(matched.cost, tree->selection->cost);
  label = g_strdup_printf(_("%s matched"), share);
  fw_label_show(self->matched, label);
}

static void
on_stop_search(FwFlameView *self)
{
  gtk_editable_set_text(self->search, "");
  gtk_widget_grab_focus(GTK_WIDGET(self->area));
}

static void
on_crumb_clicked(GtkButton *button, FwFlameView *self)
{
  guint32 node = GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(button), NODE_KEY));

  fw_flame_area_zoom(self->area, node);
}

static void
prepend_crumb(FwFlameView *self, const char *text, guint32 node)
{
  g_autofree char *shortened = fw_short_name(text);
  g_autofree char *printable = fw_printable(shortened);
  GtkWidget *label = gtk_label_new(printable);
  GtkWidget *button = gtk_button_new();

  gtk_label_set_ellipsize(GTK_LABEL(label), PANGO_ELLIPSIZE_END);
  gtk_label_set_max_width_chars(GTK_LABEL(label), MAX_CRUMB_CHARS);
  gtk_button_set_child(GTK_BUTTON(button), label);
  gtk_widget_add_css_class(button, "flat");
  g_object_set_data(G_OBJECT(button), NODE_KEY, GUINT_TO_POINTER(node));
  g_signal_connect(button, "clicked", G_CALLBACK(on_crumb_clicked), self);

  if (gtk_widget_get_first_child(GTK_WIDGET(self->crumbs)))
    gtk_box_prepend(self->crumbs, gtk_label_new("›"));
  gtk_box_prepend(self->crumbs, button);
}

/* Builds the breadcrumb from right to left. If the path is too long, the last crumb before the root
 * is an ellipsis. */
static void
on_zoomed(FwFlameView *self)
{
  const FwTree *tree = current_tree(self);
  guint32 node = fw_flame_area_get(self->area)->zoom;

  fw_box_clear(self->crumbs);
  if (node == FW_FLAME_ROOT)
    return;

  for (guint count = 1; count <= MAX_PATH_CRUMBS && node != FW_FLAME_ROOT; count++) {
    guint32 parent = tree->nodes[node].parent;
    gboolean is_cut_off = count == MAX_PATH_CRUMBS && parent != FW_FLAME_ROOT;

    prepend_crumb(self, is_cut_off ? "…" : fw_tree_label(tree, node), node);
    node = parent;
  }
  prepend_crumb(self, fw_tree_label(tree, FW_FLAME_ROOT), FW_FLAME_ROOT);
}

static void
on_pointed(FwFlameView *self, guint node)
{
  g_autofree char *text = fw_flame_explain(current_tree(self), node);

  fw_label_set_line(self->details, text);
}

typedef struct {
  FwSelection *selection; /* a reference */
  FwTreeOptions options;
} TreeRequest;

static gpointer
build_tree(gpointer input, GCancellable *cancellable, GError **error)
{
  const TreeRequest *request = input;

  return fw_tree_new(request->selection, request->options);
}

static void
choose_page(FwFlameView *self, const FwSelection *selection)
{
  gboolean needs_levels = fw_flame_view_get_options(self).colour == FW_FLAME_BY_LEVEL;

  if (selection->n_samples == 0) {
    gtk_stack_set_visible_child_name(self->stack, "empty");
  } else if (needs_levels && !fw_levels_are_known(selection->profile, selection->event)) {
    fw_levels_offer_explain(self->offer, self->document, selection->event);
    gtk_stack_set_visible_child_name(self->stack, "no-levels");
  } else {
    gtk_stack_set_visible_child_name(self->stack, "graph");
  }
}

static void
show_tree(gpointer owner, gpointer result, const GError *error)
{
  FwFlameView *self = owner;
  FwTree *tree = result;
  g_autofree char *why_empty = fw_selection_why_empty(tree->selection);
  g_autofree char *weightless = fw_selection_weightless(tree->selection);

  adw_status_page_set_description(self->empty, why_empty);
  choose_page(self, tree->selection);
  fw_flame_area_take_tree(self->area, tree);
  fw_canvas_repaint(self->legend);
  fw_label_show(self->weightless, weightless);

  /* The matches went with the old tree. */
  on_search(self);
}

static void
free_tree_request(gpointer input)
{
  TreeRequest *request = input;

  fw_selection_unref(request->selection);
  g_free(request);
}

static void
refresh(gpointer view, FwSelection *selection)
{
  static const FwWork work = {
      .run = build_tree,
      .done = show_tree,
      .free_input = free_tree_request,
      .free_result = (GDestroyNotify)fw_tree_free,
  };
  FwFlameView *self = view;
  TreeRequest *request = g_new(TreeRequest, 1);

  request->selection = fw_selection_ref(selection);
  request->options = fw_flame_view_get_options(self);
  fw_work_start(&self->working, &work, self, request);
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
  const FwTree *tree = current_tree(owner);

  if (tree)
    fw_flame_paint_legend(tree, pen, 0, height / 2);
}

FwFlameView *
fw_flame_view_new(FwDocument *document)
{
  FwFlameView *self = g_object_new(FW_TYPE_FLAME_VIEW, NULL);
  const FwProfile *profile = fw_document_get_selection(document)->profile;

  gtk_widget_set_sensitive(GTK_WIDGET(self->by_latency), FW_HAS(profile->fields, FW_FIELD_WEIGHT));
  if (fw_profile_is_simulated(profile))
    gtk_drop_down_set_selected(self->colour, FW_FLAME_BY_LEVEL);

  self->document = document;
  fw_document_watch(document, self, refresh);
  return self;
}

static void
dispose(GObject *object)
{
  FwFlameView *self = FW_FLAME_VIEW(object);

  fw_work_cancel(&self->working);
  self->document = NULL;
  G_OBJECT_CLASS(fw_flame_view_parent_class)->dispose(object);
}

static void
fw_flame_view_class_init(FwFlameViewClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;

  g_type_ensure(FW_TYPE_FLAME_AREA);
  g_type_ensure(FW_TYPE_CANVAS);
  g_type_ensure(FW_TYPE_LEVELS_OFFER);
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
  FW_CHILD(FwFlameView, offer);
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
  static const FwPainter legend = {.paint = paint_legend};

  gtk_widget_init_template(GTK_WIDGET(self));
  fw_canvas_set_painter(self->legend, &legend, self);
}
