#include "ui/filter/event-chooser.h"

#include "analysis/waits/idle.h"
#include "base/text.h"

#define NOT_FOUND G_MAXUINT

struct _FwEventChooser {
  GtkBox parent;

  /* Template */
  GtkWidget *times;
  GtkToggleButton *on_cpu, *waiting, *wall_clock, *heap;
  GtkDropDown *event;
  GtkToggleButton *hide_idle;

  /* Borrowed */
  FwDocument *document;     /* NULL after dispose() */
  const FwEvent *cpu_event; /* what On CPU turns to: the last one that was shown; or NULL */

  /* Owned */
  GPtrArray *listed; /* the events in the menu */
  char *idle_clause; /* NULL until it is known, and if nothing is idle */
  GCancellable *finding_idle;

  gboolean is_following; /* the widgets are being set to what the document has */
};

G_DEFINE_FINAL_TYPE(FwEventChooser, fw_event_chooser, GTK_TYPE_BOX)

static void
on_time(FwEventChooser *self, GtkToggleButton *button)
{
  const FwProfile *profile;

  if (self->is_following || !self->document || !gtk_toggle_button_get_active(button))
    return;
  profile = fw_document_get_selection(self->document)->profile;
  if (button == self->on_cpu)
    fw_document_set_event(self->document, self->cpu_event);
  else if (button == self->heap)
    fw_document_set_event(self->document, profile->heap);
  else
    fw_document_set_event(self->document,
                          button == self->waiting ? profile->waits : profile->wall_clock);
}

static void
on_event(FwEventChooser *self)
{
  guint index = gtk_drop_down_get_selected(self->event);

  if (!self->is_following && self->document && index < self->listed->len)
    fw_document_set_event(self->document, self->listed->pdata[index]);
}

/* Its index among the filter's clauses. */
static guint
find_idle_clause(FwEventChooser *self)
{
  g_autoptr(FwFilter) filter = fw_filter_parse(fw_document_get_filter(self->document), NULL, NULL);
  g_autoptr(GPtrArray) clauses = fw_filter_clauses(filter);

  for (guint i = 0; i < clauses->len; i++) {
    g_autofree char *text = fw_filter_print(clauses->pdata[i]);

    if (g_strcmp0(text, self->idle_clause) == 0)
      return i;
  }
  return NOT_FOUND;
}

static void
show_idle(FwEventChooser *self)
{
  const FwEvent *event = fw_document_get_selection(self->document)->event;

  self->is_following = TRUE;
  gtk_toggle_button_set_active(self->hide_idle, find_idle_clause(self) != NOT_FOUND);
  gtk_widget_set_visible(GTK_WIDGET(self->hide_idle),
                         self->idle_clause && fw_event_has_waits(event));
  self->is_following = FALSE;
}

static void
on_hide_idle(FwEventChooser *self)
{
  if (self->is_following || !self->document)
    return;
  if (!gtk_toggle_button_get_active(self->hide_idle)) {
    fw_document_remove_clause(self->document, find_idle_clause(self));
  } else if (!fw_document_narrow(self->document, self->idle_clause, NULL)) {
    /* The filter would be too long. */
    gtk_widget_error_bell(GTK_WIDGET(self));
    show_idle(self);
  }
}

/* Only a session with waits has the buttons. */
static gboolean
has_own_button(const FwProfile *profile, const FwEvent *event)
{
  return profile->waits && (fw_event_has_waits(event) || event == profile->heap);
}

static void
refresh(gpointer view, FwSelection *selection)
{
  FwEventChooser *self = view;
  const FwEvent *event = selection->event;
  guint index = 0;

  self->is_following = TRUE;
  if (fw_event_has_waits(event)) {
    gtk_toggle_button_set_active(event->is_wall_clock ? self->wall_clock : self->waiting, TRUE);
  } else if (has_own_button(selection->profile, event)) {
    gtk_toggle_button_set_active(self->heap, TRUE);
  } else {
    /* The Watchpoints page turns to its event by itself, which is no choice to come back to. */
    if (!event->watch.access)
      self->cpu_event = event;
    gtk_toggle_button_set_active(self->on_cpu, TRUE);
  }
  if (g_ptr_array_find(self->listed, event, &index))
    gtk_drop_down_set_selected(self->event, index);
  gtk_widget_set_visible(GTK_WIDGET(self->event),
                         self->listed->len > 1 && !has_own_button(selection->profile, event));
  self->is_following = FALSE;
  show_idle(self);
}

