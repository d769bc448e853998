#include "ui/flame/flame-view.h"

#include "analysis/calls/tree-table.h"
#include "analysis/summary/summary.h"
#include "base/text.h"
#include "ui/flame/flame-menu.h"
#include "ui/flame/flame-options.h"
#include "ui/flame/flame-search.h"
#include "ui/memory/levels-offer.h"

/* The breadcrumb shows the root, and this many of the nodes that lead to the zoomed one. */
#define MAX_PATH_CRUMBS 2
#define MAX_CRUMB_CHARS 48

/* The key under which a crumb holds its item. */
#define ITEM_KEY "item"

struct _FwFlameView {
  GtkBox parent;

  /* Template: the toolbar */
  GtkBox *crumbs;
  FwFlameSearch *search;

  /* Template: the graph and the lines around it */
  GtkStack *stack;
  AdwStatusPage *empty;
  FwLevelsOffer *offer;
  FwFlameArea *area;
  FwCanvas *legend;
  GtkLabel *pointed_name, *pointed_figures;
  GtkLabel *weightless; /* a warning about samples without a latency */

  /* Borrowed */
  FwDocument *document; /* NULL after dispose() */

  /* Owned */
  GActionGroup *options;
  GCancellable *working; /* NULL unless a tree is being built */
  FwPlace *awaited;      /* where to go when that tree is ready, or NULL */
};

G_DEFINE_FINAL_TYPE(FwFlameView, fw_flame_view, GTK_TYPE_BOX)

FwTreeOptions
fw_flame_view_get_options(FwFlameView *self)
{
  return fw_flame_options_get(self->options);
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
step_search(GtkWidget *widget, const char *action, GVariant *parameter)
{
  fw_flame_search_step(FW_FLAME_VIEW(widget)->search, strcmp(action, "match.previous") == 0);
}

/* The lines around the graph */

static void
on_crumb_clicked(GtkButton *button, FwFlameView *self)
{
  guint32 item = GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(button), ITEM_KEY));

  /* The zoom removes the button, which may have the focus. */
  gtk_widget_grab_focus(GTK_WIDGET(self->area));
  fw_flame_area_zoom(self->area, item);
}

static void
prepend_crumb(FwFlameView *self, const char *text, guint32 item)
{
  g_autofree char *shortened = fw_short_name(text);
  g_autofree char *printable = fw_printable(shortened);
  GtkWidget *label = gtk_label_new(printable);
  GtkWidget *button = gtk_button_new();

  gtk_label_set_ellipsize(GTK_LABEL(label), PANGO_ELLIPSIZE_START);
  gtk_label_set_max_width_chars(GTK_LABEL(label), MAX_CRUMB_CHARS);
  gtk_button_set_child(GTK_BUTTON(button), label);
  gtk_widget_add_css_class(button, "flat");
  g_object_set_data(G_OBJECT(button), ITEM_KEY, GUINT_TO_POINTER(item));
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
  guint32 item = fw_flame_area_get(self->area)->zoom;

  fw_box_clear(self->crumbs);
  if (item == FW_FLAME_ROOT)
    return;

  for (guint count = 1; count <= MAX_PATH_CRUMBS && item != FW_FLAME_ROOT; count++) {
    guint32 parent = fw_flame_parent(tree, item);
    gboolean is_cut_off = count == MAX_PATH_CRUMBS && parent != FW_FLAME_ROOT;

    prepend_crumb(self, is_cut_off ? "…" : fw_flame_label(tree, item), item);
    item = parent;
  }
  prepend_crumb(self, fw_flame_label(tree, FW_FLAME_ROOT), FW_FLAME_ROOT);
}

static void
on_pointed(FwFlameView *self, guint item)
{
  g_autofree char *shortened = fw_short_name(fw_flame_label(current_tree(self), item));
  g_autofree char *name = fw_printable(shortened);
  g_autofree char *figures = fw_flame_figures(current_tree(self), item);

  gtk_label_set_text(self->pointed_name, name);
  fw_label_set_line(self->pointed_figures, figures);
}

/* Places */

static void
on_chosen(FwFlameView *self, guint item)
{
  g_autoptr(FwPlace) place = fw_flame_place_new(current_tree(self), item);

  if (place)
    fw_document_note_place(self->document, place);
}

static void
on_menu(FwFlameView *self, guint item, double x, double y)
{
  g_autoptr(GMenu) menu = fw_flame_menu_new(current_tree(self), item);

  if (!menu)
    return;
  on_chosen(self, item);
  gtk_widget_grab_focus(GTK_WIDGET(self->area));
  fw_popup_menu(GTK_WIDGET(self->area), G_MENU_MODEL(menu), x, y);
}

