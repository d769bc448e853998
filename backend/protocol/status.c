#include "protocol/status.h"

#include "protocol/bus.h"

FwStatus *
fw_status_new(void)
{
  FwStatus *status = g_new0(FwStatus, 1);

  status->events = g_ptr_array_new_with_free_func((GDestroyNotify)fw_event_free);
  status->notes = g_ptr_array_new_with_free_func(g_free);
  return status;
}

void
fw_status_free(FwStatus *status)
{
  g_ptr_array_unref(status->events);
  g_ptr_array_unref(status->notes);
  g_clear_error(&status->error);
  g_free(status);
}

GVariant *
fw_status_write(const FwStatus *status)
{
  GVariantDict dictionary = G_VARIANT_DICT_INIT(NULL);
  GVariantBuilder events = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(stttt)"));

  for (guint i = 0; i < status->events->len; i++) {
    const FwEvent *event = status->events->pdata[i];

    g_variant_builder_add(&events, "(stttt)", event->name, event->counts.kept,
                          event->counts.filtered, event->counts.filtered_in_kernel,
                          event->counts.lost);
  }
  g_variant_dict_insert(&dictionary, "elapsed-ns", "t", status->elapsed_ns);
  g_variant_dict_insert_value(&dictionary, "events", g_variant_builder_end(&events));
  g_variant_dict_insert_value(
      &dictionary, "notes",
      g_variant_new_strv((const char *const *)status->notes->pdata, status->notes->len));
  if (status->error) {
    g_autofree char *message = g_utf8_make_valid(status->error->message, -1);
    FwError code = status->error->domain == FW_ERROR ? status->error->code : FW_ERROR_FAILED;

    g_variant_dict_insert(&dictionary, "error", "(ss)", fw_bus_error_name(code), message);
  }
  return g_variant_dict_end(&dictionary);
}

static void
read_events(FwStatus *status, GVariant *dictionary)
{
  g_autoptr(GVariantIter) events = NULL;
  FwCounts counts = {0};
  const char *name;

  if (!g_variant_lookup(dictionary, "events", "a(stttt)", &events))
    return;
  while (g_variant_iter_next(events, "(&stttt)", &name, &counts.kept, &counts.filtered,
                             &counts.filtered_in_kernel, &counts.lost)) {
    FwEvent *event = fw_event_new(status->events->len, name);

    event->counts = counts;
    g_ptr_array_add(status->events, event);
  }
}

static void
read_notes(FwStatus *status, GVariant *dictionary)
{
  g_autoptr(GVariantIter) notes = NULL;
  char *note;

  if (!g_variant_lookup(dictionary, "notes", "as", &notes))
    return;
  while (g_variant_iter_next(notes, "s", &note))
    g_ptr_array_add(status->notes, note);
}

FwStatus *
fw_status_read(GVariant *dictionary)
{
  FwStatus *status = fw_status_new();
  const char *name, *message;

  g_variant_lookup(dictionary, "elapsed-ns", "t", &status->elapsed_ns);
  read_events(status, dictionary);
  read_notes(status, dictionary);
  if (g_variant_lookup(dictionary, "error", "(&s&s)", &name, &message))
    status->error = g_error_new_literal(FW_ERROR, fw_bus_error_code(name), message);
  return status;
}

FwCounts
fw_status_total(const FwStatus *status)
{
  FwCounts total = {0};

  for (guint i = 0; i < status->events->len; i++) {
    const FwCounts *counts = &((FwEvent *)status->events->pdata[i])->counts;

    total.kept += counts->kept;
    total.filtered += counts->filtered;
    total.filtered_in_kernel += counts->filtered_in_kernel;
    total.lost += counts->lost;
  }
  return total;
}
