#include "ui/code/source-pane.h"

#include "analysis/code/listing.h"
#include "analysis/code/source-file.h"
#include "base/text.h"
#include "ui/code/heat-gutter.h"

struct _FwSourcePane {
  AdwBin parent;

  /* Template */
  GtkStack *stack;
  GtkSourceView *view;
  GtkSourceBuffer *buffer;
  GtkLabel *path;
  GtkLabel *reason;

  /* Borrowed from the view and the buffer */
  FwHeatGutter *gutter;
  GtkTextTag *marked;

  /* Owned. Each is NULL at first. */
  FwListing *listing;
  char *text; /* what the buffer has */
  char *local_path;
  char *caveat;
  GCancellable *reading;
  guint scrolling;

  FwCodeMark mark;
  gboolean is_reading; /* the buffer does not yet have the mark's file */
  gboolean is_moving;  /* it is not the user who moves the cursor */
};

G_DEFINE_FINAL_TYPE(FwSourcePane, fw_source_pane, ADW_TYPE_BIN)

const char *
fw_source_pane_get_local_path(FwSourcePane *self)
{
  return self->local_path;
}

const char *
fw_source_pane_get_caveat(FwSourcePane *self)
{
  return self->caveat;
}

/* The marked line */

static guint32
line_of_cursor(FwSourcePane *self)
{
  GtkTextBuffer *buffer = GTK_TEXT_BUFFER(self->buffer);
  GtkTextIter cursor;

  gtk_text_buffer_get_iter_at_mark(buffer, &cursor, gtk_text_buffer_get_insert(buffer));
  return gtk_text_iter_get_line(&cursor) + 1;
}

/* With a line or two of context on either side. */
static gboolean
is_in_sight(FwSourcePane *self, const GtkTextIter *line)
{
  GdkRectangle visible;
  int y, height;

  gtk_text_view_get_visible_rect(GTK_TEXT_VIEW(self->view), &visible);
  gtk_text_view_get_line_yrange(GTK_TEXT_VIEW(self->view), line, &y, &height);
  return y - 2 * height >= visible.y && y + 3 * height <= visible.y + visible.height;
}

static void
scroll_to_cursor(FwSourcePane *self)
{
  GtkTextMark *cursor = gtk_text_buffer_get_insert(GTK_TEXT_BUFFER(self->buffer));

  gtk_text_view_scroll_to_mark(GTK_TEXT_VIEW(self->view), cursor, 0, TRUE, 1, 0.5);
}

/* The view measures a new text in idle time, which takes seconds for a long file. Until then the
 * marked line keeps moving, and the view's own scrolling, which is animated, never reaches it. So
 * this follows the line in every frame. The view's idle function has a higher priority than
 * on_measured(), which therefore runs when the measuring is done. */
static gboolean
follow_mark(GtkWidget *widget, GdkFrameClock *clock, gpointer unused)
{
  FwSourcePane *self = FW_SOURCE_PANE(widget);
  GtkAdjustment *scroll = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->view));
  GtkTextIter line;
  int y, height;

  if (self->scrolling == 0)
    return G_SOURCE_REMOVE;
  gtk_text_buffer_get_iter_at_line(GTK_TEXT_BUFFER(self->buffer), &line,
                                   (int)line_of_cursor(self) - 1);
  gtk_text_view_get_line_yrange(GTK_TEXT_VIEW(self->view), &line, &y, &height);
  if (height > 0)
    gtk_adjustment_set_value(scroll, y + (height - gtk_adjustment_get_page_size(scroll)) / 2);
  /* This makes the view measure the lines around the mark before all others. */
  scroll_to_cursor(self);
  return G_SOURCE_CONTINUE;
}

static void
on_measured(gpointer pane)
{
  FwSourcePane *self = pane;

  self->scrolling = 0;
  scroll_to_cursor(self);
}

