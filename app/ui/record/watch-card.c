#include "ui/record/watch-card.h"

#include "events/watch.h"
#include "ui/filter/filter-builder.h"

#define MAX_SUGGESTIONS 12

struct _FwWatchCard {
  GtkBox parent;

  GtkEntry *name;
  GtkDropDown *access;
  GtkLabel *help;
  GtkExpander *expander;
  FwFilterBuilder *builder;

  FwImage *program;
  FwEventSpec *spec; /* or NULL */
  gboolean has_bpf;
};

G_DEFINE_FINAL_TYPE(FwWatchCard, fw_watch_card, GTK_TYPE_BOX)

/* As for --watch; NULL if it is empty. */
static char *
text_of(FwWatchCard *self)
{
  g_autofree char *name = g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(self->name))));

  return *name ? g_strconcat(name, gtk_drop_down_get_selected(self->access) ? ":rw" : "", NULL)
               : NULL;
}

static char *
describe(const FwEventSpec *spec)
{
  const FwWatch *watch = &spec->watch;
  g_autofree char *range = fw_watch_describe(watch);

  /* A name's address is known only when the program runs. */
  if (watch->object && watch->access == FW_ACCESS_EXECUTE)
    return g_strdup(_("Every call of this function"));
  if (watch->object)
    return g_strdup_printf(
        ngettext("%llu byte, shown as %s", "%llu bytes, shown as %s", watch->length),
        (unsigned long long)watch->length, fw_value_type_names[watch->type]);
  return g_steal_pointer(&range);
}

static void
on_changed(FwWatchCard *self)
{
  G_GNUC_UNUSED g_autoptr(FwEventSpec) old = self->spec;
  g_autofree char *text = text_of(self);
  g_autofree char *help = NULL;
  g_autoptr(GError) error = NULL;

  self->spec = text ? fw_watch_parse_name(text, &error) : NULL;
  if (self->spec && self->spec->parts->len == 0 && self->program &&
      !fw_image_resolve(self->program, self->spec, &error))
    g_array_set_size(self->spec->parts, 0);
  if (error)
    help = g_strconcat(error->message, error->code == FW_ERROR_EVENT && self->spec ? " " : NULL,
                       _("Libraries are searched when it starts."), NULL);
  else if (self->spec && self->spec->parts->len)
    help = describe(self->spec);
  fw_label_show(self->help, help ? help
                                 : _("A global or static variable, such as config.limit or "
                                     "table[3]; a function; or an address"));
  fw_set_css_class(self->help, "warning", error != NULL);
  fw_set_css_class(self->help, "dim-label", !error);
  fw_filter_builder_set_event(self->builder, self->spec, self->has_bpf);
  g_signal_emit_by_name(self, "changed");
}

static void
on_remove(FwWatchCard *self)
{
  gtk_editable_set_text(GTK_EDITABLE(self->name), "");
  gtk_box_remove(GTK_BOX(gtk_widget_get_parent(GTK_WIDGET(self))), GTK_WIDGET(self));
}

static GPtrArray *
suggest(const char *typed, gpointer data)
{
  FwWatchCard *self = data;

  return self->program ? fw_image_complete(self->program, typed, MAX_SUGGESTIONS)
                       : g_ptr_array_new();
}

void
fw_watch_card_set_name(FwWatchCard *self, const char *name)
{
  gtk_editable_set_text(GTK_EDITABLE(self->name), name);
}

void
fw_watch_card_set_target(FwWatchCard *self, FwImage *program, gboolean has_bpf)
{
  self->program = program;
  self->has_bpf = has_bpf;
  on_changed(self);
}

guint
fw_watch_card_get_registers(FwWatchCard *self)
{
  return self->spec ? self->spec->parts->len : 0;
}

gboolean
fw_watch_card_fill_plan(FwWatchCard *self, FwPlan *plan, GError **error)
{
  g_autofree char *text = text_of(self);
  GPtrArray *events = plan->request->events;

  if (!text)
    return TRUE;
  if (!fw_plan_add_watch(plan, text, error))
    return FALSE;
  if (fw_plan_add_filter(events->pdata[events->len - 1], fw_filter_builder_get_text(self->builder),
                         error))
    return TRUE;
  gtk_expander_set_expanded(self->expander, TRUE);
  return FALSE;
}

GVariant *
fw_watch_card_save(FwWatchCard *self)
{
  return g_variant_new("(sus)", gtk_editable_get_text(GTK_EDITABLE(self->name)),
                       gtk_drop_down_get_selected(self->access),
                       fw_filter_builder_get_text(self->builder));
}

void
fw_watch_card_restore(FwWatchCard *self, GVariant *saved)
{
  const char *name, *filter;
  guint access;

  g_variant_get(saved, "(&su&s)", &name, &access, &filter);
  fw_watch_card_set_name(self, name);
  gtk_drop_down_set_selected(self->access, access != 0);
  fw_filter_builder_set_text(self->builder, filter);
  gtk_expander_set_expanded(self->expander, *filter != '\0');
}

static gboolean
grab_focus(GtkWidget *widget)
{
  return gtk_widget_grab_focus(GTK_WIDGET(FW_WATCH_CARD(widget)->name));
}

static void
finalize(GObject *object)
{
  g_clear_pointer(&FW_WATCH_CARD(object)->spec, fw_event_spec_free);
  G_OBJECT_CLASS(fw_watch_card_parent_class)->finalize(object);
}

static void
fw_watch_card_class_init(FwWatchCardClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = finalize;
  GTK_WIDGET_CLASS(klass)->grab_focus = grab_focus;
  g_signal_new("changed", FW_TYPE_WATCH_CARD, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               0);
  g_type_ensure(FW_TYPE_FILTER_BUILDER);
  FW_TEMPLATE("record/watch-card.ui");
  FW_CHILD(FwWatchCard, name);
  FW_CHILD(FwWatchCard, access);
  FW_CHILD(FwWatchCard, help);
  FW_CHILD(FwWatchCard, expander);
  FW_CHILD(FwWatchCard, builder);
  FW_CALLBACK(on_changed);
  FW_CALLBACK(on_remove);
}

static void
fw_watch_card_init(FwWatchCard *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  fw_entry_suggest(self->name, suggest, self);
}
