#include "ui/record/event-card.h"

#include "events/catalog.h"
#include "events/parse.h"
#include "ui/filter/filter-builder.h"

enum { PER_SECOND, PER_EVENTS };

struct _FwEventCard {
  GtkBox parent;

  GtkEntry *name;
  GtkSpinButton *rate;
  GtkDropDown *rate_kind;
  GtkLabel *help;
  GtkExpander *expander;
  FwFilterBuilder *builder;
  GtkPopover *popover;
  GtkEditable *search;
  GtkListBox *choices;

  GPtrArray *pmus, *catalog;
  FwEventSpec *spec; /* NULL while the name is not valid */
  char *default_name;
  gboolean has_bpf;
};

G_DEFINE_FINAL_TYPE(FwEventCard, fw_event_card, GTK_TYPE_BOX)

static const char *
text_of(gpointer editable)
{
  return gtk_editable_get_text(editable);
}

static void
on_name(FwEventCard *self)
{
  g_autoptr(GError) error = NULL;
  G_GNUC_UNUSED g_autoptr(FwEventSpec) old = self->spec;
  const char *help = NULL;

  self->spec = fw_event_parse(text_of(self->name), self->pmus, &error);
  for (guint i = 0; i < self->catalog->len && !help; i++)
    if (g_ascii_strcasecmp(((FwCatalogEntry *)self->catalog->pdata[i])->name,
                           text_of(self->name)) == 0)
      help = ((FwCatalogEntry *)self->catalog->pdata[i])->help;
  fw_label_show(self->help, error ? error->message : help && *help ? help : NULL);
  fw_set_css_class(self->help, "error", error != NULL);
  fw_set_css_class(self->help, "dim-label", !error);
  if (self->spec && self->spec->tracepoint)
    gtk_drop_down_set_selected(self->rate_kind, PER_EVENTS);
  fw_filter_builder_set_event(self->builder, self->spec, self->has_bpf);
}

static void
on_rate_kind(FwEventCard *self)
{
  if (self->pmus)
    gtk_spin_button_set_value(self->rate, gtk_drop_down_get_selected(self->rate_kind) == PER_SECOND
                                              ? FW_DEFAULT_FREQUENCY
                                          : self->spec && self->spec->unit ? 1000000
                                                                           : 1);
}

static void
on_filter(FwEventCard *self)
{
  const char *text = fw_filter_builder_get_text(self->builder);

  gtk_expander_set_label(self->expander, *text ? _("Filter (set)") : _("Filter"));
}

#define MAX_CHOICES 60

static void
on_search(FwEventCard *self)
{
  guint n = 0;

  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(self->choices, 0));)
    gtk_list_box_remove(self->choices, GTK_WIDGET(row));
  for (guint i = 0; i < self->catalog->len && n < MAX_CHOICES; i++) {
    const FwCatalogEntry *entry = self->catalog->pdata[i];
    g_autofree char *help = g_markup_escape_text(*entry->help ? entry->help : entry->kind, -1);

    if (!strcasestr(entry->name, text_of(self->search)) &&
        !strcasestr(entry->help, text_of(self->search)))
      continue;
    gtk_list_box_append(self->choices,
                        g_object_new(ADW_TYPE_ACTION_ROW, "title", entry->name, "subtitle", help,
                                     "subtitle-lines", 2, "activatable", TRUE, NULL));
    n++;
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
  g_autoptr(FwEventSpec) usual = fw_event_default(pmus);

  self->pmus = g_ptr_array_ref(pmus);
  self->catalog = g_ptr_array_ref(catalog);
  self->default_name = g_strdup(usual->name);
  self->has_bpf = TRUE;
  gtk_editable_set_text(GTK_EDITABLE(self->name), name ? name : usual->name);
  return self;
}

void
fw_event_card_set_has_bpf(FwEventCard *self, gboolean has_bpf)
{
  self->has_bpf = has_bpf;
  on_name(self);
}

gboolean
fw_event_card_fill_plan(FwEventCard *self, FwPlan *plan, GError **error)
{
  GPtrArray *events = plan->request->events;
  gboolean is_frequency = gtk_drop_down_get_selected(self->rate_kind) == PER_SECOND;
  guint first = events->len;
  guint64 rate;

  gtk_spin_button_update(self->rate);
  rate = (guint64)gtk_spin_button_get_value(self->rate);
  if (!fw_plan_add_events(
          plan, strcmp(text_of(self->name), self->default_name) == 0 ? NULL : text_of(self->name),
          self->pmus, error))
    return FALSE;
  for (guint i = first; i < events->len; i++) {
    fw_event_default_rate(events->pdata[i], is_frequency ? rate : 0, is_frequency ? 0 : rate);
    if (!fw_plan_add_filter(events->pdata[i], fw_filter_builder_get_text(self->builder), error)) {
      gtk_expander_set_expanded(self->expander, TRUE);
      return FALSE;
    }
  }
  return TRUE;
}

GVariant *
fw_event_card_save(FwEventCard *self)
{
  return g_variant_new("(sdus)", text_of(self->name), gtk_spin_button_get_value(self->rate),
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
  gtk_drop_down_set_selected(self->rate_kind, MIN(kind, PER_EVENTS));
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
}

static void
fw_event_card_init(FwEventCard *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
