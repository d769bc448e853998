#include "ui/memory/layout-view.h"

#include "analysis/memory/layout-text.h"
#include "analysis/memory/memory.h"
#include "base/text.h"
#include "render/layout.h"
#include "ui/common/canvas.h"
#include "ui/common/dialog-words.h"

#include <math.h>

#define MAX_CHOICES 100
#define MAX_CHOICE_CHARS 72
/* The list of choices is only as wide as they insist on. */
#define UNCUT_CHOICE_CHARS 40

struct _FwLayoutView {
  AdwBin parent;

  /* From the template. */
  GtkStack *stack;
  GtkDropDown *chooser;
  GtkScrolledWindow *scroller;
  FwCanvas *canvas;
  AdwStatusPage *reason;

  /* Borrowed. The profile owns the name. */
  FwDocument *document;
  const char *wanted; /* the object that the user last chose, or NULL */

  /* Owned. */
  GPtrArray *choices; /* the names in @chooser, which the profile owns */
  FwLayout *layout;   /* or NULL */
  GArray *listed;     /* the rows of @layout that the painter lists */
  guint cursor;       /* the keyboard's place in @listed */
  gboolean is_stale;  /* @wanted changed while the view was out of sight */
  gboolean is_filling_chooser;
  guint resizing;
  GCancellable *analysing;
};

G_DEFINE_FINAL_TYPE(FwLayoutView, fw_layout_view, ADW_TYPE_BIN)

FwLayoutOptions
fw_layout_view_get_options(FwLayoutView *self)
{
  return (FwLayoutOptions){.object = self->wanted, .may_choose = TRUE};
}

typedef struct {
  FwSelection *selection;
  FwLayoutOptions options;

  FwLayout *layout;
  GError *why_none;   /* if there is no layout */
  GPtrArray *choices; /* the names of objects */
  GPtrArray *labels;  /* one for each choice */
  guint chosen;
} Analysis;

static void
free_analysis(gpointer input)
{
  Analysis *analysis = input;

  g_clear_pointer(&analysis->layout, fw_layout_free);
  g_clear_error(&analysis->why_none);
  g_ptr_array_unref(analysis->choices);
  g_ptr_array_unref(analysis->labels);
  fw_selection_unref(analysis->selection);
  g_free(analysis);
}

/* Lists the costliest objects that have a layout. @shown, which may be NULL, is listed even if it
 * is not one of them. */
static void
list_choices(Analysis *analysis, const FwSelection *selection, const char *shown)
{
  g_autoptr(GArray) objects = fw_layout_objects_list(selection);

  for (guint i = 0; i < MIN(objects->len, MAX_CHOICES); i++) {
    const FwLayoutObject *object = &g_array_index(objects, FwLayoutObject, i);
    g_autofree char *name = fw_printable(object->data->object);
    g_autofree char *share = fw_format_share(object->cost, selection->cost);

    g_ptr_array_add(analysis->choices, (gpointer)object->data->object);
    g_ptr_array_add(analysis->labels, g_strdup_printf("%s · %s", share, name));
  }
  /* A profile interns its strings. */
  if (shown && !g_ptr_array_find(analysis->choices, shown, &analysis->chosen)) {
    analysis->chosen = analysis->choices->len;
    g_ptr_array_add(analysis->choices, (gpointer)shown);
    g_ptr_array_add(analysis->labels, fw_printable(shown));
  }
}

static gpointer
analyse(gpointer input, GCancellable *cancellable, GError **error)
{
  Analysis *analysis = input;
  g_autoptr(FwSelection) selection = fw_selection_for_memory(analysis->selection);
  const char *shown = analysis->options.object;

  analysis->layout = fw_layout_new(selection, analysis->options, &analysis->why_none);
  if (analysis->layout)
    shown = analysis->layout->object.data->object;
  list_choices(analysis, selection, shown);
  return analysis;
}

static void
fill_chooser(FwLayoutView *self, const Analysis *analysis)
{
  g_autoptr(GtkStringList) labels = gtk_string_list_new(NULL);

  for (guint i = 0; i < analysis->labels->len; i++)
    gtk_string_list_append(labels, analysis->labels->pdata[i]);
  self->choices = g_ptr_array_ref(analysis->choices);
  self->is_filling_chooser = TRUE;
  gtk_drop_down_set_model(self->chooser, G_LIST_MODEL(labels));
  gtk_drop_down_set_selected(self->chooser, analysis->chosen);
  self->is_filling_chooser = FALSE;
  gtk_widget_set_visible(GTK_WIDGET(self->chooser), self->choices->len > 0);
}

