/* The list is a popover that takes no grab, so that keys and clicks keep going where the user aims
 * them. In return it has to close itself, and so it watches the focus and the window's clicks.
 *
 * GtkEntryCompletion will not do: in GTK 4.8 its list cannot be clicked, and it offers nothing for
 * an empty entry. */
#include "ui/common/completion.h"

#include "ui/common/suggestion-list.h"

#define COMPLETION_KEY "fw-completion"
#define ROWS_IN_A_PAGE 8

typedef struct {
  GtkEntry *entry; /* owns this struct */
  FwSuggestMode mode;
  FwSuggestFunc func;
  gpointer data;

  /* These are NULL until the list first opens, and again once the entry is out of sight. */
  FwSuggestionList *list;
  GtkEventController *window_events;

  GPtrArray *suggestions; /* one for each row of @list; NULL while it is closed */
  char *problem;
  guint update; /* the idle source that will fill the list, or 0 */
  gboolean is_browsing;
  gboolean is_typing; /* the last input was a key that edits, so a change is the user's */
} Completion;

static void choose_selected(Completion *self, gboolean may_activate);

static gboolean
is_open(const Completion *self)
{
  return self->suggestions != NULL;
}

static void
close_list(Completion *self)
{
  g_clear_handle_id(&self->update, g_source_remove);
  self->is_typing = FALSE;
  if (!is_open(self))
    return;
  g_clear_pointer(&self->suggestions, g_ptr_array_unref);
  fw_suggestion_list_hide(self->list);
}

/* The pointer */

static gboolean
is_on_list(const Completion *self, GdkEvent *event)
{
  return gdk_event_get_surface(event) == gtk_native_get_surface(GTK_NATIVE(self->list));
}

static gboolean
is_on_entry(const Completion *self, GdkEvent *event)
{
  GtkNative *native = gtk_widget_get_native(GTK_WIDGET(self->entry));
  double x, y, margin_x, margin_y;
  graphene_rect_t bounds;

  if (gdk_event_get_surface(event) != gtk_native_get_surface(native) ||
      !gdk_event_get_position(event, &x, &y) ||
      !gtk_widget_compute_bounds(GTK_WIDGET(self->entry), GTK_WIDGET(native), &bounds))
    return FALSE;
  gtk_native_get_surface_transform(native, &margin_x, &margin_y);
  return graphene_rect_contains_point(
      &bounds, &GRAPHENE_POINT_INIT((float)(x - margin_x), (float)(y - margin_y)));
}

static gboolean
on_window_event(Completion *self, GdkEvent *event)
{
  GdkEventType type = gdk_event_get_event_type(event);
  gboolean is_press = type == GDK_BUTTON_PRESS || type == GDK_TOUCH_BEGIN;

  if (!is_open(self) || is_on_list(self, event))
    return GDK_EVENT_PROPAGATE;
  if (type == GDK_SCROLL || (is_press && !is_on_entry(self, event)))
    close_list(self);
  return GDK_EVENT_PROPAGATE;
}

static void
on_list_clicked(Completion *self)
{
  if (is_open(self))
    choose_selected(self, TRUE);
}

/* The list */

