#include "ui/record/memory-group.h"

#include "ui/filter/filter-builder.h"

struct _FwMemoryGroup {
  AdwBin parent;
  AdwComboRow *source; /* "Off", then each FwMemorySource */
  GtkWidget *allocations_row, *filter_row;
  GtkSwitch *allocations;
  GtkSpinButton *least;
  GtkExpander *expander;
  FwFilterBuilder *builder;

  GPtrArray *pmus;
  FwPlan *trial; /* it has the event that the builder is for */
};

G_DEFINE_FINAL_TYPE(FwMemoryGroup, fw_memory_group, ADW_TYPE_BIN)

static void
on_source(FwMemoryGroup *self)
{
  const char *const meanings[] = {
      "", NULL, _("Intel PEBS or AMD IBS, with cache levels and latencies"),
      _("From timer samples, weighted by CPU time, with no cache level"),
      _("First touches only, with page sizes")};
  guint choice = adw_combo_row_get_selected(self->source);
  G_GNUC_UNUSED g_autoptr(FwPlan) old = self->trial;
  g_autoptr(GError) error = NULL;
  g_autofree char *subtitle = NULL;
  const FwRequest *request;

  self->trial = fw_plan_new();
  request = self->trial->request;
  if (choice)
    fw_plan_add_memory(self->trial, choice - 1, FW_DEFAULT_LOAD_LATENCY, self->pmus, &error);
  subtitle = g_markup_escape_text(error           ? error->message
                                  : request->note ? request->note
                                                  : meanings[choice],
                                  -1);
  adw_action_row_set_subtitle(ADW_ACTION_ROW(self->source), subtitle);
  gtk_widget_set_visible(self->allocations_row, choice != 0);
  gtk_widget_set_visible(self->filter_row, choice != 0);
  fw_filter_builder_set_event(self->builder,
                              request->events->len ? request->events->pdata[0] : NULL, TRUE);
}

void
fw_memory_group_switch_on(FwMemoryGroup *self)
{
  adw_combo_row_set_selected(self->source, MAX(adw_combo_row_get_selected(self->source), 1));
}

gboolean
fw_memory_group_fill_plan(FwMemoryGroup *self, FwPlan *plan, GError **error)
{
  guint choice = adw_combo_row_get_selected(self->source), first = plan->request->events->len;

  if (!choice)
    return TRUE;
  gtk_spin_button_update(self->least);
  plan->request->allocator.least_bytes = gtk_switch_get_active(self->allocations)
                                             ? (guint64)gtk_spin_button_get_value(self->least)
                                             : 0;
  if (!fw_plan_add_memory(plan, choice - 1, FW_DEFAULT_LOAD_LATENCY, self->pmus, error))
    return FALSE;
  for (guint i = first; i < plan->request->events->len; i++) {
    if (!fw_plan_add_filter(plan->request->events->pdata[i],
                            fw_filter_builder_get_text(self->builder), error)) {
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
  guint source;
  double least;

  g_variant_get(saved, "(ubd&s)", &source, &allocations, &least, &filter);
  adw_combo_row_set_selected(self->source, MIN(source, FW_MEMORY_FAULTS + 1));
  gtk_switch_set_active(self->allocations, allocations);
  gtk_spin_button_set_value(self->least, least);
  fw_filter_builder_set_text(self->builder, filter);
  gtk_expander_set_expanded(self->expander, *filter != '\0');
}

static void
finalize(GObject *object)
{
  g_ptr_array_unref(FW_MEMORY_GROUP(object)->pmus);
  g_clear_pointer(&FW_MEMORY_GROUP(object)->trial, fw_plan_free);
  G_OBJECT_CLASS(fw_memory_group_parent_class)->finalize(object);
}

static void
fw_memory_group_class_init(FwMemoryGroupClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = finalize;
  g_type_ensure(FW_TYPE_FILTER_BUILDER);
  FW_TEMPLATE("record/memory-group.ui");
  FW_CHILD(FwMemoryGroup, source);
  FW_CHILD(FwMemoryGroup, allocations_row);
  FW_CHILD(FwMemoryGroup, filter_row);
  FW_CHILD(FwMemoryGroup, allocations);
  FW_CHILD(FwMemoryGroup, least);
  FW_CHILD(FwMemoryGroup, expander);
  FW_CHILD(FwMemoryGroup, builder);
  FW_CALLBACK(on_source);
}

static void
fw_memory_group_init(FwMemoryGroup *self)
{
  self->pmus = fw_pmus_load(FW_PMU_FOLDER);
  gtk_widget_init_template(GTK_WIDGET(self));
}