static void
fit_height(FwLayoutView *self)
{
  int width = gtk_widget_get_width(GTK_WIDGET(self->canvas));

  if (self->layout && width > 0)
    gtk_drawing_area_set_content_height(GTK_DRAWING_AREA(self->canvas),
                                        (int)ceil(fw_layout_height(self->layout, width)));
}

static void
on_resized_idle(gpointer view)
{
  FwLayoutView *self = view;

  self->resizing = 0;
  fit_height(self);
}

/* The notes wrap, so the height follows the width. It cannot change while sizes are being given. */
static void
on_resized(FwLayoutView *self)
{
  if (self->resizing == 0)
    self->resizing = g_idle_add_once(on_resized_idle, self);
}

static void
forget_layout(FwLayoutView *self)
{
  g_clear_pointer(&self->listed, g_array_unref);
  g_clear_pointer(&self->choices, g_ptr_array_unref);
  g_clear_pointer(&self->layout, fw_layout_free);
}

static void
show_analysis(gpointer owner, gpointer result, const GError *error)
{
  FwLayoutView *self = owner;
  Analysis *analysis = result;

  forget_layout(self);
  fw_canvas_repaint(self->canvas);
  fill_chooser(self, analysis);
  if (!analysis->layout) {
    g_autofree char *reason = fw_in_dialog_words(analysis->why_none->message);
    g_autofree char *markup = g_markup_escape_text(reason, -1);

    adw_status_page_set_description(self->reason, markup);
    gtk_stack_set_visible_child_name(self->stack, "none");
    return;
  }
  self->layout = g_steal_pointer(&analysis->layout);
  self->listed = fw_layout_listed_rows(self->layout);
  self->cursor = MIN(self->cursor, self->listed->len - 1);
  fit_height(self);
  gtk_stack_set_visible_child_name(self->stack, "layout");
}

static void
refresh(gpointer view, FwSelection *selection)
{
  static const FwWork work = {.run = analyse, .done = show_analysis, .free_input = free_analysis};
  FwLayoutView *self = view;
  Analysis *analysis = g_new(Analysis, 1);

  *analysis = (Analysis){
      .selection = fw_selection_ref(selection),
      .options = fw_layout_view_get_options(self),
      .choices = g_ptr_array_new(),
      .labels = g_ptr_array_new_with_free_func(g_free),
  };
  self->is_stale = FALSE;
  fw_work_start(&self->analysing, &work, self, analysis);
}

static void
refresh_if_stale(FwLayoutView *self)
{
  if (self->is_stale && gtk_widget_get_mapped(GTK_WIDGET(self)))
    refresh(self, fw_document_get_selection(self->document));
}

static void
show_object(FwLayoutView *self, const char *name)
{
  if (!self->document || name == self->wanted)
    return;
  self->wanted = name;
  self->cursor = 0;
  self->is_stale = TRUE;
  gtk_adjustment_set_value(gtk_scrolled_window_get_vadjustment(self->scroller), 0);
  refresh_if_stale(self);
}

static void
arrive(gpointer view, const FwPlace *place)
{
  FwLayoutView *self = view;
  const FwProfile *profile = fw_document_get_selection(self->document)->profile;

  if (!place->is_link || !place->object)
    return;
  /* The place's own copy of the name does not last. */
  for (guint32 row = 1; row < profile->n_data; row++) {
    if (strcmp(profile->data[row].object, place->object) == 0) {
      show_object(self, profile->data[row].object);
      return;
    }
  }
}

void
fw_layout_view_set_document(FwLayoutView *self, FwDocument *document)
{
  self->document = document;
  fw_document_watch(document, self, refresh);
  fw_document_follow(document, self, arrive);
}

void
fw_layout_view_follow(FwLayoutView *self, const FwTable *objects, guint row)
{
  FwCell cells[FW_MAX_COLUMNS];

  objects->kind->get_row(objects, row, cells);
  for (guint i = 0; objects->kind->columns[i].key; i++)
    if (strcmp(objects->kind->columns[i].key, "data_object") == 0)
      show_object(self, cells[i].text);
}

static void
on_chosen(FwLayoutView *self)
{
  guint index = gtk_drop_down_get_selected(self->chooser);

  if (!self->is_filling_chooser && self->choices && index < self->choices->len)
    show_object(self, self->choices->pdata[index]);
}

/* A field without samples would leave nothing to show. */
static void
narrow_to_row(FwLayoutView *self, guint row)
{
  g_autofree char *clause = fw_layout_row_clause(self->layout, row);

  if (clause && fw_layout_row(self->layout, row)->all.samples > 0)
    fw_canvas_narrow(self->canvas, clause);
}

static void
pick(gpointer owner, const cairo_rectangle_t *click)
{
  FwLayoutView *self = owner;
  const FwBox *box = fw_canvas_box_at(self->canvas, click->x, click->y);

  if (box && self->layout)
    narrow_to_row(self, box->item);
}