static void
show_mark(FwSourcePane *self, gboolean is_new_text)
{
  GtkTextBuffer *buffer = GTK_TEXT_BUFFER(self->buffer);
  GtkTextIter start, end;

  gtk_text_buffer_get_bounds(buffer, &start, &end);
  gtk_text_buffer_remove_tag(buffer, self->marked, &start, &end);
  if (self->mark.line == 0 || self->mark.line > (guint32)gtk_text_buffer_get_line_count(buffer))
    return;
  gtk_text_buffer_get_iter_at_line(buffer, &start, (int)self->mark.line - 1);
  end = start;
  gtk_text_iter_forward_line(&end);
  gtk_text_buffer_apply_tag(buffer, self->marked, &start, &end);

  /* The user may be selecting text in this very line. */
  if (!is_new_text && line_of_cursor(self) == self->mark.line)
    return;
  self->is_moving = TRUE;
  gtk_text_buffer_place_cursor(buffer, &start);
  self->is_moving = FALSE;
  if (is_new_text || !is_in_sight(self, &start))
    scroll_to_cursor(self);
  if (is_new_text && self->scrolling == 0) {
    self->scrolling = g_idle_add_once(on_measured, self);
    gtk_widget_add_tick_callback(GTK_WIDGET(self), follow_mark, NULL, NULL);
  }
}

static void
on_cursor_moved(FwSourcePane *self)
{
  if (!self->is_moving && !self->is_reading && self->listing &&
      line_of_cursor(self) != self->mark.line)
    g_signal_emit_by_name(self, "chosen", line_of_cursor(self));
}

/* Reading the file */

typedef struct {
  FwListing *listing; /* a reference, which keeps the path */
  const char *path;
  char *folder;

  FwSourceFile source;
  char *text; /* NULL unless the file may be shown */
} Reading;

static void
free_reading(gpointer input)
{
  Reading *reading = input;

  fw_source_file_clear(&reading->source);
  fw_listing_unref(reading->listing);
  g_free(reading->folder);
  g_free(reading->text);
  g_free(reading);
}

static gpointer
read_file(gpointer input, GCancellable *cancellable, GError **error)
{
  Reading *reading = input;

  fw_source_file_open(&reading->source, reading->listing->selection->profile, reading->folder,
                      reading->path);
  reading->text = fw_source_file_printable(&reading->source);
  return reading;
}

/* The headers of C++ have no ending, or one that C shares or that GtkSourceView does not know. */
static GtkSourceLanguage *
guess_language(const char *path)
{
  GtkSourceLanguageManager *languages = gtk_source_language_manager_get_default();

  if (strstr(path, "/c++/") || g_str_has_suffix(path, ".h") || g_str_has_suffix(path, ".tcc"))
    return gtk_source_language_manager_get_language(languages, "cpp");
  return gtk_source_language_manager_guess_language(languages, path, NULL);
}

static void
show_text(FwSourcePane *self, Reading *reading)
{
  gboolean is_new = g_strcmp0(reading->text, self->text) != 0;
  g_autofree char *path = fw_printable(reading->source.local_path);

  gtk_label_set_text(self->path, path);
  if (is_new) {
    g_free(self->text);
    self->text = g_steal_pointer(&reading->text);
    gtk_text_buffer_set_text(GTK_TEXT_BUFFER(self->buffer), self->text, -1);
    gtk_source_buffer_set_language(self->buffer, guess_language(reading->path));
  }
  fw_heat_gutter_show(self->gutter, self->listing, self->mark.file);
  gtk_stack_set_visible_child_name(self->stack, "text");
  show_mark(self, is_new);
}

