#include "ui/record/event-card.h"

#include "events/catalog.h"
#include "events/parse.h"
#include "ui/common/scrolling.h"
#include "ui/filter/filter-builder.h"

/* The search shows no more events than this. */
#define MAX_CHOICES 60
/* The period that is offered for an event that counts nanoseconds. */
#define CLOCK_PERIOD_NS 1000000

/* The items of the menu that says what the rate means. */
enum { RATE_IS_FREQUENCY, RATE_IS_PERIOD };

struct _FwEventCard {
  GtkBox parent;

  /* Template */
  GtkEntry *name;
  GtkSpinButton *rate;
  GtkDropDown *rate_kind;
  GtkLabel *help;
  GtkExpander *expander; /* holds @builder */
  FwFilterBuilder *builder;
  GtkPopover *popover; /* holds @search and @choices */
  GtkEditable *search;
  GtkListBox *choices;

  /* Owned */
  GPtrArray *pmus;    /* NULL while the template is built */
  GPtrArray *catalog; /* FwCatalogEntry */
  FwEventSpec *spec;  /* NULL while the name is not valid; the builder borrows it */
  char *default_name;

  gboolean has_bpf;
};

G_DEFINE_FINAL_TYPE(FwEventCard, fw_event_card, GTK_TYPE_BOX)

static const char *
typed_name(FwEventCard *self)
{
  return gtk_editable_get_text(GTK_EDITABLE(self->name));
}

static gboolean
rate_is_frequency(FwEventCard *self)
{
  return gtk_drop_down_get_selected(self->rate_kind) == RATE_IS_FREQUENCY;
}

/* NULL if the catalog does not describe the event. */
static const char *
find_help(const GPtrArray *catalog, const char *name)
{
  for (guint i = 0; i < catalog->len; i++) {
    const FwCatalogEntry *entry = catalog->pdata[i];

    if (g_ascii_strcasecmp(entry->name, name) == 0)
      return *entry->help ? entry->help : NULL;
  }
  return NULL;
}

static void
on_name(FwEventCard *self)
{
  /* The builder borrows the old event until it is given the new one. */
  FwEventSpec *old_spec = self->spec;
  g_autoptr(GError) error = NULL;

  self->spec = fw_event_parse(typed_name(self), self->pmus, &error);
  fw_label_show(self->help, error ? error->message : find_help(self->catalog, typed_name(self)));
  fw_set_css_class(self->help, "error", error != NULL);
  fw_set_css_class(self->help, "dim-label", error == NULL);

  if (self->spec && self->spec->tracepoint)
    gtk_drop_down_set_selected(self->rate_kind, RATE_IS_PERIOD);
  fw_filter_builder_set_event(self->builder, self->spec, self->has_bpf);
  g_clear_pointer(&old_spec, fw_event_spec_free);
}

static double
usual_rate(FwEventCard *self)
{
  if (rate_is_frequency(self))
    return FW_DEFAULT_FREQUENCY;
  if (self->spec && self->spec->unit)
    return CLOCK_PERIOD_NS;
  return 1;
}

static void
on_rate_kind(FwEventCard *self)
{
  if (self->pmus)
    gtk_spin_button_set_value(self->rate, usual_rate(self));
}

static void
on_filter(FwEventCard *self)
{
  const char *text = fw_filter_builder_get_text(self->builder);

  gtk_expander_set_label(self->expander, *text ? _("Filter (set)") : _("Filter"));
}

static GtkWidget *
new_choice(const FwCatalogEntry *entry)
{
  g_autofree char *subtitle = g_markup_escape_text(*entry->help ? entry->help : entry->kind, -1);

  return g_object_new(ADW_TYPE_ACTION_ROW, "title", entry->name, "subtitle", subtitle,
                      "subtitle-lines", 2, "activatable", TRUE, NULL);
}

static void
on_search(FwEventCard *self)
{
  const char *wanted = gtk_editable_get_text(self->search);
  guint n_choices = 0;

  fw_list_box_clear(self->choices);
  for (guint i = 0; i < self->catalog->len && n_choices < MAX_CHOICES; i++) {
    const FwCatalogEntry *entry = self->catalog->pdata[i];

    if (strcasestr(entry->name, wanted) || strcasestr(entry->help, wanted)) {
      gtk_list_box_append(self->choices, new_choice(entry));
      n_choices++;
    }
  }
}

static void
on_chosen(FwEventCard *self, AdwPreferencesRow *row)
{
  gtk_editable_set_text(GTK_EDITABLE(self->name), adw_preferences_row_get_title(row));
  gtk_popover_popdown(self->popover);
}