static guint
get_cursor_row(FwLayoutView *self)
{
  return g_array_index(self->listed, guint, self->cursor);
}

/* An @index beyond either end counts as that end. */
static void
move_cursor(FwLayoutView *self, int index)
{
  g_autofree char *text = NULL;
  const FwBox *box;

  self->cursor = CLAMP(index, 0, (int)self->listed->len - 1);
  text = fw_layout_row_explain(self->layout, get_cursor_row(self));
  g_signal_emit_by_name(self, "explained", text);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->canvas), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                 text, -1);
  box = fw_canvas_box_of(self->canvas, get_cursor_row(self));
  if (box)
    gtk_adjustment_clamp_page(gtk_scrolled_window_get_vadjustment(self->scroller),
                              self->cursor == 0 ? 0 : box->y, box->y + box->height);
  gtk_widget_queue_draw(GTK_WIDGET(self->canvas));
}

static gboolean
on_key(FwLayoutView *self, guint key, guint code, GdkModifierType modifiers)
{
  if (!self->layout || (modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK)))
    return FALSE;
  switch (key) {
  case GDK_KEY_Up:
    move_cursor(self, (int)self->cursor - 1);
    return TRUE;
  case GDK_KEY_Down:
    move_cursor(self, (int)self->cursor + 1);
    return TRUE;
  case GDK_KEY_Home:
    move_cursor(self, 0);
    return TRUE;
  case GDK_KEY_End:
    move_cursor(self, G_MAXINT);
    return TRUE;
  case GDK_KEY_Return:
  case GDK_KEY_KP_Enter:
    narrow_to_row(self, get_cursor_row(self));
    return TRUE;
  default:
    return FALSE;
  }
}

static void
paint(gpointer owner, FwPen *pen, double width, double height)
{
  FwLayoutView *self = owner;

  if (self->layout)
    fw_layout_paint(self->layout, pen, width);
}

static char *
explain(gpointer owner, guint32 row)
{
  return fw_layout_row_explain(FW_LAYOUT_VIEW(owner)->layout, row);
}

static void
paint_cursor(gpointer owner, FwPen *pen, double width, double height)
{
  FwLayoutView *self = owner;

  if (self->layout && gtk_widget_has_visible_focus(GTK_WIDGET(self->canvas)))
    fw_pen_outline(pen, pen->accent, fw_canvas_box_of(self->canvas, get_cursor_row(self)));
}

/* The name of a heap site can be wider than any window. */
static void
set_up_choice(GtkListItemFactory *factory, GtkListItem *item)
{
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END,
                                  "max-width-chars", MAX_CHOICE_CHARS, NULL);

  gtk_list_item_set_child(item, label);
}

static void
bind_choice(GtkListItemFactory *factory, GtkListItem *item)
{
  GtkLabel *label = GTK_LABEL(gtk_list_item_get_child(item));
  const char *text = gtk_string_object_get_string(gtk_list_item_get_item(item));

  gtk_label_set_text(label, text);
  gtk_label_set_width_chars(label, (int)MIN(g_utf8_strlen(text, -1), UNCUT_CHOICE_CHARS));
}

static void
dispose(GObject *object)
{
  FwLayoutView *self = FW_LAYOUT_VIEW(object);

  self->document = NULL;
  self->is_stale = FALSE;
  fw_work_cancel(&self->analysing);
  g_clear_handle_id(&self->resizing, g_source_remove);
  forget_layout(self);
  G_OBJECT_CLASS(fw_layout_view_parent_class)->dispose(object);
}

static void
fw_layout_view_class_init(FwLayoutViewClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  g_signal_new("explained", FW_TYPE_LAYOUT_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 1, G_TYPE_STRING);
  g_type_ensure(FW_TYPE_CANVAS);
  FW_TEMPLATE("memory/layout-view.ui");
  FW_CHILD(FwLayoutView, stack);
  FW_CHILD(FwLayoutView, chooser);
  FW_CHILD(FwLayoutView, scroller);
  FW_CHILD(FwLayoutView, canvas);
  FW_CHILD(FwLayoutView, reason);
  FW_CALLBACK(refresh_if_stale);
  FW_CALLBACK(gtk_widget_queue_draw);
  FW_CALLBACK(on_chosen);
  FW_CALLBACK(on_resized);
  FW_CALLBACK(on_key);
  FW_CALLBACK(set_up_choice);
  FW_CALLBACK(bind_choice);
}

static void
fw_layout_view_init(FwLayoutView *self)
{
  static const FwPainter painter = {
      .paint = paint, .explain = explain, .overlay = paint_cursor, .pick = pick};

  gtk_widget_init_template(GTK_WIDGET(self));
  fw_canvas_set_painter(self->canvas, &painter, self);
}
