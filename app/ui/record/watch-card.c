#include "ui/record/watch-card.h"

#include "events/watch.h"
#include "ui/common/completion.h"
#include "ui/filter/filter-builder.h"

/* The items of the menu of accesses. */
enum { ACCESS_WRITES, ACCESS_READS_AND_WRITES };

struct _FwWatchCard {
  GtkBox parent;

  /* Template */
  GtkEntry *name;
  GtkDropDown *access;
  GtkLabel *help;
  GtkExpander *expander; /* holds @builder */
  FwFilterBuilder *builder;

  /* Borrowed */
  FwImage *program; /* or NULL */

  /* Owned */
  FwEventSpec *spec; /* NULL while the name is empty or not valid; the builder borrows it */

  gboolean has_bpf;
};

G_DEFINE_FINAL_TYPE(FwWatchCard, fw_watch_card, GTK_TYPE_BOX)

/* The watchpoint as it is written after --watch. NULL if the card has no name. */
static char *
dup_watch_text(FwWatchCard *self)
{
  g_autofree char *name = fw_editable_dup_stripped(GTK_EDITABLE(self->name));

  if (name && gtk_drop_down_get_selected(self->access) == ACCESS_READS_AND_WRITES)
    return g_strconcat(name, ":rw", NULL);
  return g_steal_pointer(&name);
}

/* A watchpoint has a part for each debug register, once its address and length are known. */
static gboolean
is_resolved(const FwEventSpec *spec)
{
  return spec->parts->len > 0;
}

/* Parses @text, and looks its name up in @program, which may be NULL. A name that is not found sets
 * @error and still gives a watchpoint, because one of the program's libraries may have it. */
static FwEventSpec *
parse_watch(const char *text, FwImage *program, GError **error)
{
  FwEventSpec *spec = fw_watch_parse_name(text, error);

  if (!spec || is_resolved(spec) || !program)
    return spec;
  if (!fw_image_resolve(program, spec, &(FwResolution){.most_registers = FW_DEBUG_REGISTERS},
                        error))
    g_array_set_size(spec->parts, 0);
  return spec;
}

static char *
describe_watch(const FwWatch *watch)
{
  if (!watch->object)
    return fw_watch_describe(watch);

  /* The address of a name is known only when the program runs, so it is left out. */
  if (watch->access == FW_ACCESS_EXECUTE)
    return g_strjoin(" ", _("Every call of this function."), watch->caveat, NULL);
  if (watch->n_pointers > 0)
    return g_strdup_printf(ngettext("%llu byte, shown as %s. The watch follows the pointer.",
                                    "%llu bytes, shown as %s. The watch follows the pointer.",
                                    watch->length),
                           (unsigned long long)watch->length, fw_value_type_names[watch->type]);
  return g_strdup_printf(
      ngettext("%llu byte, shown as %s", "%llu bytes, shown as %s", watch->length),
      (unsigned long long)watch->length, fw_value_type_names[watch->type]);
}

/* The line under the entry. @spec and @error may be NULL. */
static char *
dup_help(const FwEventSpec *spec, const GError *error)
{
  if (error && spec && error->code == FW_ERROR_EVENT)
    return g_strconcat(error->message, " ", _("Libraries are searched when it starts."), NULL);
  if (error)
    return g_strdup(error->message);
  if (spec && is_resolved(spec))
    return describe_watch(&spec->watch);
  return g_strdup(_("A global or static variable, such as config.limit or "
                    "conn->timeout; a function; or an address"));
}

static void
on_changed(FwWatchCard *self)
{
  /* The builder borrows the old event until it is given the new one. */
  FwEventSpec *old_spec = self->spec;
  g_autofree char *text = dup_watch_text(self);
  g_autofree char *help = NULL;
  g_autoptr(GError) error = NULL;

  self->spec = text ? parse_watch(text, self->program, &error) : NULL;
  help = dup_help(self->spec, error);
  fw_label_show(self->help, help);
  fw_set_css_class(self->help, "warning", error != NULL);
  fw_set_css_class(self->help, "dim-label", error == NULL);

  fw_filter_builder_set_event(self->builder, self->spec, self->has_bpf);
  g_clear_pointer(&old_spec, fw_event_spec_free);
  g_signal_emit_by_name(self, "changed");
}

static void
on_remove(FwWatchCard *self)
{
  /* Emptying the name tells the list that this card's debug registers are free. */
  gtk_editable_set_text(GTK_EDITABLE(self->name), "");
  gtk_box_remove(GTK_BOX(gtk_widget_get_parent(GTK_WIDGET(self))), GTK_WIDGET(self));
}

static void
add_names(FwWatchCard *self, GPtrArray *list, const char *typed, FwSpan replaced)
{
  g_autoptr(GPtrArray) names =
      fw_image_complete(self->program, typed, FW_MAX_SUGGESTIONS - list->len);

  for (guint i = 0; i < names->len; i++)
    fw_suggestions_add(list, replaced, names->pdata[i], names->pdata[i], NULL);
}

/* A user who opens the list of a filled entry gets that variable's members, and then all names. */
static GPtrArray *
suggest_names(const FwSuggestQuery *query, gpointer data)
{
  FwWatchCard *self = data;
  GPtrArray *list = fw_suggestions_new();
  FwSpan whole = {.end = strlen(query->text)};

  if (!self->program)
    return list;
  if (query->is_browsing && *query->text) {
    g_autofree char *members = g_strconcat(query->text, ".", NULL);

    add_names(self, list, members, whole);
  }
  add_names(self, list, query->is_browsing ? "" : query->text, whole);
  return list;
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
  return self->spec ? fw_watch_count_registers(self->spec) : 0;
}

gboolean
fw_watch_card_fill_plan(FwWatchCard *self, FwPlan *plan, GError **error)
{
  g_autofree char *text = dup_watch_text(self);
  GPtrArray *events = plan->request->events;
  FwEventSpec *added;

  if (!text)
    return TRUE;
  if (!fw_plan_add_watch(plan, text, error))
    return FALSE;

  added = events->pdata[events->len - 1];
  if (!fw_plan_add_filter(added, fw_filter_builder_get_text(self->builder), error)) {
    gtk_expander_set_expanded(self->expander, TRUE);
    return FALSE;
  }
  return TRUE;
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
  gtk_drop_down_set_selected(self->access, MIN(access, ACCESS_READS_AND_WRITES));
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
  fw_entry_suggest(self->name, FW_SUGGEST_PLAIN, suggest_names, self);
}
