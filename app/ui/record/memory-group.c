#include "ui/record/memory-group.h"

#include "simulation/geometry.h"
#include "ui/common/dialog-words.h"
#include "ui/common/scrolling.h"
#include "ui/filter/filter-builder.h"

/* The menu of sources has "Off", and then an item for each FwMemorySource. */
#define ITEM_OFF 0
#define ITEM_OF_SOURCE(source) ((source) + 1)
#define SOURCE_OF_ITEM(item) ((item)-1)

struct _FwMemoryGroup {
  AdwBin parent;

  /* Template */
  AdwComboRow *source;
  AdwActionRow *caches_row;
  GtkEntry *caches; /* empty for this machine's */
  AdwActionRow *allocations_row;
  GtkSwitch *allocations;
  GtkSpinButton *least; /* the smallest allocation to follow, in bytes */
  GtkWidget *filter_row;
  GtkExpander *expander; /* holds @builder */
  FwFilterBuilder *builder;

  /* Owned */
  GPtrArray *pmus;
  FwPlan *trial; /* the chosen source alone; the builder borrows its first event */
};

G_DEFINE_FINAL_TYPE(FwMemoryGroup, fw_memory_group, ADW_TYPE_BIN)

static gboolean
is_on(FwMemoryGroup *self)
{
  return adw_combo_row_get_selected(self->source) != ITEM_OFF;
}

/* Only while the group is on. */
static FwMemorySource
chosen_source(FwMemoryGroup *self)
{
  return SOURCE_OF_ITEM(adw_combo_row_get_selected(self->source));
}

gboolean
fw_memory_group_is_simulated(FwMemoryGroup *self)
{
  return is_on(self) && chosen_source(self) == FW_MEMORY_SIMULATED;
}

static gboolean
add_events(FwMemoryGroup *self, FwPlan *plan, GError **error)
{
  return fw_plan_add_memory(plan, chosen_source(self), FW_DEFAULT_LOAD_LATENCY, self->pmus, error);
}

static const char *
describe_source(FwMemorySource source)
{
  switch (source) {
  case FW_MEMORY_HARDWARE:
    return _("Intel PEBS or AMD IBS, with cache levels and latencies");
  case FW_MEMORY_DECODED:
    return _("From timer samples, weighted by CPU time, with no cache level");
  case FW_MEMORY_FAULTS:
    return _("First touches only, with page sizes");
  case FW_MEMORY_SIMULATED:
    return _("Cache levels on any machine, with no password. The command runs many times slower, "
             "without other events or watchpoints.");
  default:
    /* For the automatic choice, the plan's note says which source it took. */
    return "";
  }
}

/* Adds the chosen source to @trial, and returns what to tell the user about it. */
static char *
try_source(FwMemoryGroup *self, FwPlan *trial)
{
  g_autoptr(GError) error = NULL;

  if (!is_on(self))
    return g_strdup("");
  if (!add_events(self, trial, &error))
    return fw_in_dialog_words(error->message);
  if (trial->request->note)
    return fw_in_dialog_words(trial->request->note);
  return g_strdup(describe_source(chosen_source(self)));
}

static const char *
describe_allocations(FwMemoryGroup *self)
{
  if (fw_memory_group_is_simulated(self))
    return _("By where they were allocated, from this many bytes");
  return _("By where they were allocated, from this many bytes. It slows every allocation.");
}

/* Says under the entry how its text is understood, or what is wrong with it. */
static void
on_caches(FwMemoryGroup *self)
{
  g_autofree char *text = fw_editable_dup_stripped(GTK_EDITABLE(self->caches));
  g_autofree char *sizes = NULL;
  g_autofree char *markup = NULL;
  g_autoptr(GError) error = NULL;
  FwCaches caches;

  if (fw_geometry_choose(text, FW_CPU_CACHE_FOLDER, &caches, &error))
    sizes = fw_caches_describe(&caches);
  if (error)
    markup = g_markup_escape_text(error->message, -1);
  else if (text)
    markup = g_markup_escape_text(sizes, -1);
  else
    markup = g_markup_printf_escaped(_("This machine’s: %s"), sizes);
  adw_action_row_set_subtitle(self->caches_row, markup);
  fw_set_css_class(self->caches, "error", error != NULL);
}

static void
on_source(FwMemoryGroup *self)
{
  FwPlan *trial = fw_plan_new();
  g_autofree char *description = try_source(self, trial);
  g_autofree char *subtitle = g_markup_escape_text(description, -1);
  const GPtrArray *events = trial->request->events;

  adw_action_row_set_subtitle(ADW_ACTION_ROW(self->source), subtitle);
  gtk_widget_set_visible(GTK_WIDGET(self->caches_row), fw_memory_group_is_simulated(self));
  adw_action_row_set_subtitle(self->allocations_row, describe_allocations(self));
  gtk_widget_set_visible(GTK_WIDGET(self->allocations_row), is_on(self));
  gtk_widget_set_visible(self->filter_row, is_on(self));
  fw_filter_builder_set_event(self->builder, events->len > 0 ? events->pdata[0] : NULL, TRUE);

  g_clear_pointer(&self->trial, fw_plan_free);
  self->trial = trial;
  g_signal_emit_by_name(self, "changed");
}