/* Only a link moves the graph, which otherwise stays as the user left it. But going back from a
 * link must undo what that link did. */
static void
show_place(FwFlameView *self, const FwPlace *place)
{
  const FwSymbol *linked = fw_flame_search_get_function(self->search);
  gboolean leaves_link = linked && linked != place->function;
  gboolean is_link = place->is_link && place->function;
  guint32 item = 0;

  if (!is_link && !leaves_link)
    return;
  if (place->function)
    item = fw_tree_find_function(current_tree(self), place->function, place->path);
  if (is_link) {
    fw_flame_search_show_function(self->search, place->function, item);
    return;
  }
  fw_flame_search_clear(self->search);
  fw_flame_area_zoom(self->area, FW_FLAME_ROOT);
  if (item != 0)
    fw_flame_area_reveal(self->area, item);
}

static void
arrive(gpointer view, const FwPlace *place)
{
  FwFlameView *self = view;

  g_clear_pointer(&self->awaited, fw_place_free);
  if (self->working)
    self->awaited = fw_place_copy(place);
  else
    show_place(self, place);
}

/* Building the tree */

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
choose_page(FwFlameView *self, const FwTree *tree)
{
  const FwSelection *selection = tree->selection;
  gboolean needs_levels = fw_flame_shows_tiers(tree);

  if (selection->n_samples == 0 && !tree->vanished) {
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
  g_autoptr(FwPlace) awaited = g_steal_pointer(&self->awaited);

  g_clear_object(&self->working);
  adw_status_page_set_description(self->empty, why_empty);
  choose_page(self, tree);
  fw_flame_area_take_tree(self->area, tree);
  fw_canvas_repaint(self->legend);
  fw_label_show(self->weightless, weightless);
  fw_flame_search_update(self->search);
  if (awaited)
    show_place(self, awaited);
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
      .ends_early = TRUE,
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
    fw_flame_paint_legend(tree, pen, width, height / 2);
}

FwFlameView *
fw_flame_view_new(FwDocument *document)
{
  FwFlameView *self = g_object_new(FW_TYPE_FLAME_VIEW, NULL);
  const FwProfile *profile = fw_document_get_selection(document)->profile;

  self->options = fw_flame_options_new(profile);
  gtk_widget_insert_action_group(GTK_WIDGET(self), "flame", self->options);
  g_signal_connect_object(self->options, "action-state-changed", G_CALLBACK(on_options), self,
                          G_CONNECT_SWAPPED | G_CONNECT_AFTER);

  self->document = document;
  fw_document_watch(document, self, refresh);
  fw_document_follow(document, self, arrive);
  return self;
}

static void
dispose(GObject *object)
{
  FwFlameView *self = FW_FLAME_VIEW(object);

  fw_work_cancel(&self->working);
  g_clear_pointer(&self->awaited, fw_place_free);
  g_clear_object(&self->options);
  self->document = NULL;
  G_OBJECT_CLASS(fw_flame_view_parent_class)->dispose(object);
}

static void
fw_flame_view_class_init(FwFlameViewClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;

  g_type_ensure(FW_TYPE_FLAME_AREA);
  g_type_ensure(FW_TYPE_FLAME_SEARCH);
  g_type_ensure(FW_TYPE_CANVAS);
  g_type_ensure(FW_TYPE_LEVELS_OFFER);
  FW_TEMPLATE("flame/flame-view.ui");
  FW_CHILD(FwFlameView, search);
  FW_CHILD(FwFlameView, pointed_name);
  FW_CHILD(FwFlameView, pointed_figures);
  FW_CHILD(FwFlameView, weightless);
  FW_CHILD(FwFlameView, crumbs);
  FW_CHILD(FwFlameView, stack);
  FW_CHILD(FwFlameView, empty);
  FW_CHILD(FwFlameView, offer);
  FW_CHILD(FwFlameView, area);
  FW_CHILD(FwFlameView, legend);
  FW_CALLBACK(on_zoomed);
  FW_CALLBACK(on_pointed);
  FW_CALLBACK(on_chosen);
  FW_CALLBACK(on_menu);

  FW_ACTION("match.next", NULL, step_search);
  FW_ACTION("match.previous", NULL, step_search);
  FW_KEY(GDK_KEY_g, GDK_CONTROL_MASK, "match.next");
  FW_KEY(GDK_KEY_g, GDK_CONTROL_MASK | GDK_SHIFT_MASK, "match.previous");
}

static void
fw_flame_view_init(FwFlameView *self)
{
  static const FwPainter legend = {.paint = paint_legend};

  gtk_widget_init_template(GTK_WIDGET(self));
  fw_flame_search_set_area(self->search, self->area);
  fw_canvas_set_painter(self->legend, &legend, self);
}