static void
on_remove(FwEventCard *self)
{
  gtk_box_remove(GTK_BOX(gtk_widget_get_parent(GTK_WIDGET(self))), GTK_WIDGET(self));
}

FwEventCard *
fw_event_card_new(GPtrArray *pmus, GPtrArray *catalog, const char *name)
{
  FwEventCard *self = g_object_new(FW_TYPE_EVENT_CARD, NULL);
  g_autoptr(FwEventSpec) default_event = fw_event_default(pmus);

  self->pmus = g_ptr_array_ref(pmus);
  self->catalog = g_ptr_array_ref(catalog);
  self->default_name = g_strdup(default_event->name);
  self->has_bpf = TRUE;
  gtk_editable_set_text(GTK_EDITABLE(self->name), name ? name : default_event->name);
  return self;
}

void
fw_event_card_set_has_bpf(FwEventCard *self, gboolean has_bpf)
{
  self->has_bpf = has_bpf;
  on_name(self);
}

static void
apply_rate(FwEventCard *self, FwEventSpec *event)
{
  guint64 rate = (guint64)gtk_spin_button_get_value(self->rate);

  if (rate_is_frequency(self))
    fw_event_default_rate(event, rate, 0);
  else
    fw_event_default_rate(event, 0, rate);
}

gboolean
fw_event_card_fill_plan(FwEventCard *self, FwPlan *plan, GError **error)
{
  GPtrArray *events = plan->request->events;
  guint first_added = events->len;
  const char *filter = fw_filter_builder_get_text(self->builder);
  gboolean is_default = strcmp(typed_name(self), self->default_name) == 0;

  /* This reads a number that was typed but not yet confirmed. */
  gtk_spin_button_update(self->rate);

  /* The name may be a list of several events. */
  if (!fw_plan_add_events(plan, is_default ? NULL : typed_name(self), self->pmus, error))
    return FALSE;
  for (guint i = first_added; i < events->len; i++) {
    apply_rate(self, events->pdata[i]);
    if (!fw_plan_add_filter(events->pdata[i], filter, error)) {
      gtk_expander_set_expanded(self->expander, TRUE);
      return FALSE;
    }
  }
  return TRUE;
}

GVariant *
fw_event_card_save(FwEventCard *self)
{
  return g_variant_new("(sdus)", typed_name(self), gtk_spin_button_get_value(self->rate),
                       gtk_drop_down_get_selected(self->rate_kind),
                       fw_filter_builder_get_text(self->builder));
}

void
fw_event_card_restore(FwEventCard *self, GVariant *saved)
{
  const char *name, *filter;
  double rate;
  guint kind;

  g_variant_get(saved, "(&sdu&s)", &name, &rate, &kind, &filter);
  gtk_editable_set_text(GTK_EDITABLE(self->name), name);
  gtk_drop_down_set_selected(self->rate_kind, MIN(kind, RATE_IS_PERIOD));
  gtk_spin_button_set_value(self->rate, rate);
  fw_filter_builder_set_text(self->builder, filter);
  gtk_expander_set_expanded(self->expander, *filter != '\0');
  on_filter(self);
}

static void
finalize(GObject *object)
{
  FwEventCard *self = FW_EVENT_CARD(object);

  g_ptr_array_unref(self->pmus);
  g_ptr_array_unref(self->catalog);
  g_clear_pointer(&self->spec, fw_event_spec_free);
  g_free(self->default_name);
  G_OBJECT_CLASS(fw_event_card_parent_class)->finalize(object);
}

static void
fw_event_card_class_init(FwEventCardClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = finalize;

  g_type_ensure(FW_TYPE_FILTER_BUILDER);
  FW_TEMPLATE("record/event-card.ui");
  FW_CHILD(FwEventCard, name);
  FW_CHILD(FwEventCard, rate);
  FW_CHILD(FwEventCard, rate_kind);
  FW_CHILD(FwEventCard, help);
  FW_CHILD(FwEventCard, expander);
  FW_CHILD(FwEventCard, builder);
  FW_CHILD(FwEventCard, popover);
  FW_CHILD(FwEventCard, search);
  FW_CHILD(FwEventCard, choices);
  FW_CALLBACK(on_name);
  FW_CALLBACK(on_rate_kind);
  FW_CALLBACK(on_filter);
  FW_CALLBACK(on_search);
  FW_CALLBACK(on_chosen);
  FW_CALLBACK(on_remove);
  FW_CALLBACK(gtk_popover_popdown);
}

static void
fw_event_card_init(FwEventCard *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  fw_spin_button_ignore_wheel(self->rate);
}