static void
make_list(Completion *self)
{
  GtkRoot *window = gtk_widget_get_root(GTK_WIDGET(self->entry));

  self->list = fw_suggestion_list_new(self->entry);
  g_signal_connect_swapped(self->list, "clicked", G_CALLBACK(on_list_clicked), self);

  self->window_events = gtk_event_controller_legacy_new();
  gtk_event_controller_set_propagation_phase(self->window_events, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped(self->window_events, "event", G_CALLBACK(on_window_event), self);
  gtk_widget_add_controller(GTK_WIDGET(window), self->window_events);
  g_signal_connect_swapped(window, "notify::is-active", G_CALLBACK(close_list), self);
}

static void
remove_list(Completion *self)
{
  GtkWidget *window;

  close_list(self);
  if (!self->list)
    return;
  window = gtk_event_controller_get_widget(self->window_events);
  g_signal_handlers_disconnect_by_data(window, self);
  gtk_widget_remove_controller(window, g_steal_pointer(&self->window_events));
  gtk_widget_unparent(GTK_WIDGET(self->list));
  self->list = NULL;
}

/* Takes over @suggestions. */
static void
show_list(Completion *self, GPtrArray *suggestions)
{
  if (!self->list)
    make_list(self);
  g_clear_pointer(&self->suggestions, g_ptr_array_unref);
  self->suggestions = suggestions;
  fw_suggestion_list_show(self->list, suggestions, self->problem);
}

static gboolean
only_repeats(const GPtrArray *suggestions, const char *text)
{
  const FwSuggestion *only = suggestions->len == 1 ? suggestions->pdata[0] : NULL;

  return only && strlen(only->text) == only->replaced.end - only->replaced.start &&
         g_str_has_prefix(text + only->replaced.start, only->text);
}

static void
update_now(Completion *self)
{
  GtkEditable *editable = GTK_EDITABLE(self->entry);
  const char *text = gtk_editable_get_text(editable);
  FwSuggestQuery query = {
      .text = text,
      .cursor = g_utf8_offset_to_pointer(text, gtk_editable_get_position(editable)) - text,
      .is_browsing = self->is_browsing,
  };
  g_autoptr(GPtrArray) suggestions = self->func(&query, self->data);

  g_clear_handle_id(&self->update, g_source_remove);
  if (only_repeats(suggestions, text))
    g_ptr_array_set_size(suggestions, 0);
  if (gtk_widget_get_mapped(GTK_WIDGET(self->entry)) && (suggestions->len > 0 || self->problem))
    show_list(self, g_steal_pointer(&suggestions));
  else
    close_list(self);
}

static gboolean
on_idle(gpointer data)
{
  Completion *self = data;

  self->update = 0;
  update_now(self);
  return G_SOURCE_REMOVE;
}

/* An entry reports a change before it has moved its cursor, so the list waits a moment. */
static void
update_soon(Completion *self)
{
  if (self->update == 0)
    self->update = g_idle_add_full(G_PRIORITY_HIGH_IDLE, on_idle, self, NULL);
}

static void
choose_selected(Completion *self, gboolean may_activate)
{
  GtkEditable *editable = GTK_EDITABLE(self->entry);
  g_autoptr(GPtrArray) kept = g_ptr_array_ref(self->suggestions);
  const FwSuggestion *chosen = kept->pdata[fw_suggestion_list_get_selected(self->list)];
  const char *text = gtk_editable_get_text(editable);
  int start, end;
  gboolean ends_text;

  /* The text has changed since the rows were made. */
  if (self->update != 0)
    return;
  start = (int)g_utf8_pointer_to_offset(text, text + chosen->replaced.start);
  end = (int)g_utf8_pointer_to_offset(text, text + chosen->replaced.end);
  ends_text = text[chosen->replaced.end] == '\0';

  gtk_editable_delete_text(editable, start, end);
  gtk_editable_insert_text(editable, chosen->text, -1, &start);
  gtk_editable_set_position(editable, start);
  if (chosen->continues) {
    update_soon(self);
    return;
  }
  close_list(self);
  if (may_activate && ends_text && self->mode == FW_SUGGEST_ACTIVATES)
    g_signal_emit_by_name(self->entry, "activate");
}

/* The keyboard */

/* Above the first row is the entry, where no row is selected. */
static void
move_selection(Completion *self, int step)
{
  int index = fw_suggestion_list_get_selected(self->list) + step;

  fw_suggestion_list_select(self->list, MIN(index, (int)self->suggestions->len - 1));
}

/* How many rows @key moves the selection by; 0 for most keys. */
static int
step_of_key(guint key)
{
  switch (key) {
  case GDK_KEY_Down:
  case GDK_KEY_KP_Down:
    return 1;
  case GDK_KEY_Up:
  case GDK_KEY_KP_Up:
    return -1;
  case GDK_KEY_Page_Down:
    return ROWS_IN_A_PAGE;
  case GDK_KEY_Page_Up:
    return -ROWS_IN_A_PAGE;
  default:
    return 0;
  }
}

static gboolean
on_step(Completion *self, int step)
{
  if (!is_open(self) && step == 1) {
    self->is_browsing = TRUE;
    update_now(self);
  }
  if (!is_open(self))
    return GDK_EVENT_PROPAGATE;
  move_selection(self, step);
  return GDK_EVENT_STOP;
}

/* Enter, Tab and Escape. Unless they have work in the list, they keep their usual meaning. */
static gboolean
on_ending_key(Completion *self, guint key)
{
  gboolean was_open = is_open(self);

  if (was_open && key != GDK_KEY_Escape && fw_suggestion_list_get_selected(self->list) >= 0) {
    choose_selected(self, key != GDK_KEY_Tab);
    return GDK_EVENT_STOP;
  }
  close_list(self);
  return was_open && key == GDK_KEY_Escape;
}

static gboolean
on_key(Completion *self, guint key, guint code, GdkModifierType modifiers)
{
  gboolean is_shortcut = (modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK)) != 0;
  gboolean is_ending = key == GDK_KEY_Return || key == GDK_KEY_KP_Enter || key == GDK_KEY_Tab ||
                       key == GDK_KEY_Escape;
  int step = step_of_key(key);

  if (step == 0 && !is_ending) {
    self->is_typing = !is_shortcut;
    return GDK_EVENT_PROPAGATE;
  }
  /* Keys that come quickly are all handled before the idle source. */
  if (self->update != 0)
    update_now(self);
  return is_ending ? on_ending_key(self, key) : on_step(self, step);
}