static void
show_reading(gpointer owner, gpointer result, const GError *error)
{
  FwSourcePane *self = owner;
  Reading *reading = result;
  g_autofree char *explanation = fw_source_file_explain(&reading->source);

  g_clear_pointer(&self->caveat, g_free);
  if (reading->text) {
    self->caveat = g_steal_pointer(&explanation);
    show_text(self, reading);
  } else {
    gtk_label_set_text(self->reason, explanation);
    gtk_stack_set_visible_child_name(self->stack, "none");
  }
  self->is_reading = FALSE;
  g_free(self->local_path);
  self->local_path = g_steal_pointer(&reading->source.local_path);
  g_signal_emit_by_name(self, "loaded");
}

void
fw_source_pane_show(FwSourcePane *self, FwListing *listing, FwCodeMark mark, const char *folder)
{
  static const FwWork work = {.run = read_file, .done = show_reading, .free_input = free_reading};
  gboolean is_same_file = listing == self->listing && mark.file == self->mark.file;
  Reading *reading;

  self->mark = mark;
  if (is_same_file) {
    if (!self->is_reading)
      show_mark(self, FALSE);
    return;
  }
  reading = g_new(Reading, 1);
  *reading = (Reading){
      .listing = fw_listing_ref(listing),
      .path = mark.file,
      .folder = g_strdup(folder),
  };
  g_clear_pointer(&self->listing, fw_listing_unref);
  self->listing = fw_listing_ref(listing);
  self->is_reading = TRUE;
  fw_work_start(&self->reading, &work, self, reading);
}

/* The widget */

static void
follow_style(FwSourcePane *self)
{
  gboolean is_dark = adw_style_manager_get_dark(adw_style_manager_get_default());
  GtkSourceStyleScheme *scheme = gtk_source_style_scheme_manager_get_scheme(
      gtk_source_style_scheme_manager_get_default(), is_dark ? "Adwaita-dark" : "Adwaita");

  gtk_source_buffer_set_style_scheme(self->buffer, scheme);
  g_object_set(self->marked, "paragraph-background",
               is_dark ? "rgba(120, 174, 237, 0.25)" : "rgba(28, 113, 216, 0.2)", NULL);
}

static void
dispose(GObject *object)
{
  FwSourcePane *self = FW_SOURCE_PANE(object);

  fw_work_cancel(&self->reading);
  g_clear_pointer(&self->listing, fw_listing_unref);
  g_clear_handle_id(&self->scrolling, g_source_remove);
  g_clear_pointer(&self->caveat, g_free);
  g_clear_pointer(&self->text, g_free);
  g_clear_pointer(&self->local_path, g_free);
  G_OBJECT_CLASS(fw_source_pane_parent_class)->dispose(object);
}

static void
fw_source_pane_class_init(FwSourcePaneClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  g_signal_new("chosen", FW_TYPE_SOURCE_PANE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               1, G_TYPE_UINT);
  g_signal_new("loaded", FW_TYPE_SOURCE_PANE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               0);

  gtk_source_init();
  FW_TEMPLATE("code/source-pane.ui");
  FW_CHILD(FwSourcePane, stack);
  FW_CHILD(FwSourcePane, view);
  FW_CHILD(FwSourcePane, buffer);
  FW_CHILD(FwSourcePane, path);
  FW_CHILD(FwSourcePane, reason);
  FW_CALLBACK(on_cursor_moved);
}

static void
fw_source_pane_init(FwSourcePane *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  self->marked = gtk_text_buffer_create_tag(GTK_TEXT_BUFFER(self->buffer), "marked", NULL);
  self->gutter = g_object_new(FW_TYPE_HEAT_GUTTER, NULL);
  gtk_source_gutter_insert(gtk_source_view_get_gutter(self->view, GTK_TEXT_WINDOW_LEFT),
                           GTK_SOURCE_GUTTER_RENDERER(self->gutter),
                           GTK_SOURCE_VIEW_GUTTER_POSITION_LINES - 1);
  g_signal_connect_object(adw_style_manager_get_default(), "notify::dark", G_CALLBACK(follow_style),
                          self, G_CONNECT_SWAPPED);
  follow_style(self);
}