static gpointer
find_idle(gpointer profile, GCancellable *cancellable, GError **error)
{
  return fw_idle_clause(profile);
}

static void
on_idle_found(gpointer owner, gpointer clause, const GError *error)
{
  FwEventChooser *self = owner;

  self->idle_clause = clause;
  show_idle(self);
}

static void
list_events(FwEventChooser *self, const FwProfile *profile)
{
  g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);

  for (guint i = 0; i < profile->events->len; i++) {
    FwEvent *event = profile->events->pdata[i];

    if (has_own_button(profile, event))
      continue;
    g_ptr_array_add(self->listed, event);
    gtk_string_list_take(names, fw_printable(event->name));
  }
  gtk_drop_down_set_model(self->event, G_LIST_MODEL(names));
  if (self->listed->len > 0)
    self->cpu_event = profile->clock ? profile->clock : self->listed->pdata[0];
}

static void
disable(GtkToggleButton *button, const char *reason)
{
  gtk_widget_set_sensitive(GTK_WIDGET(button), FALSE);
  gtk_widget_set_tooltip_text(GTK_WIDGET(button), reason);
}

void
fw_event_chooser_set_document(FwEventChooser *self, FwDocument *document)
{
  static const FwWork finding_idle = {
      .run = find_idle,
      .done = on_idle_found,
      .free_input = (GDestroyNotify)fw_profile_unref,
      .free_result = g_free,
  };
  FwProfile *profile = fw_document_get_selection(document)->profile;

  /* Filling the menu selects its first event, which must not reach the document. */
  list_events(self, profile);
  gtk_widget_set_visible(GTK_WIDGET(self), profile->waits || self->listed->len > 1);
  gtk_widget_set_visible(self->times, profile->waits != NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->heap), profile->heap != NULL);
  if (!self->cpu_event)
    disable(self->on_cpu, _("This session has only waits. Record cpu-clock too."));
  if (!profile->wall_clock)
    disable(self->wall_clock,
            _("Waits can be added only to cpu-clock or task-clock. Record one of those too."));

  self->document = document;
  fw_document_watch(document, self, refresh);
  g_signal_connect_object(document, "filter-changed", G_CALLBACK(show_idle), self,
                          G_CONNECT_SWAPPED);
  if (profile->waits)
    fw_work_start(&self->finding_idle, &finding_idle, self, fw_profile_ref(profile));
}

static void
dispose(GObject *object)
{
  FwEventChooser *self = FW_EVENT_CHOOSER(object);

  fw_work_cancel(&self->finding_idle);
  self->document = NULL;
  g_clear_pointer(&self->listed, g_ptr_array_unref);
  g_clear_pointer(&self->idle_clause, g_free);
  G_OBJECT_CLASS(fw_event_chooser_parent_class)->dispose(object);
}

static void
fw_event_chooser_class_init(FwEventChooserClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;

  FW_TEMPLATE("filter/event-chooser.ui");
  FW_CHILD(FwEventChooser, times);
  FW_CHILD(FwEventChooser, on_cpu);
  FW_CHILD(FwEventChooser, waiting);
  FW_CHILD(FwEventChooser, wall_clock);
  FW_CHILD(FwEventChooser, heap);
  FW_CHILD(FwEventChooser, event);
  FW_CHILD(FwEventChooser, hide_idle);
  FW_CALLBACK(on_time);
  FW_CALLBACK(on_event);
  FW_CALLBACK(on_hide_idle);
}

static void
fw_event_chooser_init(FwEventChooser *self)
{
  self->listed = g_ptr_array_new();
  gtk_widget_init_template(GTK_WIDGET(self));
}