/* The entry */

static void
on_changed(Completion *self)
{
  if (!self->is_typing && !is_open(self))
    return;
  self->is_browsing = FALSE;
  update_soon(self);
}

static void
on_cursor_moved(Completion *self)
{
  if (is_open(self))
    update_soon(self);
}

/* A gesture would be cancelled by the entry's own, so this looks at the bare events. */
static gboolean
on_entry_event(Completion *self, GdkEvent *event)
{
  GdkEventType type = gdk_event_get_event_type(event);
  gboolean is_click =
      type == GDK_TOUCH_END ||
      (type == GDK_BUTTON_RELEASE && gdk_button_event_get_button(event) == GDK_BUTTON_PRIMARY);
  gboolean was_open = is_open(self);

  if (!is_click || !is_on_entry(self, event))
    return GDK_EVENT_PROPAGATE;
  close_list(self);
  if (was_open || gtk_editable_get_selection_bounds(GTK_EDITABLE(self->entry), NULL, NULL))
    return GDK_EVENT_PROPAGATE;

  /* A click on one of the entry's icons leaves the focus where it was. */
  gtk_entry_grab_focus_without_selecting(self->entry);
  self->is_browsing = TRUE;
  update_soon(self);
  return GDK_EVENT_PROPAGATE;
}

static void
add_entry_controller(Completion *self, GtkEventController *controller, const char *signal,
                     GCallback handler)
{
  gtk_event_controller_set_propagation_phase(controller, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped(controller, signal, handler, self);
  gtk_widget_add_controller(GTK_WIDGET(self->entry), controller);
}

static void
free_completion(gpointer data)
{
  Completion *self = data;

  g_clear_handle_id(&self->update, g_source_remove);
  g_free(self->problem);
  g_free(self);
}

void
fw_entry_suggest(GtkEntry *entry, FwSuggestMode mode, FwSuggestFunc func, gpointer data)
{
  Completion *self = g_new(Completion, 1);

  *self = (Completion){.entry = entry, .mode = mode, .func = func, .data = data};
  g_object_set_data_full(G_OBJECT(entry), COMPLETION_KEY, self, free_completion);
  gtk_accessible_update_property(GTK_ACCESSIBLE(entry), GTK_ACCESSIBLE_PROPERTY_AUTOCOMPLETE,
                                 GTK_ACCESSIBLE_AUTOCOMPLETE_LIST, -1);

  add_entry_controller(self, gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key));
  add_entry_controller(self, gtk_event_controller_legacy_new(), "event",
                       G_CALLBACK(on_entry_event));
  add_entry_controller(self, gtk_event_controller_focus_new(), "leave", G_CALLBACK(close_list));
  g_signal_connect_swapped(entry, "changed", G_CALLBACK(on_changed), self);
  g_signal_connect_swapped(entry, "notify::cursor-position", G_CALLBACK(on_cursor_moved), self);
  g_signal_connect_data(entry, "unmap", G_CALLBACK(remove_list), self, NULL,
                        G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

void
fw_entry_close_suggestions(GtkEntry *entry)
{
  close_list(g_object_get_data(G_OBJECT(entry), COMPLETION_KEY));
}

void
fw_entry_show_problem(GtkEntry *entry, const char *problem)
{
  Completion *self = g_object_get_data(G_OBJECT(entry), COMPLETION_KEY);

  g_free(self->problem);
  self->problem = g_strdup(problem);
  gtk_accessible_update_property(GTK_ACCESSIBLE(entry), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                 problem ? problem : "", -1);
  if (problem || is_open(self))
    update_soon(self);
}