void
fw_memory_group_switch_on(FwMemoryGroup *self)
{
  if (!is_on(self) || fw_memory_group_is_simulated(self))
    adw_combo_row_set_selected(self->source, ITEM_OF_SOURCE(FW_MEMORY_AUTO));
}

void
fw_memory_group_set_simulated(FwMemoryGroup *self, gboolean is_simulated)
{
  if (is_simulated == fw_memory_group_is_simulated(self))
    return;
  /* Both of these were set for another source. */
  fw_filter_builder_set_text(self->builder, "");
  gtk_switch_set_active(self->allocations, is_simulated);
  adw_combo_row_set_selected(self->source,
                             is_simulated ? ITEM_OF_SOURCE(FW_MEMORY_SIMULATED) : ITEM_OFF);
}

GtkEditable *
fw_memory_group_get_caches(FwMemoryGroup *self)
{
  return GTK_EDITABLE(self->caches);
}

/* 0 if allocations are not followed. */
static guint64
smallest_allocation(FwMemoryGroup *self)
{
  /* This reads a number that was typed but not yet confirmed. */
  gtk_spin_button_update(self->least);

  if (!gtk_switch_get_active(self->allocations))
    return 0;
  return (guint64)gtk_spin_button_get_value(self->least);
}

gboolean
fw_memory_group_fill_plan(FwMemoryGroup *self, FwPlan *plan, GError **error)
{
  GPtrArray *events = plan->request->events;
  guint first_added = events->len;
  const char *filter = fw_filter_builder_get_text(self->builder);

  if (!is_on(self))
    return TRUE;

  plan->request->allocator.least_bytes = smallest_allocation(self);
  if (fw_memory_group_is_simulated(self))
    plan->caches = fw_editable_dup_stripped(GTK_EDITABLE(self->caches));
  if (!add_events(self, plan, error))
    return FALSE;
  for (guint i = first_added; i < events->len; i++) {
    if (!fw_plan_add_filter(events->pdata[i], filter, error)) {
      gtk_expander_set_expanded(self->expander, TRUE);
      return FALSE;
    }
  }
  return TRUE;
}

GVariant *
fw_memory_group_save(FwMemoryGroup *self)
{
  return g_variant_new(
      "(ubds)", adw_combo_row_get_selected(self->source), gtk_switch_get_active(self->allocations),
      gtk_spin_button_get_value(self->least), fw_filter_builder_get_text(self->builder));
}

void
fw_memory_group_restore(FwMemoryGroup *self, GVariant *saved)
{
  gboolean allocations;
  const char *filter;
  guint item;
  double least;

  g_variant_get(saved, "(ubd&s)", &item, &allocations, &least, &filter);
  adw_combo_row_set_selected(self->source, MIN(item, ITEM_OF_SOURCE(FW_MEMORY_SIMULATED)));
  gtk_switch_set_active(self->allocations, allocations);
  gtk_spin_button_set_value(self->least, least);
  fw_filter_builder_set_text(self->builder, filter);
  gtk_expander_set_expanded(self->expander, *filter != '\0');
}

static void
finalize(GObject *object)
{
  FwMemoryGroup *self = FW_MEMORY_GROUP(object);

  g_ptr_array_unref(self->pmus);
  g_clear_pointer(&self->trial, fw_plan_free);
  G_OBJECT_CLASS(fw_memory_group_parent_class)->finalize(object);
}

static void
fw_memory_group_class_init(FwMemoryGroupClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = finalize;
  g_signal_new("changed", FW_TYPE_MEMORY_GROUP, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               0);

  g_type_ensure(FW_TYPE_FILTER_BUILDER);
  FW_TEMPLATE("record/memory-group.ui");
  FW_CHILD(FwMemoryGroup, source);
  FW_CHILD(FwMemoryGroup, caches_row);
  FW_CHILD(FwMemoryGroup, caches);
  FW_CHILD(FwMemoryGroup, allocations_row);
  FW_CHILD(FwMemoryGroup, filter_row);
  FW_CHILD(FwMemoryGroup, allocations);
  FW_CHILD(FwMemoryGroup, least);
  FW_CHILD(FwMemoryGroup, expander);
  FW_CHILD(FwMemoryGroup, builder);
  FW_CALLBACK(on_source);
  FW_CALLBACK(on_caches);
}

static void
fw_memory_group_init(FwMemoryGroup *self)
{
  self->pmus = fw_pmus_load(FW_PMU_FOLDER);
  gtk_widget_init_template(GTK_WIDGET(self));
  fw_spin_button_ignore_wheel(self->least);
  on_caches(self);
}
